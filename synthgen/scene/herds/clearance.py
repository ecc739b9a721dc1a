"""A map of the distance to the nearest thing that animals go round: props, water, steep ground and the world's edge."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from synthgen.core.arrays import Floats
from synthgen.scene.herds.room import MAX_SLOPE
from synthgen.scene.world.terrain import Terrain

MAX_CELLS = 1600
FINEST_M = 0.2
BORDER_M = 6.0


@dataclass(frozen=True)
class Clearance:
    distances_m: Floats  # [y, x], never more than the truth; negative inside
    cell_m: float

    def at(self, points_m: Floats) -> Floats:
        cells = np.moveaxis(points_m[..., ::-1] / self.cell_m + len(self.distances_m) // 2, -1, 0)
        return ndimage.map_coordinates(self.distances_m, cells, order=1, mode="nearest")

    def away(self, points_m: Floats) -> Floats:
        """The direction in which clearance grows."""
        east, west, north, south = self.at(points_m + 0.5 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[:, None])
        return np.column_stack([east - west, north - south])


def map_clearance(terrain: Terrain, discs_m: Floats, radius_m: float) -> Clearance:
    reach_m = radius_m + BORDER_M
    cell_m = max(FINEST_M, 2 * reach_m / MAX_CELLS)
    half = int(reach_m / cell_m) + 4
    coarse_m = np.linspace(-half * cell_m, half * cell_m, 200)
    slopes = terrain.slope_at(np.stack(np.meshgrid(coarse_m, coarse_m), axis=-1)).astype(np.float32)
    free = (cv2.resize(slopes, (2 * half + 1,) * 2) < 1.15 * MAX_SLOPE).astype(np.uint8)
    lines_m = cell_m * np.arange(-half, half + 1)
    free[np.hypot(lines_m, lines_m[:, None]) > reach_m] = 0
    for x, y, radius in (discs_m / cell_m).tolist():
        cv2.circle(free, (round(x) + half, round(y) + half), int(np.ceil(radius)), (0,), -1)
    outside, inside = (cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for side in (free, 1 - free))
    return Clearance(cell_m * (outside - inside - 1.5), cell_m)
