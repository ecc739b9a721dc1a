"""`synthgen render`: from a config to a dataset, resuming whatever is there."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from synthgen.blender.process import BlenderProcess
from synthgen.config import Config, find_config, load_config
from synthgen.core.arrays import to_plain
from synthgen.core.errors import UserError
from synthgen.core.output import refuse_other_content
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import COMMAND, Dataset, Header
from synthgen.jobs.pools import affordable_workers, core_count, process_pool, ray_pool
from synthgen.jobs.schedule import Failure, run_tasks
from synthgen.jobs.shards import WHOLE_JOB, Shard, parse_shard
from synthgen.rendering.scene_maker import Job, make_scene, stop_blender
from synthgen.report.dataset_page import write_report
from synthgen.scene.library import Library, load_library
from synthgen.scene.planner import plan_scene

FAILURES_FILE = "failures.log"
WORKER_BYTES = 2_000_000_000
BYTES_PER_PIXEL = 250
WORKERS_PER_GPU = 2  # more gain little, and each takes up to 4 GB of its memory


@dataclass(frozen=True)
class FailedScene:
    scene: int
    cause: str
    details: str  # tracebacks, and the end of Blender's log


@dataclass
class Progress:
    """Of this run's share of the scenes."""

    folder: Path
    scenes: int
    done: int
    device: str
    on_gpu: bool = False  # of this machine
    frames: int = 0  # made by this run
    tracing_s: float = 0.0  # Cycles' own path-tracing time, summed over the workers
    failed: list[FailedScene] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    report: Path | None = None  # set once the dataset is assembled


def render(
    config: str | Path,
    output: str | Path | None = None,
    settings: Mapping[str, Any] | Sequence[str] = (),
    *,
    workers: int | None = None,
    shard: str | Shard = WHOLE_JOB,
    ray_address: str | None = None,
    device: str = "auto",
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> Progress:
    """Render a labelled dataset from a config: a YAML file, or a shipped name such as "zebra".

    `settings` override its keys, as in `{"scenes": 400, "herds.0.count": [1, 5]}` or `["scenes=400"]`. A second call
    resumes, or with more `scenes` extends. If a scene cannot be made, the rest are, and then an error names it.
    """
    first, stride = parse_shard(shard)
    path = find_config(config)
    checked = load_config(path, _as_set_options(settings))
    folder = Path(output).expanduser() if output else Path("output", path.stem)
    refuse_other_content(folder, COMMAND)
    with BlenderProcess() as blender:
        needs_no_search = ray_address or device == "cpu"  # a cluster's nodes each look for their own
        chosen = {"kind": device, "name": ""} if needs_no_search else blender.call("devices.choose", wanted=device)
        library = load_library(checked, path.name, blender)
    mine = range(first, checked.scenes, stride)
    if mine and not folder.joinpath("scenes").exists():
        _try_planning(checked, library, mine[0], path)
    dataset = Dataset.claim(folder, _header(checked, library))
    whole = {scene for scene in dataset.finished_scenes() if scene in mine and dataset.is_whole(scene)}
    pending = [scene for scene in mine if scene not in whole]

    on_gpu = chosen["kind"] != "cpu" and not ray_address
    count = max(min(workers or _default_workers(checked, on_gpu), len(pending)), 1)
    threads = 1 if ray_address else max(core_count() // count, 1)
    job = Job(checked, path.name, tuple(asset.sha256 for asset in library.assets), chosen["kind"], threads)
    where = f"{chosen['kind'].upper()} {chosen['name']}".strip() + f", {count} {'workers' if count > 1 else 'worker'}"
    where = f"Ray at {ray_address}" if ray_address else where
    progress = Progress(folder, len(mine), len(mine) - len(pending), where, on_gpu)
    progress.notices = [
        f'The clip "{name}" of {body.name} is left out: it {fault}.'
        for body in dict.fromkeys(body for herd in library.herds for body in herd.bodies)
        for name, fault in body.rejected.items()
    ]
    on_progress(progress)
    work = partial(make_scene, job)
    with (
        ray_pool(work, ray_address, workers, device, _worker_bytes(checked))
        if ray_address
        else process_pool(work, count, stop_blender)
    ) as pool:
        for outcome in run_tasks(pool, pending, "scenes"):
            if isinstance(outcome, Failure):
                progress.failed.append(FailedScene(outcome.task, outcome.cause, outcome.details))
                with (folder / FAILURES_FILE).open("a", encoding="utf-8") as log:
                    print(f"Scene {outcome.task}\n{outcome.details}", file=log)
            else:
                dataset.add_scene(outcome.record, outcome.files)
                progress.done += 1
                progress.frames += len(outcome.record["frames"])
                progress.tracing_s += outcome.tracing_s
            on_progress(progress)

    # Assembly reads every scene, so of many shards only the last to finish does it.
    if stride == 1 or len(dataset.finished_scenes()) >= checked.scenes:
        assemble(dataset)
        progress.report = write_report(dataset)
        on_progress(progress)
    if progress.failed:
        failures = sorted(progress.failed, key=lambda failure: failure.scene)
        named = "".join(f"\n  scene {failure.scene}: {failure.cause}" for failure in failures)
        raise UserError(
            f"{len(failures)} of {progress.scenes} scenes could not be made (see {folder / FAILURES_FILE}):{named}"
        )
    return progress


def _as_set_options(settings: Mapping[str, Any] | Sequence[str]) -> Sequence[str]:
    if isinstance(settings, Mapping):
        return [
            f"{key}={json.dumps(to_plain(value), default=str, ensure_ascii=False)}" for key, value in settings.items()
        ]
    return [settings] if isinstance(settings, str) else settings


def _try_planning(config: Config, library: Library, scene: int, path: Path) -> None:
    """A herd or camera that cannot fit is then one error, before the folder is tied to this config."""
    try:
        plan_scene(config, library, scene)
    except UserError as error:
        raise UserError(f"{path.name}, {error}") from None


def _header(config: Config, library: Library) -> Header:
    keys = ("name", "kind", "sha256", "licence", "credit")
    assets = [{key: getattr(asset, key) for key in keys} for asset in library.assets]
    return Header(config.model_dump(mode="json"), assets, library.categories, library.skeleton)


def _worker_bytes(config: Config) -> int:
    width, height = config.image.size
    return WORKER_BYTES + BYTES_PER_PIXEL * width * height


def _default_workers(config: Config, on_gpu: bool) -> int:
    """One a core, since much of a scene's work is serial, as far as memory allows."""
    return affordable_workers(WORKERS_PER_GPU if on_gpu else core_count(), _worker_bytes(config))
