"""`synthgen render`: from a config to a dataset, resuming whatever is there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from synthgen.blender.process import BlenderProcess
from synthgen.config import Config, find_config, load_config
from synthgen.core.errors import UserError
from synthgen.dataset.coco import assemble
from synthgen.dataset.store import Dataset, Header, refuse_other_content
from synthgen.jobs.pools import affordable_workers, core_count, process_pool, ray_pool
from synthgen.jobs.schedule import Failure, run_tasks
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
    report: Path | None = None  # set once the dataset is assembled


def render(
    config_name: str | Path,
    output: Path | None = None,
    settings: Sequence[str] = (),
    *,
    workers: int | None = None,
    shard: tuple[int, int] = (0, 1),
    ray_address: str | None = None,
    device: str = "auto",
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> Progress:
    path = find_config(config_name)
    config = load_config(path, settings)
    folder = output or Path("output", path.stem)
    refuse_other_content(folder)
    with BlenderProcess() as blender:
        needs_no_search = ray_address or device == "cpu"  # a cluster's nodes each look for their own
        chosen = {"kind": device, "name": ""} if needs_no_search else blender.call("devices.choose", wanted=device)
        library = load_library(config, path.name, blender)
    mine = range(shard[0], config.scenes, shard[1])
    if mine and not folder.joinpath("scenes").exists():
        _try_planning(config, library, mine[0], path)
    dataset = Dataset.claim(folder, _header(config, library))
    pending = sorted(set(mine) - set(dataset.finished_scenes()))

    on_gpu = chosen["kind"] != "cpu" and not ray_address
    count = max(min(workers or _default_workers(config, on_gpu), len(pending)), 1)
    threads = 1 if ray_address else max(core_count() // count, 1)
    job = Job(config, path.name, tuple(asset.sha256 for asset in library.assets), chosen["kind"], threads)
    where = f"{chosen['kind'].upper()} {chosen['name']}".strip() + f", {count} worker{'s' * (count > 1)}"
    where = f"Ray at {ray_address}" if ray_address else where
    progress = Progress(folder, len(mine), len(mine) - len(pending), where, on_gpu)
    on_progress(progress)
    work = partial(make_scene, job)
    with (
        ray_pool(work, ray_address, workers, device, _worker_bytes(config))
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
    if shard[1] == 1 or len(dataset.finished_scenes()) >= config.scenes:
        assemble(dataset)
        progress.report = write_report(dataset)
        on_progress(progress)
    return progress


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
