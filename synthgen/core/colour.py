"""sRGB and linear light."""

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.plan import Colour

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def linear_from_srgb(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(linear: Floats) -> Floats:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def as_colour(values: Floats) -> Colour:
    return float(values[0]), float(values[1]), float(values[2])
