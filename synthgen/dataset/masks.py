"""Masks between COCO's compressed RLE, in which we hold them, and the polygons and runs of label files."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pycocotools import mask as rle

from synthgen.core.arrays import Bools
from synthgen.core.errors import UserError
from synthgen.core.records import Rle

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
