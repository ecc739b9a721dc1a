"""From joints in the axes of a camera that follows the animal, to its motion over level ground."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import binary_dilation

from synthgen.core.arrays import Bools, Floats, normalised
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.core.stick_figure import LENGTH_STICKS, PAWS, TRUNK, headings_rad, turned
from synthgen.models.lifting.lifter import Lifted, Lifter
from synthgen.models.lifting.refining import picture_placement, refined
from synthgen.models.tracking.footing import Footing, find_footing
from synthgen.models.tracking.trails import MIN_CONFIDENCE, Trail, at_times, rates, smoothed

TILT_SMOOTHING_S, HEADING_SMOOTHING_S = 0.7, 0.2
# The lifter bridges this many frames on each side of a gap. The rest of it is interpolated.
BRIDGED_FRAMES = 2
WIDEST_VIEW_RAD = np.radians(35)
# The picture shows a share of each step: none, if the animal comes straight on. Between these it comes to be trusted.
SHOWN_SHARES = (0.1, 0.45)


@dataclass(frozen=True)
class GroundedMotion:
    """+Z is up, and the animal starts out facing +X. Lengths are in sticks."""

    joints: Floats  # (T, 27, 3) from `body_middle`
    speeds: Floats  # (T,) along its heading, a second
    footing: Footing
    cameras_deg: Floats  # (T, 2) the camera's azimuth and elevation


def grounded(lifter: Lifter, trail: Trail, skeleton: Skeleton, frames_per_s: float, width_px: int) -> GroundedMotion:
    """At the trail's even times, of which two or more must have some of our points."""
    times_s = trail.even_times_s(frames_per_s)
    points_px = trail.points_at(times_s, skeleton)
    seen = points_px[..., 2].max(axis=1) >= MIN_CONFIDENCE
    if seen.sum() < 2:
        raise UserError(f"The pose model finds too few of the lifter's keypoints on track {trail.track_id}.")
    lifted = refined(lifter.lift(points_px), points_px, frames_per_s)
    joints, cam_from_level = _upright(lifted, seen, frames_per_s)
    px_per_stick, origins_px = picture_placement(lifted, points_px, frames_per_s)
    # The camera's motion is that of the ground, so it is the place under the animal that is followed.
    beneath = joints[:, TRUNK].mean(axis=1)
    beneath[:, 2] = smoothed(joints[:, PAWS, 2].min(axis=1), TILT_SMOOTHING_S * frames_per_s)
    beneath_px = origins_px + px_per_stick[:, None] * np.einsum("tij,tj->ti", cam_from_level[:, :2], beneath)
    travel_px = at_times(times_s, times_s[seen], trail.travel_px(times_s[seen], beneath_px[seen]))
    headings = smoothed(headings_rad(joints), HEADING_SMOOTHING_S * frames_per_s)
    elevations_rad = np.arcsin(-cam_from_level[:, 2, 2])

    facing = turned(joints - joints[:, TRUNK].mean(axis=1, keepdims=True), -headings)
    footing = find_footing(facing[:, PAWS, 0] / LENGTH_STICKS, frames_per_s)
    forwards = np.einsum("tij,tj->ti", cam_from_level[:, :2, :2], np.column_stack([np.cos(headings), np.sin(headings)]))
    shown = np.linalg.norm(forwards, axis=1).clip(1e-3)
    lengths_px = LENGTH_STICKS * np.interp(times_s, times_s[seen], px_per_stick[seen])
    seen_speeds = (rates(travel_px, frames_per_s) * forwards).sum(axis=1) / shown**2 / lengths_px
    speeds = LENGTH_STICKS * footing.ground_speeds(seen_speeds, np.interp(shown, SHOWN_SHARES, (0, 1)))

    yaws_rad = _circling_rad(trail, times_s, elevations_rad)
    sweeps = smoothed(travel_px[:, 0] * np.cos(elevations_rad) / width_px, HEADING_SMOOTHING_S * frames_per_s)
    yaws_rad = yaws_rad - _view_rad(headings + yaws_rad, sweeps) * sweeps
    yaws_rad = yaws_rad - yaws_rad[0] - headings[0]
    cameras_deg = np.degrees(np.column_stack([yaws_rad - np.pi / 2, elevations_rad]))
    return GroundedMotion(turned(joints, yaws_rad), speeds, footing, cameras_deg)


def _upright(lifted: Lifted, seen: Bools, frames_per_s: float) -> tuple[Floats, Floats]:
    """The joints in level axes whose +Y is away from the camera, and those axes (T, 3, 3) in the camera's."""
    known = np.flatnonzero(binary_dilation(seen, iterations=BRIDGED_FRAMES))
    joints_cam, up = (
        make_interp_spline(known, series[known], k=1)(range(len(seen))) for series in (lifted.joints_cam, lifted.up_cam)
    )
    up = normalised(smoothed(up, TILT_SMOOTHING_S * frames_per_s))
    right = normalised([1, 0, 0] - up[:, :1] * up)
    cam_from_level = np.stack([right, np.cross(up, right), up], axis=2)
    return joints_cam @ cam_from_level, cam_from_level


def _circling_rad(trail: Trail, times_s: Floats, elevations_rad: Floats) -> Floats:
    """How far the camera has turned about the vertical, as the ground turns in the picture. A low one cannot tell."""
    squash = np.interp(trail.times_s, times_s, np.sin(elevations_rad)).clip(0)
    turns_rad = (trail.motions[:, 1, 0] - trail.motions[:, 0, 1]) * squash / (1 + squash**2)
    return np.interp(times_s, trail.times_s, turns_rad.cumsum())


def _view_rad(headings: Floats, sweeps: Floats) -> float:
    """The picture's width as an angle. An animal that passes a camera seems to turn away by what it sweeps of that.

    No video states its lens, so it is the one that makes the animal's way straightest.
    """
    sweeps = sweeps - sweeps.mean()
    return float(np.clip(sweeps @ headings / (sweeps @ sweeps + 1e-9), 0, WIDEST_VIEW_RAD))
