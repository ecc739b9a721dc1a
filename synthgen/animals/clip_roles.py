"""Guesses what a clip shows, from its name or else from how the animal moves."""

import re

import numpy as np

from synthgen.animals.anatomy import point_terms
from synthgen.core.animal import BakedAnimal, Clip
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import POINT
from synthgen.core.stick_figure import PAWS

# The first that matches wins, so "idle_eating" grazes and "run_jump" is no gallop.
ROLE_WORDS = {
    "other": "death|dead|die|dying|hit|hurt|injured|wounded|backwards?|back|strafe|to|start|stop|[ta]?pose|bind|"
    "bindpose|restpose|swim|swimming|bite|biting|dig|digging|shake|shaking|"
    "(attack|jump|rear|kick|fall|fly|fight|turn|fetch|bark|howl|roar|scratch|sneak|stalk|crouch|crawl|limp)(ing)?",
    "lie": "lie|lying|lay|laying|sleep|sleeping",
    "sit": "sit|sitting|seat",
    "walk": "walk|walking|amble",
    "graze": "graze|grazing|eat|eating|feed|feeding|drink|drinking",
    "sniff": "sniff|sniffing|smell",
    "trot": "trot|trotting|jog",
    "gallop": "gallop|galloping|run|running|canter|sprint",
    "alert": "alert|survey|look|looking|listen|watch",
    "idle": "idle|stand|standing|rest|breathe|breathing|wait",
}
MAX_TURN_RAD = np.radians(35)
MAX_RISE = 0.25  # of the height, between a clip's first pose and its last


def guess_roles(takes: dict[str, Floats], animal: BakedAnimal) -> dict[str, str]:
    """Each take holds its bones (F, B, 4, 4) in the body frame."""
    roles = {name: guess_role(name, posed, animal) for name, posed in takes.items()}
    if "walk" not in roles.values():  # artists often give a walk a trot's footfalls
        roles |= {name: "walk" for name, role in roles.items() if role == "trot" and not role_from_name(name)}
    named = {role for name, role in roles.items() if role_from_name(name)}
    # Beside a clip called "walk", one that walks under another name is doing something more.
    return {name: "other" if role in named and not role_from_name(name) else role for name, role in roles.items()}


def guess_role(name: str, posed: Floats, animal: BakedAnimal) -> str:
    named, seen = role_from_name(name), role_from_motion(posed, animal)
    if named == "other" or _goes_somewhere(posed, animal):
        return "other"
    if named in (None, "sit"):
        return seen if named in (None, seen) else "other"
    if named in ("idle", "alert") and seen in ("graze", "lie", "sit"):
        return seen
    return "idle" if named == "lie" and seen == "idle" else named


def _goes_somewhere(posed: Floats, animal: BakedAnimal) -> bool:
    """Whether it turns, gets up or lies down, and so cannot be played in a loop."""
    back = keypoint_tracks(posed[[0, -1]], animal)[:, [POINT["back_end"], POINT["back_front"]]]
    first, last = (complex(*spine[:2]) for spine in back[:, 1] - back[:, 0])
    height_m = animal.keypoints(animal.mesh.vertices_m)[POINT["back_front"], 2]
    rise = np.abs(back[1, :, 2] - back[0, :, 2]).max() / height_m
    return bool(abs(np.angle(last * first.conjugate())) > MAX_TURN_RAD or rise > MAX_RISE)


def role_from_name(name: str) -> str | None:
    words = re.findall("[a-z]+", name.lower())
    for role, known in ROLE_WORDS.items():
        # Clip names are lower-cased on reading, which runs "WalkSlow" together.
        if any(re.fullmatch(f"({known})(slow|fast|cycle|loop|forward|fwd|idle|react)?", word) for word in words):
            return role
    return None


def poses_of(clip: Clip, animal: BakedAnimal, max_count: int | None = None) -> Floats:
    """Its bones (F, B, 4, 4) in the body frame."""
    step = -(-len(clip.parent_from_bone) // max_count) if max_count else 1
    return np.array([animal.chain(local) for local in clip.parent_from_bone[::step]])


def keypoint_tracks(posed: Floats, animal: BakedAnimal) -> Floats:
    """(F, K, 3) from posed bones (F, B, 4, 4)."""
    return np.einsum("fbij,kbj->fki", (posed @ animal.bone_from_body)[:, :, :3], point_terms(animal), optimize=True)


def role_from_motion(posed: Floats, animal: BakedAnimal) -> str:
    index = animal.skeleton.index
    rest = animal.keypoints(animal.mesh.vertices_m)
    tracks = keypoint_tracks(posed, animal) / rest[index("back_front"), 2]
    back = tracks[:, [index("back_front"), index("back_end")]]
    paws = tracks[:, PAWS]
    back_heights = back[..., 2] / [1, rest[index("back_end"), 2] / rest[index("back_front"), 2]]
    if back_heights[:, 0].min() > 0.72 and back_heights[:, 1].max() < 0.62:
        return "sit"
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
