"""Marks that repeat over the whole body, at a spacing that a layer chooses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from synthgen.animals.builtin.cells import SkinCells, cells_of
from synthgen.animals.builtin.noise import lattice_noise, smooth_noise
from synthgen.animals.builtin.shape import profile, ramp, to_head, to_neck
from synthgen.animals.builtin.texels import Texels, kept_with_texels
from synthgen.core.arrays import Floats

# How far each texel is from the middle of a mark, and a texel's width, both as shares of the spacing.
Marks = tuple[Floats, Floats]


@dataclass(frozen=True)
class Pattern:
    usual_spacing: float
    marks: Callable[[Texels, float, int, Generator], Marks]  # from the spacing and the individual's layout of cells


def _from_middle(cells: SkinCells, rng: Generator, unevenness: float) -> Floats:
    """Each cell's mark is an oval of its own size and direction."""
    count = len(cells.fineness)
    turns = np.exp(2j * np.pi * rng.random(count) + rng.normal(0, unevenness, count)).astype(np.complex64)
    stretch = (1 + 1.6 * unevenness * rng.random(count)).astype(np.float32)[cells.owner]
    turned = cells.offsets * turns[cells.owner]
    return np.hypot(turned.real / stretch, turned.imag * stretch)


def _spots(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    cells = cells_of(texels, spacing, layout)
    return _from_middle(cells, rng, 0.16), cells.blur


def _rosettes(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    """Rings broken into three to five blots. Where cells are small, on the face and the legs, they close to spots."""
    cells = cells_of(texels, spacing, layout)
    count = len(cells.fineness)
    openness = ramp(cells.fineness, 0.55, 0.85)[cells.owner]
    blots, turn = rng.integers(3, 6, count)[cells.owner], rng.uniform(0, 2 * np.pi, count)[cells.owner]
    angles = np.angle(cells.offsets) + turn
    gaps = 0.1 * ramp(np.cos(blots * angles + np.sin(angles)), 0.1, 1) + 0.07 * ramp(np.cos(angles), 0.6, 1)
    radii = _from_middle(cells, rng, 0.07)
    return (openness * (np.abs(radii - 0.28) + gaps) + (1 - openness) * 0.33 * radii).astype(np.float32), cells.blur


def _network(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    cells = cells_of(texels, spacing, layout)
    widths = np.exp(0.2 * smooth_noise(texels.surface.points, (2 * spacing,), rng)[0])
    return cells.to_edge / texels.spread(widths), cells.blur


def _lines(texels: Texels, systems: list[tuple[Floats, Floats]], spacing: float, rng: Generator) -> Marks:
    """Wavering lines at the whole numbers of some counts. Each count comes with its share at the vertices."""
    noise = smooth_noise(texels.surface.points, (6 * spacing, 2.5 * spacing, 3 * spacing), rng)
    waver = 0.2 * noise[0] + 0.08 * noise[1] + rng.random()
    wave = sum(texels.spread(share) * np.cos(2 * np.pi * texels.spread(count + waver)) for count, share in systems)
    distances = np.arccos(np.clip(wave, -1, 1)) / (2 * np.pi) + texels.spread(0.045 * noise[2])
    return distances, texels.footprint / spacing


def _bars(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    """Upright on the trunk, round the neck, legs and tail, and along the face."""
    surface, outline = texels.surface, texels.outline
    x, y, z = surface.points.T
    tail = surface.of_kind("tail")
    _, neck, head, front, back = surface.parts.T * (1 - tail)
    legs = (front + back) * ramp(z, 0.75, 0.55)
    _, v, w = to_head(outline.head, x, np.abs(y), z)
    neck_length = np.hypot(*np.subtract(outline.neck.end, outline.neck.start))
    tail_length = np.linalg.norm(np.diff(np.array(outline.tail.path)[:, :2], axis=0), axis=1).sum()
    systems = [
        ((x + 0.25 * x * (z - 1)) / spacing, 1 - neck - head - legs - tail),
        (to_neck(outline, x, z)[0] * neck_length / spacing, neck),
        (2 * (v - w) * outline.head.length / spacing, head),
        (1.15 * z / spacing, legs),
        (0.7 * surface.along * tail_length / spacing, tail),
    ]
    return _lines(texels, systems, spacing, rng)


def _streaks(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    """From head to tail."""
    x, y, z = texels.surface.points.T
    top, bottom = profile(texels.outline.trunk, x)[:2]
    from_spine = np.arctan2(np.abs(y), z - (top + bottom) / 2) * (top - bottom).max() / 2
    return _lines(texels, [(from_spine / spacing, np.ones_like(z))], spacing, rng)


@kept_with_texels
def _creases(texels: Texels, spacing: float) -> Floats:
    """Where drawn-out noise passes through zero: rings on the legs and the face, and a crossed net on the trunk."""
    x, y, z = texels.points / spacing
    ringed = texels.spread(texels.surface.parts[:, 2:].sum(axis=1))
    rings = np.abs(lattice_noise(np.array([0.16 * x, 0.16 * y, 1.3 * z])))
    down, across = (
        np.abs(lattice_noise(np.array([x + slant * z, 0.3 * y + 9, 0.15 * (z - slant * x)]))) for slant in (0.35, -0.9)
    )
    return 0.25 * np.minimum(rings + 0.4 * (1 - ringed), np.minimum(down + 0.3 * ringed, across + 0.12 + 0.3 * ringed))


def _wrinkles(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    smoother = 0.03 * smooth_noise(texels.surface.points, (0.3,), rng)[0].clip(0)
    return _creases(texels, spacing) + texels.spread(smoother), texels.footprint / spacing


@kept_with_texels
def _tips(texels: Texels, spacing: float) -> Floats:
    x, y, z = texels.points / spacing
    lie, across = 0.8 * x + 0.6 * z, 0.6 * x - 0.8 * z
    return 0.5 + 0.25 * lattice_noise(np.array([lie / 3, y, across])) * np.minimum(spacing / texels.footprint, 1)


def _grizzle(texels: Texels, spacing: float, layout: int, rng: Generator) -> Marks:
    """Tufts of hair with tips of another colour, thicker in some places than in others."""
    drifts = 0.08 * smooth_noise(texels.surface.points, (0.3,), rng)[0]
    return _tips(texels, spacing) + texels.spread(drifts), 0.3 + 0.5 * texels.footprint / spacing


PATTERNS = {
    "spots": Pattern(0.06, _spots),
    "rosettes": Pattern(0.1, _rosettes),
    "network": Pattern(0.09, _network),
    "bars": Pattern(0.09, _bars),
    "streaks": Pattern(0.12, _streaks),
    "wrinkles": Pattern(0.025, _wrinkles),
    "grizzle": Pattern(0.008, _grizzle),
}
