"""What the tasks that need no pictures learn from: a studio's motions, and the errors of the run's pose model."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import save_arrays
from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.dataset.takes import Take, has_pictures, is_studio, open_studio, read_takes
from synthgen.models.lifting.pose_errors import ERRORS_FILE, PoseErrors, assumed_errors, measure_errors, stored_errors
from synthgen.models.training.distributed import barrier, broadcast, is_main_process
from synthgen.models.training.job import TrainingJob
from synthgen.schema import suggestion

WINDOWS_PER_IMAGE = 4  # of --batch
MEASURING_SHARE = 0.25  # of a task's time
MAX_SCORED_TAKES = 200


@dataclass(frozen=True)
class Studios:
    datasets: Sequence[Dataset]
    takes: Sequence[Take]  # to train on

    def summary(self) -> dict[str, Any]:
        motions = hashlib.sha256(b"".join(take.joints_world_m.tobytes() for take in self.takes)).hexdigest()
        return {"data": [{"source": str(dataset.folder)} for dataset in self.datasets], "motions": {"sha256": motions}}

    def held_out(self) -> list[Take]:
        takes = [take for studio in self.datasets for take in read_takes(studio, "val")]
        return [takes[index] for index in np.random.default_rng(0).permutation(len(takes))[:MAX_SCORED_TAKES]]


def select_studios(job: TrainingJob) -> Studios:
    """One take for each scene, since the other cameras of its ring show the same motion."""
    paths = job.sources.data
    if not paths:
        raise UserError(f"A {job.task} model needs a studio dataset as DATA, as from `synthgen render motions`.")
    studios = [open_studio(path) for path in list(filter(is_studio, paths)) or paths]
    takes = [take for studio in studios for take in {take.scene: take for take in read_takes(studio, "train")}.values()]

    def names(take: Take) -> set[str]:
        return {name.lower() for name in (take.clip, take.body, *take.clip.split("/"), *take.body.split("/"))}

    known, unwanted = set().union(*map(names, takes)), {name.strip().lower() for name in job.sources.leave_out}
    if takes and unwanted - known:
        name = min(unwanted - known)
        raise UserError(
            f'--leave-out: no training scene has a clip or body "{name}". {suggestion(name, sorted(known))}'
        )
    takes = [take for take in takes if not names(take) & unwanted]
    if not takes:
        raise UserError(f"{studios[0].folder} has no scene to train on. Render more, or leave fewer out.")
    return Studios(studios, takes)


def pose_errors(job: TrainingJob) -> tuple[PoseErrors, float]:
    """The errors, and the seconds that they took. They are measured once and kept in the run.

    There they serve a resumed training, the other such task, and scoring on data without pictures.
    """
    started = time.monotonic()
    if is_main_process():
        errors, is_resumed = None, (job.folder.work / f"{job.task}.checkpoint").exists()
        if is_resumed or any(model.pose_errors.get("animals") for model in job.folder.models.values()):
            with suppress(UserError):
                errors = stored_errors(job.folder.path)
        save_arrays(job.folder.path / ERRORS_FILE, errors or _measured_errors(job.shortened(MEASURING_SHARE)))
    barrier()
    return stored_errors(job.folder.path), broadcast(min(time.monotonic() - started, MEASURING_SHARE * job.seconds))


def _measured_errors(job: TrainingJob) -> PoseErrors:
    run, notice = job.run_with("pose"), job.callbacks.notice
    if run is None:
        notice(f"{job.folder.path} has no pose model, so its errors are assumed and not measured.")
        return assumed_errors()
    trained_on = [Path(data["source"]) for data in run.models["pose"].request.get("data", ())]
    renders = _held_out_renders([*job.sources.data, *filter(None, [job.sources.val]), *trained_on])
    errors = measure_errors(run, renders, job.seconds, partial(job.callbacks.progress, "pose errors"))
    if errors is None:
        notice(
            "Too few rendered validation animals were found to measure the pose model on, so its errors "
            "are assumed. Give a rendered dataset of its species with --val."
        )
    return errors or assumed_errors()


def _held_out_renders(paths: Sequence[Path]) -> list[LabelledData]:
    folders = dict.fromkeys((path.parent if path.name == HEADER_FILE else path).resolve() for path in paths)
    datasets = [Dataset.open(folder) for folder in folders if (folder / HEADER_FILE).is_file()]
    return [
        read_data(dataset.folder, split="val")
        for dataset in datasets
        if has_pictures(dataset) and dataset.finished_scenes("val")
    ]
