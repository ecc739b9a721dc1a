"""Generated trees, bushes, rocks, clutter and grass. Material 0 of each is white, and takes the scene's tint."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import trimesh
from numpy.random import Generator

from synthgen.core.arrays import Floats, Ints
from synthgen.core.draws import unit, waves
from synthgen.core.mesh import Material, Mesh

TINTED, WOOD = 0, 1
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class _Part:
    vertices_m: Floats
    triangles: Ints
    shades: Floats  # per vertex
    material: int


def _joined(parts: list[_Part]) -> Mesh:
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


def _directions(rng: Generator, count: int) -> Floats:
    directions = rng.standard_normal((count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _tube(rng: Generator, path_m: Any, radii_m: Any, sides: int = 6, material: int = WOOD) -> _Part:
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
    return _Part(vertices_m, triangles, rng.uniform(0.55, 1.45, len(vertices_m)), material)


def _leaves(rng: Generator, centres_m: Floats, spread_m: Any, count: int, size_m: float) -> _Part:
    """Opaque triangles in clumps, which trace far faster than alpha cards."""
    clump = rng.integers(len(centres_m), size=count)
    offsets = _directions(rng, count) * rng.uniform(0.1, 1, (count, 1)) ** 0.5
    corners_m = size_m * _directions(rng, 3 * count).reshape(count, 3, 3) * (1, 1, 0.6)
    vertices_m = (centres_m[clump] + offsets * spread_m)[:, None] + corners_m
    shades = rng.uniform(0.75, 1.25, len(centres_m))[clump] * rng.uniform(0.7, 1.3, count) * (1 + 0.3 * offsets[:, 2])
    return _Part(vertices_m.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3), np.repeat(shades, 3), TINTED)


def _branches(
    rng: Generator, start_m: Floats, reach_m: Floats, radius_m: float, forks: int, spread: float
) -> tuple[list[_Part], list[Floats]]:
    """A limb and all that grows from it, and the ends of its twigs."""
    length_m = np.linalg.norm(reach_m)
    end_m = start_m + reach_m
    path_m = [start_m, start_m + reach_m / 2 + rng.normal(0, 0.05 * length_m, 3), end_m]
    parts = [_tube(rng, path_m, radius_m * np.array([1, 0.8, 0.65]), sides=3 + forks)]
    tips: list[Floats] = [end_m] if forks == 0 else []
    turn = rng.uniform(0, 2 * np.pi)
    count = int(rng.integers(2, 5)) if forks else 0
    for fork in range(count):
        sideways = np.append(unit(turn + 2 * np.pi * fork / count + rng.normal(0, 0.4)), 0.1)
        direction = reach_m / length_m + spread * rng.uniform(0.6, 1.3) * sideways
        next_reach_m = direction / np.linalg.norm(direction) * length_m * rng.uniform(0.55, 0.85)
        more_parts, more_tips = _branches(rng, end_m, next_reach_m, 0.58 * radius_m, forks - 1, spread)
        parts, tips = parts + more_parts, tips + more_tips
    return parts, tips


def _woody(
    rng: Generator, trunk_m: float, radius_m: float, spread: float, clump_m: Any, leaves: int, leaf_m: float
) -> Mesh:
    parts, tips = _branches(rng, -0.3 * UP, np.append(rng.normal(0, 0.15, 2), trunk_m), radius_m, 3, spread)
    return _joined([*parts, _leaves(rng, np.array(tips), clump_m, leaves, leaf_m)] if leaves else parts)


def _conifer(rng: Generator) -> Mesh:
    height_m = rng.uniform(10, 14)
    up = rng.uniform(0, 1, 260) ** 1.3
    angles, out = rng.uniform(0, 2 * np.pi, 260), 2.3 * (1 - up) * rng.uniform(0.3, 1, 260)
    centres_m = np.column_stack([out * np.cos(angles), out * np.sin(angles), 3.6 + up * (height_m - 3.6) - 0.3 * out])
    trunk = _tube(rng, np.outer([-0.3, 2, height_m], UP), [0.24, 0.18, 0.02])
    return _joined([trunk, _leaves(rng, centres_m, (0.4, 0.4, 0.2), 4000, 0.25)])


def _bush(rng: Generator, leaves: int, forks: int) -> Mesh:
    parts: list[_Part] = []
    tips: list[Floats] = []
    for _ in range(6):
        reach_m = np.append(rng.normal(0, 0.25, 2), rng.uniform(0.25, 0.6))
        stem, ends = _branches(rng, -0.1 * UP, reach_m, 0.025, forks, 0.7)
        parts, tips = parts + stem, tips + ends
    return _joined([*parts, _leaves(rng, np.array(tips), 0.3, leaves, 0.065)])


def _lump(rng: Generator, size_m: Any, facets: int, taper: float = 0.0) -> Mesh:
    sphere = trimesh.creation.icosphere(4)
    points = np.array(sphere.vertices)
    for normal in _directions(rng, facets):
        points -= np.outer(np.maximum(points @ normal - rng.uniform(0.55, 0.9), 0), normal)

    def bumps(*wavelengths: float) -> Floats:
        return (waves(rng, points[:, :2], wavelengths) + waves(rng, points[:, 1:], wavelengths)) / 1.4

    points *= 1 + 0.07 * bumps(2, 0.8, 0.3)[:, None]
    points[:, :2] *= 1 - taper * points[:, 2:].clip(0, 1)
    shades = 1 + 0.16 * bumps(1, 0.4) + 0.1 * bumps(0.2) + rng.normal(0, 0.1, len(points))
    return _joined([_Part((points + 0.3 * UP) * size_m, np.array(sphere.faces), shades, TINTED)])


def _log(rng: Generator) -> Mesh:
    path_m = np.outer(np.linspace(-1.4, 1.4, 14), (1, 0, 0)) + rng.normal(0, 0.02, (14, 3)) + 0.17 * UP
    radii_m = np.linspace(0.28, 0.18, 14) * rng.uniform(0.9, 1.1, 14)
    path_m[[0, -1]], radii_m[[0, -1]] = path_m[[1, -2]], 0
    stubs = [_tube(rng, [at, at + 0.6 * (UP + rng.normal(0, 0.6, 3))], [0.07, 0.03], 5, TINTED) for at in path_m[3::4]]
    return _joined([_tube(rng, path_m, radii_m, 14, TINTED), *stubs])


def _bale(rng: Generator) -> Mesh:
    path_m = np.outer([-0.6, -0.6, -0.55, 0, 0.55, 0.6, 0.6], (1, 0, 0)) + 0.62 * UP
    return _joined([_tube(rng, path_m, [0, 0.6, 0.68, 0.7, 0.68, 0.6, 0], 28, TINTED)])


def _fence(rng: Generator) -> Mesh:
    posts = [_tube(rng, [(x, 0, -0.4), (x, 0, 1.35), (x, 0, 1.36)], [0.06, 0.06, 0], 6, TINTED) for x in (-2.4, 0, 2.4)]
    heights_m = np.linspace(0.4, 1.2, rng.integers(2, 5))
    rails = [_tube(rng, [(-2.6, 0.08, z), (2.6, 0.08, z)], [0.045, 0.045], 5, TINTED) for z in heights_m]
    return _joined(posts + rails)


def _grass(rng: Generator, height_m: float, blades: int, width_m: float, clumps: int) -> Mesh:
    """A patch that covers a square metre, and spills over a little."""
    clump = rng.integers(clumps, size=blades)
    roots_m = rng.uniform(-0.55, 0.55, (clumps, 2))[clump] + rng.normal(0, 0.035, (blades, 2))
    tall_m = height_m * rng.uniform(0.45, 1.1, clumps)[clump] * rng.uniform(0.5, 1.1, blades)
    across_m = width_m / 2 * _directions(rng, blades)[:, :2]
    tips_m = roots_m + rng.normal(0, 0.28, (blades, 2)) * tall_m[:, None]
    heights_m = np.column_stack([np.full((blades, 2), -0.02), tall_m])
    vertices_m = np.dstack([np.stack([roots_m - across_m, roots_m + across_m, tips_m], axis=1), heights_m])
    shades = (rng.uniform(0.75, 1.25, clumps)[clump] * rng.uniform(0.7, 1.3, blades))[:, None] * (1.3, 1.3, 2.0)
    return _joined([_Part(vertices_m.reshape(-1, 3), np.arange(3 * blades).reshape(-1, 3), shades.ravel(), TINTED)])


SHAPES: dict[str, Callable[[Generator], Mesh]] = {
    "acacia": partial(_woody, trunk_m=3.0, radius_m=0.2, spread=0.8, clump_m=(1.3, 1.3, 0.3), leaves=4000, leaf_m=0.17),
    "broadleaf": partial(_woody, trunk_m=3.6, radius_m=0.3, spread=0.6, clump_m=1.3, leaves=5000, leaf_m=0.24),
    "dead_tree": partial(_woody, trunk_m=2.2, radius_m=0.18, spread=0.65, clump_m=0, leaves=0, leaf_m=0),
    "conifer": _conifer,
    "bush": partial(_bush, leaves=3000, forks=1),
    "thorn": partial(_bush, leaves=350, forks=2),
    "rock": partial(_lump, size_m=(0.75, 0.55, 0.45), facets=14),
    "mound": partial(_lump, size_m=(0.8, 0.7, 1.1), facets=0, taper=0.65),
    "log": _log,
    "bale": _bale,
    "fence": _fence,
    "short_grass": partial(_grass, height_m=0.12, blades=900, width_m=0.012, clumps=90),
    "medium_grass": partial(_grass, height_m=0.35, blades=500, width_m=0.012, clumps=25),
    "tall_grass": partial(_grass, height_m=0.8, blades=300, width_m=0.012, clumps=14),
}
GRASS_HEIGHTS_M = {"short_grass": 0.12, "medium_grass": 0.35, "tall_grass": 0.8}
