"""Fits a rig to moving 3D joints, which may be another animal's, and makes a smooth clip of it on the spot."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d, median_filter, percentile_filter

from synthgen.animals.clips import to_local
from synthgen.core.animal import Clip
from synthgen.core.arrays import Floats
from synthgen.core.stick_figure import PAWS, POINTS, headings_rad, size_of, sticks_of, turned
from synthgen.rigging.fit_joints import FIRST_LEG, Joints

# How closely a stick and a paw's height are followed, as shares of the animal's height.
STICK_TOLERANCE, PAW_TOLERANCE = 0.02, 0.01
# Skin stretches and limbs fold between two keypoints, so a stick's length counts for less than its direction.
LENGTH_WEIGHT = 0.2
ITERATIONS, DAMPING, LONGEST_STEP_RAD = 12, 4.0, 0.4
FRAMES_AT_ONCE = 32
# The trunk turns slowly, and its heading is the noisiest thing that one camera tells.
SMOOTHING_S, TRUNK_SLOWNESS, OUTLIER_SLOWNESS = 0.03, 4, 5
# Within this time each pair of legs touches the ground, unless it is this much higher than the other, as in rearing.
STRIDE_S, REARING = 1.0, 0.2


@dataclass(frozen=True)
class Fit:
    """A rig's motion. Its axes are those of the joints that were fitted, with the ground at z = 0."""

    joints: Joints
    times_s: Floats  # (F,) evenly spaced, from 0
    angles_rad: Floats  # (F, B, 3)
    headings_rad: Floats  # (F,)
    places_m: Floats  # (F, 3)

    def at(self, times_s: Floats) -> "Fit":
        """PCHIP does not overshoot, so joints stay within their limits between frames."""
        within_s = np.clip(times_s, 0, self.times_s[-1])
        series = self.angles_rad, self.headings_rad, self.places_m
        return Fit(self.joints, times_s, *(PchipInterpolator(self.times_s, values)(within_s) for values in series))

    def keyed(self, keys_per_s: float) -> "Fit":
        return self.at(np.arange(max(round(self.times_s[-1] * keys_per_s), 1) + 1) / keys_per_s)

    def bones(self) -> Floats:
        """Posed (F, B, 4, 4)."""
        placed = np.tile(np.eye(4), (len(self.times_s), 1, 1))
        placed[:, :3, :3] = turned(placed[:, :3, :3], self.headings_rad).swapaxes(1, 2)
        placed[:, :3, 3] = self.places_m
        return placed[:, None] @ self.joints.moves(self.angles_rad) @ self.joints.animal.body_from_bone

    def points_m(self) -> Floats:
        """Its keypoints (F, 27, 3)."""
        parts = np.array_split(self.angles_rad, len(self.times_s) // FRAMES_AT_ONCE + 1)
        points_m = np.concatenate([self.joints.points_m(angles_rad) for angles_rad in parts])
        return turned(points_m, self.headings_rad) + self.places_m[:, None]

    def clip(self, name: str) -> Clip:
        local = to_local(self.bones(), self.joints.animal.parents)
        return Clip(name, "other", float(self.times_s[-1]), local.astype(np.float32))


def fit_rig(joints: Joints, points: Floats, frames_per_s: float, smoothing_s: float = SMOOTHING_S) -> Fit:
    """`points` (F, 27, 3) are at least two evenly spaced frames with +Z up, at any scale and place.

    The rig's sticks take the directions of theirs and keep their own lengths, so proportions need not agree.
    """

    def smoothed(values: Floats, slowness: float = 1) -> Floats:
        return gaussian_filter1d(values, max(slowness * smoothing_s * frames_per_s, 0.01), axis=0, mode="nearest")

    headings = smoothed(headings_rad(points), TRUNK_SLOWNESS)
    points = turned(points, -headings_rad(points))
    rest_m = joints.points_m(joints.examples_rad[:1])
    sticks = sticks_of(points)
    lengths = np.linalg.norm(sticks, axis=-1, keepdims=True)
    sticks_m = sticks / lengths.clip(1e-9) * np.linalg.norm(sticks_of(rest_m), axis=-1, keepdims=True)
    paws = points[:, PAWS, 2] * size_of(rest_m) / size_of(points)
    clearances_m = _above_ground_m(smoothed(paws), joints.anatomy.height_m, frames_per_s)
    paws_m = clearances_m + rest_m[0, PAWS, 2]

    parts = [slice(first, first + FRAMES_AT_ONCE) for first in range(0, len(points), FRAMES_AT_ONCE)]
    angles_rad = np.concatenate([_solve(joints, sticks_m[part], paws_m[part]) for part in parts])
    root, slow = joints.order[0], joints.limbs < FIRST_LEG
    # A head that is lost for a frame or two would snap there and back. Legs do move that fast.
    window = 2 * round(OUTLIER_SLOWNESS * smoothing_s * frames_per_s) + 1
    angles_rad[:, slow] = median_filter(angles_rad[:, slow], size=(window, 1, 1), mode="nearest")
    angles_rad[:, root, 1:] = smoothed(angles_rad[:, root, 1:], TRUNK_SLOWNESS)
    angles_rad = smoothed(angles_rad)

    moves = joints.moves(angles_rad)
    soles = np.concatenate([leg.sole_vertices for leg in joints.anatomy.legs])
    lowest_m = np.array([joints.animal.skin(move @ joints.animal.body_from_bone, soles)[:, 2].min() for move in moves])
    places_m = np.outer(clearances_m.min(axis=1) - lowest_m, [0, 0, 1])
    return Fit(joints, np.arange(len(points)) / frames_per_s, angles_rad, headings, places_m)


def _above_ground_m(paws_m: Floats, height_m: float, frames_per_s: float) -> Floats:
    """The heights of the paws (F, 4). The ground is wherever each pair comes down, which also levels a slope."""
    lower_m = paws_m.reshape(-1, 2, 2).min(axis=2)
    window = max(3, round(STRIDE_S * frames_per_s))
    floors_m = gaussian_filter1d(percentile_filter(lower_m, 35, size=(window, 1)), window / 4, axis=0)
    floors_m = np.minimum(floors_m, floors_m.min(axis=1, keepdims=True) + REARING * height_m)
    return (paws_m - np.repeat(floors_m, 2, axis=1)).clip(0)


def _solve(joints: Joints, sticks_m: Floats, paws_m: Floats) -> Floats:
    """Each frame's angles by Gauss-Newton within the limits, from the nearest pose of the rig's own."""
    height_m, frames = joints.anatomy.height_m, len(sticks_m)
    directions = (sticks_m / np.linalg.norm(sticks_m, axis=-1, keepdims=True).clip(1e-9))[:, None]

    def measures(sticks: Floats, paws: Floats) -> Floats:
        """(F, N, 85) from sticks (F or 1, N, 27, 3) and the heights of paws, in tolerances."""
        along = np.einsum("...i,...i->...", sticks, directions)[..., None] * directions
        flat = (sticks - (1 - LENGTH_WEIGHT) * along).reshape(frames, -1, 3 * POINTS)
        level = np.broadcast_to(paws - paws.mean(axis=-1, keepdims=True), (*flat.shape[:2], len(PAWS)))
        return np.concatenate([flat / STICK_TOLERANCE, level / PAW_TOLERANCE], axis=-1) / height_m

    def measured(points_m: Floats) -> Floats:
        return measures(sticks_of(points_m), points_m[..., PAWS, 2])

    wanted = measures(sticks_m[:, None], paws_m[:, None])
    nearest = ((wanted - measured(joints.points_m(joints.examples_rad)[None])) ** 2).sum(axis=-1).argmin(axis=1)
    angles = joints.examples_rad[nearest].reshape(frames, -1)
    low, high, usual = joints.low_rad.ravel(), joints.high_rad.ravel(), np.median(joints.examples_rad, axis=0).ravel()
    stiffness, diagonal = np.linalg.inv(joints.spread_rad2), np.eye(len(low))
    for _ in range(ITERATIONS):
        points_m, slopes_m = joints.slopes_m(angles.reshape(frames, -1, 3))
        slopes = measured(slopes_m)
        pull = (slopes * (wanted - measured(points_m[:, None]))).sum(axis=-1) + (usual - angles) @ stiffness
        free = ~(((angles <= low) & (pull <= 0)) | ((angles >= high) & (pull >= 0)))
        system = (slopes @ slopes.swapaxes(1, 2) + stiffness) * (free[:, None] & free[..., None]) + DAMPING * diagonal
        step = np.linalg.solve(system, (pull * free)[..., None])[..., 0]
        angles = np.clip(angles + step.clip(-LONGEST_STEP_RAD, LONGEST_STEP_RAD), low, high)
    return angles.reshape(frames, -1, 3)
