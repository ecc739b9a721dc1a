"""Stripes as a wave over the body, whose phase follows the anatomy.

An individual multiplies the wave by a random complex field. That bends the stripes, and where the field passes
through zero a stripe forks or ends, as real ones do.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.interpolate import PchipInterpolator, RBFInterpolator

from synthgen.animals.builtin.coat_description import Stripes
from synthgen.animals.builtin.description import Outline
from synthgen.animals.builtin.regions import region
from synthgen.animals.builtin.shape import profile, ramp, to_head
from synthgen.animals.builtin.surface import surface_of
from synthgen.animals.builtin.texels import Texels, kept_with_texels
from synthgen.core.arrays import Floats


@dataclass(frozen=True)
class StripeField:
    """Two systems of stripes, per texel. The second covers the front legs, the forehead, the ears and the tail."""

    phases: Floats  # (2, N) in radians
    second_share: Floats
    blur: Floats  # radians a texel
    belly: Floats  # 1 underneath, where stripes taper away
    legs: Floats  # 1 on the lower legs


@lru_cache(maxsize=8)
def _counts(outline: Outline, stripes: Stripes) -> tuple[Floats, Floats, Floats]:
    """At each vertex: the stripe number in both systems (2, V), the second's share, and stripes per unit length."""
    surface = surface_of(outline)
    x, y, z = np.where(surface.of_kind("mane")[:, None], surface.roots, surface.points).T
    lines = [PchipInterpolator(np.linspace(0, 1, len(g.line)), g.line)(np.linspace(0, 1, 7)) for g in stripes.guides]
    numbers = np.repeat([guide.number for guide in stripes.guides], 7)
    course = RBFInterpolator(np.vstack(lines), numbers, smoothing=1e-4)
    # Stripes dip to a V on the breast, which the side view cannot show.
    breast = ramp(surface.normals[:, 0], 0.2, 0.9) * ramp(x, 0.3, 0.45) * ramp(z, 1.0, 0.85)
    first = course(np.c_[x, z]) + breast * (22 * (0.08 - np.abs(y)).clip(0) * -1 + 12 * (0.78 - z).clip(0))

    head = surface.parts[:, 2]
    u, v, w = to_head(outline.head, x, np.abs(y), z)
    top, bottom, half_width, _ = profile(outline.head.sections, u)
    round_head = np.arctan2(v / half_width, (2 * w - top - bottom) / (top - bottom))
    cheek = course([outline.head.poll])[0] - stripes.cheek * (
        u - 0.1 + 0.2 * ramp(u, 0.1, 0.6) * (np.minimum(round_head, 2.0) - 1.7) * 0.75
    )
    first += ramp(head, 0.1, 0.9) * surface.of_kind("skin") * (cheek - first)

    elbow_z = outline.front_leg.joints[2][1]
    ahead, behind = profile(outline.front_leg.sections, elbow_z)[:2]
    chevron = z + 1.5 * np.sqrt((x - (ahead + behind) / 2 - 0.01) ** 2 + 1e-4) * ramp(z, elbow_z - 0.15, elbow_z + 0.08)
    rings = stripes.leg_rings * (
        chevron + 0.45 * np.minimum(chevron - 0.42, 0) - 0.42 * np.maximum(chevron - elbow_z, 0)
    )
    leg_share = ramp(surface.parts[:, 3], 0.25, 0.6) * ramp(chevron, elbow_z + 0.21, elbow_z + 0.11)
    forehead = ramp(head, 0.5, 0.9) * ramp(round_head - 0.35 * ramp(u, 0.35, 0.7), 1.0, 0.75) * surface.of_kind("skin")
    second = np.where(
        head > 0.2, stripes.forehead * round_head * (1 + 0.5 * ramp(u, 0.3, -0.05) - 0.35 * ramp(u, 0.35, 0.7)), rings
    )
    ears, tail = surface.of_kind("ear"), surface.of_kind("tail")
    second = np.where(ears, 2.2 * surface.along, np.where(tail, 0.7 * stripes.leg_rings * surface.along, second))
    share = np.clip(leg_share + forehead + ears + tail, 0, 1)

    counts = np.stack([first, second])
    start, end = surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T
    changes = np.where(share[start] > 0.5, second[start] - second[end], first[start] - first[end]) ** 2
    lengths = ((surface.points[start] - surface.points[end]) ** 2).sum(axis=1)
    frequency = np.sqrt(2 * np.bincount(start, changes, len(x)) / np.bincount(start, lengths, len(x)).clip(1e-9))
    return counts, share, frequency.clip(4, 70)


@kept_with_texels
def stripe_field(texels: Texels, stripes: Stripes) -> StripeField:
    counts, share, frequency = _counts(texels.outline, stripes)
    return StripeField(
        phases=np.array([texels.spread(2 * np.pi * count) for count in counts]),
        second_share=texels.spread(share).clip(0, 1),
        blur=texels.spread(2 * np.pi * frequency).clip(1) * texels.footprint,
        belly=ramp(region(texels, "belly"), 0.36, 0.03),
        legs=ramp(region(texels, "legs"), 0.68, 0.3),
    )


def stripe_wave(
    texels: Texels, stripes: Stripes, noise: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """One individual's wave (-1 amid a stripe), how much its stripes are thinned, and the wave's change a texel.

    `noise` is four smooth fields at the vertices: two coarse and two fine.
    """
    field = stripe_field(texels, stripes)
    # Both flanks agree at the spine, and the stripes of the mane stay straight.
    freedom = ramp(np.abs(texels.surface.roots[:, 1]), -0.01, 0.06)
    twist = (1 + stripes.forking * freedom * (noise[2] + 1j * noise[3])) * np.exp(0.9j * noise[0])
    real, imaginary = texels.spread(twist.real), texels.spread(twist.imag)
    phases = field.phases * np.float32(rng.uniform(*stripes.density)) + rng.uniform(0, 2 * np.pi, (2, 1)).astype(
        np.float32
    )
    cos, sin = (pair[0] + field.second_share * (pair[1] - pair[0]) for pair in (np.cos(phases), np.sin(phases)))
    wave = (cos * real - sin * imaginary) / np.sqrt(
        (cos * cos + sin * sin) * (real * real + imaginary * imaginary) + 0.01
    )
    thinning = texels.spread(0.13 * noise[1])
    thinning += rng.uniform(*stripes.belly_fade) * field.belly
    thinning += float(np.interp(rng.random() ** 2, (0, 1), stripes.leg_fade)) * field.legs
    return wave, thinning, field.blur
