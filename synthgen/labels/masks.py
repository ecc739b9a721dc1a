"""Masks as COCO run lengths."""

import numpy as np
from pycocotools import mask as coco_mask

from synthgen.core.arrays import Bools
from synthgen.core.records import Rle


def encode_patch(patch: Bools, left: int, top: int, size_px: tuple[int, int]) -> Rle:
    """The mask of a whole frame from the part that is set, so that a herd does not cost a frame per animal."""
    width, height = size_px
    columns, rows = np.nonzero(np.diff(patch.T, axis=1, prepend=False, append=False))
    # A run that reaches the bottom of the frame and goes on at the top of the next column has no edge there.
    edges, times = np.unique((left + columns) * height + top + rows, return_counts=True)
    runs = np.trim_zeros(np.diff(edges[times == 1], prepend=0, append=width * height), "b")
    rle = coco_mask.frPyObjects({"size": [height, width], "counts": runs.tolist()}, height, width)
    return {"size": [height, width], "counts": rle["counts"].decode()}
