"""Sums on corner boxes (N, 4), for both ways of searching."""

from collections.abc import Iterator

import numpy as np
import shapely

from synthgen.core.arrays import Floats, Ints
from synthgen.models.card import ModelCard

LOWEST_SCORE = 0.02
SAME_ANIMAL_OVERLAP = 0.55
# The say of a view that shows an animal at a size that the detector never saw.
LEAST_TRUST = 0.02
# Trust is lost at these shares of the small and of the large animal of training. It is whole from the first share
# of the typical animal to the second share of the large one.
UNTRUSTED_SHARES, TRUSTED_SHARES = (0.6, 1.6), (1 / 2.5, 0.85)
# An animal's score is lowered if all its views together have less say than this.
FULL_SAY = 0.3
# In an animal's mean box, a box weighs its strength and its overlap with the strongest, to these powers.
STRENGTH_POWER, OVERLAP_POWER = 2, 4


def lengths_px(boxes: Floats) -> Floats:
    return (boxes[..., 2:] - boxes[..., :2]).max(axis=-1)


def centres_px(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def grown(box: Floats, share_of_length: float) -> Floats:
    return box + share_of_length * lengths_px(box) * np.array([-1, -1, 1, 1])


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)


def shared_areas(boxes: Floats, others: Floats) -> Floats:
    """With one other box, or row by row."""
    return (np.minimum(boxes[:, 2:], others[..., 2:]) - np.maximum(boxes[:, :2], others[..., :2])).clip(0).prod(axis=1)


def touching(boxes: Floats, others: Floats) -> Ints:
    """The rows (2, P) of every box and other box that meet, sorted by the first."""
    return np.asarray(shapely.STRtree(shapely.box(*others.T)).query(shapely.box(*boxes.T)))


def trust(shown_px: Floats, card: ModelCard) -> Floats:
    """1 for an animal that is shown at a size that the detector knows well, falling to nearly 0 beyond those."""
    small_px, typical_px, large_px = card.animal_px
    knots = [
        UNTRUSTED_SHARES[0] * small_px,
        max(small_px, TRUSTED_SHARES[0] * typical_px),
        TRUSTED_SHARES[1] * large_px,
        UNTRUSTED_SHARES[1] * large_px,
    ]
    return np.interp(shown_px, np.maximum.accumulate(knots), [LEAST_TRUST, 1, 1, LEAST_TRUST])


def clusters(boxes: Floats, strength: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Greedily, the strongest box that is left with those that overlap it, and their shares in the mean box."""
    free, sizes = np.ones(len(boxes), bool), areas(boxes)
    # A box that overlaps another by half has its middle inside it, so a strip holds all candidates.
    middles = centres_px(boxes)[:, 0]
    across = np.argsort(middles)
    firsts, lasts = (np.searchsorted(middles[across], boxes[:, side]) for side in (0, 2))
    for seed in np.argsort(-strength, kind="stable"):
        if free[seed]:
            near = across[firsts[seed] : lasts[seed]]
            near = near[free[near]]
            shared = shared_areas(boxes[near], boxes[seed])
            overlaps = shared / (sizes[near] + sizes[seed] - shared)
            same = overlaps >= SAME_ANIMAL_OVERLAP
            free[near[same]] = False
            weights = strength[near[same]] ** STRENGTH_POWER * overlaps[same] ** OVERLAP_POWER
            yield near[same], weights / weights.sum()
