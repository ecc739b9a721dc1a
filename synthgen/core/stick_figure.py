"""ZebraPose's 27 points as a tree of sticks from the middle of the back, which every animal shares."""

from itertools import pairwise

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS, POINT, Skeleton

POINTS = len(POINT)
ROOT = POINT["body_middle"]
PAWS = [POINT[f"{leg}_paw"] for leg in LEGS]
TRUNK = [POINT[name] for name in ("back_front", "body_middle", "back_end", "tail_base")]
LENGTH_STICKS = 6.0  # about how long an animal is, in mean sticks

_CHAINS = (
    "body_middle back_front neck_start neck_end skull nose",
    "body_middle back_end tail_base tail_end",
    *(f"skull {side}_eye" for side in ("left", "right")),
    *(f"skull {side}_ear_base {side}_ear_tip" for side in ("left", "right")),
    *(f"{'back_front' if 'front' in leg else 'back_end'} {leg}_thigh {leg}_knee {leg}_paw" for leg in LEGS),
)
# Where each point's stick starts. The root's has no length.
STARTS = np.full(POINTS, ROOT)
# ON_THE_WAY[point, stick] is 1 for the sticks between the root and a point.
ON_THE_WAY = np.zeros((POINTS, POINTS), np.float32)
for _chain in _CHAINS:
    _points = [POINT[name] for name in _chain.split()]
    for _start, _end in pairwise(_points):
        STARTS[_end] = _start
        ON_THE_WAY[_end] = ON_THE_WAY[_start] + (np.arange(POINTS) == _end)


def sticks_of(joints: Floats) -> Floats:
    """The stick that ends at each point (..., 27, 3). `ON_THE_WAY @ sticks` joins them again, from the root."""
    return joints - joints[..., STARTS, :]


def size_of(joints: Floats) -> Floats:
    """The mean length of a stick in a sequence (..., T, 27, 3), which hardly depends on the pose."""
    return np.linalg.norm(sticks_of(joints), axis=-1).mean(axis=(-2, -1))


def leg_length(joints: Floats) -> float:
    """The mean length from the back to a paw, joint by joint, in a sequence (T, 27, 3)."""
    below_back = ON_THE_WAY[PAWS] * ~np.isin(np.arange(POINTS), TRUNK)
    return float((np.linalg.norm(sticks_of(joints), axis=-1) @ below_back.T).mean())


def headings_rad(joints: Floats) -> Floats:
    """Where the trunk points in each frame (T,), about +Z, without jumps."""
    x, y, _ = (joints[:, POINT["back_front"]] - joints[:, POINT["tail_base"]]).T
    return np.unwrap(np.arctan2(y, x))


def turned(joints: Floats, angles_rad: Floats) -> Floats:
    """Points (..., K, 3), each set turned about +Z by its angle (...)."""
    flat = (joints[..., 0] + 1j * joints[..., 1]) * np.exp(1j * angles_rad)[..., None]
    return np.stack([flat.real, flat.imag, joints[..., 2]], axis=-1)


def in_our_order(keypoints: Floats, skeleton: Skeleton) -> Floats:
    """A pose model's answers (..., K, 3) as our points (..., 27, 3). Those that it lacks are zeros."""
    ours = np.zeros((*keypoints.shape[:-2], POINTS, 3))
    for name, points in zip(skeleton.names, np.moveaxis(keypoints, -2, 0), strict=False):  # K is 0 with no pose
        if name in POINT:
            ours[..., POINT[name], :] = points
    return ours
