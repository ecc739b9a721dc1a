"""What is too thin for the voxel grid: ears, tail, horns, tusks and long hair, each as a tube of rings.

Proportions move their vertices but never change their number, so all bodies of a species share one UV atlas.
"""

import numpy as np

from synthgen.animals.builtin import hair
from synthgen.animals.builtin.description import Outline, Proportions, Tine
from synthgen.animals.builtin.shape import from_head, ramp
from synthgen.animals.builtin.tubes import Trimming, curve, tube
from synthgen.core.arrays import Floats, normalised

MASSIVE_HORN = 0.09  # a radius in head lengths, above which six sides would show


def ear_ends(outline: Outline, size: float) -> tuple[Floats, Floats]:
    ears = outline.ears
    base = from_head(outline.head, ears.at)
    return base, base + normalised(np.array(ears.pointing)) * ears.length * outline.head.length * size


def _ear(outline: Outline, size: float) -> Trimming:
    ears = outline.ears
    base, tip = ear_ends(outline, size)
    axis = normalised(tip - base)
    opening = normalised(ears.opening - axis * (axis @ ears.opening))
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


def _flat_ear(outline: Outline, size: float) -> Trimming:
    ears = outline.ears
    base, tip = ear_ends(outline, size)
    axis = normalised(tip - base)
    opening = normalised(ears.opening - axis * (axis @ ears.opening))
    up = np.cross(axis, opening)
    up *= np.sign(up[2]) or 1
    # The share of the way out, then the upper and the lower rim in widths.
    rims = [(-0.2, 0.1, -0.2), (0, 0.2, -0.36), (0.14, 0.29, -0.58), (0.3, 0.34, -0.66), (0.47, 0.35, -0.54)]
    rims += [(0.64, 0.32, -0.39), (0.8, 0.26, -0.28), (0.93, 0.17, -0.16), (1, 0.03, -0.03)]
    along, top, bottom = np.array(rims).T[..., None]
    angles = np.arange(14) * 2 * np.pi / 14
    down = np.abs(np.arange(14) / 7 - 1)
    height = bottom + (top - bottom) * down
    # The upper rim curls back, and the lower half hangs in pleats.
    wave = along * (1 - along) * (0.16 - 0.7 * (height + 0.1) ** 2)
    wave += 0.03 * along * (top - bottom) * (1 - down) * np.cos(7 * np.pi * down)
    thickness = np.sin(angles) * (0.05 * ramp(along, 0.35, -0.2) + 0.012 * ramp(along, 1.02, 0.8))
    offsets = height[..., None] * up + (wave + thickness)[..., None] * opening
    rings = base + along[..., None] * (tip - base) + offsets * ears.width * outline.head.length * size
    return Trimming("ear", rings, along, np.zeros(1))


def tail_line(outline: Outline, size: float, shares: Floats) -> Floats:
    """x, y, z and radius along the tail."""
    knots = np.insert(np.array(outline.tail.path), 1, 0, axis=1)
    knots[2:, :3] = knots[1, :3] + (knots[2:, :3] - knots[1, :3]) * [size**0.3, 1, size]
    return curve(knots, shares)


def _tail(outline: Outline, size: float, rng: np.random.Generator) -> list[Trimming]:
    along = np.r_[np.linspace(0, 0.97, 13), 1]
    line = tail_line(outline, size, along)
    line[-1, 3] = 0.001
    if bush := outline.tail.bush:
        line[:, 3] += bush * size * np.sin(np.pi * along**1.15).clip(0) ** 0.7
        rings = tube(line, 12)
        # Every other vertex is the tip of a lock, swept towards the end of the tail.
        tips = (np.add.outer(np.arange(len(along)), np.arange(12)) % 2 * rng.uniform(0.2, 1, (len(along), 12)))[
            ..., None
        ]
        rings += tips * (0.16 * (rings - line[:, None, :3]) + 0.4 * np.gradient(line[:, :3], axis=0)[:, None])
        return [Trimming("tail", rings, along[:, None], np.abs(np.arange(12) - 6) / 24)]
    pieces = [Trimming("tail", tube(line, 7), along[:, None], np.abs(np.arange(7) - 3.5) / 16)]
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
        pieces.append(Trimming("tail", tube(line, 3), along[:, None], lock + np.arange(3) / 40))
    return pieces


def _horns(outline: Outline, size: float) -> list[Trimming]:
    pieces = []
    for tine in outline.horns:
        knots, root = np.array(tine), np.array(outline.horns[0][0][:3])
        knots[:, :3] = root + (knots[:, :3] - root) * size
        knots[:, 3] *= np.sqrt(size)
        along = np.linspace(0, 1, min(2 * len(tine), 14 if len(tine) < 8 else 24))
        line = curve(knots * outline.head.length, along)
        line[:, :3] += from_head(outline.head, (0, 0, 0))
        sides = 9 if max(row[3] for row in tine) > MASSIVE_HORN else 6 if len(tine) > 3 else 4
        pieces.append(Trimming("horn", tube(line, sides), along[:, None], np.zeros(1)))
    return pieces


def _spike(outline: Outline, kind: str, tine: Tine, size: float) -> Trimming:
    """A tusk or a nose horn, which grows from a root of its own."""
    knots = np.array(tine)
    knots[:, :3] = [from_head(outline.head, knots[0, :3] + (knot - knots[0, :3]) * size) for knot in knots[:, :3]]
    knots[:, 3] *= outline.head.length * size**0.35
    along = np.linspace(0, 1, 10)
    return Trimming(kind, tube(curve(knots, along), 8), along[:, None], np.zeros(1))


def trimmings(outline: Outline, proportions: Proportions, mane_side: str = "left") -> list[Trimming]:
    rng = np.random.default_rng(0)
    ear = _flat_ear if outline.ears.flat else _ear
    # A part of size 0 keeps its vertices, and is left undrawn.
    paired = [ear(outline, proportions.ears), *_horns(outline, proportions.horns or 1)]
    paired += [_spike(outline, "tusk", tusk, proportions.tusks or 1) for tusk in outline.tusks]
    if outline.skirt:
        paired.append(hair.skirt(outline, proportions.mane, rng))
    pieces = [*paired, *(piece.mirrored() for piece in paired), *_tail(outline, proportions.tail, rng)]
    if mane := outline.mane:
        if mane.hanging:
            pieces.append(hair.hanging_mane(outline, mane, proportions.mane, 1 if mane_side == "left" else -1, rng))
        else:
            pieces.append(hair.upright_mane(outline, mane, proportions.mane, rng))
        if mane.forelock:
            pieces += hair.forelock(outline, mane.forelock * proportions.mane**0.5, rng)
    pieces += [_spike(outline, "horn", horn, proportions.horns or 1) for horn in outline.nose_horns]
    pieces += [hair.tuft(outline, row, proportions.tufts or 1, rng) for row in outline.tufts]
    if outline.ruff:
        pieces.append(hair.ruff(outline, outline.ruff, proportions.ruff or 1, rng))
    return pieces
