"""`synthgen train`: one model per task, into a run's folder."""

import math
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.dataset.store import HEADER_FILE
from synthgen.models.device import resolve_device
from synthgen.models.networks.pretrained import check_backbone
from synthgen.models.run import Run
from synthgen.models.settings import ADAPTING_MINUTES, DEFAULT_MINUTES, Detector, Settings
from synthgen.models.tasks import TASK_NAMES, task_named
from synthgen.models.tasks.task import picture_tasks
from synthgen.models.training.data.sources import Sources
from synthgen.models.training.distributed import is_main_process, join_processes
from synthgen.models.training.job import Callbacks, TrainingJob
from synthgen.models.training.run_folder import RunFolder
from synthgen.schema import validate

DEFAULTS = Settings()


def train(
    data: PathLike | Sequence[PathLike] = (),
    output: PathLike | None = None,
    *,
    tasks: str | Sequence[str] = (),
    minutes: float | None = None,
    real: PathLike | Sequence[PathLike] = (),
    unlabelled: PathLike | None = None,
    init: PathLike | None = None,
    val: PathLike | None = None,
    keypoint_map: PathLike | None = None,
    holdout: float = DEFAULTS.holdout,
    real_fraction: float = DEFAULTS.real_fraction,
    model: Detector = DEFAULTS.model,
    backbone: str = DEFAULTS.backbone,
    unfreeze: int = DEFAULTS.unfreeze,
    fresh: bool = False,
    scratch: bool = False,
    greyscale: bool = False,
    five_labels: bool = False,
    epochs: int | None = None,
    input_px: int | None = None,
    batch: int = DEFAULTS.batch,
    learning_rate: float | None = None,
    patience: int | None = None,
    cache_gb: float = DEFAULTS.cache_gb,
    leave_out: str | Sequence[str] = (),
    seed: int = DEFAULTS.seed,
    onnx: bool = False,
    device: str = "auto",
    callbacks: Callbacks | None = None,
) -> Run:
    """Train models on `data`, by default the only dataset in output/, as `synthgen train` does with the same options.

    The run is written to `output`, by default runs/<name of the data>. The same call again resumes, and a model that
    the run already has is never replaced, unless it is a lifter or behaviour model that was only copied into it.
    """
    chosen = {name: value for name, value in locals().items() if name in Settings.model_fields}
    settings = validate(Settings, chosen | {"tasks": _names(tasks)}, Path("The options"))
    check_backbone(settings.backbone)
    join_processes(place := resolve_device(device))
    callbacks = callbacks or Callbacks()
    callbacks = (
        replace(callbacks, notice=cache(callbacks.notice)) if is_main_process() else Callbacks(notice=lambda _: None)
    )
    data_paths, real_paths = _paths(data), _paths(real)
    if not data_paths and not (real_paths and init):
        data_paths = (_only_dataset(),)
    sources = Sources(
        data_paths,
        real_paths,
        _path(val),
        _path(unlabelled),
        _path(keypoint_map),
        _names(leave_out),
        settings,
        callbacks.notice,
    )
    folder = RunFolder(_path(output) or _default_output((*real_paths, *data_paths)[0]))
    earlier = Run(Path(init).expanduser(), place) if init else None
    if earlier and earlier.folder.resolve() == folder.path.resolve():
        raise UserError(
            f"{folder.path} is the run to start from, and is kept as it is. Choose another folder with -o, or to add "
            "a task to it, leave out --init."
        )
    folder.refuse_other_content()
    settings = settings.model_copy(update={"tasks": _chosen_tasks(sources, earlier)})
    _refuse_unused_options(sources, settings.tasks)
    jobs = [
        TrainingJob(task, sources, settings, math.inf, earlier, folder, place, callbacks) for task in settings.tasks
    ]
    _run_jobs(_timed(jobs, settings), folder, earlier)
    run = Run(folder.path, place)
    if onnx and is_main_process():
        from synthgen.models.onnx_export import export_onnx  # slow to import

        for task in run.picture_models:
            path, difference = export_onnx(run, task)
            callbacks.notice(f"Wrote {path}, which agrees with torch to {difference:.0e}.")
    return run


def _run_jobs(jobs: Sequence[TrainingJob], folder: RunFolder, earlier: Run | None) -> None:
    """All that can be refused is refused before the first job begins."""
    selected = [task_named(job.task).select(job) for job in jobs]
    requests = [job.request(data) for job, data in zip(jobs, selected, strict=True)]
    with folder.claimed():
        for job, request in zip(jobs, requests, strict=True):
            folder.refuse_other_request(job.task, request)
        for job, data, request in zip(jobs, selected, requests, strict=True):
            if folder.has_whole(job.task):
                job.callbacks.notice(f"{folder.path} already has this {job.task} model.")
                continue
            folder.begin(job.task, request, job.callbacks.notice)
            model, network = task_named(job.task).train(job, data)
            folder.add(model.updated(request=request), network)
        if earlier:
            for task, model in earlier.picture_models.items():
                if not folder.has_whole(task):
                    folder.add(model, earlier.network(task))
        for lender in filter(None, [earlier, _shipped_lender(jobs, folder)]):
            for task, model in lender.models.items():
                if task not in picture_tasks():
                    folder.borrow(model, lender.network(task))


def _shipped_lender(jobs: Sequence[TrainingJob], folder: RunFolder) -> Run | None:
    """The shipped run, if the pose model started from it and gives the points that its other models read."""
    start = next((job.start for job in jobs if job.task == "pose" and job.shipped_start), None)
    return start if start and set(ZEBRAPOSE.names) <= set(folder.models["pose"].keypoints.names) else None


def _chosen_tasks(sources: Sources, earlier: Run | None) -> tuple[str, ...]:
    """Unless they are named, the usual ones and those of the --init run, as far as the data has their labels."""
    if sources.settings.tasks:
        return tuple(name for name in TASK_NAMES if name in sources.settings.tasks)
    possible = [task for task in picture_tasks().values() if sources.splits.where(task.has_labels).training]
    usual = [task for task in possible if task.is_default or (earlier and task.name in earlier.models)]
    return tuple(task.name for task in usual or possible) or TASK_NAMES[:1]


def _refuse_unused_options(sources: Sources, tasks: Collection[str]) -> None:
    given = list(sources.settings.model_dump(exclude_defaults=True, exclude={"tasks"}))
    given += [name for name in ("real", "unlabelled", "keypoint_map", "leave_out") if getattr(sources, name)]
    for option in given:
        users = [name for name in TASK_NAMES if option in task_named(name).options]
        if not set(users) & set(tasks):
            raise UserError(
                f"--{option.replace('_', '-')} does nothing for a {' or '.join(tasks)} model. "
                f"Leave it out, or add --task {users[0]}."
            )


def _timed(jobs: Sequence[TrainingJob], settings: Settings) -> list[TrainingJob]:
    usual = ADAPTING_MINUTES if all(job.only_adapts for job in jobs) else DEFAULT_MINUTES
    minutes = settings.minutes or (math.inf if settings.epochs else usual)
    shares = [task_named(job.task).time_share for job in jobs]
    return [replace(job, seconds=60 * minutes * share / sum(shares)) for job, share in zip(jobs, shares, strict=True)]


def _only_dataset(folder: Path = Path("output")) -> Path:
    found = sorted(path.parent for path in folder.glob(f"*/{HEADER_FILE}"))
    if not found:
        raise UserError(f"There is no dataset in {folder}/. Make one with `synthgen render zebra`, or name your DATA.")
    if len(found) > 1:
        raise UserError(f"There are several datasets. Name one or more of: {', '.join(map(str, found))}.")
    return found[0]


def _default_output(source: Path) -> Path:
    source = source.resolve()
    if source.is_dir():
        return Path("runs") / source.name
    is_generic = source.stem.lstrip("_").startswith(("annotations", "config", "data", "train"))
    return Path("runs") / (source.parent.name if is_generic else source.stem)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _paths(paths: PathLike | Sequence[PathLike]) -> tuple[Path, ...]:
    return tuple(Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
