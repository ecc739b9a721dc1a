"""A scene's apparent temperature, worked out from the same render as the colour picture.

It is drawn to look like real thermal pictures, and has not been checked against a radiometer.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from synthgen.config import ThermalConfig
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera
from synthgen.core.colour import LUMA
from synthgen.core.draws import waves
from synthgen.core.plan import Plan
from synthgen.core.skeleton import POINT
from synthgen.core.stage import Substance
from synthgen.scene.imaging.passes import Passes, rays_of
from synthgen.scene.posed import PosedAnimal

ZERO_C_K = 273.15
CLEAR_SKY_COLDER_C = 30.0
AIR_HIDES_AT_M = 1500.0
HEAD_WARMER_C, BELLY_WARMER_C = 3.0, 1.5  # where the fur is thin
RIM_COOLING = 0.35  # of the excess over the air, since fur that is seen edge-on shows only its tips


def apparent_kelvin(
    config: ThermalConfig, plan: Plan, camera: Camera, passes: Passes, animals: Mapping[int, PosedAnimal], seed: int
) -> Floats:
    """The temperature of a black body that is as bright as each pixel."""
    assert passes.albedo is not None and passes.normals_world is not None
    rng = np.random.default_rng([plan.sky.seed, 1])  # one weather and one set of bodies for the whole scene
    air_c, heating_c = rng.uniform(*config.air_c), rng.uniform(*config.sun_heating_c) * (1 - plan.sky.dusk)
    bodies_c = rng.uniform(*config.body_c) + rng.normal(0, 0.7, len(plan.animals) + 1)
    rays, albedo, upward = rays_of(camera, passes), passes.albedo @ LUMA, passes.normals_world[..., 2]
    points_m = camera.position_m.astype(np.float32) + rays.directions_world * rays.ranges_m[..., None]
    sky_colder_c = CLEAR_SKY_COLDER_C * (1 - plan.sky.overcast)

    # Light over albedo tells sun from shade; what is not reflected heats the surface.
    light = cv2.GaussianBlur(passes.colour[..., :3] @ LUMA, (0, 0), 1) / (cv2.GaussianBlur(albedo, (0, 0), 1) + 0.02)
    warmed_c = heating_c * (1 - 0.6 * plan.ground.wetness) * light.clip(0, 1.5) * (1 - albedo.clip(0, 1))
    # The ground has damp and dry patches. Plants stay near the air's temperature, while stone and steel store heat.
    grain_c = rng.uniform(0.4, 1.6) * np.log((albedo + 0.02) / 0.15)
    patches_c = rng.uniform(0.2, 1.0) * waves(rng, points_m[..., :2], (9, 4)) * np.exp(-rays.ranges_m / 400)
    excesses_c = {
        Substance.GROUND: warmed_c + grain_c + patches_c,
        Substance.PLANT: 0.5 * warmed_c - grain_c + rng.uniform(-2, 2.5),
        Substance.SOLID: warmed_c + grain_c + rng.uniform(0, 7),
        Substance.WATER: rng.uniform(-4, 4),
    }
    excess_c = np.select([passes.substances == substance for substance in excesses_c], list(excesses_c.values()))
    for track_id, animal in animals.items():
        on = passes.ids == track_id
        coat_c = bodies_c[track_id] + _body_pattern_c(animal, points_m[on], upward[on]) + 0.4 * warmed_c[on]
        excess_c[on] = (coat_c - air_c) * (1 - RIM_COOLING * (1 - rays.facing[on]) ** 2)

    surface_k = ZERO_C_K + air_c + excess_c * np.exp(-rays.ranges_m / AIR_HIDES_AT_M)
    emissivity = np.where(passes.ids > 0, config.body_emissivity, config.ground_emissivity)
    reflected_k = ZERO_C_K + air_c - sky_colder_c * upward.clip(0, 1)
    radiance = emissivity * surface_k**4 + (1 - emissivity) * reflected_k**4
    # Near the horizon one looks through so much air that the sky is almost as warm as the ground.
    sky_k = ZERO_C_K + air_c - 2 - sky_colder_c * np.sqrt(rays.directions_world[..., 2].clip(0, 1))
    radiance = np.where(passes.is_sky, sky_k**4, radiance)
    if config.blur_px:
        radiance = cv2.GaussianBlur(radiance, (0, 0), config.blur_px)
    return (radiance**0.25 + np.random.default_rng(seed).normal(0, config.noise_c, radiance.shape)).astype(np.float32)


def _body_pattern_c(animal: PosedAnimal, points_m: Floats, upward: Floats) -> Floats:
    nose_m, skull_m = animal.keypoints_world_m[[POINT["nose"], POINT["skull"]]]
    head_lengths = np.linalg.norm(points_m - (nose_m + skull_m) / 2, axis=1) / np.linalg.norm(nose_m - skull_m)
    return HEAD_WARMER_C * np.exp(-(head_lengths**2)) + BELLY_WARMER_C * (-upward).clip(-0.3, 1)
