"""The skeleton, skin weights and keypoints of a species' surface."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from synthgen.animals.builtin.description import Outline, Proportions
from synthgen.animals.builtin.shape import from_head, from_neck, proboscis_line, profile, ramp, to_neck, to_proboscis
from synthgen.animals.builtin.surface import Surface, surface_of
from synthgen.animals.builtin.trimmings import ear_ends, tail_line
from synthgen.core.arrays import Floats, Ints
from synthgen.core.skeleton import ZEBRAPOSE

SIDES = {"left": 1, "right": -1}
SPINE = ("pelvis", "spine", "chest")
NECK = ("neck_1", "neck_2", "neck_3", "neck_4")
TAIL = ("tail_1", "tail_2", "tail_3", "tail_4", "tail_5")
PROBOSCIS = ("trunk_1", "trunk_2", "trunk_3", "trunk_4", "trunk_5", "trunk_6")
SEGMENTS = {
    "front": ("shoulder", "upper_arm", "forearm", "cannon", "pastern", "hoof"),
    "back": ("thigh", "shank", "cannon", "pastern", "hoof"),
}
NECK_JOINTS = (0.05, 0.28, 0.52, 0.76, 1.0)
PROBOSCIS_JOINTS = (0.22, 0.37, 0.52, 0.66, 0.79, 0.9, 1.0)
TAIL_JOINTS = (0.06, 0.2, 0.38, 0.58, 0.78, 1.0)


@dataclass(frozen=True)
class Bones:
    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Floats  # (B, 3)
    tails: Floats  # (B, 3)

    def indices(self, *names: str) -> list[int]:
        return [self.names.index(name) for name in names]


def leg_bones(leg: str) -> tuple[str, ...]:
    """From the top down, for one of core.skeleton.LEGS."""
    return tuple(f"{leg}_{segment}" for segment in SEGMENTS[leg.split("_")[1]])


def _leg_joints(outline: Outline, end: str, sign: int) -> Floats:
    """Each joint, then the toe."""
    leg = getattr(outline, f"{end}_leg")
    x, z = np.array([*leg.joints, (leg.sections[0][1], 0)]).T
    return np.stack([x, sign * profile(leg.sections, z)[3], z], axis=1)


def _spine_joints(outline: Outline) -> Floats:
    x = np.linspace(outline.croup_x, outline.withers_x, 4)
    top, bottom = profile(outline.trunk, x)[:2]
    return np.stack([x, 0 * x, 0.75 * top + 0.25 * bottom], axis=1)


def place_bones(outline: Outline, proportions: Proportions) -> Bones:
    neck = from_neck(outline, np.array(NECK_JOINTS), 0, np.array([0, 0.015, 0.025, 0.025, 0.02]))
    chains = [
        (SPINE, "", _spine_joints(outline)),
        ((*NECK, "head"), "chest", np.vstack([neck, from_head(outline.head, (1, 0, -0.15))])),
        (TAIL, "pelvis", tail_line(outline, proportions.tail, np.array(TAIL_JOINTS))[:, :3]),
    ]
    for side, sign in SIDES.items():
        chains.append(((f"{side}_ear",), "head", np.array(ear_ends(outline, proportions.ears)) * [1, sign, 1]))
        chains.append((leg_bones(f"{side}_front"), "chest", _leg_joints(outline, "front", sign)))
        chains.append((leg_bones(f"{side}_back"), "pelvis", _leg_joints(outline, "back", sign)))
        if outline.skirt:
            _, bottom, half_width, _ = profile(outline.trunk, 0.0)
            hem = np.array([[0, 0.6 * half_width, bottom + 0.06], [0, half_width, bottom - outline.skirt]]) * [
                1,
                sign,
                1,
            ]
            chains.append(((f"{side}_skirt",), "spine", hem))
    if outline.proboscis:
        joints = proboscis_line(outline, np.array(PROBOSCIS_JOINTS))
        chains.append((PROBOSCIS, "head", np.insert(joints[:, :2], 1, 0, axis=1)))
    names = [name for chain, _, _ in chains for name in chain]
    parents = [names.index(name) if name else -1 for chain, parent, _ in chains for name in (parent, *chain[:-1])]
    heads, tails = (np.vstack([joints[part] for _, _, joints in chains]) for part in (np.s_[:-1], np.s_[1:]))
    return Bones(tuple(names), tuple(parents), heads, tails)


def _shared_out(passed: list[Floats]) -> Floats:
    """Weights (V, N + 1) along a chain, from how far past each of its N inner joints a vertex is."""
    reached = np.minimum.accumulate(np.stack([np.ones_like(passed[0]), *passed, 0 * passed[0]], axis=1), axis=1)
    return -np.diff(reached, axis=1)


def skin_weights(outline: Outline, surface: Surface, bones: Bones) -> Floats:
    """(V, B), with at most four bones a vertex, as glTF wants."""
    x, y, z = surface.roots.T
    _, neck, head, front, back = surface.parts.T
    weights = np.zeros((len(x), len(bones.names)))

    for side, sign in SIDES.items():
        for end, share in (("front", front), ("back", back)):
            joints = _leg_joints(outline, end, sign)
            top, free = joints[0, 2], joints[-5, 2]
            # The top of a leg slides under the skin, which follows it less and less towards the spine.
            held = share * ramp(sign * y, -0.01, 0.04) * ramp(z, top + 0.1, free + 0.02)
            held = np.where(z < free - 0.1, share * (sign * y > 0), held)
            directions = np.diff(joints[:, ::2], axis=0)
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            passed = []
            for number, width in enumerate((0.08, 0.07, 0.028, 0.018, 0.012)[-len(joints) + 2 :], start=1):
                normal = directions[number - 1] + directions[number] + [0, -1]
                beyond = (surface.roots[:, ::2] - joints[number, ::2]) @ normal / np.linalg.norm(normal)
                # The whole sole belongs to the hoof, however long the foot is.
                passed.append(np.maximum(ramp(beyond, -width, width), ramp(z, joints[-2, 2], joints[-2, 2] / 2)))
            weights[:, bones.indices(*leg_bones(f"{side}_{end}"))] = held[:, None] * _shared_out(passed)

    # The base of the neck bends over a wide band, so that grazing leaves no step at the withers.
    along, _ = to_neck(outline, x, z)
    spine_x = _spine_joints(outline)[1:3, 0]
    passed = [ramp(x, joint - 0.15, joint + 0.15) for joint in spine_x]
    passed.append(ramp(along, -0.15, 0.36) * np.maximum(ramp(neck, 0, 0.3), ramp(z - outline.neck.start[1], -0.2, 0)))
    passed += [ramp(along, joint - 0.2, joint + 0.2) for joint in NECK_JOINTS[1:4]]
    axial = np.c_[_shared_out(passed) * (1 - head[:, None]), head]
    weights[:, bones.indices(*SPINE, *NECK, "head")] = axial * (1 - weights.sum(axis=1, keepdims=True)).clip(0)

    edges = surface.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    neighbours = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(len(x), len(x)))
    mixing = (0.6 * ramp(z, 0.35, 0.5) * surface.of_kind("skin", "skirt"))[:, None]
    for _ in range(4):
        weights += mixing * (neighbours @ weights / neighbours.sum(axis=1).clip(1)[:, None] - weights)

    if outline.proboscis:
        down, distance = to_proboscis(outline, x, y, z)
        # The jaw lies beside its upper part, and stays with the head.
        down *= ramp(distance, 0.05, 0.02) * surface.of_kind("skin")
        passed = [ramp(down, joint - 0.08, joint + 0.08) for joint in PROBOSCIS_JOINTS[:-1]]
        chain = bones.indices("head", *PROBOSCIS)
        weights[:, chain] = weights[:, chain[:1]] * _shared_out(passed)

    tail, ears = surface.of_kind("tail") > 0, surface.of_kind("ear") > 0
    weights[tail | ears] = 0
    passed = [ramp(surface.along[tail], joint - 0.07, joint + 0.07) for joint in TAIL_JOINTS[:-1]]
    weights[np.flatnonzero(tail)[:, None], bones.indices("pelvis", *TAIL)] = _shared_out(passed)
    for side, sign in SIDES.items():
        ear = ears & (sign * y > 0)
        weights[np.flatnonzero(ear)[:, None], bones.indices("head", f"{side}_ear")] = _shared_out(
            [ramp(surface.along[ear], -0.2, 0.2)]
        )

    for side, sign in SIDES.items() if outline.skirt else ():
        hem = (surface.of_kind("skirt") > 0) & (surface.along == 1) & (sign * y > 0)
        weights[hem] *= 0.1
        weights[hem, bones.names.index(f"{side}_skirt")] = 0.9

    np.put_along_axis(weights, np.argsort(weights, axis=1)[:, :-4], 0, axis=1)
    weights[weights < 0.004] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def _group_around(points: Floats, candidates: Floats, target: Floats, pool: int, count: int) -> Ints:
    """`count` of the `pool` nearest candidates, whose mean is close to the target."""
    distances = np.linalg.norm(points - target, axis=1) + (candidates == 0)
    near = np.argsort(distances, kind="stable")[:pool]
    offsets, chosen = points[near] - target, list(range(count))
    for slot in list(range(count)) * 3:
        others = chosen[:slot] + chosen[slot + 1 :]
        misses = np.linalg.norm(offsets[others].sum(axis=0) + offsets, axis=1) + 0.1 * distances[near]
        misses[others] = np.inf
        chosen[slot] = int(misses.argmin())
    return np.sort(near[chosen])


@lru_cache(maxsize=16)
def keypoint_groups(outline: Outline) -> dict[str, Ints]:
    """The vertices whose mean is each of ZebraPose's points."""
    surface = surface_of(outline)
    points, head = surface.points, outline.head
    skin, ears, tail = (surface.of_kind(kind) for kind in ("skin", "ear", "tail"))

    def on_back(x: float) -> Floats:
        corners = points[surface.triangles[skin[surface.triangles[:, 0]] > 0]]
        back = corners.mean(axis=1)[corners[:, 0, 2] > profile(outline.trunk, x)[:2].mean()]
        return np.array([x, 0, back[np.hypot(back[:, 0] - x, back[:, 1]).argmin(), 2]])

    nose_top, nose_bottom = profile(head.sections, 0.97)[:2]
    wanted = {
        "back_front": (skin, on_back(outline.withers_x), 12, 3),
        "back_end": (skin, on_back(outline.croup_x), 12, 3),
        "body_middle": (skin, on_back((outline.withers_x + outline.croup_x) / 2), 12, 3),
        "skull": (skin, from_head(head, (0.04, 0, profile(head.sections, 0.04)[0])), 12, 3),
        "nose": (skin, from_head(head, (0.98, 0, 0.68 * nose_top + 0.32 * nose_bottom)), 16, 4),
        "tail_base": (skin + tail, tail_line(outline, 1, np.array([0.01, 1]))[0, :3] + [0, 0, 0.02], 16, 4),
        "tail_end": (tail * (surface.along > 0.95), tail_line(outline, 1, np.array([0, 1]))[1, :3], 7, 4),
    }
    if outline.proboscis:
        wanted["nose"] = (skin, np.insert(outline.proboscis[-1][:2], 1, 0), 16, 4)
    along, _ = to_neck(outline, points[:, 0], points[:, 2])
    for name, share in (("neck_start", 0.25), ("neck_end", 0.85)):
        middle = from_neck(outline, share, 0, profile(outline.neck.sections, share)[:2].mean())
        wanted[name] = (skin * (np.abs(along - share) < 0.1), middle, 80, 8)
    for side, sign in SIDES.items():
        here = sign * points[:, 1] > 0
        base, tip = np.array(ear_ends(outline, 1)) * [1, sign, 1]
        wanted[f"{side}_eye"] = (skin, surface.landmarks[0] * [1, sign, 1], 8, 3)
        wanted[f"{side}_ear_base"] = (ears * here * (np.abs(surface.along) < 0.1), base, 10, 6)
        wanted[f"{side}_ear_tip"] = (ears * here, tip, 10, 4)
        for end in SEGMENTS:
            joints, rows = _leg_joints(outline, end, sign), getattr(outline, f"{end}_leg").sections
            for name, z in (("knee", joints[-4, 2]), ("paw", 0.028)):
                ahead, behind, _, y = profile(rows, z)
                ring = skin * here * (np.abs(points[:, 2] - z) < 0.032)
                wanted[f"{side}_{end}_{name}"] = (ring, np.array([(ahead + behind) / 2, sign * y, z]), 24, 8)
            # The elbow and the stifle lie half inside the trunk, where no ring of skin goes round them.
            z = joints[-5, 2] + (0.02 if end == "front" else 0)
            ahead, behind, _, y = profile(rows, z)
            x = 0.2 * (ahead + behind) + 0.6 * joints[-5, 0]
            wanted[f"{side}_{end}_thigh"] = (skin * here, np.array([x, sign * y, z]), 60, 8)
    return {name: _group_around(points, *wanted[name]) for name in ZEBRAPOSE.names}
