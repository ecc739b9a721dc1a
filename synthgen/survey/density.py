"""Animals per square kilometre, with an interval. docs/survey.md gives the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import stats

from synthgen.core.arrays import Floats, Ints
from synthgen.survey.individuals import Individual, sightings_needed

M2_PER_KM2 = 1e6
CONFIDENCE = 0.95
PLOTS = 6  # few and large, since a herd that lies across several would pass for several herds
MIN_REPEATED = 10  # animals in several photos, from which the detector's misses are estimated
CHANCES = np.linspace(0.2, 1, 161)[:, None]  # that one photo gives a sighting; below these, no count can be mended


@dataclass(frozen=True)
class Density:
    individuals: int
    density_per_km2: float  # allowing for animals that every photo missed
    density_interval_per_km2: tuple[float, float]
    detection_probability: float | None  # in one photo; None where too few animals are in several


def cut_into_plots(covered: shapely.Geometry) -> np.ndarray:
    """The parts of the covered ground in each square of a grid."""
    side_m, parts = np.sqrt(covered.area / PLOTS), shapely.get_parts(covered)
    origin_m, cells = np.array(covered.bounds[:2]), []
    for bounds_m in shapely.bounds(parts):
        (west, south), (east, north) = ((bounds_m.reshape(2, 2) - origin_m) // side_m).astype(int)
        cells.append(np.mgrid[west : east + 1, south : north + 1].reshape(2, -1).T)
    corners_m = origin_m + side_m * np.unique(np.vstack(cells), axis=0)
    squares = shapely.box(*corners_m.T, *(corners_m + side_m).T)
    shapely.prepare(covered)
    plots = shapely.intersection(covered, squares[shapely.intersects(covered, squares)])
    return np.asarray(plots[shapely.area(plots) > 0])


def estimate_density(individuals: Sequence[Individual], plots: np.ndarray) -> Density:
    """For the confirmed individuals of one species."""
    areas_km2, count = shapely.area(plots) / M2_PER_KM2, len(individuals)
    tail = (1 - CONFIDENCE) / 2
    # The exact Poisson interval: animals that stand apart are the best case.
    least, most = stats.gamma.ppf(tail, count) if count else 0.0, stats.gamma.isf(tail, count + 1)
    if not count:
        return Density(0, 0.0, (0.0, _rounded(most / areas_km2.sum())), None)

    seen, looks = np.array([(len(individual.rows), individual.looks) for individual in individuals]).T
    weights, chance, relative_variance = _allowing_for_misses(seen, looks)
    points = shapely.points([individual.position_m for individual in individuals])
    totals = np.bincount(shapely.STRtree(plots).nearest(points), weights, len(plots))
    density = totals.sum() / areas_km2.sum()
    squares = (totals - density * areas_km2) ** 2
    relative_variance += squares.sum() * len(plots) / (len(plots) - 1) / totals.sum() ** 2
    factor = np.exp(stats.t.isf(tail, len(plots) - 1) * np.sqrt(np.log1p(relative_variance)))
    low, high = density * min(1 / factor, least / count), density * max(factor, most / count)
    # Plots that happen to hold few herds also understate how much plots vary, so there is room for one more herd.
    high += totals.max() / areas_km2.sum()
    return Density(count, _rounded(density), (_rounded(low), _rounded(high)), chance)


def _allowing_for_misses(seen: Ints, looks: Ints) -> tuple[Floats, float | None, float]:
    """How many animals each one stands for, the chance of a sighting, and the total's variance from not knowing it."""
    if np.count_nonzero(looks > 1) < MIN_REPEATED:
        return np.ones(len(seen)), None, 0.0
    (kind_seen, kind_looks), kinds, counts = np.unique([seen, looks], axis=1, return_inverse=True, return_counts=True)
    counted = stats.binom.sf(sightings_needed(kind_looks) - 1, kind_looks, CHANCES)
    log_likelihoods = (stats.binom.logpmf(kind_seen, kind_looks, CHANCES) - np.log(counted)) @ counts
    best, totals = log_likelihoods.argmax(), (1 / counted) @ counts
    variance = np.average((totals / totals[best] - 1) ** 2, weights=np.exp(log_likelihoods - log_likelihoods[best]))
    return 1 / counted[best, kinds.ravel()], round(CHANCES[best].item(), 3), float(variance)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
