"""What is known of each animal, from all of its sightings."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike

from synthgen.core.arrays import Floats, Ints
from synthgen.survey.merging import Sightings
from synthgen.survey.positions import Layout

CONFIRMING_SHARE = 0.25  # of the photos that show its place
CERTAIN_SCORE = 1.0  # of a label, or of what a person has confirmed


@dataclass(frozen=True)
class Individual:
    species: str
    score: float  # the mean of its sightings'
    rows: Ints  # its sightings, in the order of time
    best_row: int  # the one nearest to the middle of its photo, which gives the position
    position_m: Floats
    looks: int  # photos that show where it was
    is_confirmed: bool


def sightings_needed(looks: ArrayLike) -> Ints:
    """A stone that passes for an animal in one photo of nine is none. Else more overlap would give more of them."""
    return np.ceil(CONFIRMING_SHARE * np.asarray(looks)).astype(int)


def describe(layout: Layout, sightings: Sightings, numbers: Ints) -> list[Individual]:
    """`numbers` is each sighting's individual. They come in the order in which they were first seen."""
    times_s = layout.times_s[sightings.photos]
    off_centre = np.linalg.norm(sightings.animals.centres_px / layout.sizes_px[sightings.photos] - 0.5, axis=1)
    tree, individuals = shapely.STRtree(layout.footprints), []
    order = np.lexsort((times_s, numbers))
    for rows in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(order) else ():
        path_m, scores = sightings.positions_m[rows], sightings.animals.scores[rows]
        photos = tree.query(shapely.multipoints(path_m))
        places_m = np.column_stack([np.interp(layout.times_s[photos], times_s[rows], axis) for axis in path_m.T])
        looks = len(np.union1d(photos[layout.shows(photos, places_m)], sightings.photos[rows]))
        best_row, is_certain = int(rows[off_centre[rows].argmin()]), scores >= CERTAIN_SCORE
        individuals.append(
            Individual(
                species=_voted(sightings, rows[is_certain] if is_certain.any() else rows),
                score=float(scores.mean()),
                rows=rows,
                best_row=best_row,
                position_m=sightings.positions_m[best_row],
                looks=looks,
                is_confirmed=bool(is_certain.any() or len(rows) >= sightings_needed(looks)),
            )
        )
    return sorted(individuals, key=lambda individual: (times_s[individual.rows[0]], individual.rows[0]))


def _voted(sightings: Sightings, rows: Ints) -> str:
    votes: Counter[str] = Counter()
    for species, score in zip(sightings.animals.species[rows].tolist(), sightings.animals.scores[rows], strict=True):
        votes[species] += score
    return votes.most_common(1)[0][0]
