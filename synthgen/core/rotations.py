"""Rotation matrices."""

import numpy as np

from synthgen.core.arrays import Floats


def nearest_rotations(matrices: Floats) -> Floats:
    """Without stretch or mirroring (..., 3, 3)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right
