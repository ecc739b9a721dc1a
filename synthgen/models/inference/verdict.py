"""One answer for each animal, from all the looks that were placed to see it."""

from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Bools, Floats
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
from synthgen.models.inference.looks import Look, Sightings, holds

# A box repeats a surer one if it is so much weaker, one of the two holds this share of the other, and their areas
# differ by less than this. A calf in front of its mother is as sure as she is, and a far animal is far smaller.
REPEAT_SCORE_SHARE, REPEAT_HELD_SHARE, REPEAT_AREA_RATIO = 0.5, 0.85, 8


def verdict(looks: Sequence[Look], sightings: Sequence[Sightings], card: ModelCard) -> Sightings:
    """The surest first. A look that held an animal's place and saw nothing there counts against it."""
    seen = Sightings.joined(sightings)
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
        animals.append(Sightings(*(np.array([column]) for column in columns)))
        widest_windows.append(windows[np.argmax(np.where(votes >= votes.max() / 2, areas(windows), 0))])
    found = Sightings.joined(animals)
    order = np.argsort(-found.scores, kind="stable")[: (found.scores >= LOWEST_SCORE).sum()]
    found = found.rows(order)
    return found.rows(~_repeats(found.boxes, found.scores, np.reshape(widest_windows, (-1, 4))[order]))


def _repeats(boxes: Floats, scores: Floats, widest_windows: Floats) -> Bools:
    """Of boxes with the surest first, those that show an animal again, or a part of it.

    A look that is too close to hold an animal may take a part of it for a whole one, and be sure of it.
    """
    repeats, sizes = np.zeros(len(boxes), bool), areas(boxes)
    for index, box in enumerate(boxes):
        if not repeats[index]:
            later = slice(index + 1, None)
            shared = shared_areas(boxes[later], box)
            smaller, larger = np.minimum(sizes[later], sizes[index]), np.maximum(sizes[later], sizes[index])
            nested = (shared >= REPEAT_HELD_SHARE * smaller) & (larger < REPEAT_AREA_RATIO * smaller)
            is_too_close = (sizes[later] < sizes[index]) & ~holds(widest_windows[later], box)
            repeats[later] |= nested & (is_too_close | (scores[later] < REPEAT_SCORE_SHARE * scores[index]))
            repeats[later] |= shared >= SAME_ANIMAL_OVERLAP * (smaller + larger - shared)
    return repeats
