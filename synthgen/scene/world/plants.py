"""Undergrowth: plants of about a metre that hide part of an animal, and that it may walk through."""

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, normalised
from synthgen.core.draws import unit
from synthgen.core.mesh import Mesh
from synthgen.scene.world.parts import TINTED, UP, Part, branches, joined, tube


def _arch(rng: Generator, root_m: Floats, length_m: float, lean: float, points: int) -> Floats:
    """A stalk that rises and bends outward."""
    tilts_rad = lean * np.linspace(0.15, 1, points - 1)
    steps = np.column_stack([np.outer(np.sin(tilts_rad), unit(rng.uniform(0, 2 * np.pi))), np.cos(tilts_rad)])
    return root_m + np.vstack([np.zeros(3), np.cumsum(steps, axis=0)]) * length_m / (points - 1)


def _blades(rng: Generator, roots_m: Floats, tips_m: Floats, width: float) -> Part:
    """Diamonds that face the sky, each `width` of its length across."""
    along_m = tips_m - roots_m
    across = normalised(np.cross(along_m, UP + rng.normal(0, 0.45, along_m.shape)))
    across_m = width / 2 * np.linalg.norm(along_m, axis=1, keepdims=True) * across
    middles_m = roots_m + 0.4 * along_m
    vertices_m = np.stack([roots_m, middles_m + across_m, tips_m, middles_m - across_m], axis=1).reshape(-1, 3)
    triangles = (4 * np.arange(len(roots_m))[:, None, None] + np.array([[0, 1, 2], [0, 2, 3]])).reshape(-1, 3)
    return Part(vertices_m, triangles, np.repeat(rng.uniform(0.9, 1.8, len(roots_m)), 4), TINTED)


def fern(rng: Generator) -> Mesh:
    parts = []
    for _ in range(11):
        rib_m = _arch(rng, np.append(rng.normal(0, 0.08, 2), 0), rng.uniform(0.8, 1.4), rng.uniform(1.0, 1.9), 18)[4:]
        sideways = normalised(np.cross(rib_m[-1] - rib_m[0], UP))
        reach_m = np.outer(np.linspace(0.24, 0.04, len(rib_m)), sideways)
        parts += [_blades(rng, rib_m, rib_m + side * reach_m - 0.02 * UP, 0.3) for side in (1, -1)]
    return joined(parts)


def herb(rng: Generator) -> Mesh:
    parts = []
    for _ in range(9):
        stalk_m = _arch(rng, np.append(rng.normal(0, 0.25, 2), -0.05), rng.uniform(0.5, 1.1), rng.uniform(0, 0.6), 7)
        roots_m = np.repeat(stalk_m[2:], 3, axis=0)
        leaves_m = rng.uniform(0.09, 0.2) * normalised(rng.normal(0, 1, roots_m.shape) * (1, 1, 0.4))
        parts += [tube(rng, stalk_m, np.full(7, 0.006), 3, TINTED), _blades(rng, roots_m, roots_m + leaves_m, 0.55)]
    return joined(parts)


def tussock(rng: Generator) -> Mesh:
    arches_m = [
        _arch(rng, np.append(rng.normal(0, 0.07, 2), -0.03), rng.uniform(0.5, 1.15), rng.uniform(0.1, 1.5), 5)
        for _ in range(70)
    ]
    return joined([tube(rng, arch_m, [0.006, 0.007, 0.006, 0.004, 0.001], 3, TINTED) for arch_m in arches_m])


def brushwood(rng: Generator) -> Mesh:
    """Fallen branches."""
    parts = []
    for _ in range(4):
        reach_m = np.append(rng.uniform(0.5, 0.9) * unit(rng.uniform(0, 2 * np.pi)), rng.uniform(0.05, 0.3))
        parts += branches(rng, np.append(-reach_m[:2], 0), reach_m, 0.03, 2, 0.6, TINTED)[0]
    return joined(parts)
