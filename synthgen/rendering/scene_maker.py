"""Makes one scene from start to end: plan, render, label. Local workers and Ray tasks both run `make_scene`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
from threadpoolctl import threadpool_limits

from synthgen.blender.process import BlenderProcess
from synthgen.config import Config
from synthgen.core.arrays import to_plain
from synthgen.core.plan import Instant, Plan, View
from synthgen.core.records import FrameRecord, SceneRecord
from synthgen.dataset.store import compact_json, scene_folder
from synthgen.labels.annotate import unhidden_ids
from synthgen.labels.frames import label_frame
from synthgen.labels.quality import reason_to_drop
from synthgen.rendering.blender_session import BlenderSession
from synthgen.scene.imaging.frame_files import as_seen, frame_files
from synthgen.scene.imaging.lens import at_row_time, camera_to_render
from synthgen.scene.imaging.passes import Passes
from synthgen.scene.library import load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import PosedAnimal, animals_in_view
from synthgen.scene.staging.coats import Coats
from synthgen.scene.staging.stage import stage_figures, stage_scenery


@dataclass(frozen=True)
class Job:
    config: Config
    source: str  # the config's name, for errors
    asset_hashes: tuple[str, ...]
    device: str
    threads: int


@dataclass(frozen=True)
class MadeScene:
    record: SceneRecord
    files: dict[str, bytes]
    tracing_s: float


class SceneMaker:
    def __init__(self, job: Job) -> None:
        self.job, self._config = job, job.config
        with BlenderProcess() as blender:
            self._library = load_library(job.config, job.source, blender)
        if tuple(asset.sha256 for asset in self._library.assets) != job.asset_hashes:
            raise RuntimeError("this worker's asset files differ from those that the run began with")
        self.session = BlenderSession(job.config, job.device, job.threads)

    def make(self, scene: int) -> MadeScene:
        return self.shoot(plan_scene(self._config, self._library, scene))

    def shoot(self, plan: Plan) -> MadeScene:
        config, library, scene = self._config, self._library, plan.scene
        files = {f"{scene_folder(scene)}/plan.json": compact_json(to_plain(plan))}
        frames: list[FrameRecord] = []
        drops: Counter[str] = Counter()
        traced_before_s = self.session.tracing_s
        for number, (instant, view, animals, passes) in enumerate(self._shots(plan)):
            ids, depth_m = (passes.ids, passes.depth_m) if passes else (unhidden_ids(view.camera, animals), None)
            frame = label_frame(config, library, plan, instant, view, number, animals, ids, depth_m)
            boxes_px = [annotation["bbox"] for annotation in frame["annotations"]]
            reason = reason_to_drop(boxes_px, config.image.size, view.meant_empty, config.filter)
            if reason and not view.in_sequence:
                drops[reason] += 1
                continue
            for key, (ending, content) in (frame_files(config, library, plan, view, passes) if passes else {}).items():
                name = f"{scene_folder(scene)}/{number:04d}{ending}"
                files[name] = content
                frame[key] = name  # type: ignore[literal-required]
            frames.append(frame)
        record: SceneRecord = {"scene": scene, "frames": frames, "drops": dict(drops)}
        return MadeScene(record, files, self.session.tracing_s - traced_before_s)

    def _shots(self, plan: Plan) -> Iterator[tuple[Instant, View, dict[int, PosedAnimal], Passes | None]]:
        drawn = self._config.image.pixels
        if drawn:
            self.session.set_scenery(stage_scenery(plan, self._library))
            coats = Coats(self.session.scene_dir)
        for instant in plan.instants:
            cameras = [camera_to_render(view) for view in instant.views]
            in_view = animals_in_view(plan, instant, cameras, self._library)
            animals = {track_id: at_row_time(instant.views[0], animal) for track_id, animal in in_view.items()}
            if drawn:
                self.session.set_figures(stage_figures(plan, cameras, animals, self._config, coats))
            for view, camera in zip(instant.views, cameras, strict=True):
                passes = as_seen(self._config, plan, view, self.session.shoot(camera), animals) if drawn else None
                yield instant, view, animals, passes


_maker: SceneMaker | None = None


def make_scene(job: Job, scene: int) -> MadeScene:
    """Keeps this process's assets and Blender loaded for the next call."""
    global _maker
    if _maker is None or _maker.job != job:
        stop_blender()
        # The cores belong to Cycles, and a fixed thread count keeps sums the same on every worker.
        threadpool_limits(1)
        cv2.setNumThreads(1)
        _maker = SceneMaker(job)
    try:
        return _maker.make(scene)
    except BaseException:
        stop_blender()
        raise


def stop_blender() -> None:
    if _maker:
        _maker.session.blender.stop()
