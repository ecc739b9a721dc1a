"""Errors of 3D joints: MPJPE, and PA-MPJPE, which leaves out those of place, turn and size."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.rotations import nearest_rotations
from synthgen.core.stick_figure import ROOT, size_of
from synthgen.dataset.takes import Take


def mpjpe(found: Floats, truth: Floats) -> Floats:
    """Each frame's mean distance (T,) between root-relative joints (T, 27, 3).

    One camera cannot tell a large animal from a near one, so the sequence is first given the true size.
    """
    found = found * size_of(truth) / max(float(size_of(found)), 1e-9)
    return np.linalg.norm((found - found[:, [ROOT]]) - (truth - truth[:, [ROOT]]), axis=-1).mean(axis=-1)


def pa_mpjpe(found: Floats, truth: Floats) -> Floats:
    """The same after moving, turning and scaling each frame onto the truth. A mirror image stays wrong."""
    found, truth = (joints - joints.mean(axis=-2, keepdims=True) for joints in (found, truth))
    found = found @ nearest_rotations(found.swapaxes(-1, -2) @ truth)
    scales = (found * truth).sum(axis=(-2, -1), keepdims=True) / (found**2).sum(axis=(-2, -1), keepdims=True).clip(
        1e-12
    )
    return np.linalg.norm(scales * found - truth, axis=-1).mean(axis=-1)


def joint_scores(
    takes: Sequence[Take],
    found: Sequence[Floats],
    mean_poses: Mapping[str, Floats],
    seen_clips: Collection[str],
    seen_bodies: Collection[str],
) -> dict[str, float]:
    """Means over frames, as shares of the body's length unless the name ends in `_mm`.

    `found` are in each take's camera axes. A group that has no take has no scores.
    """
    errors_m = [
        {
            "mpjpe": mpjpe(joints, take.joints_cam_m),
            "pa_mpjpe": pa_mpjpe(joints, take.joints_cam_m),
            "pa_mpjpe_mean_pose": pa_mpjpe(mean_poses[take.species], take.joints_cam_m),
        }
        for take, joints in zip(takes, found, strict=True)
    ]
    groups = {
        "": [True] * len(takes),
        "_unseen_clips": [take.clip not in seen_clips for take in takes],
        "_unseen_bodies": [take.body not in seen_bodies for take in takes],
    }
    scores = {}
    for suffix, members in groups.items():
        chosen = np.flatnonzero(members).tolist()
        for name in errors_m[0] if chosen else ():
            shares = np.concatenate([errors_m[index][name] / takes[index].body_length_m for index in chosen])
            scores[name + suffix] = round(float(shares.mean()), 4)
    for name in ("mpjpe", "pa_mpjpe"):
        scores[f"{name}_mm"] = round(1000 * float(np.concatenate([errors[name] for errors in errors_m]).mean()), 1)
    return scores
