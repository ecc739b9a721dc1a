"""Still cameras: `near` and `aerial`. Each is aimed at an animal or, for an empty frame, at something that is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from synthgen.config import AerialCamera, NearCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.errors import UserError
from synthgen.core.skeleton import POINT
from synthgen.scene.draws import log_uniform, pick, unit
from synthgen.scene.posed import PosedAnimal
from synthgen.scene.world.props import Obstacles
from synthgen.scene.world.terrain import Terrain

TRIALS = 400
CLEARANCE_M = 0.3
WIDEST_FOV_RAD = np.radians(110)
HEAD = [POINT[name] for name in ("nose", "left_ear_tip", "right_ear_tip", "neck_end", "skull")]


@dataclass(frozen=True)
class Surroundings:
    terrain: Terrain
    obstacles: Obstacles
    herds: Sequence[Sequence[PosedAnimal]]  # none is empty
    centres_m: Floats  # of every animal's sphere
    radii_m: Floats


@dataclass(frozen=True)
class Shot:
    camera: Camera
    subject_m: Floats
    meant_empty: bool


@dataclass(frozen=True)
class _Subject:
    body_m: Floats  # points that outline it
    head_m: Floats
    length_m: float


def aim(config: NearCamera | AerialCamera, size_px: tuple[int, int], around: Surroundings, rng: Generator) -> Shot:
    empty = not around.herds or rng.uniform() < config.empty_share
    for trial in range(TRIALS):
        subject = _decoy(around, trial, rng) if empty else _animal(around, rng)
        if isinstance(config, NearCamera):
            camera, target_m = _near(config, size_px, subject, around.terrain, rng)
        else:
            camera, target_m = _aerial(config, size_px, subject, around.terrain, rng)
        if camera is None or not _is_free(camera.position_m, around):
            continue
        if empty and not camera.sees(around.centres_m, around.radii_m).any():
            return Shot(camera, target_m, True)
        # In thick forest a clear line may not exist, and a partly hidden animal will do.
        if not empty and (trial > TRIALS // 2 or _has_clear_line(camera.position_m, target_m, around)):
            return Shot(camera, target_m, False)
    raise UserError(
        f"cameras: no `{config.kind}` camera fits after {TRIALS} tries. "
        "Widen its height or distance, or ask for a larger animal_px."
    )


def _animal(around: Surroundings, rng: Generator) -> _Subject:
    animal = pick(rng, pick(rng, around.herds, np.sqrt([len(herd) for herd in around.herds])))
    vertices_m = animal.vertices_world_m
    outline_m = np.vstack([vertices_m[:: len(vertices_m) // 400 + 1], animal.keypoints_world_m])
    return _Subject(outline_m, animal.keypoints_world_m[HEAD], 1.4 * animal.radius_m)


def _decoy(around: Surroundings, trial: int, rng: Generator) -> _Subject:
    """An animal-sized box round a prop, which makes a hard negative, or on open ground."""
    radius_m = float(np.median(around.radii_m)) if len(around.radii_m) else 1.4
    bases_m = around.obstacles.bases_m
    close = np.flatnonzero(np.hypot(*bases_m[:, :2].T) < 50 + 2 * trial)
    on_prop = len(close) and rng.uniform() < 0.7
    base_m = bases_m[rng.choice(close)] if on_prop else around.terrain.surface(rng.normal(0, 30 + 3 * trial, 2))
    box_m = base_m + radius_m * np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
    return _Subject(box_m, box_m, 1.4 * radius_m)


def _near(
    config: NearCamera, size_px: tuple[int, int], subject: _Subject, terrain: Terrain, rng: Generator
) -> tuple[Camera | None, Floats]:
    framing = rng.uniform()
    portrait = config.animal_px is None and framing < config.portrait_share
    cut_off = not portrait and framing > 1 - config.cut_off_share
    points_m = subject.head_m if portrait else subject.body_m
    target_m = (points_m.min(axis=0) + points_m.max(axis=0)) / 2
    distance_m = subject.length_m * log_uniform(rng, *config.distance)
    position_m = terrain.surface(target_m[:2] + distance_m * unit(rng.uniform(0, 2 * np.pi)))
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


def _aerial(
    config: AerialCamera, size_px: tuple[int, int], subject: _Subject, terrain: Terrain, rng: Generator
) -> tuple[Camera | None, Floats]:
    target_m = subject.body_m.mean(axis=0)
    altitude_m = log_uniform(rng, *config.altitude_m)
    yaw_rad, pitch_rad = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(*config.pitch_deg))
    if config.animal_px:
        focal_px = log_uniform(rng, *config.animal_px) * altitude_m / np.sin(pitch_rad) / subject.length_m
    else:
        focal_px = size_px[0] / 2 / np.tan(np.radians(rng.uniform(*config.fov_deg)) / 2)
    # The gimbal holds its pitch, so jitter moves the drone rather than turning the camera.
    turned = look_along(np.zeros(3), yaw_rad, pitch_rad, rng.normal(0, 0.01), focal_px, size_px)
    ray = np.append(0.42 * rng.triangular(-1, 0, 1, 2) * size_px / focal_px, 1) @ turned.cam_from_world[:3, :3]
    if ray[2] > -0.05 or not _is_lens(focal_px, size_px):
        return None, target_m
    position_m = terrain.surface(target_m[:2] + ray[:2] * altitude_m / ray[2])
    position_m[2] += altitude_m
    position_m[:2] = target_m[:2] + ray[:2] * (position_m[2] - target_m[2]) / ray[2]
    return look_along(position_m, yaw_rad, pitch_rad, 0.0, focal_px, size_px), target_m


def _is_lens(focal_px: float, size_px: tuple[int, int]) -> bool:
    return bool(focal_px >= max(size_px) / 2 / np.tan(WIDEST_FOV_RAD / 2))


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
        look_along(position_m, yaw_rad, pitch_rad, roll_rad, focal_px, size_px) if _is_lens(focal_px, size_px) else None
    )


def _is_free(position_m: Floats, around: Surroundings) -> bool:
    in_animal = (np.linalg.norm(around.centres_m - position_m, axis=1) < around.radii_m + CLEARANCE_M).any()
    floor_m = around.terrain.floor_at(position_m[:2])
    return not (in_animal or position_m[2] <= floor_m or around.obstacles.contain(position_m[None], CLEARANCE_M)[0])


def _has_clear_line(position_m: Floats, target_m: Floats, around: Surroundings) -> bool:
    """Neighbours may hide part of the subject, as they do in photos; ground, props and nearer animals may not."""
    line_m = target_m + np.outer(np.geomspace(0.01, 1, 40), position_m - target_m)
    if (line_m[:, 2] < around.terrain.height_at(line_m[:, :2])).any() or around.obstacles.contain(line_m).any():
        return False
    near_half_m = position_m + np.outer(np.linspace(0, 0.6, 16), target_m - position_m)
    return not (np.linalg.norm(near_half_m[:, None] - around.centres_m, axis=-1) < 0.7 * around.radii_m).any()
