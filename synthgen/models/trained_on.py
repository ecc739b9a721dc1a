"""Which pictures a model has learned from. They are known by their content, since files are copied and renamed."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from synthgen.core.files import sha256_of
from synthgen.dataset.labels import LabelledData
from synthgen.models.card import ModelCard

HASH_DIGITS = 16


def content_hash(path: Path) -> str | None:
    """None for a file that cannot be read. It is named when its pixels are wanted."""
    try:
        status = path.stat()
        return _hash_of(path, status.st_size, status.st_mtime_ns)
    except OSError:
        return None


def content_hashes(paths: Iterable[Path]) -> frozenset[str]:
    return frozenset(filter(None, map(content_hash, set(paths))))


def without_pictures(data: LabelledData, hashes: Collection[str]) -> LabelledData:
    if not hashes:
        return data
    return data.with_images(image for image in data.images if content_hash(image.path) not in hashes)


def without_trained_on(data: LabelledData, models: Iterable[ModelCard]) -> LabelledData:
    return without_pictures(data, frozenset().union(*(model.trained_on for model in models)))


@lru_cache(maxsize=500_000)
def _hash_of(path: Path, size: int, modified_ns: int) -> str:
    """Each task asks again. The size and the time are arguments so that a changed file is read again."""
    return sha256_of(path)[:HASH_DIGITS]
