"""One answer for each animal, from all the looks that were placed to see it."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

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
    touching,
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


def verdict(
    looks: Sequence[Look], sightings: Sequence[Candidates], picture_px: tuple[int, int], card: ModelCard
) -> Candidates:
    """The surest first. A look that held an animal's place and saw nothing there counts against it."""
    seen = Candidates.joined(sightings)
    look_of = np.repeat(np.arange(len(looks)), [len(part.boxes) for part in sightings])
    zooms = np.array([look.zoom.mean() for look in looks])
    windows = np.array([look.window for look in looks])
    strength = seen.scores * trust(lengths_px(seen.boxes) * zooms[look_of], card)
    groups = list(clusters(seen.boxes, strength))
    if not groups:
        return seen
    members, shares = map(np.concatenate, zip(*groups, strict=True))
    owners = np.repeat(np.arange(len(groups)), [len(group) for group, _ in groups])
    box_shares, species_shares = (
        sparse.csr_array((weights, (owners, members)), shape=(len(groups), len(strength)))
        for weights in (shares, strength[members] / np.bincount(owners, strength[members])[owners])
    )
    boxes = box_shares @ seen.boxes
    # What lies on a look's edge is not taken from it, so it must not count against that either.
    clear_windows = np.array([look.clear_window(picture_px) for look in looks]).clip(-1, max(picture_px) + 1)
    animals, voters, votes = _votes(boxes, clear_windows, owners, look_of[members], seen.presence[members])
    says = trust(lengths_px(boxes)[animals] * zooms[voters], card)
    presence = np.bincount(animals, says * votes) / np.maximum(np.bincount(animals, says), FULL_SAY)
    found = Candidates(boxes, presence, species_shares @ seen.species, box_shares @ seen.fit)

    firsts = np.searchsorted(animals, np.arange(len(groups)))
    is_strong = votes >= np.maximum.reduceat(votes, firsts)[animals] / 2
    widest_windows = windows[voters[np.lexsort((-areas(windows)[voters] * is_strong, animals))[firsts]]]
    order = _surest_first(found)
    found = found.rows(order)
    kept = _kept_shares(found.boxes, found.scores, widest_windows[order])
    found = found._replace(presence=kept * found.presence)
    return found.rows(_surest_first(found))


def _votes(boxes: Floats, windows: Floats, owners: Ints, looks: Ints, presence: Floats) -> tuple[Ints, Ints, Floats]:
    """Sorted by animal: each look that saw it or held its place, with the most presence that it saw there.

    `owners`, `looks` and `presence` have a row for each sighting.
    """
    near = touching(boxes, windows)
    held = near[:, holds(windows[near[1]], boxes[near[0]])]
    places = np.append(owners, held[0]) * len(windows) + np.append(looks, held[1])
    pairs, pair_of = np.unique(places, return_inverse=True)
    votes = np.zeros(len(pairs))
    np.maximum.at(votes, pair_of[: len(owners)], presence)
    return pairs // len(windows), pairs % len(windows), votes


def _surest_first(found: Candidates) -> Ints:
    return np.argsort(-found.scores, kind="stable")[: (found.scores >= LOWEST_SCORE).sum()]


def _kept_shares(boxes: Floats, scores: Floats, widest_windows: Floats) -> Floats:
    """How much of its presence each box keeps, given the surer ones before it: none if it repeats one of them.

    A look that is too close to hold an animal may take a part of it for a whole one, and be sure of it.
    """
    pairs, sizes = touching(boxes, boxes), areas(boxes)
    surer, later = pairs[:, pairs[0] < pairs[1]]
    shared = shared_areas(boxes[later], boxes[surer])
    smaller, larger = np.minimum(sizes[later], sizes[surer]), np.maximum(sizes[later], sizes[surer])
    nested = (shared >= NESTED_SHARE * smaller) & (larger < NESTED_AREA_RATIO * smaller)
    is_too_close = (sizes[later] < sizes[surer]) & ~holds(widest_windows[later], boxes[surer])
    is_weak = scores[later] < WEAK_SHARE * scores[surer]
    repeats = (nested & is_too_close) | (shared >= SAME_ANIMAL_OVERLAP * (smaller + larger - shared))
    shares = np.select([repeats, nested & is_weak], [0, WEAK_KEPT_SHARE], 1)
    kept, doubts = np.ones(len(boxes)), np.zeros(len(boxes))
    for pair in np.flatnonzero(shares < 1):  # in order, since a box that has lost takes nothing from others
        if kept[surer[pair]] == 1:
            kept[later[pair]] = min(kept[later[pair]], shares[pair])
    np.maximum.at(doubts, later, (kept[surer] == 1) * scores[surer] * shared / smaller)
    return np.minimum(kept, 1 - SHARED_PLACE_LOSS * doubts)
