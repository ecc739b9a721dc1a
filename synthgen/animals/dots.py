"""Evenly spread dots on a mesh, so that coarse and fine meshes measure and draw alike."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.mesh import Mesh, face_areas, material_indices


@dataclass(frozen=True)
class Dots:
    """Places on a mesh, in any pose."""

    faces: Ints  # (N,)
    shares: Floats  # (N, 3) of each corner
    colours: Floats  # (N, 3) linear

    def on(self, vertices: Floats, triangles: Ints) -> Floats:
        return np.einsum("nc,nci->ni", self.shares, vertices[triangles[self.faces]])


def spread_dots(mesh: Mesh, count: int, density: Bools | Floats | None = None) -> Dots:
    """About `count` dots, less those that fall in a texture's holes. `density` is by triangle."""
    areas = face_areas(mesh.vertices_m, mesh.triangles) * (1 if density is None else density)
    steps = np.arange(count) + 0.5
    chosen = np.searchsorted(np.cumsum(areas / areas.sum(), dtype=float), steps / count).clip(max=len(areas) - 1)
    square = (steps[:, None] * [0.7548776662466927, 0.5698402909980532]) % 1  # the R2 sequence leaves no gaps
    square = np.where(square.sum(axis=1, keepdims=True) > 1, 1 - square, square)
    shares = np.column_stack([square, 1 - square.sum(axis=1)])
    colours = np.ones((count, 3)) if mesh.colours is None else np.einsum("nc,nci->ni", shares, mesh.colours[chosen])
    shown = np.ones(count, bool)
    for index, material in enumerate(mesh.materials):
        own = np.flatnonzero(material_indices(mesh)[chosen] == index)
        colours[own] *= material.colour
        if material.texture is not None and mesh.uvs is not None:
            u, v = np.einsum("nc,nci->in", shares[own], mesh.uvs[chosen[own]])
            height, width = material.texture.shape[:2]
            texels = material.texture[
                np.floor(-v * height).astype(int) % height, np.floor(u * width).astype(int) % width
            ]
            colours[own] *= (texels[:, :3] / 255) ** 2.2
            shown[own] = (texels[:, 3] >= 128) | (not material.cutout)
    return Dots(chosen[shown], shares[shown], colours[shown])
