"""Generated trees, bushes, rocks, clutter and grass, and the table of all generated shapes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats
from synthgen.core.draws import unit, waves
from synthgen.core.mesh import Mesh
from synthgen.scene.world import plants, structures
from synthgen.scene.world.parts import TINTED, UP, Part, branches, foliage, joined, random_directions, tube


def _woody(
    rng: Generator, trunk_m: float, radius_m: float, spread: float, clump_m: Any, leaves: int, leaf_m: float
) -> Mesh:
    parts, tips = branches(rng, -0.3 * UP, np.append(rng.normal(0, 0.15, 2), trunk_m), radius_m, 3, spread)
    return joined([*parts, foliage(rng, np.array(tips), clump_m, leaves, leaf_m)] if leaves else parts)


def _conifer(rng: Generator) -> Mesh:
    height_m = rng.uniform(10, 14)
    up = rng.uniform(0, 1, 260) ** 1.3
    angles, out = rng.uniform(0, 2 * np.pi, 260), 2.3 * (1 - up) * rng.uniform(0.3, 1, 260)
    centres_m = np.column_stack([out * np.cos(angles), out * np.sin(angles), 3.6 + up * (height_m - 3.6) - 0.3 * out])
    trunk = tube(rng, np.outer([-0.3, 2, height_m], UP), [0.24, 0.18, 0.02])
    return joined([trunk, foliage(rng, centres_m, (0.4, 0.4, 0.2), 4000, 0.25)])


def _pole(rng: Generator) -> Mesh:
    """A thin, tall tree of a dense wood, with a small crown."""
    heights_m = np.linspace(-0.3, rng.uniform(8, 12), 9)
    path_m = np.column_stack([np.cumsum(rng.normal(0, 0.07, (9, 2)), axis=0), heights_m])
    parts, tips = [tube(rng, path_m, np.linspace(0.11, 0.03, 9), 7, shade=1.4)], list[Floats]()
    for start_m in path_m[3:]:
        reach_m = np.append(unit(rng.uniform(0, 2 * np.pi)), 0.5) * rng.uniform(0.5, 1)
        limbs, ends = branches(rng, start_m, reach_m, 0.025, 1, 0.7)
        parts, tips = parts + limbs, tips + ends
    return joined([*parts, foliage(rng, np.array(tips), 0.5, 500, 0.13)])


def _bush(rng: Generator, leaves: int, forks: int) -> Mesh:
    parts: list[Part] = []
    tips: list[Floats] = []
    for _ in range(6):
        reach_m = np.append(rng.normal(0, 0.25, 2), rng.uniform(0.25, 0.6))
        stem, ends = branches(rng, -0.1 * UP, reach_m, 0.025, forks, 0.7)
        parts, tips = parts + stem, tips + ends
    return joined([*parts, foliage(rng, np.array(tips), 0.3, leaves, 0.065)])


def _lump(rng: Generator, size_m: Any, facets: int, taper: float = 0.0) -> Mesh:
    import trimesh  # slow to import, and shapes are cached

    sphere = trimesh.creation.icosphere(4)
    points = np.array(sphere.vertices)
    for normal in random_directions(rng, facets):
        points -= np.outer(np.maximum(points @ normal - rng.uniform(0.55, 0.9), 0), normal)

    def bumps(*wavelengths: float) -> Floats:
        return (waves(rng, points[:, :2], wavelengths) + waves(rng, points[:, 1:], wavelengths)) / 1.4

    points *= 1 + 0.07 * bumps(2, 0.8, 0.3)[:, None]
    points[:, :2] *= 1 - taper * points[:, 2:].clip(0, 1)
    shades = 1 + 0.16 * bumps(1, 0.4) + 0.1 * bumps(0.2) + rng.normal(0, 0.1, len(points))
    return joined([Part((points + 0.3 * UP) * size_m, np.array(sphere.faces), shades, TINTED)])


def _log(rng: Generator) -> Mesh:
    path_m = np.outer(np.linspace(-1.4, 1.4, 14), (1, 0, 0)) + rng.normal(0, 0.02, (14, 3)) + 0.17 * UP
    radii_m = np.linspace(0.28, 0.18, 14) * rng.uniform(0.9, 1.1, 14)
    path_m[[0, -1]], radii_m[[0, -1]] = path_m[[1, -2]], 0
    stubs = [tube(rng, [at, at + 0.6 * (UP + rng.normal(0, 0.6, 3))], [0.07, 0.03], 5, TINTED) for at in path_m[3::4]]
    return joined([tube(rng, path_m, radii_m, 14, TINTED), *stubs])


def _bale(rng: Generator) -> Mesh:
    path_m = np.outer([-0.6, -0.6, -0.55, 0, 0.55, 0.6, 0.6], (1, 0, 0)) + 0.62 * UP
    return joined([tube(rng, path_m, [0, 0.6, 0.68, 0.7, 0.68, 0.6, 0], 28, TINTED)])


def _fence(rng: Generator) -> Mesh:
    posts = [tube(rng, [(x, 0, -0.4), (x, 0, 1.35), (x, 0, 1.36)], [0.06, 0.06, 0], 6, TINTED) for x in (-2.4, 0, 2.4)]
    heights_m = np.linspace(0.4, 1.2, rng.integers(2, 5))
    rails = [tube(rng, [(-2.6, 0.08, z), (2.6, 0.08, z)], [0.045, 0.045], 5, TINTED) for z in heights_m]
    return joined(posts + rails)


def _grass(rng: Generator, height_m: float, blades: int, width_m: float, clumps: int) -> Mesh:
    """A patch that covers a square metre, and spills over a little."""
    clump = rng.integers(clumps, size=blades)
    roots_m = rng.uniform(-0.55, 0.55, (clumps, 2))[clump] + rng.normal(0, 0.035, (blades, 2))
    tall_m = height_m * rng.uniform(0.45, 1.1, clumps)[clump] * rng.uniform(0.5, 1.1, blades)
    across_m = width_m / 2 * random_directions(rng, blades)[:, :2]
    tips_m = roots_m + rng.normal(0, 0.28, (blades, 2)) * tall_m[:, None]
    heights_m = np.column_stack([np.full((blades, 2), -0.02), tall_m])
    vertices_m = np.dstack([np.stack([roots_m - across_m, roots_m + across_m, tips_m], axis=1), heights_m])
    shades = (rng.uniform(0.75, 1.25, clumps)[clump] * rng.uniform(0.7, 1.3, blades))[:, None] * (1.3, 1.3, 2.0)
    return joined([Part(vertices_m.reshape(-1, 3), np.arange(3 * blades).reshape(-1, 3), shades.ravel(), TINTED)])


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
    "pole": _pole,
    "pale_stone": partial(_lump, size_m=(0.8, 0.45, 0.45), facets=5),
    "fern": plants.fern,
    "herb": plants.herb,
    "tussock": plants.tussock,
    "brushwood": plants.brushwood,
    "shed": structures.shed,
    "trough": structures.trough,
    "vehicle": structures.vehicle,
    "wire_fence": structures.wire_fence,
    "short_grass": partial(_grass, height_m=0.12, blades=900, width_m=0.012, clumps=90),
    "medium_grass": partial(_grass, height_m=0.35, blades=500, width_m=0.012, clumps=25),
    "tall_grass": partial(_grass, height_m=0.8, blades=300, width_m=0.012, clumps=14),
}
GRASS_HEIGHTS_M = {"short_grass": 0.12, "medium_grass": 0.35, "tall_grass": 0.8}
LIVING = ("acacia", "broadleaf", "conifer", "pole", "bush", "thorn", "fern", "herb", "tussock")
