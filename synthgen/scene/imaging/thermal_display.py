"""How a thermal camera shows temperatures: its sensor's flaws, its gain, and its palette."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import ImageColor

from synthgen.config import ThermalConfig
from synthgen.core.arrays import Floats
from synthgen.core.draws import new_seed, pick
from synthgen.core.plan import ThermalDisplay

PALETTES = {  # evenly spaced, from cold to hot
    "white_hot": ("black", "white"),
    "black_hot": ("white", "black"),
    "red_hot": ("black", "#404040", "#808080", "#b8b0a8", "#f03c14"),
    "ironbow": ("#00000a", "#32008c", "#a5079a", "#e24a28", "#f89600", "#ffdc1e", "#fffff0"),
    "rainbow": ("#000032", "#0046c8", "#00aab4", "#64c81e", "#fadc00", "#f03228", "#fff0e6"),
    "arctic": ("#0a0a78", "#1446e6", "#3cc8f0", "#6e6e64", "#f08214", "#fff064"),
}
MIN_SPAN_C = 4.0  # cameras limit their gain, or an even field would be all noise
HISTOGRAM_BINS = 512
PLATEAU = 4.0  # the most that one bin counts, in mean bins
DETAIL_PX = 3.0


def _linear(kelvin: Floats, rng: Generator) -> Floats:
    """Between two percentiles, so that a small, hot animal often burns out."""
    low_k, high_k = np.percentile(kelvin[::2, ::2], [rng.uniform(0, 2), 100 - 1.5 * rng.uniform() ** 2])
    span_c = max((high_k - low_k) * rng.uniform(1, 1.4), MIN_SPAN_C)
    return (kelvin - low_k) / span_c


def _equalised(kelvin: Floats, rng: Generator) -> Floats:
    """Plateau equalisation, which most cameras use by default."""
    low_k = float(kelvin.min())
    counts, edges_k = np.histogram(kelvin, HISTOGRAM_BINS, (low_k, max(float(kelvin.max()), low_k + MIN_SPAN_C)))
    levels = np.cumsum(np.minimum(counts / counts.mean(), PLATEAU) + rng.uniform(0.1, 0.6))
    return np.interp(kelvin, edges_k[1:], levels / levels[-1])


def _fixed(kelvin: Floats, rng: Generator) -> Floats:
    """A wide span that the user has locked, which leaves little contrast."""
    return (kelvin - np.median(kelvin[::4, ::4])) / rng.uniform(25, 70) + rng.uniform(0.25, 0.5)


GAINS: dict[str, Callable[[Floats, Generator], Floats]] = {"linear": _linear, "equalised": _equalised, "fixed": _fixed}


def plan_display(config: ThermalConfig, rng: Generator) -> ThermalDisplay | None:
    """None for a scene in colour."""
    if rng.uniform() >= config.picture_share:
        return None
    palette = pick(rng, list(config.palettes), list(config.palettes.values()))
    return ThermalDisplay(new_seed(rng), palette, pick(rng, list(config.gains), list(config.gains.values())))


def displayed(kelvin: Floats, display: ThermalDisplay) -> Floats:
    """sRGB from 0 to 1. One camera takes all of a scene's frames, so its flaws and settings stay."""
    rng = np.random.default_rng(display.seed)
    height, width = kelvin.shape
    columns_c = rng.normal(0, rng.uniform(0, 0.1), width)
    corners = np.linspace(-1, 1, width) ** 2 + np.linspace(-1, 1, height)[:, None] ** 2  # the housing warms or cools
    sensed_k = (kelvin + columns_c + rng.normal(0, 0.4) * corners).astype(np.float32)
    sharpened_k = sensed_k + rng.uniform(0, 1) * (sensed_k - cv2.GaussianBlur(sensed_k, (0, 0), DETAIL_PX))
    level = GAINS[display.gain](sharpened_k, rng)
    stops = np.array([ImageColor.getrgb(name) for name in PALETTES[display.palette]]) / 255
    places = np.linspace(0, 1, len(stops))
    return np.dstack([np.interp(level, places, channel) for channel in stops.T]).astype(np.float32)
