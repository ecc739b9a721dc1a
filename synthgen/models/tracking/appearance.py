"""The look of a coat, by which an animal is known again after it was hidden."""

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections

MIDDLE_SHARE = 0.25  # of a box's sides, either way from its middle; further out is mostly ground
SAMPLES = 12  # along each side
DARKEST = 8  # of 255; below it is noise
# As logarithms: red over green, blue over green, brightness, and contrast. By these, one coat differs in another light.
SPREADS = np.array([0.08, 0.14, 0.4, 0.35])


def with_appearances(pixels: Pixels, animals: Detections) -> Detections:
    if not len(animals):
        return animals
    steps = np.linspace(-MIDDLE_SHARE, MIDDLE_SHARE, SAMPLES)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    places_px = (animals.centres_px[:, None] + grid * animals.boxes_xywh[:, None, 2:] - 0.5).astype(np.float32)
    sampled = cv2.remap(pixels, places_px[..., 0], places_px[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    red, green, blue = np.moveaxis(np.log(sampled.astype(float) + DARKEST), -1, 0)
    dark, light = np.percentile(green, (15, 85), axis=1)
    looks = np.median(red - green, axis=1), np.median(blue - green, axis=1), green.mean(axis=1), light - dark
    return animals.with_columns(appearances=np.column_stack(looks).round(2))


def unlikeness(first: Floats, second: Floats) -> float:
    """About 1 for one coat at two times, and NaN if either is unknown."""
    return float(np.linalg.norm((first - second) / SPREADS))
