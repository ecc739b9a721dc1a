"""Makes one scene from start to end: plan, render, label. Local workers and Ray tasks both run `make_scene`."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from synthgen.blender.process import BlenderProcess
from synthgen.config import Config
from synthgen.core.arrays import to_plain
from synthgen.core.plan import Plan, View
from synthgen.core.records import FrameRecord, SceneRecord
from synthgen.dataset.store import scene_folder
from synthgen.jobs.photographer import Passes, Photographer
from synthgen.labels.annotate import annotate
from synthgen.labels.quality import reason_to_drop
from synthgen.scene import sensor
from synthgen.scene.library import load_library
from synthgen.scene.pictures import encode_exr, over_backdrop
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import animals_in_view
from synthgen.scene.staging import stage_figures, stage_scenery

SKY_DEPTH_M = 1e6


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
        self.photographer = Photographer(job.config.image, job.device, job.threads)

    def make(self, scene: int) -> MadeScene:
        config, library = self._config, self._library
        plan = plan_scene(config, library, scene)
        files = {f"{scene_folder(scene)}/plan.json": json.dumps(to_plain(plan), separators=(",", ":")).encode()}
        frames: list[FrameRecord] = []
        drops: Counter[str] = Counter()
        tracing_s, number = 0.0, -1
        self.photographer.set_scenery(stage_scenery(plan, library))
        for instant in plan.instants:
            posed = animals_in_view(plan, instant, library)
            self.photographer.set_figures(stage_figures(plan, instant, posed, config))
            for view in instant.views:
                number += 1
                passes = self.photographer.shoot(view.camera)
                tracing_s += passes.tracing_s
                found = annotate(view.camera, passes.ids, passes.depth_m, posed, library.skeleton)
                reason = reason_to_drop(
                    [one["bbox"] for one in found], config.image.size, view.meant_empty, config.filter
                )
                if reason:
                    drops[reason] += 1
                    continue
                names = {}
                for key, (ending, content) in self._pictures(plan, view, passes).items():
                    names[key] = f"{scene_folder(scene)}/{number:04d}{ending}"
                    files[names[key]] = content
                frames.append(self._frame(plan, view, number, names, found))
        return MadeScene({"scene": scene, "frames": frames, "drops": dict(drops)}, files, tracing_s)

    def _pictures(self, plan: Plan, view: View, passes: Passes) -> dict[str, tuple[str, bytes]]:
        """Each file's ending and content, by the record's key for it."""
        image, colour = self._config.image, passes.colour
        if plan.backdrop:
            colour = over_backdrop(colour, Path(self._library.backdrops[plan.backdrop]), view.exposure.seed)
        pictures = {
            "file_name": sensor.encode(
                sensor.develop(colour, passes.depth_m, view.exposure), image.format, view.exposure
            ),
            "mask_file": ("_mask.png", cv2.imencode(".png", passes.ids)[1].tobytes()),
        }
        if image.depth:
            pictures["depth_file"] = "_depth.exr", encode_exr(np.where(passes.depth_m < SKY_DEPTH_M, passes.depth_m, 0))
        if passes.normals_world is not None:
            normals_cam = passes.normals_world @ view.camera.cam_from_world[:3, :3].T
            lengths = np.maximum(np.linalg.norm(normals_cam, axis=-1, keepdims=True), 1e-6)
            pictures["normals_file"] = "_normals.exr", encode_exr(normals_cam / lengths)
        return pictures

    def _frame(
        self, plan: Plan, view: View, number: int, names: dict[str, str], found: list[dict[str, Any]]
    ) -> FrameRecord:
        config, library, camera = self._config, self._library, view.camera
        image_id = plan.scene * config.views_per_scene + number + 1
        annotations = [
            {
                "id": (image_id - 1) * config.most_animals + one["track_id"],
                "image_id": image_id,
                "category_id": library.categories.index(library.herds[plan.animals[one["track_id"] - 1].herd].species)
                + 1,
                **one,
            }
            for one in found
        ]
        frame = {
            "id": image_id,
            **names,
            "width": camera.size_px[0],
            "height": camera.size_px[1],
            "scene": plan.scene,
            "view": number,
            "camera_kind": view.kind,
            "camera": {
                "K": camera.intrinsics.tolist(),
                "cam_from_world": camera.cam_from_world.tolist(),
                "distortion": [0.0] * 5,
            },
            "annotations": annotations,
        }
        return cast(FrameRecord, frame)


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
        _maker.photographer.blender.stop()
