"""The shape of the ground: one triangle grid, fine in the middle and coarse towards the horizon."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.draws import waves
from synthgen.core.plan import Ground, Pond

GRID_LINES_M = 14.0 * np.sinh(np.linspace(-6.6, 6.6, 129))  # 1.4 m apart in the middle, out to 5 km
POND_DEPTH_M = 0.5
POND_REACH = 1.6  # banks included, in radii


@dataclass(frozen=True, eq=False)
class Terrain:
    heights_m: Floats  # [x line, y line]
    water: tuple[tuple[Pond, float], ...]  # each with its level

    def height_at(self, points_m: Floats) -> Floats:
        """On the very triangles that are drawn, so that hooves touch what the picture shows."""
        cells = (np.searchsorted(GRID_LINES_M, points_m) - 1).clip(0, len(GRID_LINES_M) - 2)
        within = ((points_m - GRID_LINES_M[cells]) / (GRID_LINES_M[cells + 1] - GRID_LINES_M[cells])).clip(0, 1)
        i, j, u, v = cells[..., 0], cells[..., 1], within[..., 0], within[..., 1]
        low, high = self.heights_m[i, j], self.heights_m[i + 1, j + 1]
        corner = self.heights_m[i + (u > v), j + (u <= v)]
        return low + (corner - low) * np.maximum(u, v) + (high - corner) * np.minimum(u, v)

    def floor_at(self, point_m: Floats) -> float:
        """The ground, or the water over it."""
        over = [level for pond, level in self.water if np.hypot(*point_m - pond.centre_m) < POND_REACH * pond.radius_m]
        return max([float(self.height_at(point_m)), *over])

    def slope_at(self, points_m: Floats) -> Floats:
        round_m = points_m[..., None, :] + np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        east, west, north, south = np.moveaxis(self.height_at(round_m), -1, 0)
        return np.hypot(east - west, north - south) / 2

    def surface(self, points_m: Floats) -> Floats:
        """(..., 2) to (..., 3)."""
        return np.concatenate([points_m, self.height_at(points_m)[..., None]], axis=-1)

    @property
    def vertices_m(self) -> Floats:
        return np.dstack([_grid_m(), self.heights_m]).reshape(-1, 3)

    @property
    def triangles(self) -> Ints:
        side = len(GRID_LINES_M)
        low = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1, 1)
        return (low + np.array([[0, side, side + 1], [0, side + 1, 1]])).reshape(-1, 3)


def _grid_m() -> Floats:
    return np.stack(np.meshgrid(GRID_LINES_M, GRID_LINES_M, indexing="ij"), axis=-1)


@lru_cache(maxsize=2)
def terrain_of(ground: Ground) -> Terrain:
    rng = np.random.default_rng(ground.seed)
    grid_m = _grid_m()
    distance_m = np.linalg.norm(grid_m, axis=-1)
    heights_m = ground.relief_m * (waves(rng, grid_m, (110, 45, 18)) + 0.03 * waves(rng, grid_m, (6,)))
    heights_m += ground.hills_m * ((distance_m - 250) / 1500).clip(0, 1) * (waves(rng, grid_m, (2500, 900)) + 0.8)
    water = []
    for pond in ground.ponds:
        radii = _radii_from(pond, grid_m, rng)
        level_m = float(Terrain(heights_m, ()).height_at(np.array(pond.centre_m))) - 0.15
        basin_m = level_m + POND_DEPTH_M * (radii**2 - 1).clip(-1, 0.3)
        outside = ((radii - 1.1) / 1.5).clip(0, 1)
        heights_m = basin_m + (heights_m - basin_m) * outside**2 * (3 - 2 * outside)
        water.append((pond, level_m))
    return Terrain(heights_m, tuple(water))


def _radii_from(pond: Pond, points_m: Floats, rng: np.random.Generator) -> Floats:
    wobble = 1 + 0.12 * waves(rng, points_m, (2 * pond.radius_m,)).clip(-1.5, 1.5)
    return np.linalg.norm(points_m - pond.centre_m, axis=-1) / pond.radius_m * wobble
