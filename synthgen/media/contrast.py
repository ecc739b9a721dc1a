"""Pictures of more than 8 bits, such as thermal ones, as 8-bit RGB."""

import math

import numpy as np

from synthgen.core.arrays import Pixels

# The darkest and the brightest of the values do not set the contrast: sensors have dead and hot pixels.
CLIPPED_SHARE = 0.001
MAX_SAMPLED_PX = 1_000_000
STRIP_ROWS = 256
# Mosaics are filled with such values beyond their edges, and do not always say so.
USUAL_FILLS = (0, 65535)
LOWEST_MEASUREMENT = -9998.0  # a float: numpy 2.2 can crash on comparing unsigned values with a negative int


def stretch(values: np.ndarray, no_data: float | None = None) -> Pixels:
    """(height, width, 1 or 3) numbers in any unit. The bands share one scale, so colours keep their balance."""
    step = math.ceil(math.sqrt(values.shape[0] * values.shape[1] / MAX_SAMPLED_PX))
    sample = values[::step, ::step]
    black, white = _black_and_white(sample[_is_measured(sample, no_data)])
    pixels = np.empty((*values.shape[:2], 3), np.uint8)
    for top in range(0, len(values), STRIP_ROWS):
        strip = values[top : top + STRIP_ROWS]
        levels = np.where(_is_measured(strip, no_data), strip, np.float64(black)).clip(black, white)
        pixels[top : top + STRIP_ROWS] = ((levels - black) * (255 / (white - black))).round()
    return pixels


def _is_measured(values: np.ndarray, no_data: float | None) -> np.ndarray:
    measured = np.isfinite(values) & (values >= LOWEST_MEASUREMENT)
    return measured if no_data is None else measured & (values != no_data)


def _black_and_white(values: np.ndarray) -> tuple[float, float]:
    if not values.size:
        return 0, 1
    low, high = _range(values)
    inner = values[~np.isin(values, USUAL_FILLS)]
    if inner.size:
        inner_low, inner_high = _range(inner)
        if 0 < 2 * (inner_high - inner_low) < high - low:
            low, high = inner_low, inner_high
    full = np.iinfo(np.uint16).max
    if values.dtype == np.uint16 and high - low > full / 2:
        return 0, full  # a finished 16-bit photo keeps its tones
    if low == high:  # a few animals on an even ground
        low, high = float(values.min()), float(values.max())
    return (low, high) if high > low else (low, low + max(1, abs(low)))


def _range(values: np.ndarray) -> tuple[float, float]:
    clipped = min(math.ceil(CLIPPED_SHARE * values.size), (values.size - 1) // 2)
    ordered = np.partition(values, [clipped, -1 - clipped])
    return float(ordered[clipped]), float(ordered[-1 - clipped])
