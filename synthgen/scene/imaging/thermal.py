"""A simple thermal sensor, worked out from the same render as the colour picture. It has not been validated."""

import cv2
import numpy as np

from synthgen.config import ThermalConfig
from synthgen.core.arrays import Floats, Ints
from synthgen.core.colour import LUMA
from synthgen.core.plan import Plan

ZERO_C_K = 273.15


def apparent_kelvin(
    config: ThermalConfig, plan: Plan, colour: Floats, albedo: Floats, ids: Ints, is_sky: np.ndarray, seed: int
) -> Floats:
    """The temperature of a black body that is as bright as each pixel."""
    rng = np.random.default_rng([plan.sky.seed, 1])  # one weather and one set of bodies for the whole scene
    air_c, heating_c = rng.uniform(*config.air_c), rng.uniform(*config.sun_heating_c)
    bodies_c = rng.uniform(*config.body_c) + rng.normal(0, 0.7, len(plan.animals) + 1)
    sky_k = ZERO_C_K + air_c - 30 * (1 - plan.sky.overcast)

    # Light over albedo tells sun from shade; what is not reflected heats the surface.
    light = cv2.GaussianBlur(colour[..., :3] @ LUMA, (0, 0), 1) / (cv2.GaussianBlur(albedo, (0, 0), 1) + 0.02)
    warmed_c = heating_c * (1 - 0.6 * plan.ground.wetness) * light.clip(0, 1.5) * (1 - albedo.clip(0, 1))
    on_animal = ids > 0
    surface_k = ZERO_C_K + np.where(on_animal, bodies_c[ids] + 0.4 * warmed_c, air_c + warmed_c)
    emissivity = np.where(is_sky, 0, np.where(on_animal, config.body_emissivity, config.ground_emissivity))
    radiance = emissivity * surface_k**4 + (1 - emissivity) * sky_k**4
    if config.blur_px:
        radiance = cv2.GaussianBlur(radiance, (0, 0), config.blur_px)
    return radiance**0.25 + np.random.default_rng(seed).normal(0, config.noise_c, radiance.shape)
