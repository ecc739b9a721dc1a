"""Finds the points of the back, the neck and the tail, mostly from the body's outline as seen from the side."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats
from synthgen.rigging.legs import Leg
from synthgen.rigging.skin import Skin

FORWARD, UP = np.eye(3)[0], np.eye(3)[2]


@dataclass(frozen=True)
class Silhouette:
    """A silhouette in the plane y = 0."""

    filled: Bools  # indexed by x, then z
    corner: Floats
    cell: float
    edge: Floats  # (N, 3)

    def nearest(self, point: Floats, where: Bools | slice = slice(None)) -> Floats:
        edge = self.edge[where] if len(self.edge[where]) else self.edge
        gaps = np.linalg.norm(edge - point, axis=1)
        # The distance has a flat minimum, so a single cell would jump about.
        reach = gaps.min() + self.cell
        return edge[(gaps < reach) & (np.linalg.norm(edge - edge[gaps.argmin()], axis=1) < reach)].mean(axis=0)

    def top_at(self, x: float) -> Floats:
        """Of the highest thick part, since antlers or a curled tail may hang over the back."""
        column = self.filled[int(np.clip((x - self.corner[0]) / self.cell, 0, len(self.filled) - 1))]
        runs = [run[0] for run in ndimage.find_objects(ndimage.label(column)[0])] or [slice(0, 1)]
        thick = 0.35 * max(run.stop - run.start for run in runs)
        return np.array([x, 0, self.corner[2] + self.cell * max(r.stop for r in runs if r.stop - r.start > thick)])

    def far_side(self, start: Floats, angles_rad: Floats) -> Floats:
        """The end of the shortest cut through the body from a point on its edge. Angles turn from +X to +Z."""
        rays = np.column_stack([np.cos(angles_rad), np.zeros(len(angles_rad)), np.sin(angles_rad)])
        points = start + rays[:, None] * (np.arange(max(self.filled.shape)) * self.cell)[:, None]
        cells = np.moveaxis((points - self.corner)[..., ::2] / self.cell - 0.5, -1, 0)
        inside = ndimage.map_coordinates(self.filled, cells, order=0)
        inside[:, :5] = True
        lengths = inside.argmin(axis=1)
        lengths = np.where(lengths > 0.4 * np.median(lengths), lengths, lengths.max())  # not a graze along the edge
        return points[lengths.argmin(), lengths.min()]


def outline_of(points: Floats, fin_width: float) -> Silhouette:
    """A mane or any other fin that stays within `fin_width` of the midline is left out."""
    cell = np.ptp(points, axis=0).max() / 220
    corner = (points.min(axis=0) - 4 * cell) * [1, 0, 1]
    cells = ((points - corner)[np.abs(points[:, 1]) >= fin_width][:, ::2] / cell).astype(int)
    filled = np.zeros(cells.max(axis=0) + 5, bool)
    filled[cells[:, 0], cells[:, 1]] = True
    filled = ndimage.binary_fill_holes(ndimage.binary_closing(filled, np.ones((3, 3))))
    contours = cv2.findContours(filled.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    z, x = (np.concatenate(contours)[:, 0].T + 0.5) * cell
    return Silhouette(filled, corner, cell, corner + np.column_stack([x, np.zeros(len(x)), z]))


def find_tail(skin: Skin, legs: list[Leg], hips: Floats, half_width: float) -> Bools:
    """The unpaired bones behind the hips whose skin is slim or wholly clear of the thighs."""
    centres = skin.centres
    thighs = np.concatenate([leg.points[leg.points[:, 2] > 0.9 * hips[2]] for leg in legs[2:]] + [hips[None]])
    rear = np.quantile(thighs[:, 0], 0.02)
    widths = np.sqrt(np.maximum(skin.bone_means(skin.points[:, 1] ** 2) - centres[:, 1] ** 2, 0))
    slim = (widths < 0.33 * half_width) & (centres[:, 0] < (hips[0] + rear) / 2)
    clear = centres[:, 0] < rear - 0.7 * half_width
    limbs = np.any([leg.bones for leg in legs], axis=0)
    return (slim | clear) & (skin.shares > 0) & (skin.sides() == 0) & ~limbs


def rear_of(skin: Skin, tail: Bools, stifles: Floats, back: float, half_width: float) -> float:
    """The x of the buttocks."""
    body = skin.points[~tail[skin.bones] & ~skin.hair]
    buttocks = body[(np.abs(body[:, 1]) > 0.45 * half_width) & (body[:, 2] > (2 * stifles[2] + back) / 3)]
    return float(np.quantile(buttocks[:, 0], 0.002) if len(buttocks) else stifles[0])


def back_points(outline: Silhouette, elbows: Floats, stifles: Floats, back: float, rear: float) -> dict[str, Floats]:
    span = elbows[0] - stifles[0]
    x, _, z = outline.edge.T
    # Seen from inside the shoulder, the nearest of the top line is where the neck's slope begins.
    shoulder = np.array([elbows[0], 0, elbows[2] + 0.5 * (back - elbows[2])])
    behind = (x < elbows[0]) & (x > elbows[0] - 0.3 * span) & (z > shoulder[2])
    withers = outline.top_at(outline.nearest(shoulder, behind)[0])
    croup = outline.top_at(max(stifles[0], rear + 0.2 * (elbows[0] - rear)))
    return {"back_front": withers, "back_end": croup, "body_middle": outline.top_at((withers[0] + croup[0]) / 2)}


def tail_points(
    skin: Skin, legs: list[Leg], tail: Bools, outline: Silhouette, croup: Floats, rear: float, half_width: float
) -> tuple[dict[str, Floats], dict[str, str]]:
    base = outline.nearest(np.array([rear, 0, croup[2]]), outline.edge[:, 0] > rear - 0.1 * half_width)
    base -= 0.08 * half_width * UP
    points = skin.of(tail)
    doubts = {}
    if len(points) < 10:
        doubts["tail_end"] = "the tail has no bones of its own"
        points = skin.of(~(legs[2].bones | legs[3].bones))
        points = np.vstack([points[points[:, 0] < rear], base])
    return {"tail_base": base, "tail_end": _far_end(points, base)}, doubts


def _far_end(points: Floats, start: Floats) -> Floats:
    """Measured through the points, since a tail may curl back towards its base."""
    points = np.vstack([start, points[:: len(points) // 800 + 1]])
    lengths = np.linalg.norm(points[:, None] - points, axis=2)
    stride = 3 * np.median(KDTree(points).query(points, k=[min(4, len(points))])[0]) + 1e-12
    # Long hops cost extra, so they only bridge the gaps between tufts.
    along = dijkstra(csr_array(lengths * np.maximum(1, lengths / stride)), indices=0)
    return points[along >= 0.985 * along[np.isfinite(along)].max()].mean(axis=0)


def neck_points(outline: Silhouette, withers: Floats, elbows: Floats, ears: Floats, nose: Floats) -> dict[str, Floats]:
    """Each is the middle of the shortest cut across the neck: from the withers, and from behind the ears."""
    towards = ears - withers
    slope = np.arctan2(towards[2], towards[0])
    head_length = np.linalg.norm(nose - ears)
    poll = outline.nearest(ears - 0.3 * min(head_length, np.linalg.norm(towards)) * towards / np.linalg.norm(towards))
    throat = outline.far_side(poll, slope - np.radians(np.arange(85, 135, 3)))
    breast = outline.far_side(withers, np.radians(np.arange(-60, -30, 3)))
    if breast[2] < elbows[2]:  # a low neck, or a cut that ran down a leg
        breast = withers + (breast - withers) * (withers[2] - elbows[2]) / (withers[2] - breast[2])
    return {"neck_start": (withers + breast) / 2, "neck_end": (poll + throat) / 2}
