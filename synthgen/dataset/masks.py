"""Masks between COCO's compressed RLE, in which we hold them, and the polygons and runs of label files."""

import re
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pycocotools import mask as rle
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats
from synthgen.core.errors import UserError
from synthgen.core.records import Rle

# Corners sit just inside their pixels. So the polygon gives back the mask both to readers that cut coordinates to
# whole pixels and fill the border too, as Ultralytics does, and to those that take it as exact geometry.
INSET_PX = 0.05
MAX_SIDE_PX = 65_535  # pycocotools counts pixels in 32 bits
COMPRESSED_COUNTS = re.compile(r"(?:[P-o]{0,6}[0-O])+")


def as_text(mask: dict[str, Any]) -> Rle:
    """pycocotools gives bytes, which JSON cannot hold."""
    return {"size": [int(side) for side in mask["size"]], "counts": mask["counts"].decode()}


def mask_of_polygons(polygons: Sequence[ArrayLike], size_px: tuple[int, int]) -> Rle | None:
    """None if there is no polygon of three corners, or the picture's size is not known."""
    rings = [np.asarray(polygon, float).reshape(-1, 2) for polygon in polygons]
    # pycocotools walks along every edge, however far outside the picture it goes.
    reach = np.array(size_px)
    rings = [np.nan_to_num(ring).clip(-reach, 2 * reach).ravel().tolist() for ring in rings if len(ring) >= 3]
    if not rings or not 1 < min(size_px) <= max(size_px) <= MAX_SIDE_PX:
        return None
    return as_text(rle.merge(rle.frPyObjects(rings, *size_px[::-1])))


def mask_of_runs(counts: Sequence[int] | str, height: int, width: int) -> Rle:
    """From either of COCO's RLEs. pycocotools trusts them, so they are checked here."""
    if not 0 < min(height, width) <= max(height, width) <= MAX_SIDE_PX:
        raise ValueError(f"a mask cannot be {width} x {height} pixels")
    if isinstance(counts, str):
        if not COMPRESSED_COUNTS.fullmatch(counts):
            raise ValueError("the mask's counts are damaged")
        return {"size": [height, width], "counts": counts}
    if sum(counts) != height * width or min(counts) < 0:
        raise ValueError(f"the mask's counts do not add up to its {width} x {height} pixels")
    return as_text(rle.frPyObjects({"size": [height, width], "counts": counts}, height, width))


def mask_of_patch(patch: Bools, corner_px: tuple[int, int], size_px: tuple[int, int]) -> Rle | None:
    """From the pixels of a part of the picture, without the memory for all of it."""
    (left, top), (width, height) = corner_px, size_px
    if not 1 < min(size_px) <= max(size_px) <= MAX_SIDE_PX or not (0 <= left < width and 0 <= top < height):
        return None
    columns = np.pad(patch[: height - top, : width - left].T, ((0, 0), (1, 1)))
    across, down = np.nonzero(columns[:, 1:] != columns[:, :-1])
    changes = (left + across) * height + top + down
    return mask_of_runs(np.diff([0, *changes, width * height]).tolist(), height, width)


def mask_area(mask: Rle | None) -> int:
    return int(rle.area(mask)) if mask else 0


def mask_pixels(mask: Rle) -> NDArray[np.uint8]:
    try:
        return rle.decode(mask)
    except ValueError:
        raise UserError(f"a mask's counts do not fit its {mask['size'][1]} x {mask['size'][0]} pixels.") from None


def outline(mask: Rle) -> Floats:
    """(corners, 2) in pixels, for a mask that is not empty. Rings are joined by a line there and back, of no area."""
    x, y, width, height = rle.toBbox(mask).astype(int)
    # At twice the size, every pixel has a border point for each of its corners, even a pixel that stands alone.
    doubled = mask_pixels(mask)[y : y + height, x : x + width].repeat(2, axis=0).repeat(2, axis=1)
    contours = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    rings = [ring[:, 0] // 2 + np.where(ring[:, 0] % 2, 1 - INSET_PX, INSET_PX) + (x, y) for ring in contours]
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
