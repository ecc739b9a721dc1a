"""The outside of a model's body, without what lies within it (teeth, eyeballs) or juts from it (ears, antlers)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats, Ints, normalised
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin

CELLS_PER_HEIGHT = 60
MAX_CELLS = 1_500_000
MIN_SOLIDITY = 0.42  # the share of a dot's surroundings that is body; about 0.6 on a flank


@dataclass(frozen=True)
class Shell:
    """Upright, in the model's units."""

    dots: Floats  # (N, 3), in random order
    normals: Floats  # (N, 3)
    legs: Ints  # (N,) into LEGS, or -1
    outer: Bools  # for each of the skin's points

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.dots)


def shell_of(skin: Skin, legs: list[Leg], tail: Bools, back: float) -> Shell:
    """`tail` marks bones, and `back` is the back's height."""
    extent = np.ptp(skin.points, axis=0)
    cell = max(back / CELLS_PER_HEIGHT, np.cbrt(extent.prod() / MAX_CELLS))
    places = (skin.points - skin.points.min(axis=0)) / cell + 3
    cells = places.astype(int)
    surface = np.zeros(cells.max(axis=0) + 4, bool)
    surface[tuple(cells[~skin.hair].T)] = True
    # Meshes have holes, so the inside is what has skin on all six sides.
    walls = np.zeros(surface.shape, np.int8)
    for axis in range(3):
        walls += np.logical_or.accumulate(surface, axis)
        walls += np.flip(np.logical_or.accumulate(np.flip(surface, axis), axis), axis)
    solid = walls >= 6
    fullness = ndimage.gaussian_filter(solid.astype(np.float32), 1.3, truncate=2.5)
    outer = ~ndimage.binary_erosion(solid)[tuple(cells.T)] & ~skin.hair
    solidity = fullness[tuple(cells.T)]

    leg_of_bone = np.select([leg.bones for leg in legs], range(len(legs)), -1)
    on_leg = leg_of_bone[skin.bones]
    usable = np.flatnonzero(outer & ~tail[skin.bones] & ((solidity > MIN_SOLIDITY) | (on_leg >= 0)))
    usable = np.random.default_rng(0).permutation(usable)
    firsts = np.unique(np.ravel_multi_index(cells[usable].T, surface.shape), return_index=True)[1]
    chosen = usable[np.sort(firsts)]
    steps = np.eye(3, dtype=int)
    slopes = [fullness[tuple((cells[chosen] - step).T)] - fullness[tuple((cells[chosen] + step).T)] for step in steps]
    return Shell(skin.points[chosen], normalised(np.column_stack(slopes)), on_leg[chosen], outer)
