"""From the detections in a flight's photos, or in a mosaic's windows, to each animal once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import shapely
from scipy.spatial import KDTree

from synthgen.core.arrays import Ints
from synthgen.core.detections import Detections
from synthgen.core.geography import LocalMap
from synthgen.dataset.detection_store import WindowGround
from synthgen.survey.individuals import Individual, describe
from synthgen.survey.merging import Sightings, merge
from synthgen.survey.positions import Layout, groups, lay_out
from synthgen.survey.registration import register
from synthgen.survey.tags import LOWEST_M, Station, corners_px
from synthgen.survey.ties import LandmarksOf, find_ties, ground_drop_m

SAME_PLACE_LENGTHS = 0.25  # how far apart two windows may put one animal
CACHED_PHOTOS = 256


@dataclass(frozen=True)
class SurveyMap:
    layout: Layout
    footprints: np.ndarray  # the ground that each photo or window shows, as shapely's geometries in metres
    sightings: Sightings
    individuals: list[Individual]  # the unconfirmed too


def map_photos(stations: Sequence[Station], animals: Sequence[Detections], landmarks_of: LandmarksOf) -> SurveyMap:
    landmarks_of = lru_cache(CACHED_PHOTOS)(landmarks_of)
    drop_m = ground_drop_m(lay_out(stations), landmarks_of)
    tagged = lay_out([replace(station, height_m=max(station.height_m + drop_m, LOWEST_M)) for station in stations])
    layout = register(tagged, find_ties(tagged, landmarks_of))
    sightings = place(layout, animals)
    return SurveyMap(layout, layout.footprints, sightings, describe(layout, sightings, merge(layout, sightings)))


def map_windows(
    sizes_px: Sequence[tuple[int, int]], grounds: Sequence[WindowGround], animals: Sequence[Detections]
) -> SurveyMap:
    """Nothing moves in a mosaic, so only an animal on the line between two windows is seen twice."""
    layout = _lay_out_windows(sizes_px, grounds)
    outlines_px = shapely.from_wkt([ground.outline_px for ground in grounds])
    own = [
        found[shapely.dwithin(outline, shapely.points(found.centres_px), SAME_PLACE_LENGTHS * found.lengths_px)]
        for outline, found in zip(outlines_px, animals, strict=True)
    ]
    sightings = place(layout, own)
    footprints = [
        shapely.transform(outline, partial(layout.to_ground, window)) for window, outline in enumerate(outlines_px)
    ]
    individuals = describe(layout, sightings, _twins(layout, sightings))
    return SurveyMap(layout, np.array(footprints), sightings, [replace(animal, looks=1) for animal in individuals])


def place(layout: Layout, animals: Sequence[Detections]) -> Sightings:
    photos = np.arange(len(animals)).repeat([len(found) for found in animals])
    joined = Detections.concatenate(animals)
    return Sightings(joined, photos, layout.to_ground(photos, joined.centres_px))


def _lay_out_windows(sizes_px: Sequence[tuple[int, int]], grounds: Sequence[WindowGround]) -> Layout:
    local_map, count = LocalMap(*grounds[len(grounds) // 2].corners_deg[0]), len(grounds)
    corners_m = local_map.to_metres([ground.corners_deg for ground in grounds])
    homographies = [
        np.vstack([np.linalg.lstsq(corners_px(size_px), corners)[0].T, [0, 0, 1]])
        for size_px, corners in zip(sizes_px, corners_m, strict=True)
    ]
    return Layout(
        map=local_map,
        sizes_px=np.array(sizes_px),
        times_s=np.zeros(count),
        cameras_m=np.full((count, 3), np.nan),
        ground_from_px=np.array(homographies),
        blocks=np.zeros(count, int),
        errors_m=np.zeros(count),
    )


def _twins(layout: Layout, sightings: Sightings) -> Ints:
    """Each sighting's individual."""
    count = len(sightings.photos)
    if not count:
        return np.zeros(0, int)
    metres_per_px = np.linalg.norm(layout.ground_from_px[sightings.photos, :2, 0], axis=1)
    reach_m = SAME_PLACE_LENGTHS * sightings.animals.lengths_px * metres_per_px
    near = KDTree(sightings.positions_m).query_ball_point(sightings.positions_m, reach_m)
    first, second = np.arange(count).repeat([len(rows) for rows in near]), np.concatenate(near)
    apart = sightings.photos[first] != sightings.photos[second]
    return groups(first[apart], second[apart], count)
