"""Which photos a model would learn most from: those that it doubts, and that are unlike each other."""

from collections.abc import Sequence

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections

MAX_ANIMALS = 5  # count towards a photo's doubt, so that one big herd does not outrank everything
THUMBNAIL_PX = 16
UNLIKE_LEVELS = 25.0  # the RMS difference, of 255, from which two thumbnails are wholly different
MIN_DOUBT = 0.01  # among photos that raise no doubt, variety still decides


def doubt(found: Detections, threshold: float) -> float:
    """A detection counts 1 at the threshold, and 0 at a score of 0 or 1. A kept one adds its keypoints' doubt."""
    doubts = np.interp(found.scores, [0, threshold, 1], [0, 1, 0]) ** 2
    is_posed = found.has_pose & (found.scores >= threshold)
    if is_posed.any():
        doubts[is_posed] += 1 - found.keypoints[is_posed, :, 2].mean(axis=1)
    return float(np.sort(doubts)[-MAX_ANIMALS:].sum())


def thumbnail(image_rgb: Pixels) -> Floats:
    return cv2.resize(image_rgb, (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA).ravel().astype(np.float32)


def most_telling(doubts: Floats, thumbnails: Floats, count: int, labelled: Sequence[Floats] = ()) -> list[int]:
    """Indices, best first. Each pick lowers the worth of its look-alikes, as the `labelled` thumbnails do."""

    def unlike(other: Floats) -> Floats:
        return np.sqrt(np.square(thumbnails - other).mean(axis=1)) / UNLIKE_LEVELS

    novelty = np.ones(len(doubts))
    for other in labelled:
        novelty = np.minimum(novelty, unlike(other))
    picks: list[int] = []
    while len(picks) < count and novelty.any():
        picks.append(int(np.argmax((doubts + MIN_DOUBT) * novelty)))
        novelty = np.minimum(novelty, unlike(thumbnails[picks[-1]]))
    return picks
