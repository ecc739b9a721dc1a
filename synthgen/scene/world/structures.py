"""What people leave in a field, and a detector takes for an animal: sheds, troughs, vehicles and wire fences."""

from typing import Any

import numpy as np
from numpy.random import Generator

from synthgen.core.mesh import Mesh
from synthgen.scene.world.parts import TINTED, WOOD, Part, joined, tube

FENCE_LENGTH_M = 3.0
BLACK = 0.05  # a shade, for tyres, glass, water and doorways


def _box(centre_m: Any, size_m: Any, shade: float = 1.0, material: int = TINTED, roll_rad: float = 0.0) -> Part:
    import trimesh  # slow to import, and shapes are cached

    placing = trimesh.transformations.compose_matrix(angles=(roll_rad, 0, 0), translate=centre_m)
    box = trimesh.creation.box(size_m, placing)
    corners_m = np.reshape(box.triangles, (-1, 3))  # none is shared, so that edges stay sharp
    return Part(corners_m, np.arange(len(corners_m)).reshape(-1, 3), np.full(len(corners_m), shade), material)


def shed(rng: Generator) -> Mesh:
    length_m, width_m, height_m = rng.uniform((2.5, 2.0, 1.8), (7.0, 3.5, 2.6))
    planks = int(length_m / 0.3)
    walls = [  # they reach below the ground, which may slope
        _box((x_m, 0, height_m / 2 - 0.5), (length_m / planks, width_m, height_m + 1), rng.uniform(0.7, 1.1))
        for x_m in ((np.arange(planks) + 0.5) / planks - 0.5) * length_m
    ]
    roof = _box((0, 0, height_m + 0.05), (length_m + 0.5, width_m + 0.6, 0.3), rng.uniform(0.5, 1.5), roll_rad=0.07)
    doorway = _box((rng.uniform(-0.2, 0.2) * length_m, width_m / 2, 0.6), (0.4 * length_m, 0.04, 1.9), BLACK, WOOD)
    return joined([*walls, roof, doorway])


def trough(rng: Generator) -> Mesh:
    length_m, width_m = rng.uniform((1.4, 0.5), (2.8, 0.8))
    legs = [_box((side * 0.4 * length_m, 0, 0), (0.12, width_m, 0.6), 0.6) for side in (1, -1)]
    water = _box((0, 0, 0.66), (length_m - 0.14, width_m - 0.14, 0.02), rng.uniform(BLACK, 0.5))
    return joined([_box((0, 0, 0.46), (length_m, width_m, 0.4)), water, *legs])


def vehicle(rng: Generator) -> Mesh:
    """From a pickup to a van, by the length of its cab."""
    length_m, cab_m = rng.uniform((4.0, 1.4), (5.2, 3.0))
    middle_m = 0.25 * length_m - cab_m / 2
    parts = [
        _box((0, 0, 0.75), (length_m, 1.8, 0.7)),
        _box((middle_m, 0, 1.35), (cab_m, 1.62, 0.5), BLACK),
        _box((middle_m, 0, 1.64), (cab_m + 0.06, 1.68, 0.08)),
    ]
    for x_m, y_m in np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * (0.32 * length_m, 0.82):
        parts.append(_box((middle_m + np.sign(x_m) * cab_m / 2, y_m * 0.96, 1.35), (0.1, 0.1, 0.5)))
        axle_m = [(x_m, y_m + offset_m, 0.36) for offset_m in (-0.14, -0.13, 0.13, 0.14)]
        parts.append(tube(rng, axle_m, [0, 0.39, 0.39, 0], 14, WOOD, shade=0.15))
    return joined(parts)


def wire_fence(rng: Generator) -> Mesh:
    """One post and its span, to be repeated along a line."""
    half_m = FENCE_LENGTH_M / 2
    wires = [
        tube(rng, [(-half_m, 0.05, z_m), (half_m, 0.05, z_m)], [0.005, 0.005], 3, TINTED)
        for z_m in np.linspace(0.3, 1.2, rng.integers(3, 7))
    ]
    return joined([tube(rng, [(0, 0, -0.4), (0, 0, 1.3), (0, 0, 1.31)], [0.055, 0.05, 0], 6, TINTED), *wires])
