"""What a lifter learns from: the studio's motions, on changed bodies, at any frame rate, from cameras of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, Ints
from synthgen.core.draws import log_uniforms
from synthgen.core.skeleton import LEGS, ZEBRAPOSE
from synthgen.core.stick_figure import ON_THE_WAY, POINTS, ROOT, headings_rad, size_of, sticks_of, turned
from synthgen.dataset.takes import Take
from synthgen.models.lifting.pose_errors import FLIP

FRAME_RATES = (5.0, 60.0)
DISTANCES = (12.0, 150.0)  # in sticks
HIGH_SHARE = 0.3  # of the cameras, as on a drone
# How far each part turns from where the clip has it, in radians of pitch and yaw, by the stick that it starts with.
SWAYS = {
    "back_front": (0.03, 0.08),
    "neck_end": (0.2, 0.2),
    "skull": (0.15, 0.15),
    "tail_end": (0.3, 0.3),
    **{
        f"{leg}_{joint}": (0.06 if joint == "thigh" else 0.12, 0.03)
        for leg in LEGS
        for joint in ("thigh", "knee", "paw")
    },
}
SWAYING = [ZEBRAPOSE.index(name) for name in SWAYS]
# The tail's length and the ears differ most between animals.
LENGTH_SPREADS = np.array([0.2 if "tail" in name or "ear" in name else 0.09 for name in ZEBRAPOSE.names])


@dataclass(frozen=True)
class Motions:
    """Every take's frames, end to end, facing +X from the root, with sticks that are 1 long on average."""

    joints: Floats  # (N, 27, 3)
    firsts: Ints  # (S,) each take's first frame
    counts: Ints
    frames_per_s: Floats

    @classmethod
    def of(cls, takes: Sequence[Take]) -> "Motions":
        counts = np.array([len(take.times_s) for take in takes])
        rates = [take.frames_per_s for take in takes]
        return cls(np.concatenate([upright(take) for take in takes]), counts.cumsum() - counts, counts, np.array(rates))

    def windows(self, count: int, frames: int, rng: Generator) -> tuple[Floats, Floats, Floats]:
        """2D points (B, T, 27, 2), the joints (B, T, 27, 3), and `cam_from_body` (B, T, 3, 3)."""
        takes, rates = rng.integers(len(self.firsts), size=count), log_uniforms(rng, FRAME_RATES, (count,))
        joints = varied(self.played(takes, rates, frames, rng), rng)
        points, cam_from_body = filmed(joints, HIGH_SHARE, rng)
        return points, joints.astype(np.float32), cam_from_body.astype(np.float32)

    def played(self, takes: Ints, frames_per_s: Floats, frames: int, rng: Generator) -> Floats:
        """A stretch of each take (B, T, 27, 3), half of them mirrored."""
        count, last, steps = len(takes), self.counts[takes] - 1, self.frames_per_s[takes] / frames_per_s
        # A take that is too short for the window plays on backwards.
        starts = rng.random(count) * np.maximum(last - steps * (frames - 1), 0)
        played = (starts[:, None] + steps[:, None] * np.arange(frames)) % np.maximum(2 * last[:, None], 1e-9)
        places = last[:, None] - np.abs(last[:, None] - played)
        before, after = (self.firsts[takes, None] + edge(places).astype(int) for edge in (np.floor, np.ceil))
        shares = (places % 1)[..., None, None].astype(np.float32)
        joints = self.joints[before] * (1 - shares) + self.joints[after] * shares
        mirrored = rng.random(count) < 0.5
        joints[mirrored] = joints[mirrored][:, :, FLIP] * [1, -1, 1]
        return joints


def upright(take: Take) -> Floats:
    joints = take.joints_world_m - take.joints_world_m[:, [ROOT]]
    return (turned(joints, -headings_rad(joints).mean()) / size_of(joints)).astype(np.float32)


def varied(joints: Floats, rng: Generator) -> Floats:
    """Other proportions, points placed as another rigger would, and limbs that stray from the clip."""
    count, frames = joints.shape[:2]

    def symmetric(values: Floats) -> Floats:
        return (values + values[:, :, FLIP] * [1, -1, 1][: values.shape[-1]]) / np.sqrt(2)

    sticks = sticks_of(joints + symmetric(rng.normal(0, 0.04, (count, 1, POINTS, 3))))
    sticks *= np.exp(LENGTH_SPREADS[:, None] * symmetric(rng.standard_normal((count, 1, POINTS, 1))))
    ends = rng.standard_normal((2, count, 1, len(SWAYS), 2)) * list(SWAYS.values()) * rng.random((count, 1, 1, 1)) * 1.5
    waves = np.sin(
        rng.uniform(0, 0.5, (count, 1, 1, 1)) * np.arange(frames)[:, None, None] + 3 * rng.random(ends[1].shape)
    )
    pitch, yaw = np.moveaxis(ON_THE_WAY[:, SWAYING] @ (ends[0] + 0.7 * ends[1] * waves).astype(np.float32), -1, 0)
    x, y, z = np.moveaxis(sticks, -1, 0)
    x, z = x * np.cos(pitch) + z * np.sin(pitch), z * np.cos(pitch) - x * np.sin(pitch)
    x, y = x * np.cos(yaw) - y * np.sin(yaw), y * np.cos(yaw) + x * np.sin(yaw)
    joints = ON_THE_WAY @ np.stack([x, y, z], axis=-1) * np.exp(rng.normal(0, (0.05, 0.1, 0.05), (count, 1, 1, 3)))
    return joints - joints.mean(axis=2, keepdims=True)


def filmed(joints: Floats, high_share: float, rng: Generator) -> tuple[Floats, Floats]:
    """2D points (B, T, 27, 2) at about the scale of the joints, and `cam_from_body` (B, T, 3, 3)."""
    count, frames = joints.shape[:2]
    cam_from_body = _cameras(count, frames, high_share, rng)
    joints_cam = joints @ cam_from_body.swapaxes(-1, -2)
    distances = log_uniforms(rng, DISTANCES, (count, 1, 1, 1))
    approach = 1 + rng.normal(0, 0.04, (count, 1, 1, 1)) * np.linspace(-1, 1, frames)[:, None, None]
    return joints_cam[..., :2] * distances / np.maximum(joints_cam[..., 2:] + distances * approach, 1), cam_from_body


def _cameras(count: int, frames: int, high_share: float, rng: Generator) -> Floats:
    """Rotations (B, T, 3, 3) of cameras that look at the animal, some of them while it turns."""
    drift = rng.laplace(0, 0.15, (count, 1)) * np.linspace(-1, 1, frames)
    yaw = rng.uniform(0, 2 * np.pi, (count, 1)) + drift
    high = rng.random((count, 1)) < high_share
    pitch = np.radians(np.where(high, rng.uniform(15, 89, high.shape), rng.triangular(-8, 5, 35, high.shape)))
    right = np.stack([np.sin(yaw), -np.cos(yaw), 0 * yaw], axis=-1)
    forward = np.stack([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), -np.sin(pitch) + 0 * yaw], axis=-1)
    down, roll = np.cross(forward, right), rng.normal(0, 0.06, (count, 1, 1))
    return np.stack(
        [np.cos(roll) * right + np.sin(roll) * down, np.cos(roll) * down - np.sin(roll) * right, forward], 2
    )
