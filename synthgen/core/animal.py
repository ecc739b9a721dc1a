"""A rigged animal as arrays, and skinning.

The body frame is in metres: +X forward, +Y the animal's left, +Z up, with the origin on the ground between the hooves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.mesh import Mesh
from synthgen.core.skeleton import Skeleton

BASIC_ROLES = ("idle", "graze", "walk", "trot", "gallop", "lie", "alert", "other")
# Each further role is a kind of a basic one. Random draws count only the basic ones, so that adding a role here leaves
# the scenes of a seed as they are.
KIND_OF = {
    "amble": "trot",
    "pace": "trot",
    "bound": "gallop",
    "sit": "lie",
    "crouch": "alert",
    "browse": "graze",
    "drink": "graze",
    "sniff": "graze",
    "groom": "graze",
}
ROLES = (*BASIC_ROLES, *KIND_OF)
BASIC_GAITS = ("walk", "trot", "gallop")


def basic_role(role: str) -> str:
    return KIND_OF.get(role, role)


GAITS = tuple(role for role in ROLES if basic_role(role) in BASIC_GAITS)


@dataclass(frozen=True)
class Clip:
    """Evenly spaced samples from 0 to `duration_s`, both included, with any travel taken out."""

    name: str
    role: str  # one of ROLES
    duration_s: float
    parent_from_bone: Floats  # (F, B, 4, 4); a root's parent is the body frame

    def at(self, phase: float) -> Floats:
        """Local transforms (B, 4, 4) at a share of the clip. It loops outside [0, 1]."""
        position = (phase if 0 <= phase <= 1 else phase % 1) * (len(self.parent_from_bone) - 1)
        before = int(position)
        after = min(before + 1, len(self.parent_from_bone) - 1)
        return blend(self.parent_from_bone[before], self.parent_from_bone[after], position - before)


@dataclass(frozen=True)
class BakedAnimal:
    """Everything needed to pose an animal without Blender."""

    species: str
    mesh: Mesh  # at rest, in the body frame
    bone_names: tuple[str, ...]
    parents: Ints  # (B,); -1 for a root; a parent comes before its children
    body_from_bone: Floats  # (B, 4, 4) at rest
    weights: Floats  # (V, B); each row sums to 1
    clips: tuple[Clip, ...]  # at least one
    skeleton: Skeleton  # ZEBRAPOSE's 27 points, then the rig file's own
    keypoint_groups: tuple[Ints, ...]  # the vertices whose mean is each point

    @cached_property
    def bone_from_body(self) -> Floats:
        return np.linalg.inv(self.body_from_bone)

    def chain(self, parent_from_bone: Floats) -> Floats:
        """Posed bones in the body frame (B, 4, 4), from their local transforms."""
        posed = np.array(parent_from_bone, dtype=float)
        for bone, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                posed[bone] = posed[parent] @ posed[bone]
        return posed

    def skin(self, posed_bones: Floats, vertices: Ints | slice = slice(None)) -> Floats:
        """Linear blend skinning: vertex positions in the frame that `posed_bones` (..., B, 4, 4) are in."""
        poses = posed_bones.shape[:-3]
        moves = (posed_bones @ self.bone_from_body)[..., :3, :].reshape(*poses, -1, 12).astype(self.weights.dtype)
        blended = (self.weights[vertices] @ moves).reshape(*poses, -1, 3, 4)
        return np.einsum("...vij,vj->...vi", blended[..., :3], self.mesh.vertices_m[vertices]) + blended[..., 3]

    def keypoints(self, vertices_m: Floats) -> Floats:
        return np.array([vertices_m[group].mean(axis=0, dtype=float) for group in self.keypoint_groups])


def blend(first: Floats, second: Floats, share: float) -> Floats:
    """Mix affine transforms (..., 4, 4). Rotation and stretch mix apart, so that limbs keep their length."""
    if share == 0:
        return first
    left, lengths, right = np.linalg.svd(np.stack([first, second])[..., :3, :3])
    rotations = left @ right
    stretches = np.swapaxes(right, -1, -2) @ (lengths[..., None] * right)
    left, _, right = np.linalg.svd((1 - share) * rotations[0] + share * rotations[1])
    mixed = (1 - share) * first + share * second
    mixed[..., :3, :3] = left @ right @ ((1 - share) * stretches[0] + share * stretches[1])
    return mixed
