"""The `aerial` camera: stills from a drone."""

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import AerialCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import log_uniform
from synthgen.scene.cameras.aiming import Target, is_lens, take_stills
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.world.terrain import Terrain


def film(config: AerialCamera, draft: SceneDraft) -> None:
    take_stills(config, draft, _frame, shallow_focus=False)


def _frame(
    config: AerialCamera, size_px: tuple[int, int], subject: Target, terrain: Terrain, rng: Generator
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
    if ray[2] > -0.05 or not is_lens(focal_px, size_px):
        return None, target_m
    position_m = terrain.surface(target_m[:2] + ray[:2] * altitude_m / ray[2])
    position_m[2] += altitude_m
    position_m[:2] = target_m[:2] + ray[:2] * (position_m[2] - target_m[2]) / ray[2]
    return look_along(position_m, yaw_rad, pitch_rad, 0.0, focal_px, size_px), target_m
