"""Stands a posed animal on uneven ground: the body follows the slope, and leg IK plants the hooves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synthgen.animals.anatomy import Anatomy, LegAnatomy
from synthgen.animals.posing import FORWARD, LEFT, UP, posed_points, rotation, turn_about
from synthgen.core.animal import BakedAnimal, basic_role
from synthgen.core.arrays import Floats, Ints, normalised
from synthgen.core.plan import Pose
from synthgen.core.skeleton import POINT

HeightAt = Callable[[Floats], Floats]

PLANTED_BELOW = 0.015  # of the animal's height
STEPS_ABOVE = 0.003  # the same for one that moves, or a low swing would be dragged
SIDEWAYS_LEAN = 0.3  # an animal across a slope stays nearly upright, and bends its uphill legs


@dataclass(frozen=True)
class Standing:
    bones_world: Floats  # (B, 4, 4)
    world_from_body: Floats  # (4, 4), rigid
    planted: tuple[bool, ...]  # per leg


def stand(
    animal: BakedAnimal,
    anatomy: Anatomy,
    bones_body: Floats,
    footing_body: Floats | None,
    pose: Pose,
    height_at: HeightAt,
) -> Standing:
    """`footing_body` are other posed bones, which say where on the ground the hooves go."""
    lying, kind = pose.behaviour == "lie", basic_role(pose.behaviour)
    size = np.cbrt(abs(np.linalg.det(bones_body[0] @ animal.bone_from_body[0])))
    height_m = size * anatomy.height_m
    world_from_body = _follow_slope(pose, height_m, 1.0 if kind == "lie" else SIDEWAYS_LEAN, height_at)
    bones = world_from_body @ bones_body
    soles = np.concatenate([leg.sole_vertices for leg in anatomy.legs])
    sole_starts = np.cumsum([0] + [len(leg.sole_vertices) for leg in anatomy.legs[:-1]])

    def clearances_m(vertices: Ints) -> Floats:
        points_m = animal.skin(bones, vertices)
        return points_m[:, 2] - height_at(points_m[:, :2])

    lifts_m = np.ones(4)
    if not lying:
        # Artists' feet sink or hover. Only a running animal may have all four in the air.
        stepping = footing_body if footing_body is not None and pose.speed_m_s else bones_body
        flat_m = np.minimum.reduceat(animal.skin(stepping, soles)[:, 2], sole_starts)
        floor_m = 0.0 if kind in ("trot", "gallop", "other") else max(flat_m.min(), 0.0)
        lifts_m = np.maximum(flat_m - floor_m - (STEPS_ABOVE if pose.speed_m_s else PLANTED_BELOW) * height_m, 0)

        # A straight leg cannot reach further, so the body comes down to the hoof with the widest gap.
        gaps_m = np.minimum.reduceat(clearances_m(soles), sole_starts) - lifts_m
        joints_m = posed_points(animal, anatomy, bones)[[leg.points for leg in anatomy.legs]]
        reach_m = np.linalg.norm(np.diff(joints_m, axis=1), axis=-1).sum(axis=1)
        slack_m = reach_m - np.linalg.norm(joints_m[:, 2] - joints_m[:, 0], axis=-1)
        drop_m = max(gaps_m.mean(), (gaps_m - slack_m).max() - 0.015 * height_m)
        bones[:, 2, 3] -= drop_m
        world_from_body[2, 3] -= drop_m
        paws = [leg.points[2] for leg in anatomy.legs]
        joints_m, gaps_m = joints_m - drop_m * UP, gaps_m - drop_m
        hooves_m = posed_points(animal, anatomy, bones_body)[paws, :2]
        placed_m = hooves_m if footing_body is None else posed_points(animal, anatomy, footing_body)[paws, :2]
        moves_m = (_onto_arc(placed_m, pose.curvature_per_m) - hooves_m) @ world_from_body[:3, :2].T
        moves_m[:, 2] -= gaps_m
        for leg, leg_joints_m, move_m in zip(anatomy.legs, joints_m, moves_m, strict=True):
            _reach(bones, leg, leg_joints_m, move_m, world_from_body[:3, 0], stretch_m=0.015 * height_m)
        # What is left comes from the hoof's tilt and from blended weights.
        for _ in range(2):
            gaps_m = np.minimum.reduceat(clearances_m(soles), sole_starts) - lifts_m
            for leg, gap_m in zip(anatomy.legs, gaps_m, strict=True):
                bones[leg.lower_bones, 2, 3] -= gap_m

    neck_and_head = np.concatenate([anatomy.neck_bones, anatomy.head_bones])
    for _ in range(3):  # a grazing muzzle must stay out of rising ground
        sunk_m = -clearances_m(anatomy.head_vertices).min()
        if sunk_m < 0:
            break
        points_m = posed_points(animal, anatomy, bones)
        pivot_m = points_m[POINT["neck_start"]]
        arm_m = max(float(np.linalg.norm((points_m[POINT["nose"]] - pivot_m)[:2])), 0.3 * height_m)
        turn_about(bones, neck_and_head, pivot_m, rotation(world_from_body[:3, 1], -(sunk_m + 0.01) / arm_m))
    return Standing(bones, world_from_body, tuple((lifts_m == 0).tolist()))


def _follow_slope(pose: Pose, height_m: float, sideways_lean: float, height_at: HeightAt) -> Floats:
    yaw = rotation(UP, pose.heading_rad)
    span_m = 0.4 * height_m
    round_body_m = span_m * np.array([yaw[:2, 0], -yaw[:2, 0], yaw[:2, 1], -yaw[:2, 1]]) + pose.position_m
    front, back, left, right = height_at(round_body_m)
    pitch = rotation(LEFT, np.arctan2(back - front, 2 * span_m))
    roll = rotation(FORWARD, sideways_lean * np.arctan2(left - right, 2 * span_m))
    world_from_body = np.eye(4)
    world_from_body[:3, :3] = yaw @ pitch @ roll
    world_from_body[:3, 3] = *pose.position_m, (front + back) / 2
    return world_from_body


def _onto_arc(hooves_body_m: Floats, curvature_per_m: float) -> Floats:
    """Bend a straight gait round a turn, so that planted hooves stay put while the body swings."""
    x_m, y_m = hooves_body_m.T
    return hooves_body_m + curvature_per_m * np.column_stack([-x_m * y_m, x_m**2 / 2])


def _reach(bones: Floats, leg: LegAnatomy, joints_m: Floats, move_m: Floats, forward: Floats, stretch_m: float) -> None:
    """Two-link IK that moves the hoof, in place."""
    thigh, knee, paw = joints_m
    # A nearly straight knee swings far for a few millimetres, so the skin takes those up.
    move_m = move_m - np.clip(move_m[2], -stretch_m, stretch_m) * UP
    if not move_m.any():
        return
    target = paw + move_m
    upper_m, lower_m, span_m = np.linalg.norm([knee - thigh, paw - knee, target - thigh], axis=1)
    axis = (target - thigh) / span_m
    span_m = min(span_m, upper_m + lower_m)
    along_m = (upper_m**2 - lower_m**2 + span_m**2) / (2 * span_m)
    outward = knee - (thigh + paw) / 2 + 0.1 * upper_m * (forward if leg.knee_forward else -forward)
    outward -= (outward @ axis) * axis
    new_knee = thigh + along_m * axis + np.sqrt(max(upper_m**2 - along_m**2, 0)) * normalised(outward)
    turn_about(bones, leg.upper_bones, thigh, _aligning(knee - thigh, new_knee - thigh))
    turn_about(bones, leg.lower_bones, knee, _aligning(paw - knee, target - new_knee))
    bones[leg.lower_bones, :3, 3] += target - knee - lower_m * normalised(target - new_knee)


def _aligning(source: Floats, target: Floats) -> Floats:
    """The smallest rotation from one direction to another, as two reflections."""
    source = normalised(source)
    half = normalised(source + normalised(target))
    return (np.eye(3) - 2 * np.outer(half, half)) @ (np.eye(3) - 2 * np.outer(source, source))
