"""A mask as the single polygon that YOLO wants, with its holes and its separate pieces kept."""

from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle
from scipy.spatial import KDTree

from synthgen.core.arrays import Floats

# Corners sit just inside their pixels. So the polygon gives back the mask both to readers that cut coordinates to
# whole pixels and fill the border too, as Ultralytics does, and to those that take it as exact geometry.
INSET_PX = 0.05


def outline(segmentation: dict[str, Any]) -> Floats:
    """(corners, 2) in pixels, for a mask that is not empty. Rings are joined by a line there and back, of no area."""
    x, y, width, height = rle.toBbox(segmentation).astype(int)
    # At twice the size, every pixel has a border point for each of its corners, even a pixel that stands alone.
    doubled = rle.decode(segmentation)[y : y + height, x : x + width].repeat(2, axis=0).repeat(2, axis=1)
    contours = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rings = [one[:, 0] // 2 + np.where(one[:, 0] % 2, 1 - INSET_PX, INSET_PX) + (x, y) for one in contours]
    polygon, *rings = sorted(rings, key=len, reverse=True)
    if rings:
        main = KDTree(polygon)
        rings.sort(key=lambda ring: main.query(ring)[0].min())  # near pieces first, as stepping stones to far ones
    for ring in rings:
        distances, nearest = KDTree(polygon, balanced_tree=False).query(ring)
        start = distances.argmin()
        at = nearest[start]
        polygon = np.concatenate([polygon[: at + 1], ring[start:], ring[: start + 1], polygon[at:]])
    return polygon
