"""Evenly scattered cells on the skin, from which spots, rosettes and networks are drawn."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import cKDTree

from synthgen.animals.builtin.description import Outline
from synthgen.animals.builtin.shape import ramp
from synthgen.animals.builtin.surface import Surface, surface_of
from synthgen.animals.builtin.texels import Texels, kept_with_texels
from synthgen.core.arrays import Floats, Ints
from synthgen.core.mesh import face_areas

LAYOUTS = 3  # individuals share a few layouts, since finding each texel's cell costs more than painting a coat
CANDIDATES = 30_000
MIN_SPACING = 0.011  # what the candidates can fill evenly


@dataclass(frozen=True)
class SkinCells:
    """Lengths are shares of the local spacing."""

    fineness: Floats  # (C,): each cell's spacing, as a share of that on the trunk
    owner: Ints  # (N,): each texel's cell
    offsets: np.ndarray  # (N,): from the cell's middle along the skin, as complex numbers
    to_edge: Floats  # (N,)
    blur: Floats  # (N,): a texel's width


def _fineness(surface: Surface) -> Floats:
    """As in real coats, marks shrink towards the face and the feet."""
    trunk, neck, head, front, back = surface.parts.T
    on_legs = 0.42 + 0.58 * ramp(surface.points[:, 2], 0.2, 0.75)
    return trunk + 0.85 * neck + 0.36 * head + on_legs * (front + back)


@lru_cache(maxsize=64)
def _sites(outline: Outline, spacing: float, layout: int) -> tuple[Floats, Floats, Floats]:
    """Each cell's middle, normal and spacing, by throwing darts at the skin. No size of texture comes into it."""
    surface, rng = surface_of(outline), np.random.default_rng(layout)
    areas = face_areas(surface.points, surface.triangles)
    triangles = surface.triangles[rng.choice(len(areas), CANDIDATES, p=areas / areas.sum())]
    columns = np.column_stack([surface.points, surface.normals, _fineness(surface)])
    darts = np.einsum("nc,nck->nk", rng.dirichlet(np.ones(3), CANDIDATES), columns[triangles])
    points, normals, spacings = darts[:, :3], darts[:, 3:6], np.maximum(spacing * darts[:, 6], MIN_SPACING)
    tree, free, kept = cKDTree(points), np.ones(CANDIDATES, bool), []
    for dart in range(CANDIDATES):
        if free[dart]:
            kept.append(dart)
            free[tree.query_ball_point(points[dart], 0.8 * spacings[dart])] = False
    return points[kept], normals[kept], spacings[kept]


@kept_with_texels
def cells_of(texels: Texels, spacing: float, layout: int) -> SkinCells:
    middles, normals, spacings = _sites(texels.outline, spacing, layout)
    distances, nearest = cKDTree(middles).query(texels.points.T, 2)
    owner, neighbour = nearest.T
    apart = np.linalg.norm(middles[owner] - middles[neighbour], axis=1)
    to_edge = (distances[:, 1] ** 2 - distances[:, 0] ** 2) / (2 * apart)
    first_axes = np.cross(normals, [0.3, 0.1, 1.0])
    axes = first_axes + 1j * np.cross(normals, first_axes)
    directions = np.angle(((texels.points.T - middles[owner]) * axes[owner]).sum(axis=1))
    local = spacings[owner]
    return SkinCells(
        fineness=(spacings / spacing).astype(np.float32),
        owner=owner.astype(np.int32),
        offsets=(distances[:, 0] / local * np.exp(1j * directions)).astype(np.complex64),
        to_edge=(to_edge / local).astype(np.float32),
        blur=(texels.footprint / local).astype(np.float32),
    )
