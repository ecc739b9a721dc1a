"""Tie points: the same spots on the ground, found in pairs of neighbouring photos."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import cv2
import numpy as np
import shapely
from scipy.spatial import Delaunay

from synthgen.core.arrays import Floats, Ints
from synthgen.survey.landmarks import alike
from synthgen.survey.positions import GPS_ERROR_M, Layout, transformed

TIES_PER_PAIR = 12
FIT_SHARE = 0.015  # of a photo's diagonal: room for the relief of the ground, and for the lens
RANSAC_TRIALS = 1000
LARGEST_RESCALING = 1.6
CACHED_PHOTOS = 256

LandmarksOf = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Ties:
    pairs: Ints  # (P, 2) photos
    points_m: Floats  # (P, TIES_PER_PAIR, 2, 2): where the tags of each of the two put each spot


def find_ties(layout: Layout, landmarks_of: LandmarksOf) -> Ties:
    cached = lru_cache(CACHED_PHOTOS)(landmarks_of)
    pairs, points_m = [], []
    for pair in neighbours(layout).tolist():
        if (tied_m := _tie(layout, pair, [cached(photo) for photo in pair])) is not None:
            pairs.append(pair)
            points_m.append(tied_m)
    return Ties(np.array(pairs, int).reshape(-1, 2), np.reshape(points_m, (-1, TIES_PER_PAIR, 2, 2)))


def neighbours(layout: Layout) -> Ints:
    """About three pairs a photo, along and across strips whatever the overlaps are."""
    count = len(layout)
    if count < 5:
        edges = np.array(list(combinations(range(count), 2)), int).reshape(-1, 2)
    else:
        triangles = Delaunay(layout.centres_m, qhull_options="QJ").simplices  # joggled, since a transect is a line
        order = np.argsort(layout.times_s, kind="stable")
        edges = np.vstack([triangles[:, :2], triangles[:, 1:], triangles[:, ::2], np.c_[order[:-1], order[1:]]])
    edges = np.unique(np.sort(edges, axis=1), axis=0)
    return edges[shapely.intersects(*layout.footprints[edges.T])]


def _tie(layout: Layout, pair: list[int], landmarks: list[np.ndarray]) -> Floats | None:
    origin_m = layout.centres_m[pair[0]]  # OpenCV fits in single precision
    first_m, second_m = (
        layout.to_ground(photo, marks["point_px"][rows]) - origin_m
        for photo, marks, rows in zip(pair, landmarks, alike(*landmarks), strict=True)
    )
    if len(first_m) < TIES_PER_PAIR:
        return None
    diagonal_m = np.sqrt(2 * layout.footprints[pair[0]].area)
    similarity, fits = cv2.estimateAffinePartial2D(
        second_m, first_m, ransacReprojThreshold=FIT_SHARE * diagonal_m, maxIters=RANSAC_TRIALS
    )
    if similarity is None or not _is_plausible(similarity, layout.centres_m[pair[1]] - origin_m):
        return None
    points_m = np.stack([first_m, second_m], axis=1)[fits.ravel() > 0]
    chosen = _spread_out(points_m[:, 0], FIT_SHARE * diagonal_m)
    return points_m[chosen] + origin_m if len(chosen) == TIES_PER_PAIR else None


def _is_plausible(similarity: Floats, step_m: Floats) -> bool:
    """A printed date or the drone's own leg is at one place in every photo, and would tie them all together."""
    rescaling = np.hypot(*similarity[0, :2])
    seen_m = np.linalg.norm(transformed(np.vstack([similarity, [0, 0, 1]]), step_m))
    flown_m, slack_m = np.linalg.norm(step_m), 4 * GPS_ERROR_M
    return bool(
        1 / LARGEST_RESCALING < rescaling < LARGEST_RESCALING
        and flown_m / LARGEST_RESCALING - slack_m < seen_m < flown_m * LARGEST_RESCALING + slack_m
    )


def _spread_out(points_m: Floats, apart_m: float) -> list[int]:
    """Each is the furthest from those before it. Spots that touch are one piece of evidence."""
    chosen: list[int] = []
    gaps_m = np.full(len(points_m), np.inf)
    while len(chosen) < TIES_PER_PAIR and gaps_m.max(initial=0) > apart_m:
        chosen.append(int(gaps_m.argmax()))
        gaps_m = np.minimum(gaps_m, np.hypot(*(points_m - points_m[chosen[-1]]).T))
    return chosen
