"""Finds the four legs, from the skin of paired bones."""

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
    sides, centres = skin.sides, skin.centres
    stature = np.quantile(skin.points[:, 2], 0.8)
    found = {}
    for side, word in ((1, "left"), (-1, "right")):
        points = skin.of(sides == side)
        low = points[points[:, 2] < 0.25 * stature, 0]
        if len(low) < 20 or np.ptp(low) < 0.25 * stature:
            raise UserError("it does not stand on four legs with bones of their own.")
        ahead, behind = np.quantile(low, [0.95, 0.05])
        for end, other, name in ((ahead, behind, "front"), (behind, ahead, "back")):
            offsets = (centres[:, 0] - end) / (end - other)
            bones = (sides == side) & (offsets > -0.5) & (centres[:, 2] < stature)
            bones &= (offsets < 0.3) | (centres[:, 2] < 0.3 * stature)  # not a hanging ear
            own = skin.of(bones)
            if len(own) < 20 or own[:, 2].min() > 0.3 * stature:
                raise UserError(f"it has no {word} {name} leg near the ground.")
            sole = own[own[:, 2] < own[:, 2].min() + 0.05 * stature]
            paw = np.quantile(sole, [0.02, 0.98], axis=0).mean(axis=0)
            # A skirt of hair may hang from the leg's bones along the whole flank.
            reach = np.append(skin.pivots[bones, 0], paw[0])
            near = np.abs(own[:, 0] - own[:, 0].clip(reach.min(), reach.max())) < 0.13 * stature
            found[f"{word}_{name}"] = Leg(bones, own[near], paw)
    return [found[name] for name in LEGS]


def back_height(skin: Skin, legs: list[Leg]) -> float:
    """Half way between the front legs and the hind."""
    middle, wheelbase = np.mean([leg.paw[0] for leg in legs]), legs[0].paw[0] - legs[2].paw[0]
    barrel = skin.points[(np.abs(skin.points[:, 0] - middle) < 0.15 * wheelbase) & ~skin.hair]
    if len(barrel) < 50:
        raise UserError("it has no body between its legs.")
    return float(np.quantile(barrel[:, 2], 0.95))
