"""Tubes of rings, of which every trimming is made."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from synthgen.animals.builtin.shape import profile
from synthgen.core.arrays import Floats, Ints, normalised

KINDS = ("skin", "ear", "mane", "forelock", "tail", "horn", "skirt", "tusk", "ruff", "tuft")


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


def curve(knots: Floats, shares: Floats) -> Floats:
    """A smooth line through rows that end in a radius, at shares of its length."""
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(knots[:, :3], axis=0), axis=1) + 1e-6)]
    centres = CubicSpline(lengths / lengths[-1], knots[:, :3], bc_type="natural")(shares)
    return np.column_stack([centres, profile(np.c_[lengths / lengths[-1], knots[:, 3]], shares)[0]])


def tube(line: Floats, sides: int) -> Floats:
    tangents = normalised(np.gradient(line[:, :3], axis=0))
    normal, rings = np.array([0.13, 1.0, 0.07]), []
    angles = np.arange(sides)[:, None] * 2 * np.pi / sides
    for (*centre, radius), tangent in zip(line, tangents, strict=True):
        normal = normalised(normal - tangent * (normal @ tangent))
        rings.append(centre + radius * (np.cos(angles) * normal + np.sin(angles) * np.cross(tangent, normal)))
    return np.array(rings)
