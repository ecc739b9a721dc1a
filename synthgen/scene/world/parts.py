"""What generated props are built from. Material 0 of each is white, and takes the scene's tint."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, Ints
from synthgen.core.draws import unit
from synthgen.core.mesh import Material, Mesh

TINTED, WOOD = 0, 1
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Part:
    vertices_m: Floats
    triangles: Ints
    shades: Floats  # per vertex
    material: int


def joined(parts: list[Part]) -> Mesh:
    starts = np.cumsum([0] + [len(part.vertices_m) for part in parts])
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    shades = np.concatenate([part.shades for part in parts]).clip(0.05, 2)
    return Mesh(
        np.concatenate([part.vertices_m for part in parts]).astype(np.float32),
        triangles,
        (Material("tinted", roughness=1.0), Material("wood", (0.16, 0.12, 0.09), roughness=1.0)),
        np.concatenate([np.full(len(part.triangles), part.material) for part in parts]),
        colours=np.repeat(shades[triangles][..., None], 3, axis=-1).astype(np.float32),
    )


def random_directions(rng: Generator, count: int) -> Floats:
    directions = rng.standard_normal((count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def tube(rng: Generator, path_m: Any, radii_m: Any, sides: int = 6, material: int = WOOD, shade: float = 1.0) -> Part:
    path_m = np.asarray(path_m, float)
    along = path_m[-1] - path_m[0]
    first = np.cross(along, (0.9, 0.43, 0.07))
    axes = np.array([first, np.cross(along, first)])
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
    vertices_m = (path_m[:, None] + np.reshape(radii_m, (-1, 1, 1)) * ring).reshape(-1, 3)
    here = np.arange(len(vertices_m) - sides)
    beside = here - here % sides + (here + 1) % sides
    triangles = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides]).reshape(-1, 3)
    return Part(vertices_m, triangles, shade * rng.uniform(0.55, 1.45, len(vertices_m)), material)


def foliage(rng: Generator, centres_m: Floats, spread_m: Any, count: int, size_m: float) -> Part:
    """Opaque triangles in clumps, which trace far faster than alpha cards."""
    clump = rng.integers(len(centres_m), size=count)
    offsets = random_directions(rng, count) * rng.uniform(0.1, 1, (count, 1)) ** 0.5
    corners_m = size_m * random_directions(rng, 3 * count).reshape(count, 3, 3) * (1, 1, 0.6)
    vertices_m = (centres_m[clump] + offsets * spread_m)[:, None] + corners_m
    shades = rng.uniform(0.75, 1.25, len(centres_m))[clump] * rng.uniform(0.7, 1.3, count) * (1 + 0.3 * offsets[:, 2])
    return Part(vertices_m.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3), np.repeat(shades, 3), TINTED)


def branches(
    rng: Generator, start_m: Floats, reach_m: Floats, radius_m: float, forks: int, spread: float, material: int = WOOD
) -> tuple[list[Part], list[Floats]]:
    """A limb and all that grows from it, and the ends of its twigs."""
    length_m = np.linalg.norm(reach_m)
    end_m = start_m + reach_m
    path_m = [start_m, start_m + reach_m / 2 + rng.normal(0, 0.05 * length_m, 3), end_m]
    parts = [tube(rng, path_m, radius_m * np.array([1, 0.8, 0.65]), 3 + forks, material)]
    tips: list[Floats] = [end_m] if forks == 0 else []
    turn = rng.uniform(0, 2 * np.pi)
    count = int(rng.integers(2, 5)) if forks else 0
    for fork in range(count):
        sideways = np.append(unit(turn + 2 * np.pi * fork / count + rng.normal(0, 0.4)), 0.1)
        direction = reach_m / length_m + spread * rng.uniform(0.6, 1.3) * sideways
        next_reach_m = direction / np.linalg.norm(direction) * length_m * rng.uniform(0.55, 0.85)
        more_parts, more_tips = branches(rng, end_m, next_reach_m, 0.58 * radius_m, forks - 1, spread, material)
        parts, tips = parts + more_parts, tips + more_tips
    return parts, tips
