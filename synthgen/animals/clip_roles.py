"""Guesses what a clip shows, from its name or else from how the animal moves."""

import re

import numpy as np

from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS

# The first that matches wins, so "idle_eating" grazes and "run_jump" is no gallop.
ROLE_WORDS = {
    "other": "death|dead|die|dying|attack|hit|jump|rear|kick|fall|swim|bite|fight|turn|backwards?|to|tpose|bind|sit",
    "lie": "lie|lying|lay|laying|sleep|sleeping",
    "walk": "walk|walking|amble|sneak|stalk",
    "graze": "graze|grazing|eat|eating|feed|feeding|drink|drinking",
    "trot": "trot|trotting|jog",
    "gallop": "gallop|galloping|run|running|canter|sprint",
    "alert": "alert|survey|look|looking|listen|watch",
    "idle": "idle|stand|standing|rest|breathe|breathing|wait",
}


def guess_role(name: str, posed: Floats, animal: BakedAnimal) -> str:
    """`posed` holds the clip's bones (F, B, 4, 4) in the body frame."""
    named = role_from_name(name)
    if named not in (None, "idle"):
        return named
    seen = role_from_motion(posed, animal)
    return "idle" if named and seen not in ("graze", "lie") else seen


def role_from_name(name: str) -> str | None:
    words = re.findall("[a-z]+", name.lower())
    for role, known in ROLE_WORDS.items():
        # Clip names are lower-cased on reading, which runs "WalkSlow" together.
        if any(re.fullmatch(f"({known})(slow|fast|cycle|loop|forward|fwd|idle|react)?", word) for word in words):
            return role
    return None


def keypoint_tracks(posed: Floats, animal: BakedAnimal) -> Floats:
    """(F, K, 3) from posed bones (F, B, 4, 4)."""
    rest = np.column_stack([animal.mesh.vertices_m, np.ones(len(animal.weights))])
    pulls = np.array([animal.weights[group].T @ rest[group] / len(group) for group in animal.keypoint_groups])
    return np.einsum("fbij,kbj->fki", (posed @ animal.bone_from_body)[:, :, :3], pulls, optimize=True)


def role_from_motion(posed: Floats, animal: BakedAnimal) -> str:
    index = animal.skeleton.index
    rest = animal.keypoints(animal.mesh.vertices_m)
    tracks = keypoint_tracks(posed, animal) / rest[index("back_front"), 2]
    back = tracks[:, [index("back_front"), index("back_end")]]
    paws = tracks[:, [index(f"{leg}_paw") for leg in LEGS]]
    back_heights = back[..., 2] / [1, rest[index("back_end"), 2] / rest[index("back_front"), 2]]
    if back_heights.max() < 0.72:
        return "lie" if (back[..., 2].mean() - paws[..., 2].mean()) > 0.2 else "other"  # else flat on its side
    rears = np.abs(back_heights[:, 0] - back_heights[:, 1]).max() > 0.3
    if rears or back_heights.min() < 0.6 or back_heights.max() > 1.35:
        return "other"
    strides = paws[..., 0] - back[..., 0].mean(axis=1, keepdims=True)
    if np.ptp(paws, axis=0).max() < 0.15:
        return "graze" if np.mean(tracks[:, index("nose"), 2] < 0.35) > 0.3 else "idle"
    strides = strides - strides.mean(axis=0)
    if np.ptp(strides, axis=0).min() < 0.15 or np.abs(strides[0] - strides[-1]).max() > 0.1:
        return "other"
    # How nearly two legs swing together: 1 in step, -1 in turn.
    together = np.corrcoef(strides.T)
    if (together[0, 1] + together[2, 3]) / 2 > -0.45:
        return "gallop"
    return "trot" if (together[0, 3] + together[1, 2]) / 2 > 0.85 else "walk"
