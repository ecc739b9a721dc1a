"""The lifter: 3D joints from a track of keypoints. It learns from a studio's motions and the pose model's errors."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from synthgen.core.arrays import save_arrays
from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.dataset.takes import Take, has_pictures, is_studio, open_studio, read_takes
from synthgen.models.card import ModelCard
from synthgen.models.lifting.lifter import WINDOW, Lifter, LifterNetwork
from synthgen.models.lifting.pose_errors import ERRORS_FILE, PoseErrors, assumed_errors, measure_errors, stored_errors
from synthgen.models.lifting.scoring import imitated_tracks, score_lifter
from synthgen.models.lifting.windows import Motions, upright
from synthgen.models.networks.layers import Batch, Network
from synthgen.models.tasks.task import COMMON_OPTIONS, Task
from synthgen.models.training.distributed import barrier, broadcast, is_main_process, rank
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import Feed, fit
from synthgen.schema import suggestion

LEARNING_RATE = 8e-3
WINDOWS_PER_IMAGE = 4  # of --batch
# Neighbouring frames teach nearly the same, so at first the windows are short and there are more of them.
SHORT_WINDOW, SHORT_SHARE = 2, 0.65
# Of its time.
MEASURING_SHARE, SCORING_SHARE = 0.25, 0.03
MAX_SCORED_TAKES = 200


@dataclass(frozen=True)
class Studios:
    datasets: Sequence[Dataset]
    takes: Sequence[Take]  # to train on

    def summary(self) -> dict[str, Any]:
        motions = hashlib.sha256(b"".join(take.joints_world_m.tobytes() for take in self.takes)).hexdigest()
        return {"data": [{"source": str(dataset.folder)} for dataset in self.datasets], "motions": {"sha256": motions}}


def _select(job: TrainingJob) -> Studios:
    """One take for each scene, since the other cameras of its ring show the same motion."""
    paths = job.sources.data
    if not paths:
        raise UserError("A lifter needs a studio dataset as DATA, as from `synthgen render cougar_studio`.")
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


def _train(job: TrainingJob, studios: Studios) -> tuple[ModelCard, Network]:
    started, takes, checkpoint = time.monotonic(), studios.takes, job.folder.work / "lifter.checkpoint"
    errors = _pose_errors(job.shortened(MEASURING_SHARE), is_resumed=checkpoint.exists())
    measured_s = broadcast(min(time.monotonic() - started, MEASURING_SHARE * job.seconds))
    species = sorted({take.species for take in takes})
    network, feed = _untrained(job, takes, species), _feed(job, Motions.of(takes), errors)
    schedule = job.schedule((1 - SCORING_SHARE) * job.seconds - measured_s, LEARNING_RATE)
    progress = fit(network, feed, schedule, checkpoint, job.report)
    old = job.init_model
    card = ModelCard(
        task=job.task,
        categories=tuple(species),
        clips=tuple(sorted({take.clip for take in takes}.union(old.clips if old else ()))),
        bodies=tuple(sorted({take.body for take in takes}.union(old.bodies if old else ()))),
        pose_errors=errors.summary(),
        minutes=round((measured_s + progress.learning_s) / 60, 2),
        samples_seen=feed.samples_in(progress.steps),
    )
    if held_out := [take for studio in studios.datasets for take in read_takes(studio, "val")]:
        held_out = [held_out[index] for index in np.random.default_rng(0).permutation(len(held_out))[:MAX_SCORED_TAKES]]
        card = card.updated(
            scores=score_lifter(Lifter(card, network), held_out, imitated_tracks(held_out, errors)),
            scored_on=f"held-out scenes, with {'the measured' if errors.animals else 'assumed'} 2D errors imitated",
        )
    return card, network


def _untrained(job: TrainingJob, takes: Sequence[Take], species: Sequence[str]) -> LifterNetwork:
    torch.manual_seed(job.settings.seed)
    network = LifterNetwork(len(species))
    means = [np.concatenate([upright(take) for take in takes if take.species == name]).mean(axis=0) for name in species]
    weights = (job.init.network(job.task) if job.init and job.init_model else network).state_dict()
    network.load_state_dict(weights | {"mean_poses": torch.from_numpy(np.array(means))})
    return network.to(job.device)


def _feed(job: TrainingJob, motions: Motions, errors: PoseErrors) -> Feed:
    """An epoch has a window for each frame of the takes."""
    size = WINDOWS_PER_IMAGE * job.settings.batch

    def batch(step: int, learned: float) -> Batch:
        rng = np.random.default_rng([job.settings.seed, rank(), step])
        frames = WINDOW if learned >= SHORT_SHARE else SHORT_WINDOW
        points, *truth = motions.windows(size * WINDOW // frames, frames, rng)
        arrays = errors.imitate(points, rng, harder=True), *truth
        found, joints, cam_from_body = (torch.from_numpy(array).to(job.device) for array in arrays)
        return found, [{"joints": joints, "cam_from_body": cam_from_body}]

    return Feed(len(motions.joints), size, batch)


def _pose_errors(job: TrainingJob, is_resumed: bool) -> PoseErrors:
    """Measured once and kept in the run, for a resumed training and for scoring on data without pictures."""
    if is_main_process():
        errors = None
        with suppress(UserError):
            errors = stored_errors(job.folder.path) if is_resumed else None
        save_arrays(job.folder.path / ERRORS_FILE, errors or _measured_errors(job))
    barrier()
    return stored_errors(job.folder.path)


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


TASK = Task(
    name="lifter",
    options=COMMON_OPTIONS | {"leave_out"},
    time_share=0.5,
    network=lambda card, pretrained: LifterNetwork(len(card.categories)),
    select=_select,
    train=_train,
    next_command="animate RUN VIDEO -o FILE.fbx",
)
