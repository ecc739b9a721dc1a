"""Where the scout is at a loss, the ground round the animals that it did find: the rest of the herd is likely there."""

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.models.inference.boxes import lengths_px, touching
from synthgen.models.inference.looks import CloseLook, Look, tiles

# The herd's typical animal, in the network's pixels. Those that the scout misses are faint, so they are shown large.
ANIMAL_PX = 52
# In lengths of that animal: the overlap of two tiles, and how far from a known animal others are looked for.
OVERLAP_LENGTHS, REACH_LENGTHS = 1.2, 3
# It is given up after this many tiles, and one more for each animal that they add.
PATIENCE = 8


class Comb:
    """Tiles of the picture, of which the one in the thickest of the herd comes next."""

    def __init__(self, herd: Floats, picture_px: tuple[int, int], tile_px: int, stride_px: int) -> None:
        length_px = float(np.median(lengths_px(herd)))
        zoom = CloseLook(tile_px, ANIMAL_PX).zoom(length_px)
        self._tiles = list(tiles(picture_px, zoom, tile_px, round(OVERLAP_LENGTHS * length_px * zoom), stride_px))
        self._windows = np.array([look.window for look in self._tiles], float)
        self._reaches = self._windows + REACH_LENGTHS * length_px * np.array([-1, -1, 1, 1])
        self._is_left = np.ones(len(self._tiles), bool)
        self._first_herd = herd

    def next_look(self, herd: Floats) -> Look | None:
        """`herd` is the animals that are known by now."""
        added = len(herd) - len(np.unique(touching(herd, self._first_herd)[0]))
        near = np.concatenate([touching(windows, herd)[0] for windows in (self._windows, self._reaches)])
        company = np.bincount(near, minlength=len(self._tiles)) * self._is_left
        if not company.any() or np.count_nonzero(~self._is_left) >= PATIENCE + added:
            return None
        self._is_left[company.argmax()] = False
        return self._tiles[company.argmax()]
