"""Rotation matrices."""

import numpy as np

from synthgen.core.arrays import Floats


def nearest_rotations(matrices: Floats) -> Floats:
    """Without stretch or mirroring (..., 3, 3)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def view_axes(azimuth_deg: float, elevation_deg: float) -> Floats:
    """Rows: a picture's right, its down, and the way to a viewer in that direction."""
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    towards = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    return np.array([right, np.cross(right, towards), towards])
