"""The lifter: 3D joints from a track of keypoints. It learns from a studio's motions and the pose model's errors."""

from collections.abc import Sequence

import numpy as np
import torch

from synthgen.dataset.takes import Take
from synthgen.models.card import ModelCard
from synthgen.models.lifting.lifter import WINDOW, Lifter, LifterNetwork
from synthgen.models.lifting.pose_errors import PoseErrors
from synthgen.models.lifting.scoring import imitated_tracks, score_lifter
from synthgen.models.lifting.windows import Motions, upright
from synthgen.models.networks.layers import Batch, Network
from synthgen.models.tasks.task import COMMON_OPTIONS, Task
from synthgen.models.training.distributed import rank
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import Feed, fit
from synthgen.models.training.studios import WINDOWS_PER_IMAGE, Studios, pose_errors, select_studios

LEARNING_RATE = 8e-3
# Neighbouring frames teach nearly the same, so at first the windows are short and there are more of them.
SHORT_WINDOW, SHORT_SHARE = 2, 0.65
SCORING_SHARE = 0.03  # of its time


def _train(job: TrainingJob, studios: Studios) -> tuple[ModelCard, Network]:
    takes, checkpoint = studios.takes, job.folder.work / f"{job.task}.checkpoint"
    errors, measured_s = pose_errors(job)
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
    if held_out := studios.held_out():
        scores = score_lifter(Lifter(card, network), held_out, imitated_tracks(held_out, errors))
        card = card.updated(scores=scores, scored_on=errors.held_out_description)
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


TASK = Task(
    name="lifter",
    options=COMMON_OPTIONS | {"leave_out"},
    time_share=0.5,
    network=lambda card, pretrained: LifterNetwork(len(card.categories)),
    select=select_studios,
    train=_train,
    next_command="animate RUN VIDEO -o FILE.fbx",
)
