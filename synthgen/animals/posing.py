"""Poses a baked animal in its own frame: a clip, then bends of neck, head, tail and ears."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from synthgen.animals.anatomy import Anatomy
from synthgen.core.animal import BakedAnimal, basic_role
from synthgen.core.arrays import Floats, Ints
from synthgen.core.plan import Bends
from synthgen.core.skeleton import POINT

FORWARD, LEFT, UP = np.eye(3)
MAX_GRAZING_PITCH_RAD = 2.0
MAX_NECK_REACH = 0.35
NECK_FREEDOM = {"graze": 0.25, "trot": 0.5, "gallop": 0.5}


def rotation(axis: Floats, angle_rad: float) -> Floats:
    """About a unit axis. scipy's Rotation costs ten times as much, and a herd needs thousands."""
    x, y, z = axis.tolist()
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + np.sin(angle_rad) * cross + (1 - np.cos(angle_rad)) * cross @ cross


def turn_about(bones: Floats, chosen: Ints, pivot_m: Floats, linear: Floats) -> None:
    """Apply a 3 x 3 map round a pivot to some of the posed bones, in place."""
    move = np.eye(4)
    move[:3, :3], move[:3, 3] = linear, pivot_m - linear @ pivot_m
    bones[chosen] = move @ bones[chosen]


def posed_points(animal: BakedAnimal, anatomy: Anatomy, bones: Floats) -> Floats:
    """The keypoints (K, 3) of posed bones."""
    return anatomy.point_terms @ (bones @ animal.bone_from_body)[:, :3].transpose(0, 2, 1).reshape(-1, 3)


def bend(animal: BakedAnimal, anatomy: Anatomy, clip_bones: Floats, bends: Bends, head_scale: float = 1.0) -> Floats:
    """Posed bones in the body frame, with the bends added. Tips go first, so each pivot is still where it was."""
    bones = clip_bones.copy()
    points_m = posed_points(animal, anatomy, bones)
    for side, ear_bones, angle, outward in zip(("left", "right"), anatomy.ear_bones, bends.ears, (-1, 1), strict=True):
        flick = rotation(LEFT, -angle) @ rotation(FORWARD, 0.6 * outward * abs(angle))
        turn_about(bones, ear_bones, points_m[POINT[f"{side}_ear_base"]], flick)
    nod = rotation(UP, bends.head_yaw) @ rotation(LEFT, bends.head_pitch) @ rotation(FORWARD, bends.head_roll)
    turn_about(bones, anatomy.head_bones, points_m[POINT["neck_end"]], head_scale * nod)
    _curl(bones, anatomy.neck_bones, anatomy.head_bones, bends.neck_pitch, UP, bends.neck_yaw)
    reach_m = bends.neck_reach * anatomy.height_m * (0.4 * FORWARD - UP)
    bones[anatomy.neck_bones, :3, 3] += np.outer(np.linspace(0, 1, len(anatomy.neck_bones) + 2)[1:-1], reach_m)
    bones[anatomy.head_bones, :3, 3] += reach_m
    # A hanging tail swings about the spine, and a level one about the vertical.
    tail = points_m[POINT["tail_end"]] - points_m[POINT["tail_base"]]
    swing_axis = np.array([-tail[2], 0, tail[0]]) / max(np.hypot(tail[0], tail[2]), 1e-9)
    _curl(bones, anatomy.tail_bones, anatomy.tail_bones[:0], bends.tail_lift, swing_axis, bends.tail_swing)
    return bones


def _curl(bones: Floats, chain: Ints, carried: Ints, pitch_rad: float, side_axis: Floats, side_rad: float) -> None:
    """Spread a bend along a chain. Most of the pitch goes to its base, as in a real neck."""
    pitch_shares = 0.45 ** np.arange(len(chain))
    for link in reversed(range(len(chain))):
        pitch = rotation(LEFT, pitch_rad * pitch_shares[link] / pitch_shares.sum())
        moved = np.concatenate([chain[link:], carried])
        turn_about(bones, moved, bones[chain[link], :3, 3], rotation(side_axis, side_rad / len(chain)) @ pitch)


def grazing_bends(animal: BakedAnimal, anatomy: Anatomy, clip_bones: Floats) -> Bends:
    """Lower the neck until the muzzle is at the grass, or as near as it gets, with the face hanging steeply."""
    points_m = posed_points(animal, anatomy, clip_bones)
    face = points_m[POINT["nose"]] - points_m[POINT["skull"]]
    face_turn_rad = np.radians(72) - np.arctan2(-face[2], face[0])
    options = [
        Bends(neck_pitch=pitch, head_pitch=float(max(face_turn_rad - pitch, -1.2)))
        for pitch in np.linspace(0, MAX_GRAZING_PITCH_RAD, 41).tolist()
    ]
    noses_m = np.array([posed_points(animal, anatomy, bend(animal, anatomy, clip_bones, b)) for b in options])
    forward_m, _, up_m = noses_m[:, POINT["nose"]].T
    # A short neck would gain its last centimetres by curling under the chest. It stretches instead.
    tucked_m = np.maximum(points_m[POINT["left_front_thigh"], 0] + 0.35 * anatomy.height_m - forward_m, 0)
    short_m = np.maximum(up_m - 0.06 * anatomy.height_m, 0)
    best = int(np.argmin(short_m + tucked_m))
    return replace(options[best], neck_reach=min(float(short_m[best]) / anatomy.height_m, MAX_NECK_REACH))


def sample_bends(rng: Generator, behaviour: str, variation: float, base: Bends) -> Bends:
    """Random bends, within what a live animal does, on top of `base`."""

    def within(low: float, high: float) -> float:
        return variation * rng.triangular(low, 0, high)

    free = NECK_FREEDOM.get(basic_role(behaviour), 1.0)
    look = within(-1, 1)  # neck and head mostly turn the same way
    return Bends(
        neck_pitch=base.neck_pitch + free * within(-0.45, 0.6),
        neck_yaw=base.neck_yaw + 1.0 * free**0.5 * look,
        neck_reach=base.neck_reach,
        head_pitch=base.head_pitch + free**0.5 * within(-0.4, 0.35),
        head_yaw=base.head_yaw + free * (0.45 * look + within(-0.35, 0.35)),
        head_roll=base.head_roll + within(-0.2, 0.2),
        tail_lift=base.tail_lift + within(-0.05, 0.5),
        tail_swing=base.tail_swing + within(-0.9, 0.9),
        ears=(within(-0.4, 0.7), within(-0.4, 0.7)),
    )
