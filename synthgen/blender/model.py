"""A model file as arrays, in its own units and Blender's axes. This module does not import bpy."""

from dataclasses import dataclass, replace

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.mesh import Mesh, face_areas

MODEL_SUFFIXES = (".glb", ".gltf", ".fbx", ".blend")
# The models that we write face -Y.
WORLD_FROM_BODY = np.array([[0.0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class SampledTake:
    """One animation, as evenly spaced samples with both ends included."""

    name: str
    duration_s: float
    world_from_bone: Floats  # (F, B, 4, 4)


@dataclass(frozen=True)
class Motion:
    """The bones and their animations. An object that carries vertices by itself counts as a bone."""

    bone_names: tuple[str, ...]
    parents: Ints  # (B,); -1 for a root; a parent comes before its children
    world_from_bone: Floats  # (B, 4, 4) at rest
    takes: tuple[SampledTake, ...]


@dataclass(frozen=True)
class Model:
    """All of an animal's meshes joined into one, at rest."""

    mesh: Mesh
    motion: Motion
    weights: Floats  # (V, B); each row sums to 1
    parts: dict[str, Ints]  # for each mesh object, our vertex for each of Blender's indices
    groups: dict[str, Ints]  # the vertices of each vertex group
    left_out: dict[str, str]  # the reason, by the name of a mesh object
    joined: tuple[str, ...]  # the mesh objects that were on other armatures
    missing_textures: tuple[str, ...]  # file names
    licence: str | None  # as the file states them
    credit: str | None


def with_main_material_first(mesh: Mesh) -> Mesh:
    """The materials in use, from the one that covers most."""
    assert mesh.material_indices is not None
    areas = face_areas(mesh.vertices_m, mesh.triangles)
    used, indices = np.unique(mesh.material_indices, return_inverse=True)
    # Layers of hair cards can outmeasure the body that they grow on.
    cover = np.bincount(indices, areas) * [0.1 if mesh.materials[index].cutout else 1 for index in used]
    order = np.argsort(-cover, kind="stable")
    materials = tuple(mesh.materials[index] for index in used[order])
    return replace(mesh, materials=materials, material_indices=np.argsort(order)[indices].astype(np.int32))
