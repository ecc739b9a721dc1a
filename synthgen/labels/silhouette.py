"""The pixels that a mesh would cover if nothing hid it."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Edges:
    corners: Ints  # (3, T) the triangles' vertices
    ends: Ints  # (E, 2)
    of_sides: Ints  # (3 * T,) the edge that each side of each triangle is
    directions: Floats  # (3, T) 1 where the side runs the way its edge does, else -1


def edges_of(triangles: Ints) -> Edges:
    corners = np.ascontiguousarray(triangles.T, np.intp)
    sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=-1)
    ends, of_sides = np.unique(np.sort(sides.reshape(-1, 2), axis=1), axis=0, return_inverse=True)
    return Edges(corners, ends, of_sides.ravel(), np.where(sides[..., 0] < sides[..., 1], 1.0, -1.0))


def silhouette(points_px: Floats, edges: Edges, size_px: tuple[int, int]) -> Bools:
    """Whether each pixel's centre lies in a triangle.

    With every triangle wound the same way on screen, inner edges cancel, so only the outline is scanned.
    """
    width, height = size_px
    x, y = points_px[:, 0][edges.corners], points_px[:, 1][edges.corners]
    facing = np.sign((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]))
    windings = np.bincount(edges.of_sides, (facing * edges.directions).ravel())
    outline = np.flatnonzero(windings)
    start, end = points_px[edges.ends[outline, 0]], points_px[edges.ends[outline, 1]]
    first_row, last_row = np.ceil(np.sort([start[:, 1], end[:, 1]], axis=0) - 0.5).clip(0, height).astype(int)
    counts = last_row - first_row
    edge = np.repeat(np.arange(len(outline)), counts)
    rows = first_row[edge] + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    start, step = start[edge], (end - start)[edge]
    columns = np.ceil(start[:, 0] + (rows + 0.5 - start[:, 1]) * step[:, 0] / step[:, 1] - 0.5).clip(0, width)
    signs = windings[outline][edge] * np.sign(step[:, 1])
    crossings = np.bincount(rows * (width + 1) + columns.astype(int), signs, height * (width + 1))
    return crossings.reshape(height, width + 1).cumsum(axis=1)[:, :width] != 0
