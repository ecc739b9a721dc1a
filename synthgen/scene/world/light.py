"""A scene's sky, from an HDRI or generated, and the sun and mean sky colour that stand in for it in drafts."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from synthgen.config import LightConfig
from synthgen.core.arrays import Floats
from synthgen.core.colour import LUMA, as_colour
from synthgen.core.draws import cloudy, log_uniform, new_seed, pick, unit
from synthgen.core.plan import Sky
from synthgen.core.stage import Lighting
from synthgen.scene.pictures import read_panorama

SKY_HEIGHT_PX = 256
LOW_SUN_DEG = 5.0, 16.0
DUSK_GLOW_RAD = 0.12  # the height from which the afterglow lights things


def plan_sky(light: LightConfig, hdris: list[str], rng: Generator) -> Sky:
    return Sky(
        seed=new_seed(rng),
        hdri=pick(rng, hdris) if hdris and rng.uniform() < light.hdri_share else None,
        sun_azimuth_rad=rng.uniform(0, 2 * np.pi),
        sun_elevation_rad=float(np.radians(rng.uniform(*light.sun_elevation_deg))),
        overcast=rng.uniform(0.75, 1) if rng.uniform() < light.overcast_share else rng.uniform(0, 0.5),
        visibility_m=log_uniform(rng, *light.visibility_m),
    )


def at_its_hour(sky: Sky, light: LightConfig, rng: Generator) -> Sky:
    """Some days become dusk, and some get a clear, low sun. Both need a generated sky."""
    if rng.uniform() < light.dusk_share:
        return replace(sky, hdri=None, sun_elevation_rad=DUSK_GLOW_RAD, dusk=rng.uniform(0.2, 1))
    if rng.uniform() < light.low_sun_share:
        elevation_rad = float(np.radians(rng.uniform(*LOW_SUN_DEG)))
        return replace(sky, hdri=None, sun_elevation_rad=elevation_rad, overcast=min(sky.overcast, 0.3))
    return sky


def lighting_of(sky: Sky, hdri: Path | None) -> Lighting:
    lighting = _from_hdri(hdri) if hdri else _generated(sky)
    x, y, z = lighting.sun_direction
    turn_rad = sky.sun_azimuth_rad - float(np.arctan2(y, x))
    direction = as_colour(np.append(np.hypot(x, y) * unit(sky.sun_azimuth_rad), z))
    return replace(lighting, turn_rad=turn_rad, sun_direction=direction, visibility_m=sky.visibility_m)


def _directions(height_px: int) -> Floats:
    """Of each pixel of a panorama, as Blender maps it: +X in the middle, and +Y to its left."""
    elevation = np.pi * (0.5 - (np.arange(height_px, dtype=np.float32)[:, None] + 0.5) / height_px)
    azimuth = np.pi * (1 - (np.arange(2 * height_px, dtype=np.float32) + 0.5) / height_px)
    level = np.cos(elevation)
    return np.dstack(np.broadcast_arrays(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)))


def _lighting(
    panorama: Floats, has_sun: bool, direction: Floats, sun: Floats, width_rad: float, sky: Floats
) -> Lighting:
    """Scaled so that white, level ground has a radiance of 1."""
    gain = 1 / max(float((sun * max(direction[2], 0.25) / np.pi + sky) @ LUMA), 1e-9)
    horizon = np.median(panorama[int(0.44 * len(panorama)) : len(panorama) // 2], axis=(0, 1))
    return Lighting(
        panorama=(gain * panorama).astype(np.float32),
        panorama_has_sun=has_sun,
        turn_rad=0.0,
        sun_direction=as_colour(direction),
        sun_irradiance=as_colour(gain * sun),
        sun_width_rad=width_rad,
        sky_radiance=as_colour(gain * sky),
        haze_colour=as_colour(np.minimum(gain * horizon, 0.6)),
        visibility_m=np.inf,
    )


@lru_cache(maxsize=6)
def _from_hdri(path: Path) -> Lighting:
    panorama = read_panorama(path)
    upper = cv2.resize(panorama, (256, 128), interpolation=cv2.INTER_AREA)[:64].reshape(-1, 3)
    directions = _directions(128)[:64].reshape(-1, 3)
    solid_angles = np.linalg.norm(directions[:, :2], axis=1) * (np.pi / 128) ** 2
    # Whatever is far brighter than the rest of the sky counts as the sun.
    brightness = upper @ LUMA + 1e-9
    excess = upper * (1 - 2 * np.percentile(brightness, 85) / brightness).clip(0)[:, None]
    power = (excess @ LUMA + 1e-9) * solid_angles
    mean_direction = power @ directions / power.sum()
    focus = min(float(np.linalg.norm(mean_direction)), 1.0)
    sky = (solid_angles * directions[:, 2]) @ (upper - excess) / np.pi
    width_rad = float(np.clip(np.arccos(focus), 0.01, 0.5))
    return _lighting(panorama, True, mean_direction / focus, solid_angles @ excess, width_rad, sky)


def _generated(sky: Sky) -> Lighting:
    rng = np.random.default_rng(sky.seed)
    directions = _directions(SKY_HEIGHT_PX)[: SKY_HEIGHT_PX // 2]
    up = directions[..., 2:]
    sun_direction = np.array([np.cos(sky.sun_elevation_rad), 0, np.sin(sky.sun_elevation_rad)], np.float32)
    # Low sunlight crosses more air, which takes out its blue.
    sunlight = np.exp(-np.array([0.04, 0.085, 0.18], np.float32) / (sun_direction[2] + 0.06))
    zenith = np.array([0.13, 0.25, 0.55], np.float32) * rng.uniform(0.8, 1.3)
    horizon = np.array([0.5, 0.6, 0.74], np.float32) * (0.6 + 0.4 * sunlight / sunlight.max())
    blue = zenith + (horizon - zenith) * np.exp(-up / rng.uniform(0.08, 0.35))
    blue += 0.5 * sunlight * np.exp(8 * (directions @ sun_direction - 1))[..., None]

    overhead = (128 + 12 * directions[..., :2] / (up + 0.1)).astype(np.float32)
    density = cv2.remap(cloudy(rng, 256, (12, 30, 70, 150)), overhead, None, cv2.INTER_LINEAR)[..., None]  # type: ignore[call-overload]
    cloud = (density + 5 * sky.overcast - 1.8).clip(0, 1)
    upper = blue + cloud * ((0.8 - 0.09 * density) * (0.75 + 0.25 * sunlight / sunlight.max()) - blue)

    if sky.dusk:
        return _after_sunset(upper, directions, sun_direction, sky)
    hidden = float(np.clip((sky.overcast - 0.5) / 0.5, 0, 1))
    sun = sunlight * (4.2 * (1 - hidden) ** 2 + 0.5)
    mean_sky = upper.mean(axis=(0, 1))
    panorama = np.vstack([upper, np.broadcast_to(upper[-1:], upper.shape)])
    # A camera's white balance takes out much of the shade's blue.
    return _lighting(panorama, False, sun_direction, sun, 0.012 + 0.6 * hidden, 0.4 * mean_sky + 0.6 * mean_sky @ LUMA)


def _after_sunset(day: Floats, directions: Floats, glow_direction: Floats, sky: Sky) -> Lighting:
    """A blue dome, and a warm band over where the sun went down, which is the only light that has a direction."""
    band = np.exp(-directions[..., 2:] / 0.16 + 1.5 * (directions[..., :1] - 1))
    warm = np.array([1.0, 0.42, 0.14], np.float32) * (1 - 0.8 * sky.overcast) * (1.2 - sky.dusk)
    dome = day * np.array([0.62, 0.74, 1.0], np.float32)
    upper = dome + 3 * band * warm
    panorama = np.vstack([upper, np.broadcast_to(upper[-1:], upper.shape)])
    # Less of it reaches the ground than by day, so the sky stays bright over a dark land.
    return _lighting(panorama, False, glow_direction, 0.5 * warm, 0.7, (0.6 - 0.3 * sky.dusk) * dome.mean(axis=(0, 1)))
