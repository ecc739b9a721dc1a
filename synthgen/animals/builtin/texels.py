"""Where on the body each texel of the atlas lies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar, cast

import cv2
import numpy as np
from scipy import ndimage, sparse

from synthgen.animals.builtin.description import Outline
from synthgen.animals.builtin.shape import to_head
from synthgen.animals.builtin.surface import Surface, surface_of
from synthgen.core.arrays import Floats, Ints

LARGE_PX = 1024
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Texels:
    """The N texels that triangles cover."""

    outline: Outline
    surface: Surface
    from_vertices: sparse.csr_array  # (N, V) barycentric weights
    nearest: Ints  # (size, size): the covered texel that each pixel shows, which pads the charts
    footprint: Floats  # (N,): a texel's width on the body
    derived: dict[Any, Any] = field(default_factory=dict)

    def spread(self, per_vertex: Floats) -> Floats:
        return self.from_vertices @ per_vertex.astype(np.float32)

    def of_kind(self, *kinds: str) -> Floats:
        return self.spread(self.surface.of_kind(*kinds))

    @cached_property
    def points(self) -> Floats:
        """(3, N)"""
        return np.array([self.spread(axis) for axis in self.surface.points.T])

    @cached_property
    def on_head(self) -> Floats:
        """(3, N) in the head's frame, mirrored to the left side."""
        x, y, z = self.points
        return np.array(to_head(self.outline.head, x, np.abs(y), z), np.float32)


def kept_with_texels(function: Function) -> Function:
    """Caches a function of texels on them, so that its results are freed when they are."""

    @wraps(function)
    def cached(texels: Texels, *arguments: Any) -> Any:
        key = (function, *arguments)
        if key not in texels.derived:
            texels.derived[key] = function(texels, *arguments)
        return texels.derived[key]

    return cast(Function, cached)


def texels_of(outline: Outline, size_px: int) -> Texels:
    """A large atlas holds about 100 MB with what is derived from it, so only a few of those are kept."""
    return (_large_texels if size_px >= LARGE_PX else _small_texels)(outline, size_px)


def _find_texels(outline: Outline, size_px: int) -> Texels:
    surface = surface_of(outline)
    corners = surface.uvs[surface.uv_triangles].astype(float) * size_px - 0.5
    edges = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.det(edges)
    owner = np.full((size_px, size_px), -1, np.int32)
    fixed_point = np.round(corners * 16).astype(np.int32)
    for triangle in np.flatnonzero(np.abs(areas) > 1e-9).tolist():
        cv2.fillConvexPoly(owner, fixed_point[triangle], (triangle,), shift=4)
    rows, columns = np.nonzero(owner >= 0)
    triangles = owner[rows, columns]

    dx, dy = (np.stack([columns, rows], axis=1) - corners[triangles, 0]).T
    (ax, ay), (bx, by) = edges[triangles].transpose(1, 2, 0)
    second, third = (dx * by - dy * bx) / areas[triangles], (ax * dy - ay * dx) / areas[triangles]
    # A texel just outside its triangle continues it, so patterns run straight across edges and seams.
    weights = np.stack([1 - second - third, second, third], axis=1).clip(-0.3, 1.3).astype(np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    vertices = surface.uv_vertices[surface.uv_triangles]
    layout = (
        weights.ravel(),
        vertices[triangles].ravel().astype(np.int32),
        np.arange(len(rows) + 1, dtype=np.int32) * 3,
    )

    number = np.zeros_like(owner)
    number[rows, columns] = np.arange(len(rows))
    nearest = ndimage.distance_transform_edt(owner < 0, return_distances=False, return_indices=True)
    sides = surface.points[vertices[:, 1:]] - surface.points[vertices[:, :1]]
    footprints = np.sqrt(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / np.maximum(np.abs(areas), 1e-9))
    return Texels(
        outline,
        surface,
        sparse.csr_array(layout, shape=(len(rows), len(surface.points))),
        number[tuple(nearest)],
        footprints[triangles].clip(0.5 / size_px, 6 / size_px).astype(np.float32),
    )


_large_texels, _small_texels = lru_cache(maxsize=5)(_find_texels), lru_cache(maxsize=36)(_find_texels)
