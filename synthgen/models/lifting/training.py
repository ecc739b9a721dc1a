"""Training a lifter, and scoring one."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from synthgen.core.arrays import Floats
from synthgen.dataset.takes import Take
from synthgen.evaluation.joints import joint_scores
from synthgen.models.device import agreed, device, process_count, rank
from synthgen.models.lifting.lifter import WINDOW, Lifter, LifterNetwork
from synthgen.models.lifting.pose_errors import PoseErrors
from synthgen.models.lifting.windows import Motions, upright
from synthgen.models.training.loop import CHECKPOINT_EVERY_S, Learner, Schedule, Tally

# Neighbouring frames teach nearly the same, so at first the windows are short and there are more of them.
SHORT_WINDOW, SHORT_SHARE = 2, 0.65
LEARNING_RATE = 8e-3


def teach_lifter(
    takes: Sequence[Take],
    species: Sequence[str],
    errors: PoseErrors,
    schedule: Schedule,
    checkpoint: Path,
    earlier: Lifter | None = None,
    on_progress: Callable[[float, str], None] = lambda done, note: None,
) -> tuple[LifterNetwork, Tally]:
    """An epoch has a window for each frame of the takes. A killed run resumes from `checkpoint`."""
    torch.manual_seed(schedule.seed)
    network, motions = LifterNetwork(len(species)), Motions.of(takes)
    means = [np.concatenate([upright(take) for take in takes if take.species == name]).mean(axis=0) for name in species]
    weights = (earlier.network if earlier else network).state_dict()
    network.load_state_dict(weights | {"mean_poses": torch.from_numpy(np.array(means))})
    learner = Learner(network.to(device()), schedule)
    tally = learner.restore(checkpoint) if checkpoint.exists() else Tally()
    learner.save(checkpoint, tally)
    steps = (schedule.epochs or math.inf) * math.ceil(len(motions.joints) / (schedule.batch * process_count()))
    seconds, saved_at = schedule.seconds or math.inf, time.monotonic()
    while (learned := agreed(max(tally.steps / steps, tally.learning_s / seconds))[0]) < 1:
        started, rng = time.monotonic(), np.random.default_rng([schedule.seed, rank(), tally.steps])
        frames = WINDOW if learned >= SHORT_SHARE else SHORT_WINDOW
        points, *truth = motions.windows(schedule.batch * WINDOW // frames, frames, rng)
        found, joints, cam_from_body = (
            torch.from_numpy(one).to(device()) for one in (errors.imitate(points, rng, harder=True), *truth)
        )
        loss = learner.step(found, [{"joints": joints, "cam_from_body": cam_from_body}], learned, tally.steps)
        tally.steps += 1
        tally.learning_s += time.monotonic() - started
        on_progress(learned, f"loss {loss:.2f}")
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            learner.save(checkpoint, tally)
            saved_at = time.monotonic()
    network.load_state_dict(learner.averaged)
    return network.eval(), tally


def score_lifter(lifter: Lifter, takes: Sequence[Take], tracks_px: Sequence[Floats]) -> dict[str, float]:
    """`tracks_px` are each take's 2D estimates (T, 27, 3)."""
    found = [lifter.lift(track).joints_cam for track in tracks_px]
    mean_poses = {name: lifter.mean_pose(name) for name in {take.species for take in takes}}
    return joint_scores(takes, found, mean_poses, lifter.card.clips, lifter.card.bodies)


def imitated_tracks(takes: Sequence[Take], errors: PoseErrors) -> list[Floats]:
    """Stand-ins for estimates where there are no pictures: the true points, with the pose model's errors."""
    rng = np.random.default_rng(0)
    tracks = [errors.imitate(take.points_px[None, ..., :2], rng)[0] for take in takes]
    return [track * (take.points_px[..., 2:] > 0) for track, take in zip(tracks, takes, strict=True)]
