"""What is too thin for the voxel grid: ears, mane, tail, horns and long hair, each as a tube of rings.

Proportions move their vertices but never change their number, so all bodies of a species share one UV atlas.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from synthgen.animals.builtin.description import Fringe, Outline, Proportions
from synthgen.animals.builtin.shape import from_head, from_neck, profile, ramp
from synthgen.core.arrays import Floats, Ints

KINDS = ("skin", "ear", "mane", "forelock", "tail", "horn", "skirt")


@dataclass(frozen=True)
class Trimming:
    kind: str
    rings: Floats  # (R, N, 3)
    along: Floats  # (R, N), or what broadcasts to it: 0 at the root and 1 at the tip
    across: Floats  # the same: 1 inside an ear; on hair, the place across the strands
    roots: Floats | None = None  # (R, N, 3): the skin that each vertex moves with

    @property
    def moves_with(self) -> Floats:
        return (self.rings if self.roots is None else self.roots).reshape(-1, 3)

    @property
    def triangles(self) -> Ints:
        index = np.arange(self.rings[..., 0].size).reshape(self.rings.shape[:2])
        turned = np.roll(index, -1, axis=1)
        quads = np.stack([index[:-1], turned[:-1], turned[1:], index[1:]], axis=-1).reshape(-1, 4)
        triangles = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
        corners = (self.rings.reshape(-1, 3) - self.rings.mean(axis=(0, 1)))[triangles]
        return triangles if np.linalg.det(corners).sum() > 0 else triangles[:, ::-1]

    def mirrored(self) -> "Trimming":
        roots = None if self.roots is None else self.roots * [1, -1, 1]
        return Trimming(self.kind, self.rings * [1, -1, 1], self.along, self.across, roots)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _curve(knots: Floats, shares: Floats) -> Floats:
    """A smooth line through rows that end in a radius, at shares of its length."""
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(knots[:, :3], axis=0), axis=1) + 1e-6)]
    centres = CubicSpline(lengths / lengths[-1], knots[:, :3], bc_type="natural")(shares)
    return np.column_stack([centres, profile(np.c_[lengths / lengths[-1], knots[:, 3]], shares)[0]])


def _tube(line: Floats, sides: int) -> Floats:
    tangents = _unit(np.gradient(line[:, :3], axis=0))
    normal, rings = np.array([0.13, 1.0, 0.07]), []
    angles = np.arange(sides)[:, None] * 2 * np.pi / sides
    for (*centre, radius), tangent in zip(line, tangents, strict=True):
        normal = _unit(normal - tangent * (normal @ tangent))
        rings.append(centre + radius * (np.cos(angles) * normal + np.sin(angles) * np.cross(tangent, normal)))
    return np.array(rings)


def ear_ends(outline: Outline, size: float) -> tuple[Floats, Floats]:
    ears = outline.ears
    base = from_head(outline.head, ears.at)
    return base, base + _unit(np.array(ears.pointing)) * ears.length * outline.head.length * size


def _ear(outline: Outline, size: float) -> Trimming:
    ears = outline.ears
    base, tip = ear_ends(outline, size)
    axis = _unit(tip - base)
    opening = _unit(ears.opening - axis * (axis @ ears.opening))
    along = np.array([-0.25, 0.05, 0.25, 0.45, 0.65, 0.82, 0.94, 1.0])[:, None]
    pointed = np.array([0.6, 0.62, 0.9, 1.0, 0.85, 0.52, 0.22, 0.02])[:, None]
    rounded = np.array([0.55, 0.55, 0.8, 0.97, 1.0, 0.85, 0.52, 0.04])[:, None]
    half_width = (pointed + ears.roundness * (rounded - pointed)) * ears.width * outline.head.length * size / 2
    # Round the back from rim to rim, then through the hollow.
    sideways = np.array([-0.85, -1, -0.65, 0, 0.65, 1, 0.85, 0.55, 0, -0.55])
    closed = np.array([0.55, 0, -0.75, -1, -0.75, 0, 0.55, 0.8, 1, 0.8])
    cupped = np.array([0.5, 0, -0.65, -0.9, -0.65, 0, 0.5, -0.25, -0.6, -0.25])
    forward = (closed + ramp(along, 0.0, 0.28) * (cupped - closed)) * (1 - 0.4 * ramp(along, 0.3, 1))
    rings = base + along[..., None] * (tip - base)
    rings = rings + half_width[..., None] * (sideways[:, None] * np.cross(axis, opening) + forward[..., None] * opening)
    return Trimming("ear", rings, along, np.array([0.3, 0, 0, 0, 0, 0, 0.3, 0.8, 1, 0.8]) * ramp(along, 0.03, 0.25))


def _upright_mane(outline: Outline, mane: Fringe, size: float, rng: np.random.Generator) -> Trimming:
    count = 72
    shares = np.linspace(0.08, 1.0, 8)
    crest = from_neck(outline, shares, 0, profile(outline.neck.sections, shares)[0])
    forehead = [from_head(outline.head, (u, 0, profile(outline.head.sections, u)[0])) for u in (0.04, 0.15)]
    place = np.linspace(0, 1, count)
    roots = _curve(np.c_[np.vstack([crest, forehead]), np.ones(10)], place)[:, :3]
    tangents = _unit(gaussian_filter1d(np.gradient(roots, axis=0), 4, axis=0))
    up = np.cross(tangents, [0, 1, 0])
    height = mane.length * size * (0.1 + 0.9 * ramp(place, -0.05, 0.4)) * (1 - 0.35 * ramp(place, 0.9, 1))
    height *= 1 + 0.04 * (-1) ** np.arange(count) + rng.normal(0, 0.035, count)
    along = np.array([-0.3, 0.65, 1, 0.65, -0.3])
    half_width = np.array([-0.02, -0.013, 0, 0.013, 0.02]) * np.r_[0.05, np.ones(count - 3), 0.7, 0.05][:, None]
    rings = roots[:, None] + (np.where(along < 0, -0.02, height[:, None] * along))[..., None] * up[:, None]
    rings[..., 1] = half_width + rng.normal(0, 0.003, (count, 1)) * (along == 1)
    return Trimming("mane", rings, along, place[:, None], np.broadcast_to(roots[:, None], rings.shape))


def _hanging_mane(outline: Outline, mane: Fringe, size: float, side: int, rng: np.random.Generator) -> Trimming:
    count = 52
    place = np.linspace(0, 1, count)[:, None]
    length = mane.length * size * (0.15 + 0.85 * ramp(place, -0.05, 0.3)) * (1 - 0.5 * ramp(place, 0.7, 1))
    locks = gaussian_filter1d(rng.normal(size=(count, 1)), 1.2, axis=0)
    length *= np.exp(0.15 * (-1) ** np.arange(count)[:, None] + 0.3 * locks + rng.normal(0, 0.08, (count, 1)))
    length = 0.26 * np.tanh(length / 0.26)  # no lock hangs below the throat
    along = np.array([-0.15, 0, 0.18, 0.55, 1, 0.45])
    drop = length * np.maximum(along, 0) + 0.012 * (along < 0)
    share = 0.08 + 1.02 * place - 0.6 * drop * (along > 0)
    top, bottom, half_width, egg = profile(outline.neck.sections, share)
    rise = np.clip(1 - 2 * drop / (top - bottom), -0.9, 1)
    skin = half_width * (1 + egg * np.maximum(rise, 0)) * np.sqrt(1 - np.maximum(rise, 0) ** 2)
    ends = ramp(place, 0, 0.2) * (place < 1) * (1 + 0.35 * locks)
    y = side * np.where(along < 0, -skin - 0.003, skin + np.array([0, 0, 0.02, 0.026, 0.022, -0.01]) * ends)
    rings = from_neck(outline, share, y, top - drop + np.array([0, 0.018, 0.012, 0, 0, 0]) * ends)
    return Trimming("mane", rings, along, place, rings)


def _forelock(outline: Outline, length: float, rng: np.random.Generator) -> list[Trimming]:
    along, locks = np.linspace(0, 1, 5), []
    for fan in (-1, 0, 1):
        u = -0.03 + along * length * rng.uniform(0.75, 1.1)
        top = profile(outline.head.sections, u)[0] + 0.012
        line = [from_head(outline.head, point) for point in zip(u, fan * (0.015 + 0.05 * along), top, strict=True)]
        radii = np.array([0.02, 0.045, 0.04, 0.025, 0.002]) * outline.head.length
        locks.append(Trimming("forelock", _tube(np.c_[line, radii], 4), along[:, None], np.arange(4) / 60))
    return locks


def tail_line(outline: Outline, size: float, shares: Floats) -> Floats:
    """x, y, z and radius along the tail."""
    knots = np.insert(np.array(outline.tail.path), 1, 0, axis=1)
    knots[2:, :3] = knots[1, :3] + (knots[2:, :3] - knots[1, :3]) * [size**0.3, 1, size]
    return _curve(knots, shares)


def _tail(outline: Outline, size: float, rng: np.random.Generator) -> list[Trimming]:
    along = np.r_[np.linspace(0, 0.97, 13), 1]
    line = tail_line(outline, size, along)
    line[-1, 3] = 0.001
    pieces = [Trimming("tail", _tube(line, 7), along[:, None], np.abs(np.arange(7) - 3.5) / 16)]
    hair_from = outline.tail.hair_from
    for lock in range(0 if hair_from == 1 else 8 if hair_from > 0.4 else 14):
        start = hair_from + (1 - hair_from) * rng.uniform(0, 0.45)
        along = np.linspace(start, min(1, start + (1 - hair_from) * rng.uniform(0.45, 0.9)), 5)
        line = tail_line(outline, size, along)
        girth = line[:, 3].max()
        angle = lock * 2.4
        spread = line[:, 3] * [0.4, 0.75, 0.8, 0.7, 0.6] + girth * np.array([0, 0.05, 0.15, 0.35, 0.6])
        line[:, :2] += spread[:, None] * [np.cos(angle), np.sin(angle)]
        line[:, 3] = girth * np.array([0.1, 0.42, 0.45, 0.3, 0.02])
        pieces.append(Trimming("tail", _tube(line, 3), along[:, None], lock + np.arange(3) / 40))
    return pieces


def _horns(outline: Outline, size: float) -> list[Trimming]:
    pieces = []
    for tine in outline.horns:
        knots, root = np.array(tine), np.array(outline.horns[0][0][:3])
        knots[:, :3] = root + (knots[:, :3] - root) * size
        knots[:, 3] *= np.sqrt(size)
        along = np.linspace(0, 1, min(2 * len(tine), 14))
        line = _curve(knots * outline.head.length, along)
        line[:, :3] += from_head(outline.head, (0, 0, 0))
        pieces.append(Trimming("horn", _tube(line, 6 if len(tine) > 3 else 4), along[:, None], np.zeros(1)))
    return pieces


def _skirt(outline: Outline, size: float, rng: np.random.Generator) -> Trimming:
    count = 48
    place = np.linspace(0, 1, count)[:, None]
    x = outline.trunk[0][0] + 0.04 + place * (outline.trunk[-1][0] - outline.trunk[0][0] - 0.1)
    top, bottom, half_width, _ = profile(outline.trunk, x)
    half_width = np.maximum(half_width, 0.75 * half_width.max()) * (0.3 + 0.7 * np.sin(np.pi * place).clip(0) ** 0.35)
    length = outline.skirt * size * (1 + 0.12 * (-1) ** np.arange(count)[:, None] + rng.normal(0, 0.16, (count, 1)))
    length *= 0.35 + 0.65 * ramp(np.minimum(place, 1 - place), 0, 0.15)
    middle, hem = (top + bottom) / 2, bottom.min() + 0.06 - length
    z = np.hstack([middle + 0.08, middle - 0.1, hem, bottom + 0.04])
    rings = np.stack(np.broadcast_arrays(x, half_width * [0.8, 1.13, 1.06, 0.6], z), axis=-1)
    roots = np.stack(np.broadcast_arrays(x, half_width * np.ones(4), np.maximum(z, middle - 0.1)), axis=-1)
    return Trimming("skirt", rings, np.array([0, 0.4, 1, 0.4]), 2 * place, roots)


def trimmings(outline: Outline, proportions: Proportions, mane_side: str = "left") -> list[Trimming]:
    rng = np.random.default_rng(0)
    paired = [_ear(outline, proportions.ears), *_horns(outline, proportions.horns or 1)]
    if outline.skirt:
        paired.append(_skirt(outline, proportions.mane, rng))
    pieces = [*paired, *(piece.mirrored() for piece in paired), *_tail(outline, proportions.tail, rng)]
    if mane := outline.mane:
        if mane.hanging:
            pieces.append(_hanging_mane(outline, mane, proportions.mane, 1 if mane_side == "left" else -1, rng))
        else:
            pieces.append(_upright_mane(outline, mane, proportions.mane, rng))
        if mane.forelock:
            pieces += _forelock(outline, mane.forelock * proportions.mane**0.5, rng)
    return pieces
