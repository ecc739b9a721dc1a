"""One answer for each animal, from all the looks that were placed to see it."""

from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.models.card import ModelCard
from synthgen.models.inference.boxes import (
    FULL_SAY,
    LOWEST_SCORE,
    SAME_ANIMAL_OVERLAP,
    areas,
    clusters,
    lengths_px,
    shared_areas,
    trust,
)
from synthgen.models.inference.looks import Candidates, Look, holds

# Two boxes are nested if one holds this share of the other, and their areas differ by less than this.
NESTED_SHARE, NESTED_AREA_RATIO = 0.85, 8
# A box with under this share of the score of one that it is nested with is most often a part of that animal, but
# sometimes another that is half hidden. So it is kept, with this share of its presence: under any usual threshold.
WEAK_SHARE, WEAK_KEPT_SHARE = 0.5, 0.4
# Any box that shares its place with a surer one is in some doubt. It loses up to this share of its presence.
SHARED_PLACE_LOSS = 0.5


def verdict(looks: Sequence[Look], sightings: Sequence[Candidates], card: ModelCard) -> Candidates:
    """The surest first. A look that held an animal's place and saw nothing there counts against it."""
    seen = Candidates.joined(sightings)
    look_of = np.repeat(np.arange(len(looks)), [len(part.boxes) for part in sightings])
    zooms = np.array([look.zoom.mean() for look in looks])
    windows = np.array([look.window for look in looks])
    strength = seen.scores * trust(lengths_px(seen.boxes) * zooms[look_of], card)
    animals, widest_windows = [seen.rows(np.arange(0))], []
    for members, shares in clusters(seen.boxes, strength):
        box = shares @ seen.boxes[members]
        votes = np.zeros(len(looks))
        np.maximum.at(votes, look_of[members], seen.presence[members])
        says = trust(lengths_px(box) * zooms, card) * ((votes > 0) | holds(windows, box))
        presence = says @ votes / max(says.sum(), FULL_SAY)
        weights = strength[members] / strength[members].sum()
        columns = box, presence, weights @ seen.species[members], shares @ seen.fit[members]
        animals.append(Candidates(*(np.array([column]) for column in columns)))
        widest_windows.append(windows[np.argmax(np.where(votes >= votes.max() / 2, areas(windows), 0))])
    found = Candidates.joined(animals)
    order = _surest_first(found)
    found = found.rows(order)
    kept = _kept_shares(found.boxes, found.scores, np.reshape(widest_windows, (-1, 4))[order])
    found = found._replace(presence=kept * found.presence)
    return found.rows(_surest_first(found))


def _surest_first(found: Candidates) -> Ints:
    return np.argsort(-found.scores, kind="stable")[: (found.scores >= LOWEST_SCORE).sum()]


def _kept_shares(boxes: Floats, scores: Floats, widest_windows: Floats) -> Floats:
    """How much of its presence each box keeps, given the surer ones before it: none if it repeats one of them.

    A look that is too close to hold an animal may take a part of it for a whole one, and be sure of it.
    """
    kept, doubts, sizes = np.ones(len(boxes)), np.zeros(len(boxes)), areas(boxes)
    for index, box in enumerate(boxes):
        if kept[index] == 1:
            later = slice(index + 1, None)
            shared = shared_areas(boxes[later], box)
            smaller, larger = np.minimum(sizes[later], sizes[index]), np.maximum(sizes[later], sizes[index])
            nested = (shared >= NESTED_SHARE * smaller) & (larger < NESTED_AREA_RATIO * smaller)
            is_too_close = (sizes[later] < sizes[index]) & ~holds(widest_windows[later], box)
            is_weak = scores[later] < WEAK_SHARE * scores[index]
            repeats = (nested & is_too_close) | (shared >= SAME_ANIMAL_OVERLAP * (smaller + larger - shared))
            kept[later] = np.minimum(kept[later], np.select([repeats, nested & is_weak], [0, WEAK_KEPT_SHARE], 1))
            doubts[later] = np.maximum(doubts[later], scores[index] * shared / smaller)
    return np.minimum(kept, 1 - SHARED_PLACE_LOSS * doubts)
