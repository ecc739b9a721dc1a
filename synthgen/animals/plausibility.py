"""Catches keypoints and clips that no quadruped could have, before they become wrong labels."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from synthgen.animals.clip_roles import keypoint_tracks, poses_of
from synthgen.animals.rig_file import RigFile
from synthgen.core.animal import GAITS, BakedAnimal, Clip
from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.core.skeleton import LEGS, POINT
from synthgen.core.stick_figure import PAWS

FRAMES = 24
MAX_SIZE_RATIO = 1.45
# As shares of the height at the withers:
MAX_LIFT = 0.25
MAX_TEAR = 0.6
MIN_STRIDE = 0.08


def checked(animal: BakedAnimal, rig: RigFile, rig_path: Path) -> tuple[BakedAnimal, dict[str, str]]:
    """The animal without the clips that fail, and the reason for each. Faulty points are refused."""
    if rig.unchecked:
        raise UserError(
            f"{rig_path}, unchecked: `synthgen rig` could not set this model up ({rig.unchecked}) "
            "Correct facing, up and the keypoints, then delete this line."
        )
    if faults := point_faults(animal):
        raise UserError(f"{rig_path}, keypoints: {listed(faults)}. Correct them, with the file's sheet as a guide.")
    rejected = clip_faults(animal)
    if len(rejected) == len(animal.clips):
        raise UserError(f"{rig_path}, clips: {listed(rejected)}. Add one that works, such as `rest: idle`.")
    return replace(animal, clips=tuple(clip for clip in animal.clips if clip.name not in rejected)), rejected


def listed(faults: dict[str, str]) -> str:
    return "; ".join(f"{name} {fault}" for name, fault in faults.items())


def point_faults(animal: BakedAnimal) -> dict[str, str]:
    """At rest. Each fault is the rest of a sentence that starts with the point's name."""
    at = dict(zip(animal.skeleton.names, animal.keypoints(animal.mesh.vertices_m), strict=True))
    height_m = at["back_front"][2]
    faults = {}

    def require_order(axis: int, relation: str, *names: str) -> None:
        for lesser, greater in pairwise(names):
            if at[greater][axis] <= at[lesser][axis]:
                faults[greater] = f"is not {relation} {lesser}"

    for leg in LEGS:
        top = "back_front" if "front" in leg else "back_end"
        require_order(2, "above", f"{leg}_paw", f"{leg}_knee", f"{leg}_thigh", top)
        if at[f"{leg}_paw"][2] > MAX_LIFT * height_m:
            faults[f"{leg}_paw"] = "is off the ground"
    for side in ("left", "right"):
        require_order(0, "ahead of", f"{side}_back_thigh", f"{side}_front_thigh")
    require_order(0, "ahead of", "back_end", "body_middle", "back_front", "nose")
    require_order(0, "ahead of", "tail_base", "body_middle")
    for part in ("front_thigh", "back_thigh", "eye", "ear_base"):
        require_order(1, "to the animal's left of", f"right_{part}", f"left_{part}")
    if _neck_is_reversed(np.array(list(at.values()))):
        faults["neck_start"] = "is nearer the skull than neck_end is"
    return faults


def _neck_is_reversed(points_m: Floats) -> bool:
    start, end = (
        points_m[..., POINT[name], :] - points_m[..., POINT["skull"], :] for name in ("neck_start", "neck_end")
    )
    return bool(np.mean(np.linalg.norm(start, axis=-1) < np.linalg.norm(end, axis=-1)) > 0.5)


def clip_faults(animal: BakedAnimal) -> dict[str, str]:
    """Each is the rest of a sentence that starts with the clip's name."""
    return {clip.name: fault for clip in animal.clips if (fault := _clip_fault(clip, animal))}


def _clip_fault(clip: Clip, animal: BakedAnimal) -> str | None:
    poses = poses_of(clip, animal, FRAMES)
    if not np.isfinite(poses).all():
        return "has bones with no position"
    rest_m, tracks_m = animal.keypoints(animal.mesh.vertices_m), keypoint_tracks(poses, animal)
    height_m = rest_m[POINT["back_front"], 2]
    sizes = _skeleton_length_m(tracks_m) / _skeleton_length_m(rest_m)
    if (ratio := max(sizes.max(), 1 / max(sizes.min(), 1e-9))) > MAX_SIZE_RATIO:
        return f"changes the animal's size {ratio:.1f} times"
    skins_m = np.array([animal.mesh.vertices_m, *map(animal.skin, poses[::4])])
    first, second = animal.mesh.triangles[:, :2].T
    edges_m = np.linalg.norm(skins_m[:, first] - skins_m[:, second], axis=2)
    if (edges_m - MAX_SIZE_RATIO * edges_m[0]).max() > MAX_TEAR * height_m:
        return "tears the skin"
    if clip.role == "other":  # a leap or a fall may do anything else
        return None
    if _neck_is_reversed(tracks_m):
        return "folds the neck back on itself"
    if clip.role == "lie":
        lowest_m = np.quantile(skins_m[1:, :, 2], 0.02, axis=1).min()
        return "does not lie on the ground" if abs(lowest_m) > MAX_LIFT * height_m else None
    return _footing_fault(clip.role, tracks_m / height_m)


def _skeleton_length_m(points_m: Floats) -> Floats:
    """Of the back and the four legs together."""
    links = [("back_front", "body_middle"), ("body_middle", "back_end")]
    links += [(f"{leg}_knee", f"{leg}_{joint}") for leg in LEGS for joint in ("thigh", "paw")]
    first, second = np.array([[POINT[name] for name in link] for link in links]).T
    return np.linalg.norm(points_m[..., first, :] - points_m[..., second, :], axis=-1).sum(axis=-1)


def _footing_fault(role: str, tracks: Floats) -> str | None:
    """`tracks` (F, K, 3) are in withers heights."""
    paws = tracks[:, PAWS]
    thighs = tracks[:, [POINT[f"{leg}_thigh"] for leg in LEGS], 2]
    if (
        np.mean(tracks[:, POINT["back_front"], 2] < np.maximum(thighs[:, :2].max(axis=1), paws[..., 2].mean(axis=1)))
        > 0.5
    ):
        return "does not keep the animal upright"
    lowest = paws[..., 2].min(axis=0).reshape(2, 2).min(axis=1)  # of the front pair, and of the hind
    if lowest.min() < -MAX_LIFT:
        return "sinks the feet into the ground"
    if (lowest.min() if role == "browse" else lowest.max()) > MAX_LIFT:
        return "never puts the feet on the ground"
    if role in GAITS and np.ptp(paws[..., 0], axis=0).max() < MIN_STRIDE:
        return f"is a {role} in which the legs do not move"
    return None
