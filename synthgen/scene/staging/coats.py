"""One scene's coats, painted at the size at which they are seen.

They are files, which Cycles reads itself. As arrays, each would be in memory four times.
"""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4
from weakref import ref

import numpy as np
from PIL import Image

from synthgen.animals.bank import Body
from synthgen.core.arrays import Pixels
from synthgen.core.camera import Camera
from synthgen.scene.posed import PosedAnimal

SIZES_PX = (64, 128, 256, 512, 1024)


class Coats:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[tuple[Body, int, int], str | None] = {}
        self._saved_by_id: dict[int, tuple[ref[Pixels], str]] = {}

    def file_for(self, animal: PosedAnimal, seed: int, cameras: Sequence[Camera]) -> str | None:
        """None where the animal has no coat to paint, or only its shadow is seen."""
        size_px = _size_px(animal, cameras)
        key = animal.body, seed, size_px
        if key not in self._files:
            pixels = animal.body.paint(seed, size_px) if size_px else None
            self._files[key] = None if pixels is None else self._saved(pixels)
        return self._files[key]

    def _saved(self, pixels: Pixels) -> str:
        """An artist's coat is the same array for all who wear it, and so one file."""
        known = self._saved_by_id.get(id(pixels))
        if known and known[0]() is pixels:
            return known[1]
        path = str(self._folder / f"{uuid4().hex}.tif")  # Cycles knows a file by its path, and would not read it again
        Image.fromarray(pixels).save(path)
        self._saved_by_id[id(pixels)] = ref(pixels), path
        return path


def _size_px(animal: PosedAnimal, cameras: Sequence[Camera]) -> int:
    """About a texel a pixel in the closest view, or 0 where only its shadow is seen.

    Cycles has no mipmaps, so a finer coat would only alias.
    """
    seen_px = [
        2 * animal.radius_m * camera.focal_px / np.linalg.norm(animal.centre_m - camera.position_m)
        for camera in cameras
        if camera.sees(animal.centre_m, animal.radius_m)
    ]
    return next((size for size in (0, *SIZES_PX) if size >= 0.8 * max(seen_px, default=0)), SIZES_PX[-1])
