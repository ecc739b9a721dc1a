"""A model's visible skin as dots, each with the bone that moves it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from synthgen.animals.dots import spread_dots
from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.mesh import Mesh, material_indices

MIRROR = np.array([1, -1, 1])


@dataclass(frozen=True)
class Skin:
    """Once upright: +X forward, +Y left, +Z up, with the hooves at z = 0 and the spine over y = 0."""

    points: Floats  # (N, 3)
    bones: Ints  # (N,) the bone that moves each point most
    hair: Bools  # (N,) on a cut-out card, not on the body
    faces: Ints  # (N,) the triangle that each point lies on
    vertices: Floats  # (V, 3)
    pivots: Floats  # (B, 3)
    parents: Ints  # (B,)

    def moved(self, rotation: Floats, origin: Floats) -> "Skin":
        fields = ("points", "vertices", "pivots")
        return replace(self, **{name: (getattr(self, name) - origin) @ rotation.T for name in fields})

    @cached_property
    def shares(self) -> Floats:
        """Of the skin's area, for each bone."""
        return np.bincount(self.bones, minlength=len(self.parents)) / len(self.bones)

    def bone_means(self, values: Floats) -> Floats:
        counts = np.bincount(self.bones, minlength=len(self.parents))
        return np.bincount(self.bones, values, len(counts)) / np.maximum(counts, 1)

    @cached_property
    def centres(self) -> Floats:
        return np.column_stack([self.bone_means(column) for column in self.points.T])

    def of(self, bones: Bools) -> Floats:
        return self.points[bones[self.bones]]

    def with_descendants(self, bones: Bools) -> Bools:
        family = bones.copy()
        for bone, parent in enumerate(self.parents):
            family[bone] |= parent >= 0 and family[parent]
        return family

    @cached_property
    def sides(self) -> Ints:
        """+1 and -1 for bones that come in left and right pairs, else 0. A tail that lies to one side has no twin."""
        lean = self.bone_means(self.points[:, 1]) / np.maximum(self.bone_means(np.abs(self.points[:, 1])), 1e-12)
        sides = np.where(np.abs(lean) > 0.7, np.sign(lean), 0)
        depths = np.zeros(len(sides), int)
        for bone, parent in enumerate(self.parents):
            depths[bone] = depths[parent] + 1 if parent >= 0 else 0
        size = np.ptp(self.points, axis=0).max()
        apart = np.linalg.norm((self.pivots[:, None] - self.pivots * MIRROR) * [0.5, 1, 1], axis=2)
        # In an uneven pose, twins still have the same length, skin and place in the hierarchy.
        lengths = np.where(self.parents >= 0, np.linalg.norm(self.pivots - self.pivots[self.parents], axis=1), 0)
        alike = (np.abs(lengths[:, None] - lengths) < 0.003 * size + 0.1 * lengths) & (depths[:, None] == depths)
        alike &= np.abs(self.shares[:, None] - self.shares) < 0.35 * (self.shares[:, None] + self.shares) + 2e-4
        loose = np.where(self.parents >= 0, self.shares[self.parents], 0) == 0  # such as a foot on an IK target
        # A tail that has swung aside may lie by a leg's mirror image, but that leg has a closer twin.
        nearest = np.where(sides[:, None] * sides < 0, apart, np.inf).min(axis=0)
        twins = (apart < np.minimum(0.02 * size, 2 * nearest + 0.002 * size)) | (
            (apart < 0.2 * size) & (alike | (loose[:, None] & loose))
        )
        paired = (twins & (sides[:, None] * sides < 0)).any(axis=1)
        for bone, parent in enumerate(self.parents):  # in mid-stride, a foot is far from its twin
            paired[bone] |= parent >= 0 and paired[parent] and sides[bone] * sides[parent] >= 0
        return np.where(paired, sides, 0).astype(int)


def hair_cards(mesh: Mesh) -> Bools:
    """The triangles of cut-out materials, but for the main one."""
    cards = np.array([material.cutout and index > 0 for index, material in enumerate(mesh.materials)])
    return cards[material_indices(mesh)]


def skin_of(mesh: Mesh, weights: Floats, pivots: Floats, parents: Ints, count: int = 80_000) -> Skin:
    dots = spread_dots(mesh, count)
    corners = mesh.triangles[dots.faces]
    candidates = weights.argmax(axis=1)[corners]
    pulls = np.einsum("nc,nck->nk", dots.shares, weights[corners[:, :, None], candidates[:, None]])
    bones = candidates[np.arange(len(corners)), pulls.argmax(axis=1)]
    hair = hair_cards(mesh)[dots.faces]
    return Skin(dots.on(mesh.vertices_m, mesh.triangles), bones, hair, dots.faces, mesh.vertices_m, pivots, parents)
