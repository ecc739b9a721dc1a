"""The `near` camera: a photographer on the ground, who frames a whole animal, a head, or one cut by the border."""

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import NearCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import log_uniform, unit
from synthgen.scene.cameras.aiming import Target, is_lens, take_stills
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.world.terrain import Terrain

FACING_SPREAD_RAD = 0.9


def film(config: NearCamera, draft: SceneDraft) -> None:
    take_stills(config, draft, _frame, shallow_focus=True)


def _frame(
    config: NearCamera, size_px: tuple[int, int], subject: Target, terrain: Terrain, rng: Generator
) -> tuple[Camera | None, Floats]:
    framing = rng.uniform()
    portrait = config.animal_px is None and framing < config.portrait_share
    cut_off = not portrait and framing > 1 - config.cut_off_share
    points_m = subject.head_m if portrait else subject.body_m
    target_m = (points_m.min(axis=0) + points_m.max(axis=0)) / 2
    distance_m = subject.length_m * log_uniform(rng, *config.distance)
    bearing_rad = rng.uniform(0, 2 * np.pi)
    if config.facing_share and rng.uniform() < config.facing_share:
        bearing_rad = rng.normal(subject.gaze_rad, FACING_SPREAD_RAD)
    position_m = terrain.surface(target_m[:2] + distance_m * unit(bearing_rad))
    low_m, high_m = config.height_m
    position_m[2] += low_m * (high_m / low_m) ** rng.beta(2, 3)

    extent = _angular_extent(position_m, target_m, points_m)
    if config.animal_px:
        focal_px = log_uniform(rng, *config.animal_px) / extent.max()
    else:
        low, high = (0.35, 0.8) if portrait else (0.6, 1.4) if cut_off else config.fill
        fill = low + (high - low) * rng.beta(1.6, 1.6)
        focal_px = fill * (size_px / extent).min()
    room_px = np.maximum(size_px - focal_px * extent, 0) / 2
    offset_px = 0.9 * room_px * rng.triangular(-1, 0, 1, 2)
    if cut_off:
        axis = int(rng.uniform() < 0.3)
        offset_px[axis] = rng.choice([-1, 1]) * (room_px[axis] + focal_px * extent[axis] * rng.uniform(0.1, 0.55))
    return _pointed(position_m, target_m, offset_px, rng.normal(0, 0.03), focal_px, size_px), target_m


def _yaw_and_pitch(position_m: Floats, target_m: Floats) -> Floats:
    x, y, z = target_m - position_m
    return np.array([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])


def _angular_extent(position_m: Floats, target_m: Floats, points_m: Floats) -> Floats:
    """Width and height of the points, at a focal length of 1."""
    yaw_rad, pitch_rad = _yaw_and_pitch(position_m, target_m)
    return np.ptp(look_along(position_m, yaw_rad, pitch_rad, 0.0, 1.0, (0, 0)).project(points_m), axis=0)


def _pointed(
    position_m: Floats, target_m: Floats, offset_px: Floats, roll_rad: float, focal_px: float, size_px: tuple[int, int]
) -> Camera | None:
    yaw_rad, pitch_rad = _yaw_and_pitch(position_m, target_m) + np.arctan(offset_px / focal_px)
    return (
        look_along(position_m, yaw_rad, pitch_rad, roll_rad, focal_px, size_px) if is_lens(focal_px, size_px) else None
    )
