"""Triangle meshes and their materials, as arrays."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Floats, Ints, Pixels


@dataclass(frozen=True)
class Material:
    """The surface colour is `colour` x `texture` x the mesh's corner colours."""

    name: str
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear
    texture: Pixels | None = None  # (H, W, 4) sRGB and alpha; row 0 is the top, where v = 1
    cutout: bool = False  # whether the texture's alpha cuts holes, as in leaves and manes
    roughness: float = 0.8


@dataclass(frozen=True)
class Mesh:
    vertices_m: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    materials: tuple[Material, ...]
    material_indices: Ints | None = None  # (T,); all 0 if absent
    uvs: Floats | None = None  # (T, 3, 2)
    colours: Floats | None = None  # (T, 3, 3) linear, per corner
    smooth: bool = True


def material_indices(mesh: Mesh) -> Ints:
    return np.zeros(len(mesh.triangles), int) if mesh.material_indices is None else mesh.material_indices


def face_normals(vertices: Floats, triangles: Ints) -> Floats:
    """Each is twice as long as its triangle is large."""
    corners = vertices[triangles]
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def face_areas(vertices: Floats, triangles: Ints) -> Floats:
    return np.linalg.norm(face_normals(vertices, triangles), axis=1) / 2
