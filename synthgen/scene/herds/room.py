"""The ground on which an animal may still be stood."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import shapely

from synthgen.core.arrays import Floats
from synthgen.core.plan import Ground
from synthgen.scene.world.props import Obstacles
from synthgen.scene.world.terrain import POND_REACH, Terrain

MAX_SLOPE = 0.4
GAP_M = 0.02


@dataclass
class Room:
    """The free ground. Animals are convex outlines seen from above, so those that are apart cannot intersect."""

    terrain: Terrain
    radius_m: float
    discs_m: Floats  # (N, 3): x, y and radius of props and ponds
    moving: bool = False  # then each animal needs room for every pose that it may take
    outlines: list[shapely.Geometry] = field(default_factory=list)

    def fits(self, outline: shapely.Geometry, position_m: Floats) -> bool:
        return not shapely.dwithin(outline, self.outlines, GAP_M).any() and self.has_ground_for(outline, position_m)

    def has_ground_for(self, outline: shapely.Geometry, position_m: Floats) -> bool:
        """Whatever other animals stand there."""
        if np.hypot(*position_m) > self.radius_m:
            return False
        low_x, low_y, high_x, high_y = outline.bounds
        reach_m = self.discs_m[:, 2] + np.hypot(high_x - low_x, high_y - low_y)
        near_m = self.discs_m[np.hypot(*(self.discs_m[:, :2] - position_m).T) < reach_m]
        if shapely.dwithin(outline, shapely.points(near_m[:, :2]), near_m[:, 2] + GAP_M).any():
            return False
        return bool(self.terrain.slope_at(position_m) < MAX_SLOPE)


def keep_out_discs(ground: Ground, obstacles: Obstacles, up_to_m: float) -> Floats:
    """(N, 3): x, y and radius of everything that an animal of this height must keep out of."""
    ponds = np.reshape([(*pond.centre_m, POND_REACH * pond.radius_m) for pond in ground.ponds], (-1, 3))
    return np.vstack([np.column_stack([obstacles.bases_m[:, :2], obstacles.footprints_m(up_to_m)]), ponds])


def hull_of(points_m: Floats) -> Floats:
    return np.asarray(cv2.convexHull(np.ascontiguousarray(points_m[:, :2], np.float32))[:, 0], float)


def outline_of(points_m: Floats) -> shapely.Geometry:
    """Convex, and seen from above."""
    return shapely.convex_hull(shapely.multipoints(hull_of(points_m)))
