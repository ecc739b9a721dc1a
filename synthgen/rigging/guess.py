"""Finds how a model stands and where its 27 keypoints are. It never reads a bone's name."""

from dataclasses import dataclass

import numpy as np

from synthgen.animals.clips import moves_of
from synthgen.blender.model import Model
from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.skeleton import LEGS, ZEBRAPOSE
from synthgen.rigging.axes import find_stance, forwardness
from synthgen.rigging.head import find_head, head_points
from synthgen.rigging.legs import Leg, belly_height, find_legs, leg_points
from synthgen.rigging.skin import Skin, skin_of
from synthgen.rigging.trunk import back_points, find_tail, neck_points, outline_of, rear_of, tail_points


@dataclass(frozen=True)
class Guess:
    """In Blender's axes and the model's units."""

    facing: Floats
    up: Floats
    height: float  # of the withers
    points: dict[str, Floats]
    doubts: dict[str, str]  # the reason, by the name of a point or "facing"
    chains: dict[str, tuple[str, ...]]  # the bones of each leg, the neck, the head and the tail, from the trunk out


def guess_rig(model: Model) -> Guess:
    loose = skin_of(model.mesh, model.weights, model.motion.world_from_bone[:, :3, 3], model.motion.parents)
    axes, origin = find_stance(loose)
    moves = [moves_of(take, model.motion) for take in model.motion.takes]
    skin = loose.moved(axes, origin)
    legs = find_legs(skin)
    paws = np.array([leg.paw for leg in legs])
    vote = forwardness(skin, legs, [_tracks(paws, skin, model, take) @ axes.T for take in moves])
    if vote < 0:
        axes = axes * [[-1], [-1], [1]] + 0.0
        skin = loose.moved(axes, origin)
    points, doubts, chains = _find_points(skin, model, _bends_rad(model, moves))
    if abs(vote) < 1:
        doubts["facing"] = "the head and the tail are much alike"
    names = np.array(model.motion.bone_names)
    return Guess(
        axes[0],
        axes[2],
        float(points["back_front"][2]),
        {name: points[name] @ axes + origin for name in ZEBRAPOSE.names},
        doubts,
        {part: tuple(names[bones].tolist()) for part, bones in chains.items()},
    )


def _tracks(points: Floats, skin: Skin, model: Model, moves: Floats) -> Floats:
    """Where the vertex nearest to each point goes (F, N, 3), in the model's world."""
    nearest = np.linalg.norm(skin.vertices - points[:, None], axis=2).argmin(axis=1)
    rest = np.column_stack([model.mesh.vertices_m[nearest], np.ones(len(nearest))])
    return np.einsum("nb,fbij,nj->fni", model.weights[nearest], moves[:, :, :3], rest, optimize=True)


def _bends_rad(model: Model, moves: list[Floats]) -> Floats:
    """How far each bone ever swings away from its parent. A twist about its own length does not count."""
    parents, pivots = model.motion.parents, model.motion.world_from_bone[:, :3, 3]
    lengthwise = pivots - pivots[parents]
    bends = np.where(parents < 0, np.pi, 0)
    for take in moves:
        own, above = (np.einsum("fbij,bj->fbi", turns[..., :3, :3], lengthwise) for turns in (take, take[:, parents]))
        angles = np.arctan2(np.linalg.norm(np.cross(own, above), axis=2), (own * above).sum(axis=2))
        bends = np.maximum(bends, angles.max(axis=0))
    return bends


def _find_points(
    skin: Skin, model: Model, bends_rad: Floats
) -> tuple[dict[str, Floats], dict[str, str], dict[str, Ints]]:
    legs = find_legs(skin)
    belly = belly_height(skin, legs)
    middle, span = np.mean([leg.paw[0] for leg in legs]), legs[0].paw[0] - legs[2].paw[0]
    barrel = skin.points[(np.abs(skin.points[:, 0] - middle) < 0.25 * span) & ~skin.hair]
    half_width = float(np.quantile(np.abs(barrel[:, 1]), 0.9))
    outline = outline_of(skin.points[~skin.hair], 0.1 * half_width)
    back = outline.top_at(middle)[2]

    points: dict[str, Floats] = {}
    doubts: dict[str, str] = {}
    for name, leg in zip(LEGS, legs, strict=True):
        found, unsure = leg_points(skin, leg, "front" in name, belly, back, bends_rad)
        points |= {f"{name}_{joint}": point for joint, point in found.items()}
        doubts |= {f"{name}_{joint}": reason for joint, reason in unsure.items()}
    elbows, stifles = ((points[f"left_{end}_thigh"] + points[f"right_{end}_thigh"]) / 2 for end in ("front", "back"))
    tail = find_tail(skin, legs, stifles, half_width)
    rear = rear_of(skin, tail, stifles, back, half_width)
    points |= back_points(outline, elbows, stifles, back, rear)

    rump = outline_of(skin.points[~skin.hair & ~tail[skin.bones]], 0.1 * half_width)
    head, head_bones = find_head(skin, points["back_front"])
    for found, unsure in (
        tail_points(skin, legs, tail, rump, points["back_end"], rear, half_width),
        head_points(skin, model.mesh, head, head_bones),
    ):
        points |= found
        doubts |= unsure
    ears = (points["left_ear_base"] + points["right_ear_base"]) / 2
    points |= neck_points(outline, points["back_front"], elbows, ears, points["nose"])
    return points, doubts, _chains(skin, legs, head_bones, tail, points)


def _chains(skin: Skin, legs: list[Leg], head: Bools, tail: Bools, points: dict[str, Floats]) -> dict[str, Ints]:
    def outwards(bones: Bools, start: Floats) -> Ints:
        indices = np.flatnonzero(bones & (skin.shares > 0))
        return indices[np.argsort(np.linalg.norm(skin.centres[indices] - start, axis=1))]

    along_neck = points["neck_end"] - points["neck_start"]
    neck = ((skin.centres - points["neck_start"]) @ along_neck > 0) & ~head & (skin.sides() == 0)
    return {
        **{
            f"{name}_leg": outwards(leg.bones, points["back_front" if "front" in name else "back_end"])
            for name, leg in zip(LEGS, legs, strict=True)
        },
        "neck": outwards(neck, points["back_front"]),
        "head": outwards(head, points["neck_end"]),
        "tail": outwards(tail, points["back_end"]),
    }
