"""The camera model: turns Blender's linear light into a photo. It moves no pixel, so labels stay exact."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from synthgen.config import SensorConfig
from synthgen.core.arrays import Floats
from synthgen.core.colour import LUMA, as_colour, srgb_from_linear
from synthgen.core.draws import new_seed
from synthgen.core.plan import Exposure

MID_GREY = 0.2
CURVE_STEPS = 16384
BRIGHTEST = 4.0


def plan_exposure(sensor: SensorConfig, width_px: int, focus_m: float, shallow: bool, rng: Generator) -> Exposure:
    warmth, tint = sensor.white_balance * rng.normal(0, (1, 0.3))
    low_px, high_px = sensor.defocus_px
    return Exposure(
        seed=new_seed(rng),
        stops=rng.uniform(*sensor.exposure_stops),
        white_balance=as_colour(np.exp([warmth, tint, -warmth])),
        contrast=rng.uniform(*sensor.contrast),
        saturation=rng.uniform(*sensor.saturation),
        focus_m=focus_m,
        defocus_px=(low_px + (high_px - low_px) * rng.uniform() ** 2) * (width_px if shallow else 0) / 640,
        softness_px=rng.uniform(*sensor.softness_px),
        noise=rng.uniform(*sensor.noise),
        jpeg_quality=int(rng.integers(*sensor.jpeg_quality, endpoint=True)),
    )


def in_failing_light(exposure: Exposure, dusk: float) -> Exposure:
    """At dusk a camera underexposes, raises its gain and loses colour."""
    return replace(
        exposure,
        stops=exposure.stops - 2.2 * dusk,
        noise=exposure.noise + 0.022 * dusk,
        saturation=exposure.saturation * (1 - 0.35 * dusk),
        softness_px=exposure.softness_px + 0.4 * dusk,
    )


def develop(linear: np.ndarray, depth_m: Floats, exposure: Exposure) -> Floats:
    """sRGB from 0 to 1."""
    if exposure.defocus_px > 0.7:
        linear = _defocused(linear, depth_m, exposure)
    if exposure.softness_px > 0.3:
        linear = cv2.GaussianBlur(linear, (0, 0), exposure.softness_px)
    metered = np.exp(np.log(np.maximum(linear[::8, ::8] @ LUMA, 0) + 0.01).mean())
    gain = (MID_GREY / metered) ** exposure.metering * 2**exposure.stops
    mix = (exposure.saturation * np.eye(3) + (1 - exposure.saturation) * LUMA) * exposure.white_balance
    steps = cv2.transform(linear, gain * mix * CURVE_STEPS / BRIGHTEST).clip(0, CURVE_STEPS - 1).astype(np.uint16)
    picture = _tone_curve(exposure.contrast)[steps]
    if exposure.noise:
        grain = np.random.default_rng(exposure.seed).standard_normal((*picture.shape[:2], 1), np.float32)
        picture += exposure.noise * grain
    return picture.clip(0, 1, out=picture)


def _tone_curve(contrast: float) -> Floats:
    light = MID_GREY * (np.arange(CURVE_STEPS) * BRIGHTEST / CURVE_STEPS / MID_GREY) ** contrast
    shouldered = np.where(light < 0.6, light, 0.6 + 0.4 * np.tanh((light - 0.6) / 0.4))
    return srgb_from_linear(shouldered).astype(np.float32)


def _defocused(linear: np.ndarray, depth_m: Floats, exposure: Exposure) -> np.ndarray:
    """Two layers of blur, each gathered from pixels as far out of focus, so that a sharp animal gets no halo."""
    defocus = np.abs(1 - np.float32(exposure.focus_m) / np.maximum(depth_m, 1e-3))
    for start, full in ((0.12, 0.4), (0.4, 0.9)):
        weight = ((defocus - start) / (full - start)).clip(0, 1)
        box = (2 * round(0.7 * full * exposure.defocus_px) + 1,) * 2
        weighted = cv2.merge([*(channel * weight for channel in cv2.split(linear)), weight + 1e-6])
        *channels, total = cv2.split(cv2.blur(cv2.blur(weighted, box), box))
        linear = cv2.blendLinear(cv2.merge([channel / total for channel in channels]), linear, weight, 1 - weight)
    return linear


def encode(picture: Floats, image_format: str, exposure: Exposure) -> tuple[str, bytes]:
    """The file's suffix and content."""
    white, kind = (65535, np.uint16) if image_format == "png16" else (255, np.uint8)
    pixels = cv2.cvtColor((picture * white + 0.5).astype(kind), cv2.COLOR_RGB2BGR)
    if image_format == "jpg":
        return ".jpg", cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, exposure.jpeg_quality])[1].tobytes()
    return ".png", cv2.imencode(".png", pixels)[1].tobytes()
