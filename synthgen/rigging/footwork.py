"""Carries a rig's motion on the spot over the ground, and holds each foot where it came down."""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import find_objects, gaussian_filter1d, label

from synthgen.core.arrays import Bools, Floats
from synthgen.core.stick_figure import PAWS, turned
from synthgen.rigging.fit import FRAMES_AT_ONCE, Fit
from synthgen.rigging.fit_joints import FIRST_LEG, Joints

# Lengths are shares of the animal's height.
RAISED = 0.15  # a foot that is higher is not on the ground, though it may be still
# A foot that the fit would drag further than this takes a step, as when the video missed one.
MAX_DRAG, STEP_S, STEP_HEIGHT = 0.3, 0.3, 0.04
# How closely a foot is brought to its place, along the ground and in height. It had better hover than slide.
PLANTED_TOLERANCES, SWINGING_TOLERANCES = np.array([0.002, 0.002, 0.008]), np.full(3, 0.02)
# How freely the body sinks for a leg that cannot reach: at first, and once that has been smoothed.
SINKINGS, SINKING_S = (0.015, 0.002), 0.08
ITERATIONS, LONGEST_STEP_RAD = 6, 0.2


def walked(fit: Fit, speeds_m_s: Floats, planted: Bools) -> tuple[Fit, Bools]:
    """From the speed along its heading (F,) and the feet that are down (F, 4). Also gives those that are now held."""
    joints, keys_per_s = fit.joints, 1 / fit.times_s[1]
    height_m, grounds_m = joints.anatomy.height_m, joints.points_m(joints.examples_rad[:1])[0, PAWS, 2]
    velocities_m_s = speeds_m_s[:, None] * np.column_stack([np.cos(fit.headings_rad), np.sin(fit.headings_rad)])
    path_m = np.pad(cumulative_trapezoid(velocities_m_s, fit.times_s, axis=0, initial=0), ((0, 0), (0, 1)))
    fit = replace(fit, places_m=fit.places_m + path_m)

    free_m = fit.points_m()[:, PAWS]
    planted = planted & (free_m[..., 2] - grounds_m < RAISED * height_m)
    wanted_m = free_m.copy()
    for foot, ground_m in enumerate(grounds_m):
        planted[:, foot] = _with_missed_steps(planted[:, foot], free_m[:, foot] / height_m, keys_per_s)
        wanted_m[:, foot] = _held_m(free_m[:, foot], planted[:, foot], ground_m, STEP_HEIGHT * height_m)

    tolerances_m = height_m * np.where(planted[..., None], PLANTED_TOLERANCES, SWINGING_TOLERANCES)
    parts = [slice(first, first + FRAMES_AT_ONCE) for first in range(0, len(planted), FRAMES_AT_ONCE)]

    def reaching(fit: Fit, sinking: float) -> tuple[Floats, Floats]:
        paws_m = turned(wanted_m - fit.places_m[:, None], -fit.headings_rad)
        solved = [_reach(joints, fit.angles_rad[p], paws_m[p], tolerances_m[p], sinking * height_m) for p in parts]
        angles_rad, lifts_m = map(np.concatenate, zip(*solved, strict=True))
        return angles_rad, np.outer(lifts_m, [0, 0, 1])

    lifts_m = gaussian_filter1d(reaching(fit, SINKINGS[0])[1], SINKING_S * keys_per_s, axis=0, mode="nearest")
    fit = replace(fit, places_m=fit.places_m + lifts_m)
    angles_rad, lifts_m = reaching(fit, SINKINGS[1])
    return replace(fit, angles_rad=angles_rad, places_m=fit.places_m + lifts_m), planted


def _with_missed_steps(planted: Bools, places: Floats, keys_per_s: float) -> Bools:
    planted, since = planted.copy(), 0
    for key, place in enumerate(places):
        if not planted[key]:
            since = key + 1
        elif np.linalg.norm((place - places[since])[:2]) > MAX_DRAG:
            planted[key : key + round(STEP_S * keys_per_s)] = False
    return planted


def _held_m(free_m: Floats, planted: Bools, ground_m: float, step_height_m: float) -> Floats:
    """A foot's way (F, 3): still while it is down, and between those places with the shape that it had."""
    if not planted.any():
        return free_m
    keys, held_m = np.arange(len(free_m)), free_m.copy()
    for (stance,) in find_objects(label(planted)[0]):
        held_m[stance] = *free_m[stance, :2].mean(axis=0), ground_m
    held_m = free_m + np.column_stack([np.interp(keys, keys[planted], axis) for axis in (held_m - free_m)[planted].T])
    for (swing,) in find_objects(label(~planted)[0]):
        arc_m = step_height_m * np.sin(np.linspace(0, np.pi, swing.stop - swing.start + 2)[1:-1])
        held_m[swing, 2] = np.maximum(held_m[swing, 2], ground_m + arc_m)
    return held_m


def _reach(
    joints: Joints, angles_rad: Floats, paws_m: Floats, tolerances_m: Floats, sinking_m: float
) -> tuple[Floats, Floats]:
    """The angles, and how far the body rises (F,), that bring the paws there by the least change of the legs."""
    frames, low, high = len(angles_rad), joints.low_rad.ravel(), joints.high_rad.ravel()
    angles, lifts_m = angles_rad.reshape(frames, -1), np.zeros(frames)
    in_leg, up = np.repeat(joints.limbs >= FIRST_LEG, 3), np.tile([0, 0, 1], len(PAWS))
    slack = tolerances_m.reshape(frames, -1, 1) ** 2 * np.eye(len(up)) + sinking_m**2 * np.outer(up, up)
    for _ in range(ITERATIONS):
        points_m, slopes_m = joints.slopes_m(angles.reshape(angles_rad.shape))
        misses_m = (paws_m - points_m[:, PAWS]).reshape(frames, -1, 1) - lifts_m[:, None, None] * up[:, None]
        slopes = slopes_m[:, :, PAWS].reshape(frames, len(low), -1)
        free = np.tile(in_leg, (frames, 1))
        for _ in range(2):  # the second time without the angles that the first would push past their limits
            give = free[..., None] * (joints.spread_rad2 @ (free[..., None] * slopes))
            forces = np.linalg.solve(slopes.swapaxes(1, 2) @ give + slack, misses_m)
            step = (give @ forces)[..., 0]
            free &= ~(((angles <= low) & (step < 0)) | ((angles >= high) & (step > 0)))
        shares = LONGEST_STEP_RAD / np.abs(step).max(axis=1).clip(LONGEST_STEP_RAD)
        angles = np.clip(angles + shares[:, None] * step, low, high)
        lifts_m += shares * sinking_m**2 * (forces[..., 0] @ up)
    return angles.reshape(angles_rad.shape), lifts_m
