"""Scoring a lifter."""

from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.dataset.takes import Take
from synthgen.evaluation.joints import joint_scores
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import PoseErrors
from synthgen.models.lifting.refining import refined


def score_lifter(
    lifter: Lifter, takes: Sequence[Take], tracks_px: Sequence[Floats], is_decoded: bool = False
) -> dict[str, float]:
    """`tracks_px` are each take's 2D estimates (T, 27, 3). Those that were decoded along a track also refine it."""
    found = []
    for take, track_px in zip(takes, tracks_px, strict=True):
        lifted = lifter.lift(track_px)
        found.append((refined(lifted, track_px, take.frames_per_s) if is_decoded else lifted).joints_cam)
    mean_poses = {name: lifter.mean_pose(name) for name in {take.species for take in takes}}
    return joint_scores(takes, found, mean_poses, lifter.card.clips, lifter.card.bodies)


def imitated_tracks(takes: Sequence[Take], errors: PoseErrors) -> list[Floats]:
    """Stand-ins for estimates where there are no pictures: the true points, with the pose model's errors."""
    rng = np.random.default_rng(0)
    tracks = [errors.imitate(take.points_px[None, ..., :2], rng)[0] for take in takes]
    return [np.where(take.points_px[..., 2:] > 0, track, 0) for track, take in zip(tracks, takes, strict=True)]
