"""A rig as joints that only turn: where each is, how far it may turn, and how it usually does."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.animals.anatomy import Anatomy, find_anatomy
from synthgen.animals.hinges import hinges
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats, Ints
from synthgen.core.rotations import nearest_rotations
from synthgen.core.stick_figure import POINTS

# Angles are pitch, yaw and roll about the body's axes at rest. Positive pitch lowers a nose, and swings a leg back.
ORDER = "YZX"
# Least and most pitch, most yaw and most roll, in degrees: for one joint, or in WHOLE_CHAINS for all of them together.
LIMITS_DEG = {
    "root": (-80, 80, 45, 45),
    "trunk": (-15, 15, 15, 8),
    "shoulder": (-50, 50, 10, 10),  # and whatever else is between the trunk and a leg
    "upper_leg": (-70, 70, 12, 15),
    "front_knee": (-5, 145, 3, 3),
    "back_knee": (-100, 35, 3, 3),
    "foot": (-30, 80, 3, 3),
    "neck": (-70, 150, 130, 40),
    "head": (-90, 50, 40, 30),
    "face": (0, 0, 0, 0),  # jaws and forelocks, of which the points tell too little
    "ear": (-40, 40, 40, 30),
    "tail": (-60, 150, 120, 120),
}
WHOLE_CHAINS = ("neck", "tail")
# How far a joint strays from what the rig's clips show, as a share of its range.
STRAY = 0.12
POSES_PER_CLIP = 12
FIRST_LEG = 4  # among the limbs, after the trunk, the neck, the ears and the tail


@dataclass(frozen=True)
class Joints:
    """One for each bone. Bones keep their length, since each turns about a fixed place on the one that holds it."""

    animal: BakedAnimal
    anatomy: Anatomy
    order: Ints  # (B,) the root, then outwards
    holders: Ints  # (B,); -1 for the root
    limbs: Ints  # (B,) a number for the part of the body that each is in
    pivots_m: Floats  # (B, 3) at rest
    low_rad: Floats  # (B, 3)
    high_rad: Floats
    examples_rad: Floats  # (N, B, 3): the rest pose, and poses from the rig's clips
    spread_rad2: Floats  # (3B, 3B): how the angles vary together

    def moves(self, angles_rad: Floats) -> Floats:
        """What each bone does to its vertices (F, B, 4, 4), from angles (F, B, 3)."""
        moves = np.tile(np.eye(4), (*angles_rad.shape[:2], 1, 1))
        turns = Rotation.from_euler(ORDER, angles_rad.reshape(-1, 3)).as_matrix().reshape(*angles_rad.shape, 3)
        moves[..., :3, :3], moves[..., :3, 3] = turns, self.pivots_m - (turns @ self.pivots_m[..., None])[..., 0]
        for bone in self.order[1:]:
            moves[:, bone] = moves[:, self.holders[bone]] @ moves[:, bone]
        return moves

    def shares_m(self, moves: Floats) -> Floats:
        """Each bone's term (F, B, 27, 4) in each keypoint: its weighted position, then its weight."""
        terms = self.anatomy.point_terms[:POINTS].reshape(POINTS, -1, 4)
        return terms.swapaxes(0, 1) @ moves.swapaxes(-1, -2)

    def points_m(self, angles_rad: Floats) -> Floats:
        return self.shares_m(self.moves(angles_rad)).sum(axis=1)[..., :3]

    def slopes_m(self, angles_rad: Floats) -> tuple[Floats, Floats]:
        """The keypoints (F, 27, 3), and how they move with each angle (F, 3B, 27, 3)."""
        moves = self.moves(angles_rad)
        carried = self.shares_m(moves)
        for bone in self.order[:0:-1]:
            carried[:, self.holders[bone]] += carried[:, bone]
        pivots_m = (moves[..., :3, :3] @ self.pivots_m[..., None])[..., 0] + moves[..., :3, 3]
        levers_m = carried[..., :3] - carried[..., 3:] * pivots_m[:, :, None]
        held = np.where((self.holders >= 0)[:, None, None], moves[:, self.holders, :3, :3], np.eye(3))
        pitch = angles_rad[..., :1]
        axes = np.stack([held[..., 1], np.sin(pitch) * held[..., 0] + np.cos(pitch) * held[..., 2], moves[..., :3, 0]])
        slopes_m = np.cross(np.moveaxis(axes, 0, 2)[:, :, :, None], levers_m[:, :, None])
        return carried[:, self.order[0], :, :3], slopes_m.reshape(len(moves), -1, POINTS, 3)


def find_joints(animal: BakedAnimal) -> Joints:
    anatomy, tree = find_anatomy(animal), hinges(animal)
    order = np.array([tree[0][1] if tree else 0, *(bone for bone, _, _ in tree)])
    holders, pivots_m = np.full(len(order), -1), animal.body_from_bone[:, :3, 3].astype(float)
    for bone, holder, joint_m in tree:
        holders[bone], pivots_m[bone] = holder, joint_m
    kinds, limbs = _kinds(anatomy, order, holders)

    limits_rad = np.radians([LIMITS_DEG[kind] for kind in kinds])
    for kind in WHOLE_CHAINS:
        limits_rad[kinds == kind] /= max((kinds == kind).sum(), 1)
    low_rad, high_rad = limits_rad[:, [0, 2, 3]] * [1, -1, -1], limits_rad[:, 1:]
    # Whatever the rig's own clips do is allowed too.
    examples_rad = _examples_rad(animal, holders)
    stray_rad = STRAY * (high_rad - low_rad) + 1e-3
    low_rad, high_rad = np.minimum(low_rad, examples_rad.min(axis=0)), np.maximum(high_rad, examples_rad.max(axis=0))

    # A fetlock folds with its own knee, but the clips' few gaits must not tie one leg to another.
    same_limb = np.repeat(limbs, 3)[:, None] == np.repeat(limbs, 3)
    spread_rad2 = np.cov(examples_rad.reshape(len(examples_rad), -1).T) * same_limb + np.diag(stray_rad.ravel() ** 2)
    return Joints(animal, anatomy, order, holders, limbs, pivots_m, low_rad, high_rad, examples_rad, spread_rad2)


def _kinds(anatomy: Anatomy, order: Ints, holders: Ints) -> tuple[np.ndarray, Ints]:
    """Each joint's key in LIMITS_DEG, and a number for its limb."""
    kinds, limbs = np.full(len(order), "trunk", object), np.zeros(len(order), int)

    def name(limb: int, bones: Ints, first: str, later: str) -> None:
        kinds[bones], limbs[bones] = np.where(np.isin(holders[bones], bones), later, first), limb

    name(1, anatomy.neck_bones, "neck", "neck")
    name(1, anatomy.head_bones, "head", "face")
    name(2, np.concatenate(anatomy.ear_bones), "ear", "face")
    name(3, anatomy.tail_bones, "tail", "tail")
    for limb, leg in enumerate(anatomy.legs, start=FIRST_LEG):
        name(limb, leg.upper_bones, "upper_leg", "upper_leg")
        name(limb, leg.lower_bones, "front_knee" if leg.knee_forward else "back_knee", "foot")
    # A bone of the trunk that carries one leg and nothing else belongs to that leg.
    for bone in order[:0:-1]:
        carried = set(limbs[holders == bone].tolist())
        if kinds[bone] == "trunk" and len(carried) == 1 and min(carried) >= FIRST_LEG:
            kinds[bone], limbs[bone] = "shoulder", min(carried)
    kinds[order[0]] = "root"
    return kinds, limbs


def _examples_rad(animal: BakedAnimal, holders: Ints) -> Floats:
    phases = np.arange(POSES_PER_CLIP) / POSES_PER_CLIP
    # Clips of no known role are often falls and deaths.
    posed = [animal.chain(clip.at(phase)) for clip in animal.clips if clip.role != "other" for phase in phases]
    rest = [animal.body_from_bone] * 2
    turns = nearest_rotations((np.array(rest + posed) @ animal.bone_from_body)[..., :3, :3])
    held = np.where((holders >= 0)[:, None, None], turns[:, holders], np.eye(3))
    local = Rotation.from_matrix((held.swapaxes(-1, -2) @ turns).reshape(-1, 3, 3))
    return local.as_euler(ORDER).reshape(len(turns), -1, 3)
