"""A mask as one polygon, for formats that allow an animal neither holes nor pieces."""

import cv2
import numpy as np
import scipy
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Ints
from synthgen.core.records import Rle
from synthgen.dataset.masks import mask_pixels

# Corners sit just inside their pixels. So the polygon gives back the mask both to readers that cut coordinates to
# whole pixels and fill the border too, as Ultralytics does, and to those that take it as exact geometry.
INSET_PX = 0.05


def outline(mask: Rle) -> Floats:
    """(corners, 2) in pixels, for a mask that is not empty. Rings are joined by a line there and back, of no area."""
    x, y, width, height = rle.toBbox(mask).astype(int)
    # At twice the size, every pixel has a border point for each of its corners, even a pixel that stands alone.
    doubled = mask_pixels(mask)[y : y + height, x : x + width].repeat(2, axis=0).repeat(2, axis=1)
    rings = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    points = np.concatenate(rings)[:, 0].astype(int)
    corners_px = points // 2 + np.where(points % 2, 1 - INSET_PX, INSET_PX) + (x, y)
    if len(rings) == 1:
        return corners_px
    lengths = np.array([len(ring) for ring in rings])
    ring_of = np.repeat(np.arange(len(rings)), lengths)
    return corners_px[_tour(lengths, _bridges(corners_px, _neighbours(points), ring_of))]


def _neighbours(points: Ints) -> Ints:
    """Delaunay's edges between points on a grid, as pairs of rows. OpenCV finds them far sooner than Qhull."""
    size = points.max(axis=0) + 1
    subdivision = cv2.Subdiv2D((0, 0, *size.tolist()))
    subdivision.insert(points.tolist())
    ends = np.reshape(subdivision.getEdgeList(), (-1, 2, 2)).astype(int)
    ends = ends[((ends >= 0) & (ends < size)).all(axis=(1, 2))]  # it adds three points far outside
    rows, row_at = np.arange(len(points)), np.zeros(size, np.int32)
    row_at[*points.T] = rows
    # Rings that touch share a point, which is only one vertex there.
    return np.vstack([row_at[ends[..., 0], ends[..., 1]], np.column_stack([rows, row_at[*points.T]])])


def _bridges(corners_px: Floats, edges: Ints, ring_of: Ints) -> list[tuple[int, int]]:
    """The shortest of the edges that join all rings, by Kruskal's method."""
    edges = edges[ring_of[edges[:, 0]] != ring_of[edges[:, 1]]]
    edges = edges[np.linalg.norm(corners_px[edges[:, 0]] - corners_px[edges[:, 1]], axis=1).argsort(kind="stable")]
    shortest = np.sort(np.unique(np.sort(ring_of[edges]) @ (len(ring_of), 1), return_index=True)[1])
    joined = scipy.cluster.hierarchy.DisjointSet(range(ring_of[-1] + 1))
    return [
        (start, end)
        for (start, end), rings in zip(edges[shortest].tolist(), ring_of[edges[shortest]].tolist(), strict=True)
        if joined.merge(*rings)
    ]


def _tour(lengths: Ints, bridges: list[tuple[int, int]]) -> list[int]:
    """Corners in the order of a walk round every ring, and over every bridge and back."""
    ends = lengths.cumsum()
    successors = np.arange(1, ends[-1] + 1)
    successors[ends - 1] = ends - lengths
    after, corner_of = successors.tolist(), list(range(ends[-1]))
    for start, end in bridges:
        # Each end is visited twice, so it gets a copy, which goes on along its ring.
        start_copy, end_copy = len(after), len(after) + 1
        after += after[start], after[end]
        corner_of += start, end
        after[start], after[end] = end_copy, start_copy
    stops = [0]
    for _ in after[1:]:
        stops.append(after[stops[-1]])
    return [corner_of[stop] for stop in stops]
