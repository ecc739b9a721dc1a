"""A model file as arrays, in its own units and Blender's axes. This module does not import bpy."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.mesh import Mesh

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
