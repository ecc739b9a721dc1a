"""Bringing lifted joints back onto their 2D points. In doubt a network answers the mean, which shortens a stride."""

from dataclasses import replace

import numpy as np

from synthgen.core.arrays import Floats, normalised
from synthgen.core.skeleton import LEGS, POINT, ZEBRAPOSE
from synthgen.core.stick_figure import ROOT
from synthgen.models.lifting.lifter import Lifted
from synthgen.models.lifting.pose_errors import FLIP, IN_PART, PART_OF_POINT
from synthgen.models.tracking.trails import MIN_CONFIDENCE, smoothed

SCALE_SMOOTHING_S, MISS_SMOOTHING_S = 0.3, 0.025
ASTRAY = 1.5  # in sticks; a point that is further from its joint is likelier to be wrong than the joint is
IN_LEG = np.array([name.startswith(LEGS) for name in ZEBRAPOSE.names])
# The confidence at which a joint goes half of the way to its point. A lifter knows a body better than a stride.
HALF_TRUSTED = np.array([[0.1 if name.endswith(("paw", "knee")) else 2.0] for name in ZEBRAPOSE.names])


def refined(lifted: Lifted, points_px: Floats, frames_per_s: float) -> Lifted:
    """Each joint keeps its depth. `points_px` (T, 27, 3) are those that were lifted, and were decoded along a track.

    The lifter sees too few frames to keep legs to their sides, so it may only turn a pair round for the whole track.
    """
    px_per_stick, origins_px = picture_placement(lifted, points_px, frames_per_s)
    places = (points_px[..., :2] - origins_px[:, None]) / px_per_stick[:, None, None]
    weights, exchanged = _confidences(points_px), _with_legs_exchanged(lifted)

    def gains() -> Floats:
        """How much better the exchanged legs fit (T, 27), a pair at a time."""
        plain, crossed = (np.linalg.norm(places - way[..., :2], axis=-1) for way in (lifted.joints_cam, exchanged))
        return (weights[..., 0] * (plain - crossed) @ IN_PART)[:, PART_OF_POINT]

    sides = np.where(gains().sum(axis=0) > 0, FLIP, np.arange(len(FLIP)))
    places, weights = places[:, sides], weights[:, sides]
    joints_cam = np.where(gains()[..., None] > 0, exchanged, lifted.joints_cam)
    misses = places - joints_cam[..., :2]
    weights = weights / (1 + (np.linalg.norm(misses, axis=-1, keepdims=True) / ASTRAY) ** 4)
    pulls, totals = (smoothed(series, MISS_SMOOTHING_S * frames_per_s) for series in (weights * misses, weights))
    joints_cam[..., :2] += pulls / (totals + HALF_TRUSTED)
    return replace(lifted, joints_cam=joints_cam - joints_cam[:, [ROOT]])


def _with_legs_exchanged(lifted: Lifted) -> Floats:
    """Each leg does what its twin did, on its own side of the body."""
    joints = lifted.joints_cam
    left = normalised(np.cross(lifted.up_cam, joints[:, POINT["back_front"]] - joints[:, POINT["tail_base"]]))[:, None]
    mirrored = joints[:, FLIP] + ((joints - joints[:, FLIP]) * left).sum(axis=-1, keepdims=True) * left
    return np.where(IN_LEG[:, None], mirrored, joints)


def picture_placement(lifted: Lifted, points_px: Floats, frames_per_s: float) -> tuple[Floats, Floats]:
    """The scale (T,) and the place of `body_middle` (T, 2) at which the joints best cover their points."""
    weights = _confidences(points_px) + 1e-6
    flat, places_px = lifted.joints_cam[..., :2], points_px[..., :2]
    middles, middles_px = ((weights * series).sum(axis=1) / weights.sum(axis=1) for series in (flat, places_px))
    squares, squares_px = (
        smoothed((weights * offsets**2).sum(axis=(1, 2)), SCALE_SMOOTHING_S * frames_per_s)
        for offsets in (flat - middles[:, None], places_px - middles_px[:, None])
    )
    px_per_stick = np.sqrt(squares_px / squares.clip(1e-12)).clip(1e-6)
    return px_per_stick, middles_px - px_per_stick[:, None] * middles


def _confidences(points_px: Floats) -> Floats:
    return np.where(points_px[..., 2:] >= MIN_CONFIDENCE, points_px[..., 2:], 0)
