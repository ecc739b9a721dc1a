"""Long hair: manes, forelocks, skirts, ruffs and tufts."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from synthgen.animals.builtin.description import Fringe, Outline
from synthgen.animals.builtin.part_description import Ruff, Tuft
from synthgen.animals.builtin.shape import from_head, from_neck, profile, ramp
from synthgen.animals.builtin.tubes import Trimming, curve, tube
from synthgen.core.arrays import Floats, normalised


def upright_mane(outline: Outline, mane: Fringe, size: float, rng: np.random.Generator) -> Trimming:
    count = 72
    shares = np.linspace(0.08, 1.0, 8)
    crest = from_neck(outline, shares, 0, profile(outline.neck.sections, shares)[0])
    forehead = [from_head(outline.head, (u, 0, profile(outline.head.sections, u)[0])) for u in (0.04, 0.15)]
    place = np.linspace(0, 1, count)
    roots = curve(np.c_[np.vstack([crest, forehead]), np.ones(10)], place)[:, :3]
    tangents = normalised(gaussian_filter1d(np.gradient(roots, axis=0), 4, axis=0))
    up = np.cross(tangents, [0, 1, 0])
    height = mane.length * size * (0.1 + 0.9 * ramp(place, -0.05, 0.4)) * (1 - 0.35 * ramp(place, 0.9, 1))
    height *= 1 + 0.04 * (-1) ** np.arange(count) + rng.normal(0, 0.035, count)
    along = np.array([-0.3, 0.65, 1, 0.65, -0.3])
    half_width = np.array([-0.02, -0.013, 0, 0.013, 0.02]) * np.r_[0.05, np.ones(count - 3), 0.7, 0.05][:, None]
    rings = roots[:, None] + (np.where(along < 0, -0.02, height[:, None] * along))[..., None] * up[:, None]
    rings[..., 1] = half_width + rng.normal(0, 0.003, (count, 1)) * (along == 1)
    return Trimming("mane", rings, along, place[:, None], np.broadcast_to(roots[:, None], rings.shape))


def hanging_mane(outline: Outline, mane: Fringe, size: float, side: int, rng: np.random.Generator) -> Trimming:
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


def forelock(outline: Outline, length: float, rng: np.random.Generator) -> list[Trimming]:
    along, locks = np.linspace(0, 1, 5), []
    for fan in (-1, 0, 1):
        u = -0.03 + along * length * rng.uniform(0.75, 1.1)
        top = profile(outline.head.sections, u)[0] + 0.012
        line = [from_head(outline.head, point) for point in zip(u, fan * (0.015 + 0.05 * along), top, strict=True)]
        radii = np.array([0.02, 0.045, 0.04, 0.025, 0.002]) * outline.head.length
        locks.append(Trimming("forelock", tube(np.c_[line, radii], 4), along[:, None], np.arange(4) / 60))
    return locks


def skirt(outline: Outline, size: float, rng: np.random.Generator) -> Trimming:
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


def _on_skin(outline: Outline, part: str, along: Floats | float, angles: Floats | float) -> Floats:
    """Places on the head, neck or trunk, at angles round it from the top."""
    sections = outline.trunk if part == "trunk" else getattr(outline, part).sections
    top, bottom, half_width, egg = profile(sections, along)
    y = half_width * (1 + egg * np.cos(angles)) * np.sin(angles)
    z = (top + bottom) / 2 + (top - bottom) / 2 * np.cos(angles)
    if part == "neck":
        return from_neck(outline, along, y, z)
    places = np.stack(np.broadcast_arrays(along, y, z), axis=-1)
    return places if part == "trunk" else np.array([from_head(outline.head, place) for place in places])


def tuft(outline: Outline, row: Tuft, size: float, rng: np.random.Generator) -> Trimming:
    count = 41
    place = np.linspace(0, 1, count)
    shares = row.along[0] + place * (row.along[1] - row.along[0])
    roots = _on_skin(outline, row.part, shares, 0 if row.edge == "top" else np.pi)
    lie = normalised(np.array([-0.4, 0, 1] if row.edge == "top" else [-0.1, 0, -1]))
    fullness = np.sin(np.pi * place).clip(0) ** 0.5
    length = row.length * size * fullness * (1 + 0.1 * (-1) ** np.arange(count) + rng.normal(0, 0.1, count))
    along = np.array([-0.3, 0.5, 1, 0.5, -0.3])
    rings = roots[:, None] + np.where(along < 0, -0.02, length[:, None] * along)[..., None] * lie
    rings[..., 1] = np.array([-0.03, -0.02, 0, 0.02, 0.03]) * (0.05 + fullness[:, None])
    rings[:, 2, 1] += rng.normal(0, 0.006, count)
    return Trimming("tuft", rings, along, 0.5 * place[:, None], np.broadcast_to(roots[:, None], rings.shape))


def ruff(outline: Outline, mane: Ruff, size: float, rng: np.random.Generator) -> Trimming:
    """Collars of locks, each lying over the next, from the face to the shoulders."""
    count = 36
    angles = np.arange(count) * 2 * np.pi / count
    # Where each collar grows, how long it is, and how far it stands off the skin.
    collars = [("head", 0.36, 0.55, 0.85), ("head", 0.14, 0.85, 0.8), ("neck", 0.85, 1, 0.8), ("neck", 0.58, 1.05, 0.7)]
    collars += [("neck", 0.32, 1.05, 0.6), ("neck", 0.1, 0.9, 0.45)]
    backward = normalised(from_neck(outline, 0, 0, 0) - from_neck(outline, 1, 0, 0))
    rings, roots, along = [], [], []
    for number, (part, share, reach, stand) in enumerate(collars):
        skin = _on_skin(outline, part, share, angles)
        outward = normalised(skin - skin.mean(axis=0))
        hang = np.outer(0.3 - 0.25 * np.cos(angles), [0, 0, -1])
        length = mane.length * size * reach * (1 - 0.1 * np.cos(angles))[:, None]
        jagged = (1 + 0.13 * (-1) ** (np.arange(count) + number) + rng.normal(0, 0.13, count))[:, None]
        inside = 0.012 * outward if number == 0 else -0.3 * stand * length * outward
        rings += [
            skin - inside,
            skin + length * (0.62 * stand * outward + 0.22 * backward + 0.2 * hang) * jagged**0.4,
            skin + length * (0.55 * stand * outward + jagged * (0.3 * stand * outward + 0.75 * backward + 0.7 * hang)),
        ]
        roots += [skin] * 3
        along += [(number + step) / len(collars) for step in (0, 0.5, 1)]
    rings.append(_on_skin(outline, "neck", -0.1, angles))
    # The strands of each lock run their own way.
    across = np.abs(np.arange(count) - count / 2) / 24 + rng.normal(0, 0.007, (len(rings), count))
    return Trimming("ruff", np.array(rings), np.array([*along, 1])[:, None], across, np.array([*roots, rings[-1]]))
