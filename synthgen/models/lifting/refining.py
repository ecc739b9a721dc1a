"""Bringing lifted joints back onto their 2D points. In doubt a network answers the mean, which shortens a stride."""

from dataclasses import replace

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.stick_figure import ROOT
from synthgen.models.lifting.lifter import Lifted
from synthgen.models.lifting.pose_errors import FLIP, IN_PART, PART_OF_POINT
from synthgen.models.tracking.trails import MIN_CONFIDENCE, smoothed

SCALE_SMOOTHING_S, MISS_SMOOTHING_S = 0.3, 0.06
HALF_TRUSTED = 0.15  # the confidence at which a joint goes half of the way to its point
ASTRAY = 1.0  # in sticks; a point that is further from its joint is likelier to be wrong than the joint is


def refined(lifted: Lifted, points_px: Floats, frames_per_s: float) -> Lifted:
    """Each joint keeps its depth. `points_px` (T, 27, 3) are those that were lifted."""
    px_per_stick, origins_px = picture_placement(lifted, points_px, frames_per_s)
    places = (points_px[..., :2] - origins_px[:, None]) / px_per_stick[:, None, None]
    confidences, flat = _confidences(points_px), lifted.joints_cam[..., :2]
    # Where the lifter has taken a pair of legs to be swapped, it is believed.
    plain, crossed = (np.linalg.norm(sided - flat, axis=-1) @ IN_PART for sided in (places, places[:, FLIP]))
    swapped = (crossed < plain)[:, PART_OF_POINT, None]
    misses = np.where(swapped, places[:, FLIP], places) - flat
    weights = np.where(swapped, confidences[:, FLIP], confidences)
    weights = weights / (1 + (np.linalg.norm(misses, axis=-1, keepdims=True) / ASTRAY) ** 4)
    pulls, totals = (smoothed(series, MISS_SMOOTHING_S * frames_per_s) for series in (weights * misses, weights))
    joints_cam = lifted.joints_cam + np.pad(pulls / (totals + HALF_TRUSTED), ((0, 0), (0, 0), (0, 1)))
    return replace(lifted, joints_cam=joints_cam - joints_cam[:, [ROOT]])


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
