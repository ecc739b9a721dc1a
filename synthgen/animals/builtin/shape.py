"""The skin: lofted parts and muscle masses, blended as a signed distance and meshed."""

import threading
from dataclasses import dataclass
from typing import Any

import cv2
import fast_simplification
import numpy as np
from scipy import ndimage
from scipy.interpolate import PchipInterpolator
from scipy.spatial import cKDTree
from skimage.measure import marching_cubes

from synthgen.animals.builtin.description import Groove, Head, Mass, Outline
from synthgen.animals.builtin.part_description import Pelt
from synthgen.core.arrays import Floats, Ints
from synthgen.core.errors import UserError

VOXEL = 0.007
MAX_VOLUME = 4  # a horse fills 0.6
PARTS = ("trunk", "neck", "head", "front_leg", "back_leg")


def ramp(value: Any, start: Any, end: Any) -> Floats:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def profile(rows: Any, along: Any) -> Floats:
    """Each column of a table but the first, at places in the first."""
    table = np.array(rows, float)
    values = PchipInterpolator(table[:, 0], table[:, 1:])(np.clip(along, table[0, 0], table[-1, 0]))
    return np.moveaxis(values, -1, 0).astype(np.float32)


def to_head(head: Head, x: Any, y: Any, z: Any) -> tuple[Floats, Floats, Floats]:
    local = (x - head.poll[0] + 1j * (z - head.poll[1])) * complex(np.exp(-1j * np.radians(head.pitch_deg)))
    return local.real / head.length, y / head.length, local.imag / head.length


def from_head(head: Head, point: Any) -> Floats:
    side = complex(*head.poll) + complex(point[0], point[2]) * head.length * np.exp(1j * np.radians(head.pitch_deg))
    return np.array([side.real, point[1] * head.length, side.imag])


def _sag(outline: Outline, along: Any) -> Any:
    return outline.neck.sag * np.sin(np.pi * np.clip(along, 0, 1)) if outline.neck.sag else 0


def to_neck(outline: Outline, x: Any, z: Any) -> tuple[Floats, Floats]:
    """The share of the way up the neck, and the height above its axis."""
    start = complex(*outline.neck.start)
    axis = complex(*outline.neck.end) - start
    local = (x + 1j * z - start) / axis
    return local.real, local.imag * abs(axis) + _sag(outline, local.real)


def from_neck(outline: Outline, along: Any, y: Any, above: Any) -> Floats:
    start = complex(*outline.neck.start)
    axis = complex(*outline.neck.end) - start
    side = start + axis * (along + 1j * (above - _sag(outline, along)) / abs(axis))
    return np.stack(np.broadcast_arrays(side.real, y, side.imag), axis=-1)


def _ellipsoid(offsets: tuple[Any, Any, Any], radii: tuple[Any, Any, Any], power: float = 2) -> Floats:
    """Close to the true distance near the surface, which is where parts blend."""
    a, b, c = (np.abs(offset / radius) + 1e-6 for offset, radius in zip(offsets, radii, strict=True))
    reach = np.sqrt(a * a + b * b + c * c)
    scale = reach / np.sqrt((a / radii[0]) ** 2 + (b / radii[1]) ** 2 + (c / radii[2]) ** 2)
    if power != 2:
        reach = (a**power + b**power + c**power) ** (1 / power)
    return (reach - 1) * scale


def _loft(rows: Any, along: Any, y: Any, z: Any, caps: tuple[float, float], power: float = 2) -> Floats:
    top, bottom, half_width, egg = profile(rows, along)
    rise, half_depth = z - (top + bottom) / 2, (top - bottom) / 2
    first, last = rows[0][0] + caps[0], rows[-1][0] - caps[1]
    beyond = np.maximum(first - along, 0) + np.maximum(along - last, 0)
    cap = np.where(along < first, *caps).astype(np.float32)
    half_width = half_width * (1 + egg * np.clip(rise / half_depth, -1, 1))
    return _ellipsoid((beyond, y, rise), (cap, half_width, half_depth), power)


def _leg(rows: Any, x: Any, y: Any, z: Any) -> Floats:
    front, back, half_width, centre = profile(rows, z)
    cap = 0.08
    offsets = (x - (front + back) / 2, y - centre, np.maximum(z - rows[-1][0] + cap, 0))
    return _ellipsoid(offsets, ((front - back) / 2, half_width, cap))


def _union(first: Floats, second: Floats, blend: Any) -> Floats:
    overlap = np.maximum(blend - np.abs(first - second), 0)
    return np.minimum(first, second) - overlap * overlap / (4 * blend)


def _with_masses(distance: Floats, masses: tuple[Mass, ...], x: Any, y: Any, z: Any) -> Floats:
    points = np.broadcast_arrays(x, y, z)
    for mass in masses:
        near = np.nonzero(
            (np.abs(x - mass.at[0]) < mass.radii[0] + 2 * mass.blend)
            & (np.abs(z - mass.at[2]) < mass.radii[2] + 2 * mass.blend)
            & (np.abs(y - mass.at[1]) < mass.radii[1] + 2 * mass.blend)
        )
        dx, dy, dz = (axis[near] - centre for axis, centre in zip(points, mass.at, strict=True))
        sign = -1 if mass.hollow else 1
        distance[near] = sign * _union(sign * distance[near], _ellipsoid((dx, dy, dz), mass.radii), mass.blend)
    return distance


def relief(grooves: tuple[Groove, ...], x: Any, z: Any) -> Floats:
    """How deep the grooves cut at places in the side view."""
    step, origin, size = 0.005, -1.6, 640
    depth = np.zeros((size, size), np.float32)
    for groove in grooves:
        knots = np.linspace(0, 1, len(groove.line))
        share = np.linspace(0, 1, 200)
        line = (PchipInterpolator(knots, groove.line)(share) - origin) / step
        spacing = np.linalg.norm(np.gradient(line, axis=0), axis=1)
        sigma = groove.width / step
        cells = np.clip(np.round(line).astype(int), 0, size - 1)
        (left, low), (right, high) = np.maximum(cells.min(0) - int(4 * sigma), 0), cells.max(0) + int(4 * sigma) + 1
        window = depth[low:high, left:right]
        stroke = np.zeros_like(window)
        np.add.at(stroke, (cells[:, 1] - low, cells[:, 0] - left), spacing * np.sin(np.pi * share).clip(0) ** 0.5)
        window += cv2.GaussianBlur(stroke, (0, 0), sigma) * (groove.depth * sigma * np.sqrt(2 * np.pi))
    places = (np.array(np.broadcast_arrays(z, x)) - origin) / step
    return ndimage.map_coordinates(depth, places, order=1)


def creases(outline: Outline) -> tuple[Groove, ...]:
    """The outline's grooves, and its folds of skin: each a furrow beside a ridge."""
    if not outline.folds:
        return outline.grooves
    (elbow_x, elbow_z), (stifle_x, stifle_z) = outline.front_leg.joints[2], outline.back_leg.joints[1]
    ahead, behind = profile(outline.front_leg.sections, elbow_z)[:2]
    flank = profile(outline.back_leg.sections, stifle_z + 0.1)[0]
    # Each line, and the way from its furrow to its ridge.
    folds: list[tuple[Any, Any]] = [
        ([(behind - 0.03, elbow_z + 0.3), (behind - 0.045, elbow_z + 0.14), (behind - 0.02, elbow_z - 0.04)], (1, 0)),
        ([(behind - 0.02, elbow_z - 0.03), (elbow_x + 0.03, elbow_z + 0.01), (ahead + 0.03, elbow_z - 0.04)], (0, 1)),
        (
            [(flank + 0.02, stifle_z + 0.3), (flank + 0.035, stifle_z + 0.12), (stifle_x + 0.07, stifle_z - 0.07)],
            (1, 0),
        ),
    ]
    for along in (0.45, 0.72):
        top, bottom = profile(outline.neck.sections, along)[:2]
        ring = from_neck(outline, along + np.array([0, -0.08, 0]), 0, np.array([0.6 * top, 0.3 * bottom, 1.1 * bottom]))
        folds.append((ring[:, ::2], (-1, 0)))
    return outline.grooves + tuple(
        Groove.model_construct(line=np.add(line, np.multiply(way, offset)), width=width, depth=depth * outline.folds)
        for line, way in folds
        for offset, width, depth in ((0, 0.008, 1.2), (0.024, 0.013, -0.8))
    )


def proboscis_line(outline: Outline, shares: Any) -> Floats:
    """Rows of x, z and radius, at shares of its length."""
    knots = np.array(outline.proboscis)
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(knots[:, :2], axis=0), axis=1) + 1e-6)]
    return profile(np.c_[lengths / lengths[-1], knots], shares).T


def to_proboscis(outline: Outline, x: Any, y: Any, z: Any) -> tuple[Floats, Floats]:
    """The share of the way down it, and the distance to its skin."""
    shares = np.linspace(0, 1, 400)
    line = proboscis_line(outline, shares)
    apart, nearest = cKDTree(line[:, :2]).query(np.stack(np.broadcast_arrays(x, z), axis=-1))
    return shares[nearest], np.hypot(apart, y) - line[nearest, 2]


def _humps(outline: Outline) -> tuple[Mass, ...]:
    masses = []
    for hump in outline.humps:
        x = outline.croup_x + hump.at * (outline.withers_x - outline.croup_x)
        top, bottom, half_width, _ = profile(outline.trunk, x).tolist()
        sunk = 0.3 * (top - bottom)
        radii = (0.6 * hump.length, 0.7 * half_width, hump.height + sunk - 0.005)
        masses.append(Mass.model_construct(at=(x, 0, top - sunk), radii=radii, blend=0.1))
    return tuple(masses)


def _pelt_depth(outline: Outline, pelt: Pelt, x: Any, y: Any, z: Any) -> Floats:
    """Round lumps of wool, or locks that hang down and back. The face and the lower legs stay bare."""
    grid = np.broadcast_shapes(x.shape, y.shape, z.shape)
    noise = np.random.default_rng(0).standard_normal(grid, dtype=np.float32)
    noise = ndimage.gaussian_filter(noise, (2.6, 2.6, 2.6) if pelt.kind == "wool" else (1.7, 2.2, 7))
    lumps = np.tanh(np.abs(noise) / noise.std())
    u, v, w = to_head(outline.head, x, y, z)
    clear_of_face = ramp(np.sqrt((u - 0.55) ** 2 + v**2 + (w + 0.2) ** 2), 0.6, 0.85)
    knee_z = outline.front_leg.joints[3][1]
    return pelt.depth * (0.4 + 0.6 * lumps) * clear_of_face * ramp(z, knee_z, knee_z + 0.25)


def part_distance(outline: Outline, part: str, x: Any, y: Any, z: Any) -> Floats:
    """The distance to one of PARTS, for y >= 0."""
    if part == "trunk":
        return _loft(outline.trunk, x, y, z, (0.13, 0.12), 2.15)
    if part == "neck":
        along, above = to_neck(outline, x, z)
        length = abs(complex(*outline.neck.end) - complex(*outline.neck.start))
        rows = [(row[0] * length, *row[1:]) for row in outline.neck.sections]
        return _loft(rows, along * length, y, above, (0.1, 0.06))
    if part == "head":
        head = outline.head
        u, v, w = to_head(head, x, y, z)
        skull = _loft(head.sections, u, v, w, (0.16, 0.11), 2.5) + relief(head.grooves, u, w)
        distance = _with_masses(skull, head.masses, u, v, w) * head.length
        return _union(distance, to_proboscis(outline, x, y, z)[1], 0.04) if outline.proboscis else distance
    return _leg(getattr(outline, part).sections, x, y, z)


def _bounds(outline: Outline, part: str) -> tuple[Floats, Floats]:
    corners: list[Any]
    if part == "trunk":
        corners = [(row[0], 1.3 * row[3], z) for row in outline.trunk for z in row[1:3]]
        corners += [np.add(hump.at, hump.radii) for hump in _humps(outline)]
    elif part == "neck":
        corners = [from_neck(outline, row[0], 1.3 * row[3], z) for row in outline.neck.sections for z in row[1:3]]
    elif part == "head":
        corners = [
            from_head(outline.head, (row[0], 1.3 * row[3], z)) for row in outline.head.sections for z in row[1:3]
        ]
        corners += [(x + side * r, r, z) for x, z, r in outline.proboscis or () for side in (-1, 1)]
    else:
        corners = [(x, row[3] + row[4], row[0]) for row in getattr(outline, part).sections for x in row[1:3]]
    return np.min(corners, axis=0) - 0.07, np.max(corners, axis=0) + 0.07


@dataclass(frozen=True)
class Volume:
    """Signed distances on a grid over the left half of the body."""

    distances: Floats
    origin: Floats

    def at(self, points: Floats) -> Floats:
        mirrored = np.stack([points[:, 0], np.abs(points[:, 1]), points[:, 2]])
        return ndimage.map_coordinates(
            self.distances, (mirrored - self.origin[:, None]) / VOXEL, order=1, mode="nearest"
        )

    def nearest_skin(self, points: Floats) -> Floats:
        for _ in range(5):
            slope = np.stack([self.at(points + step) - self.at(points - step) for step in np.eye(3) * VOXEL / 2], 1)
            slope /= np.linalg.norm(slope, axis=1, keepdims=True) + 1e-9
            points = points - 0.8 * slope * self.at(points)[:, None]
        return points


def sculpt(outline: Outline) -> Volume:
    boxes = {part: _bounds(outline, part) for part in PARTS}
    low = np.array([min(box[0][0] for box in boxes.values()), VOXEL / 2, -1.5 * VOXEL])
    high = np.max([box[1] for box in boxes.values()], axis=0)
    if np.prod(high - low) > MAX_VOLUME:
        raise UserError(
            f"outline: one half of this body fills a box of {np.prod(high - low):.1f} cubic withers heights, and the "
            f"limit is {MAX_VOLUME}. Give lengths as shares of the height, not in metres."
        )
    axes = [np.arange(start, end, VOXEL, dtype=np.float32) for start, end in zip(low, high, strict=True)]
    x, y, z = np.ix_(*axes)
    distances = np.full([len(axis) for axis in axes], 0.1, np.float32)
    for part, blend in zip(PARTS, (0.01, 0.05, 0.018, 0.035, 0.035), strict=True):
        start, end = (np.maximum((corner - low) / VOXEL, 0).astype(int) for corner in boxes[part])
        i, j, k = slice(start[0], end[0]), slice(end[1]), slice(start[2], end[2])
        distances[i, j, k] = _union(distances[i, j, k], part_distance(outline, part, x[i], y[:, j], z[..., k]), blend)
    distances = _with_masses(distances, outline.masses + _humps(outline), x, y, z)
    distances += relief(creases(outline), x, z) * ramp(y, 0.01, 0.05).astype(np.float32)
    if outline.pelt:
        distances -= _pelt_depth(outline, outline.pelt, x, y, z)
    distances = ndimage.gaussian_filter(distances, 0.6)
    labels, _ = ndimage.label(distances < 0)
    if (np.bincount(labels.ravel())[1:] > 100).sum() != 1:
        raise UserError(
            "outline: the trunk, neck, head and legs do not join into one body. Move them until they overlap."
        )
    return Volume(np.maximum(distances, -z), low)


def magnified(outline: Outline, points: Floats, head: float, legs: float) -> Floats:
    """Space stretched about the head and the lower legs, so that they get more triangles or texels."""
    centre = from_head(outline.head, (0.55, 0, -0.15))
    offsets = points - centre
    radius = np.linalg.norm(offsets, axis=1, keepdims=True) / (0.62 * outline.head.length)
    stretched = points + offsets * (head - 1) / (1 + radius**6) ** (1 / 6)
    stretched[:, :2] *= 1 + (legs - 1) * ramp(points[:, 2:], 0.6, 0.3)
    return stretched


# The library keeps its mesh in a global, and our caller may have threads.
_SIMPLIFIER = threading.Lock()


def mesh_skin(outline: Outline, volume: Volume, triangle_count: int) -> tuple[Floats, Ints]:
    whole = np.concatenate([volume.distances[:, ::-1], volume.distances], axis=1)
    dense, triangles, _, _ = marching_cubes(whole, 0.0, allow_degenerate=True)
    dense = dense * VOXEL + volume.origin - [0, volume.distances.shape[1] * VOXEL, 0]
    stretched = magnified(outline, dense, 2.2, 1.5)
    # The library's error thresholds are absolute, and suit a model some tens of units long.
    with _SIMPLIFIER:
        kept, triangles = fast_simplification.simplify(stretched * 10, triangles, target_count=triangle_count, agg=5)
    kept = kept / 10
    points = dense[cKDTree(stretched, balanced_tree=False).query(kept)[1]]
    for _ in range(12):
        points += 0.35 * (kept - magnified(outline, points, 2.2, 1.5))
    points[:, 2] = np.maximum(points[:, 2], 0)
    return points, triangles
