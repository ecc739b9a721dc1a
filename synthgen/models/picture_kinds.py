"""The kinds of picture that a detector has seen its species in, and a warning for the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from synthgen.media.metadata import read_capture
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import is_colourless
from synthgen.models.training.data.samples import FROM_ABOVE_DEG, Photo

KINDS = {"colour": "in colour", "colourless": "by infrared, by heat or in grey", "from_above": "from above"}
TRAINING_SAMPLE, PREDICTING_SAMPLE = 64, 5

T = TypeVar("T")


def kinds_seen(photos: Sequence[Photo]) -> set[str]:
    """A real photo seldom says from where it was taken, so it may be from above."""
    kinds = set(_kinds(photo.path for photo in _sample(photos, TRAINING_SAMPLE)))
    return kinds | {"from_above" for photo in photos if photo.from_above.any() or not photo.rendered}


def unfamiliar(card: ModelCard, photos: Sequence[Path]) -> str | None:
    """One line, if most of the photos are of a kind that the detector has never seen."""
    unseen = [kind for kind in KINDS if kind not in card.picture_kinds and (kind == "from_above" or not card.greyscale)]
    if not (card.picture_kinds and unseen):
        return None
    sample = _sample(photos, PREDICTING_SAMPLE)
    counts = _kinds(sample)
    how = " or ".join(KINDS[kind] for kind in unseen if counts[kind] > len(sample) / 2)
    mend = "Check the counts in review.html, and train on such pictures too."
    return f"This run has never seen its species {how}, as these photos show them. {mend}" if how else None


def _kinds(paths: Iterable[Path]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in paths:
        with suppress(UnreadablePhoto, MemoryError):  # it is named when its turn comes
            counts["colourless" if is_colourless(read_photo(path)) else "colour"] += 1
            if -(read_capture(path).gimbal_pitch_deg or 0) > FROM_ABOVE_DEG:
                counts["from_above"] += 1
    return counts


def _sample(items: Sequence[T], most: int) -> list[T]:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:most]]
