"""The strips of text that a camera trap prints over its pictures. They hide what is behind them, in labels too."""

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.plan import InfoBar

FONT = cv2.FONT_HERSHEY_SIMPLEX


def _strips(bar: InfoBar) -> list[tuple[slice, str]]:
    strips = (slice(0, bar.height_px), bar.top), (slice(-bar.height_px, None), bar.bottom)
    return [(rows, text) for rows, text in strips if text]


def without_hidden(ids: Ints, bar: InfoBar) -> Ints:
    ids = ids.copy()
    for rows, _ in _strips(bar):
        ids[rows] = 0
    return ids


def print_bar(picture: Floats, bar: InfoBar) -> None:
    """In place, on sRGB from 0 to 1."""
    scale = cv2.getFontScaleFromHeight(FONT, max(round(0.6 * bar.height_px), 2))
    for rows, text in _strips(bar):
        ink = np.zeros((bar.height_px, picture.shape[1]), np.uint8)
        cv2.putText(ink, text, (2, round(0.8 * bar.height_px) - 1), FONT, scale, (255,), 1, cv2.LINE_AA)
        picture[rows] = (255 - ink if bar.white else ink)[..., None] / 255
