"""Tiny grey pictures, by which photos that are nearly the same are found."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.media.photos import UnreadablePhoto, read_photo

THUMBNAIL_PX = 16


def read_thumbnail(path: Path) -> Pixels | None:
    """None for a file that cannot be read. It is named when its pixels are wanted."""
    try:
        status = path.stat()
        return _thumbnail_of(path, status.st_size, status.st_mtime_ns)
    except (OSError, UnreadablePhoto):
        return None


@lru_cache(maxsize=100_000)
def _thumbnail_of(path: Path, size: int, modified_ns: int) -> Pixels:
    """The size and the time are arguments so that a changed file is read again."""
    grey = cv2.cvtColor(read_photo(path), cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.resize(grey, (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA), np.uint8)
