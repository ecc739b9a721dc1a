"""Merging sightings into individuals.

Photos that follow each other within seconds give a pass: one animal's few sightings, which tell whether it walks.
Passes are then joined across strips, all at once, in the likeliest way, by place, pace and coat. What was not seen
counts too. An animal that is missing where a later strip should show it has walked, and so has one that stands
where an earlier strip saw none.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree
from scipy.stats import norm, qmc

from synthgen.core.arrays import Floats, Ints
from synthgen.core.detections import Detections
from synthgen.survey.coats import CoatLikeness
from synthgen.survey.movement import CLOCK_STEP_S, Paces
from synthgen.survey.positions import GPS_ERROR_M, Layout, groups

CENTRE_ERROR_M = 0.35  # an animal turns, leans in the picture, and may be cut by its edge
PASS_GAP_S = 10.0
PACE_SIGHTINGS = 3
# How readily a sighting is taken for another animal, as the density of others in a herd's neighbourhood.
OTHERS_IN_PASS_PER_M2, OTHERS_PER_M2 = 2e-3, 2e-4
MISNAMED = 0.1  # the chance that two sightings of one animal differ in species
MISSED, HIDDEN = 0.35, 0.01  # the chances that one photo misses an animal, and that all do
DETOUR = 0.15  # the chance that an animal goes round the photos that lie on its straight way
NEAR_SIGHTINGS, NEAR_PASSES, NEAR_PHOTOS = 12, 256, 80
CHUNK = 500
COST_STEPS = 1000  # whole numbers, since the solver can circle for ever among nearly equal fractions
SAMPLES = norm.ppf(qmc.Halton(2, scramble=False).random(13)[1:])  # of a round Gaussian


@dataclass(frozen=True)
class Sightings:
    """A row for each detection in each photo."""

    animals: Detections
    photos: Ints
    positions_m: Floats


@dataclass(frozen=True)
class _Tips:
    """One end of each pass, with its pace away from the pass: backward in time at the start."""

    rows: Ints
    paces: Paces


def merge(layout: Layout, sightings: Sightings) -> Ints:
    """Each sighting's individual, from 0."""
    count = len(sightings.photos)
    if not count:
        return np.zeros(0, int)
    merger = _Merger(layout, sightings)
    merger.link_within_passes()
    merger.link_passes()
    return groups(np.arange(count), merger.next, count)


class _Merger:
    def __init__(self, layout: Layout, sightings: Sightings) -> None:
        self._layout, self._photos, self._positions_m = layout, sightings.photos, sightings.positions_m
        self._animals, self._photo_tree = sightings.animals, KDTree(layout.centres_m)
        self._species = np.unique(sightings.animals.species, return_inverse=True)[1]
        self._photo_turns = np.argsort(np.argsort(layout.times_s, kind="stable"))
        self._turns, self._times_s = self._photo_turns[self._photos], layout.times_s[self._photos]
        # A sighting with none before or after it names itself.
        self.next, self._previous = np.arange(len(self._photos)), np.arange(len(self._photos))

    def link_within_passes(self) -> None:
        order = np.argsort(self._turns, kind="stable")
        for ends, rows in pairwise(np.split(order, np.flatnonzero(np.diff(self._turns[order])) + 1)):
            # A link over a gap could leave a sighting between its two ends, which nothing could then join.
            if self._turns[rows[0]] - self._turns[ends[0]] > 1:
                continue
            if self._times_s[rows[0]] - self._times_s[ends[0]] > PASS_GAP_S:
                continue
            near = _nearest(KDTree(self._positions_m[rows]), self._positions_m[ends], NEAR_SIGHTINGS)
            first, second = np.indices(near.shape)[0].ravel(), near.ravel()
            likelihoods = self._likelihoods(self._tips(ends, self._previous), first, rows[second])
            self._link(ends, rows, first, second, likelihoods / OTHERS_IN_PASS_PER_M2)

    def link_passes(self) -> None:
        rows = np.arange(len(self._photos))
        ends = self._tips(rows[self.next == rows], self._previous)
        starts = self._tips(rows[self._previous == rows], self.next)
        leaves_unseen, arrives_unseen = self._unseen(ends, later=True), self._unseen(starts, later=False)
        coats = CoatLikeness(self._animals, groups(rows, self.next, len(rows)))
        tree, candidates = KDTree(self._positions_m[starts.rows]), []
        for chunk in np.array_split(np.arange(len(ends.rows)), len(ends.rows) // CHUNK + 1):
            near = _nearest(tree, self._positions_m[ends.rows[chunk]], NEAR_PASSES)
            is_later = self._turns[starts.rows[near]] > self._turns[ends.rows[chunk], None]
            first, second = chunk[is_later.nonzero()[0]], near[is_later]
            forward = self._likelihoods(ends, first, starts.rows[second])
            backward = self._likelihoods(starts, second, ends.rows[first])
            odds = np.sqrt(forward * backward) / (OTHERS_PER_M2 * leaves_unseen[first] * arrives_unseen[second])
            odds *= coats.odds(ends.rows[first], starts.rows[second])
            first, second, odds = first[odds > 1], second[odds > 1], odds[odds > 1]
            candidates.append((first, second, odds * self._unseen_between(ends.rows[first], starts.rows[second])))
        self._link(ends.rows, starts.rows, *map(np.concatenate, zip(*candidates, strict=True)))

    def _tips(self, rows: Ints, inward: Ints) -> _Tips:
        inner = rows
        for _ in range(PACE_SIGHTINGS - 1):
            inner = inward[inner]
        return _Tips(rows, Paces.measured(*self._steps(inner, rows)))

    def _steps(self, start: Ints, end: Ints) -> tuple[Floats, Floats, Floats]:
        """How far, in how long, and with what variance from the photos' errors."""
        photos = self._photos[start], self._photos[end]
        noise_m2 = 2 * CENTRE_ERROR_M**2 + sum(self._layout.errors_m[photo] ** 2 for photo in photos)
        noise_m2 += np.where(self._layout.blocks[photos[0]] == self._layout.blocks[photos[1]], 0, 2 * GPS_ERROR_M**2)
        durations_s = np.abs(self._times_s[end] - self._times_s[start])
        return self._positions_m[end] - self._positions_m[start], durations_s, noise_m2

    def _likelihoods(self, tips: _Tips, chosen: Ints, others: Ints) -> Floats:
        """That the animals of the chosen tips are seen just where the other sightings are, per square metre."""
        steps_m, durations_s, noise_m2 = self._steps(tips.rows[chosen], others)
        naming = np.where(self._species[tips.rows[chosen]] == self._species[others], 1, MISNAMED)
        return naming * tips.paces[chosen].after(durations_s).density_per_m2(steps_m, noise_m2)

    def _unseen(self, tips: _Tips, later: bool) -> Floats:
        """The chance that no later photo, or no earlier one, has a sighting of each animal."""
        chances = []
        for tip, row in enumerate(tips.rows.tolist()):
            photos = _nearest(self._photo_tree, self._positions_m[[row]], NEAR_PHOTOS)[0]
            turns = self._photo_turns[photos] - self._turns[row]
            photos = photos[turns > 0 if later else turns < 0]
            if not len(photos):
                chances.append(1.0)
                continue
            durations_s = np.abs(self._layout.times_s[photos] - self._times_s[row])
            ways = tips.paces[tip].after(durations_s)
            spreads_m = np.sqrt(ways.variances_m2 + CENTRE_ERROR_M**2)
            places_m = self._positions_m[row] + ways.means_m[:, :, None] + spreads_m[..., None, None] * SAMPLES
            shown = self._layout.shows(photos[:, None, None], places_m)  # by photo, way and sample
            looks = shown.sum(axis=(1, 2))
            shares = np.average(ways.shares, axis=0, weights=looks if looks.any() else None)
            chances.append(shares @ (MISSED ** shown.sum(axis=0)).mean(axis=1))
        return HIDDEN + (1 - HIDDEN) * np.array(chances)

    def _unseen_between(self, first: Ints, second: Ints) -> Floats:
        """The chance that no photo in the meantime has a sighting of an animal that went from one to the other."""
        starts_m, steps_m = self._positions_m[first], self._positions_m[second] - self._positions_m[first]
        photos = _nearest(self._photo_tree, starts_m + steps_m / 2, NEAR_PHOTOS)
        turns = self._photo_turns[photos]
        links, columns = ((turns > self._turns[first, None]) & (turns < self._turns[second, None])).nonzero()
        photos, since_s = photos[links, columns], self._times_s[first][links]
        gone = (self._layout.times_s[photos] - since_s) / np.maximum(
            self._times_s[second][links] - since_s, CLOCK_STEP_S
        )
        looks = np.bincount(
            links, self._layout.shows(photos, starts_m[links] + gone[:, None] * steps_m[links]), len(first)
        )
        return DETOUR + (1 - DETOUR) * MISSED**looks

    def _link(self, ends: Ints, starts: Ints, first: Ints, second: Ints, odds: Floats) -> None:
        """Of the candidate pairs of places in `ends` and `starts`, links the set with the best odds together."""
        likely, alone = odds > 1, np.arange(len(ends))
        gains = np.append(np.round(COST_STEPS * np.log(odds[likely])), np.zeros(len(ends)))
        places = np.append(first[likely], alone), np.append(second[likely], len(starts) + alone)
        costs = sparse.csr_array((gains.max() + 1 - gains, places), shape=(len(ends), len(starts) + len(ends)))
        first, second = min_weight_full_bipartite_matching(costs)
        earlier, later = ends[first[second < len(starts)]], starts[second[second < len(starts)]]
        self.next[earlier], self._previous[later] = later, earlier


def _nearest(tree: KDTree, points_m: Floats, count: int) -> Ints:
    return np.reshape(tree.query(points_m, min(count, tree.n))[1], (len(points_m), min(count, tree.n)))
