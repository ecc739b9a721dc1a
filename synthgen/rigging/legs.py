"""Finds the four legs, and the three keypoints of each."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Bools, Floats
from synthgen.core.errors import UserError
from synthgen.core.skeleton import LEGS
from synthgen.rigging.skin import Skin


@dataclass(frozen=True)
class Leg:
    bones: Bools  # (B,)
    points: Floats  # its skin
    paw: Floats

    def centre_at(self, height: float) -> Floats:
        gaps = np.abs(self.points[:, 2] - height)
        ring = self.points[gaps <= np.quantile(gaps, 0.025), :2]
        return np.array([*np.quantile(ring, [0.02, 0.98], axis=0).mean(axis=0), height])


def find_legs(skin: Skin) -> list[Leg]:
    """In the order of LEGS, taking +X as the front."""
    sides, centres = skin.sides(), skin.centres
    back_height = np.quantile(skin.points[:, 2], 0.8)
    found = {}
    for side, word in ((1, "left"), (-1, "right")):
        points = skin.of(sides == side)
        low = points[points[:, 2] < 0.25 * back_height, 0]
        if len(low) < 20 or np.ptp(low) < 0.25 * back_height:
            raise UserError("it does not stand on four legs with bones of their own. Its rest pose must be standing.")
        ahead, behind = np.quantile(low, [0.95, 0.05])
        for end, other, name in ((ahead, behind, "front"), (behind, ahead, "back")):
            offsets = (centres[:, 0] - end) / (end - other)
            bones = (sides == side) & (offsets > -0.5) & (centres[:, 2] < back_height)
            bones &= (offsets < 0.3) | (centres[:, 2] < 0.3 * back_height)  # not a hanging ear
            own = skin.of(bones)
            if len(own) < 20 or own[:, 2].min() > 0.3 * back_height:
                raise UserError(f"it has no {word} {name} leg near the ground. Its rest pose must be standing.")
            sole = own[own[:, 2] < own[:, 2].min() + 0.05 * back_height]
            paw = np.quantile(sole, [0.02, 0.98], axis=0).mean(axis=0)
            # A skirt of hair may hang from the leg's bones along the whole flank.
            reach = np.append(skin.pivots[bones, 0], paw[0])
            near = np.abs(own[:, 0] - own[:, 0].clip(reach.min(), reach.max())) < 0.13 * back_height
            found[f"{word}_{name}"] = Leg(bones, own[near], paw)
    return [found[name] for name in LEGS]


def belly_height(skin: Skin, legs: list[Leg]) -> float:
    """Under the chest, just behind the elbows."""
    front, back = (legs[0].paw[0] + legs[1].paw[0]) / 2, (legs[2].paw[0] + legs[3].paw[0]) / 2
    trunk = skin.of(skin.sides() == 0)
    chest = trunk[np.abs((front - trunk[:, 0]) / (front - back) - 0.3) < 0.15]
    if not len(chest):
        raise UserError("it has no body between its legs.")
    return float(np.quantile(chest[:, 2], 0.01))


def _kinks_rad(pivots: Floats, paw: Floats) -> Floats:
    """How sharply a leg at rest bends at each joint."""
    order = np.argsort(-pivots[:, 2])
    steps = np.diff(np.vstack([pivots[order], paw]), axis=0)
    kinks = np.zeros(len(pivots))
    kinks[order[1:]] = np.abs(np.diff(np.arctan2(steps[:, 0], -steps[:, 2])))
    return kinks


def leg_points(
    skin: Skin, leg: Leg, front: bool, belly: float, back: float, bends_rad: Floats
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The points, and the reason for each doubt. `belly` and `back` are heights; `bends_rad` is each bone's swing."""
    pivots = skin.pivots[leg.bones]
    on_limb = np.array([np.linalg.norm(leg.centre_at(pivot[2]) - pivot) for pivot in pivots]) < 0.15 * back
    # A twist bone starts in mid-limb, and gives itself away by never bending.
    swings_rad = bends_rad[leg.bones] if front else np.maximum(bends_rad[leg.bones], _kinks_rad(pivots, leg.paw))
    bends = 0.3 + np.minimum(swings_rad, 0.3) / 0.3 * 0.7
    doubts = {}

    def joint(name: str, expected: float, below: float, above: float, lowest: float = 0) -> Floats:
        misses = (pivots[:, 2] - expected) / np.where(pivots[:, 2] < expected, below, above)
        scores = np.exp(-2 * misses**2) * bends * (1 + on_limb) * (np.abs(misses) < 1) * (pivots[:, 2] > lowest)
        if scores.max() > 0:
            return pivots[scores.argmax()]
        doubts[name] = "no joint of the rig is near it, so it is placed by usual proportions"
        return leg.centre_at(expected)

    belly = max(belly, 0.38 * back)  # a fleece or a skirt of hair hangs lower than the chest
    depth = back - belly
    elbow = belly + 0.1 * depth
    if front:  # cats and dogs carry the wrist low, hoofed animals half way up
        knee = joint("knee", 0.47 * elbow, 0.32 * elbow, 0.27 * elbow)
    else:
        knee = joint("knee", 0.63 * elbow, 0.3 * elbow, 0.27 * elbow)
    thigh = joint("thigh", elbow if front else belly + 0.17 * depth, 0.4 * depth, 0.28 * depth, knee[2] + 0.08 * back)
    # Artists set joints off centre to steer the bend.
    thigh = thigh + np.clip((leg.centre_at(thigh[2]) - thigh) / 2, -0.03 * back, 0.03 * back)
    return {"paw": leg.paw, "knee": leg.centre_at(knee[2]), "thigh": thigh}, doubts
