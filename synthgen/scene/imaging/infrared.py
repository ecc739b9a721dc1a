"""A camera trap's night picture, lit by its near-infrared flash.

The flash sits beside the lens, so it casts no shadow that the camera can see. The picture therefore follows from each
pixel's albedo, normal and distance, and day and night share one scene in Blender.
"""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, normalised
from synthgen.core.camera import Camera
from synthgen.core.colour import LUMA
from synthgen.core.plan import Flash
from synthgen.core.skeleton import POINT
from synthgen.scene.imaging.passes import Passes, rays_of
from synthgen.scene.posed import PosedAnimal

EYES = [POINT["left_eye"], POINT["right_eye"]]
BACKSCATTER = 0.4  # grass and fur return this share of the light, however they are turned
NEAR_FIELD_M = 1.5  # the flash is no point, and is turned down for what is close
MIST_GLOW = 0.07
EYE_SHINE = 25.0  # over the brightness of white
EYE_RADIUS = 0.16  # of the distance between the eyes


def lit_by_flash(flash: Flash, camera: Camera, passes: Passes, animals: Mapping[int, PosedAnimal]) -> Floats:
    """Linear and grey, with three channels."""
    assert passes.albedo is not None
    rng, rays = np.random.default_rng(flash.seed), rays_of(camera, passes)
    albedo = _near_infrared(passes.albedo, passes.ids, rng)
    beam = np.exp(-(1 - rays.axial**2) / np.float32(flash.beam_rad**2))
    clear = np.exp(-np.float32(flash.mist_per_m) * rays.ranges_m)
    # White that faces the camera would be this bright.
    white = beam * clear * np.float32(flash.reach_m**2) / (rays.ranges_m**2 + NEAR_FIELD_M**2)
    picture = white * albedo * (BACKSCATTER + (1 - BACKSCATTER) * rays.facing)

    daylight = passes.colour[..., :3] @ LUMA
    daylight = np.where(passes.is_sky, daylight, daylight * (albedo + 0.02) / (passes.albedo @ LUMA + 0.02))
    picture += flash.ambient * daylight * clear
    if flash.mist_per_m:
        picture += (1 - clear) * (MIST_GLOW * beam + 0.5 * flash.ambient)
    for track_id, animal in animals.items():
        _add_eye_shine(picture, white, camera, passes, track_id, animal)
    picture += flash.veil * (0.5 + beam) + _droplets(flash.droplets, picture.shape, rng)
    return cv2.merge([picture.astype(np.float32)] * 3)


def _near_infrared(albedo: Floats, ids: np.ndarray, rng: Generator) -> Floats:
    """Pigments absorb less there, so coats lose contrast, and leaves are nearly white."""
    red, green, blue = cv2.split(albedo)
    reflected = np.maximum(albedo @ LUMA, 0) ** 0.7 + rng.uniform(1, 5) * np.maximum(green - np.maximum(red, blue), 0)
    return np.where(ids > 0, rng.uniform(0.6, 1.3) * reflected + 0.04, reflected).clip(0, 0.9)


def _add_eye_shine(
    picture: Floats, white: Floats, camera: Camera, passes: Passes, track_id: int, animal: PosedAnimal
) -> None:
    """In place. An eye returns the flash while it looks roughly at the camera."""
    eyes_m = animal.keypoints_world_m[EYES]
    between_m, apart_m = eyes_m.mean(axis=0), float(np.linalg.norm(eyes_m[0] - eyes_m[1]))
    ahead = normalised(animal.keypoints_world_m[POINT["nose"]] - between_m)
    for eye_m, eye_px, depth_m in zip(eyes_m, camera.project(eyes_m), camera.to_camera(eyes_m)[:, 2], strict=True):
        if not ((eye_px >= 0) & (eye_px < camera.size_px)).all():
            continue
        x, y = eye_px.astype(int)
        gaze = float(normalised(normalised(eye_m - between_m) + 0.8 * ahead) @ normalised(camera.position_m - eye_m))
        if gaze > 0 and passes.ids[y, x] == track_id and depth_m - passes.depth_m[y, x] < 0.6 * apart_m:
            radius_px = max(EYE_RADIUS * apart_m * camera.focal_px / depth_m, 1.0)
            reach_px = int(2 * radius_px) + 1
            window = np.s_[max(y - reach_px, 0) : y + reach_px + 1, max(x - reach_px, 0) : x + reach_px + 1]
            rows, columns = np.ogrid[: picture.shape[0], : picture.shape[1]]
            squared_px = (columns[:, window[1]] + 0.5 - eye_px[0]) ** 2 + (rows[window[0]] + 0.5 - eye_px[1]) ** 2
            picture[window] += min(EYE_SHINE * white[y, x], 4) * gaze**2 * np.exp(-2 * squared_px / radius_px**2)


def _droplets(count: int, shape: tuple[int, ...], rng: Generator) -> Floats:
    """Rain and dust just before the lens, as faint discs."""
    layer = np.zeros(shape, np.float32)
    for _ in range(count):
        centre_px, radius_px = rng.integers(shape[::-1]).tolist(), int(shape[1] * rng.uniform(0.015, 0.1)) + 1
        layer += cv2.circle(np.zeros_like(layer), centre_px, radius_px, (rng.uniform(0.002, 0.02),), -1)
    return cv2.blur(layer, (5, 5)).astype(np.float32)
