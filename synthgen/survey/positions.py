"""Photos laid on flat ground, in metres east and north of the survey's middle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from synthgen.core.arrays import Floats, Ints
from synthgen.core.geography import LocalMap
from synthgen.survey.tags import Station, corners_px

GPS_ERROR_M = 3.0  # along one axis
NORTHWARD_DEG = 1e-5


@dataclass(frozen=True, eq=False)
class Layout:
    """A row for each photo."""

    map: LocalMap
    sizes_px: Ints  # (N, 2)
    times_s: Floats
    cameras_m: Floats  # (N, 3): east, north, and the height above the ground
    ground_from_px: Floats  # (N, 3, 3)
    blocks: Ints  # photos that are registered with each other share a number
    errors_m: Floats  # how far a point may lie from where the others of its block show it

    def __len__(self) -> int:
        return len(self.times_s)

    def to_ground(self, photos: Ints | int, points_px: Floats) -> Floats:
        return transformed(self.ground_from_px[photos], points_px)

    def to_pixels(self, photos: Ints | int, points_m: Floats) -> Floats:
        return transformed(self._px_from_ground[photos], points_m)

    def shows(self, photos: Ints, points_m: Floats) -> np.ndarray:
        points_px = self.to_pixels(photos, points_m)
        return np.asarray(((points_px >= 0) & (points_px <= self.sizes_px[photos])).all(axis=-1))

    @cached_property
    def footprints(self) -> np.ndarray:
        """Shapely's polygons."""
        corners = np.array([corners_px(size_px)[:, :2] for size_px in self.sizes_px.tolist()])
        return shapely.polygons(transformed(self.ground_from_px[:, None], corners))

    @cached_property
    def centres_m(self) -> Floats:
        return transformed(self.ground_from_px, self.sizes_px / 2)

    @cached_property
    def is_registered(self) -> np.ndarray:
        return np.bincount(self.blocks)[self.blocks] > 1

    @cached_property
    def _px_from_ground(self) -> Floats:
        return np.linalg.inv(self.ground_from_px)


def transformed(homographies: Floats, points: Floats) -> Floats:
    """Shapes (..., 3, 3) and (..., 2) are broadcast."""
    moved = homographies[..., 0] * points[..., :1] + homographies[..., 1] * points[..., 1:] + homographies[..., 2]
    return moved[..., :2] / moved[..., 2:]


def groups(first: Ints, second: Ints, count: int) -> Ints:
    """A number for each of `count` things, which those share that the pairs join."""
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def lay_out(stations: Sequence[Station]) -> Layout:
    """By their tags alone."""
    places_deg = np.array([(station.longitude_deg, station.latitude_deg) for station in stations])
    local_map = LocalMap(*np.quantile(places_deg, 0.5, axis=0, method="lower").tolist())
    nadirs_m = local_map.to_metres(places_deg)
    # Away from its middle, the map's north is not the compass's.
    norths_deg = _bearings_deg(local_map.to_metres(places_deg + np.array([0, NORTHWARD_DEG])) - nadirs_m)
    times_s = np.array([station.time_s for station in stations])
    homographies = []
    for station, (x, y), north_deg, track_deg in zip(
        stations, nadirs_m, norths_deg, _tracks_deg(nadirs_m, times_s), strict=True
    ):
        heading_deg = track_deg if station.heading_deg is None else station.heading_deg + north_deg
        ground_from_ray = np.array([[station.height_m, 0, -x], [0, station.height_m, -y], [0, 0, -1]])
        homographies.append(ground_from_ray @ station.rays_from_px(heading_deg))
    return Layout(
        map=local_map,
        sizes_px=np.array([station.size_px for station in stations]),
        times_s=times_s - times_s.min(),
        cameras_m=np.column_stack([nadirs_m, [station.height_m for station in stations]]),
        ground_from_px=np.array(homographies),
        blocks=np.arange(len(stations)),
        errors_m=np.zeros(len(stations)),
    )


def _tracks_deg(nadirs_m: Floats, times_s: Floats) -> Floats:
    """Of a photo's step in and its step out, the one that goes on straighter: at a strip's end one is the turn."""
    order = np.argsort(times_s, kind="stable")
    if len(order) == 1:
        return np.zeros(1)
    steps_deg = _bearings_deg(np.diff(nadirs_m[order], axis=0))
    before, step_in, step_out, after = np.lib.stride_tricks.sliding_window_view(np.pad(steps_deg, 2, "edge"), 4).T
    comes_straight = np.cos(np.radians(step_in - before)) > np.cos(np.radians(after - step_out))
    return np.where(comes_straight, step_in, step_out)[np.argsort(order)]


def _bearings_deg(steps_m: Floats) -> Floats:
    return np.degrees(np.arctan2(steps_m[:, 0], steps_m[:, 1]))
