"""Which pictures a model has learned from. They are known by their content, since files are copied and renamed.

A picture's marks are the hash of its file and, for a photo, a thumbnail that a resized copy shares.
"""

from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy

from synthgen.core.arrays import Bools
from synthgen.core.files import sha256_of
from synthgen.dataset.labels import LabelledData
from synthgen.media.thumbnails import THUMBNAIL_PX, read_thumbnail
from synthgen.models.card import ModelCard

HASH_DIGITS = 16
# Of 255. Smooth resizing and JPEG have moved a pixel of a thumbnail by up to 3.
SAME_PICTURE_LEVELS = 4


def content_hash(path: Path) -> str | None:
    """None for a file that cannot be read. It is named when its pixels are wanted."""
    try:
        status = path.stat()
        return _hash_of(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return None


def content_hashes(paths: Iterable[Path]) -> frozenset[str]:
    return frozenset(filter(None, map(content_hash, set(paths))))


def picture_marks(path: Path, size_px: tuple[int, int], rendered: bool) -> set[str]:
    """Renders get no thumbnail: nobody resizes them, and there may be millions."""
    thumbnail = None if rendered else read_thumbnail(path)
    look = None if thumbnail is None else f"{size_px[0]}x{size_px[1]}:{b64encode(thumbnail.tobytes()).decode()}"
    return set(filter(None, (content_hash(path), look)))


def marks_of(datasets: Iterable[LabelledData]) -> frozenset[str]:
    marks = (picture_marks(image.path, image.size_px, data.rendered) for data in datasets for image in data.images)
    return frozenset().union(*marks)


def without_pictures(data: LabelledData, marks: Collection[str]) -> LabelledData:
    if not marks:
        return data
    looks = [mark for mark in marks if ":" in mark]
    images = zip(data.images, _is_resized_copy(data, looks), strict=True)
    return data.with_images(image for image, is_copy in images if not (is_copy or content_hash(image.path) in marks))


def without_trained_on(data: LabelledData, models: Iterable[ModelCard]) -> LabelledData:
    return without_pictures(data, frozenset().union(*(model.trained_on for model in models)))


def _is_resized_copy(data: LabelledData, looks: Sequence[str]) -> Bools:
    """A likeness of the same size is no copy: a fixed camera's photos may differ only by a small animal."""
    is_copy = np.zeros(len(data.images), bool)
    if data.rendered or not looks:
        return is_copy
    sizes, _, encoded = np.transpose([look.partition(":") for look in looks])
    known = np.frombuffer(b"".join(map(b64decode, encoded)), np.uint8).reshape(-1, THUMBNAIL_PX**2).astype(float)
    for index, image in enumerate(data.images):
        is_other_size = sizes != "{}x{}".format(*image.size_px)
        if is_other_size.any() and (thumbnail := read_thumbnail(image.path)) is not None:
            differences = scipy.spatial.distance.cdist(thumbnail.reshape(1, -1), known, "chebyshev")[0]
            is_copy[index] = differences[is_other_size].min() <= SAME_PICTURE_LEVELS
    return is_copy


@lru_cache(maxsize=500_000)
def _hash_of(path: Path, size: int, modified_ns: int) -> str:
    """Each task asks again. The size and the time are arguments so that a changed file is read again."""
    return sha256_of(path)[:HASH_DIGITS]
