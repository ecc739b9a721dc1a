"""Tie points: the same spots on the ground, found in pairs of neighbouring photos."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, pairwise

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
HEIGHT_PHOTOS = 60  # from the middle of the flight
SURE_SURPLUS_M = 3 * GPS_ERROR_M  # less is left to the registration

LandmarksOf = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Ties:
    pairs: Ints  # (P, 2) photos
    points_m: Floats  # (P, TIES_PER_PAIR, 2, 2): where the tags of each of the two put each spot


@dataclass(frozen=True)
class _Match:
    first_from_second: Floats  # (3, 3), on the ground as the tags lay the two out
    points_m: Floats


def find_ties(layout: Layout, landmarks_of: LandmarksOf) -> Ties:
    pairs, points_m = [], []
    for pair in neighbours(layout).tolist():
        match = _match(layout, pair, landmarks_of)
        if match and _is_plausible(match, layout.centres_m[pair]):
            pairs.append(pair)
            points_m.append(match.points_m)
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


def ground_drop_m(layout: Layout, landmarks_of: LandmarksOf) -> float:
    """How far the ground lies below where the tags put it, or 0 if the photos cannot tell.

    A drone states its height above the take-off, which may be a hilltop. Over lower ground it flies further between
    two photos than they seem to lie apart.
    """
    order = np.argsort(layout.times_s, kind="stable")[max(len(layout) - HEIGHT_PHOTOS, 0) // 2 :][:HEIGHT_PHOTOS]
    flown_m, seen_m = [], []
    for first, second in pairwise(order.tolist()):
        if match := _match(layout, [first, second], landmarks_of):
            nadirs_m = layout.cameras_m[[first, second], :2]
            flown_m.append(complex(*(nadirs_m[1] - nadirs_m[0])))
            seen_m.append(complex(*(transformed(match.first_from_second, nadirs_m[1]) - nadirs_m[0])))
    baseline_m = float(np.linalg.norm(seen_m))
    if baseline_m <= SURE_SURPLUS_M:
        return 0.0
    # As complex numbers, so that a wrong compass only turns their product.
    surplus_m = abs(np.vdot(seen_m, flown_m)) / baseline_m - baseline_m
    if abs(surplus_m) <= SURE_SURPLUS_M:
        return 0.0
    return float(np.median(layout.cameras_m[:, 2])) * surplus_m / baseline_m


def _match(layout: Layout, pair: list[int], landmarks_of: LandmarksOf) -> _Match | None:
    landmarks = [landmarks_of(photo) for photo in pair]
    origin_m = layout.centres_m[pair[0]]  # OpenCV fits in single precision
    first_m, second_m = (
        layout.to_ground(photo, marks["point_px"][rows]) - origin_m
        for photo, marks, rows in zip(pair, landmarks, alike(*landmarks), strict=True)
    )
    if len(first_m) < TIES_PER_PAIR:
        return None
    slack_m = FIT_SHARE * np.sqrt(2 * layout.footprints[pair[0]].area)
    similarity, fits = cv2.estimateAffinePartial2D(
        second_m, first_m, ransacReprojThreshold=slack_m, maxIters=RANSAC_TRIALS
    )
    if similarity is None or not 1 / LARGEST_RESCALING < np.hypot(*similarity[0, :2]) < LARGEST_RESCALING:
        return None
    points_m = np.stack([first_m, second_m], axis=1)[fits.ravel() > 0]
    chosen = _spread_out(points_m[:, 0], slack_m)
    if len(chosen) < TIES_PER_PAIR:
        return None
    similarity[:, 2] += origin_m - similarity[:, :2] @ origin_m
    return _Match(np.vstack([similarity, [0, 0, 1]]), points_m[chosen] + origin_m)


def _is_plausible(match: _Match, centres_m: Floats) -> bool:
    """A printed date or the drone's own leg is at one place in every photo, and would tie them all together."""
    seen_m = np.linalg.norm(transformed(match.first_from_second, centres_m[1]) - centres_m[0])
    flown_m, slack_m = np.linalg.norm(centres_m[1] - centres_m[0]), 4 * GPS_ERROR_M
    return bool(flown_m / LARGEST_RESCALING - slack_m < seen_m < flown_m * LARGEST_RESCALING + slack_m)


def _spread_out(points_m: Floats, apart_m: float) -> list[int]:
    """Each is the furthest from those before it. Spots that touch are one piece of evidence."""
    chosen: list[int] = []
    gaps_m = np.full(len(points_m), np.inf)
    while len(chosen) < TIES_PER_PAIR and gaps_m.max(initial=0) > apart_m:
        chosen.append(int(gaps_m.argmax()))
        gaps_m = np.minimum(gaps_m, np.hypot(*(points_m - points_m[chosen[-1]]).T))
    return chosen
