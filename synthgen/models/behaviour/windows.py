"""What a behaviour model learns from: the studio's clips, one fading into another, carried over the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, Ints
from synthgen.core.behaviours import BEHAVIOURS, MOVING
from synthgen.core.draws import log_uniforms
from synthgen.core.stick_figure import LENGTH_STICKS, PAWS
from synthgen.dataset.takes import Take
from synthgen.models.behaviour.network import FRAMES_PER_S, features_of
from synthgen.models.lifting.pose_errors import PoseErrors
from synthgen.models.lifting.windows import Motions, filmed, varied
from synthgen.models.tracking.footing import find_footing
from synthgen.models.tracking.trails import rates

FRAMES = 20
# How often each behaviour is drawn, and how fast its clips are played.
SHARES = {"graze": 0.25, "stand": 0.27, "walk": 0.26, "run": 0.14, "lie": 0.08}
PACES = {"walk": (0.3, 1.8), "run": (0.8, 1.3)}
CHANGING_SHARE, FADES_S = 0.3, (0.25, 0.8)
HIGH_SHARE = 0.6  # of the cameras, as on a drone
SLOW_FOOTAGE_SHARE = 0.3  # has half of the frames, and the others are interpolated
POSELESS_SHARE = 0.12  # as for an animal too small for keypoints
UNTRACKED_SHARE = 0.05  # the camera follows the animal over ground with no texture, so it seems not to move
# In lengths of the box: its jitter, and the speed that an error in the camera's motion gives it.
JITTERS, DRIFTS_PER_S = (0.004, 0.04), (0.005, 0.12)
BOX_MARGINS = (1.0, 1.25)  # a box is larger than the keypoints in it


@dataclass(frozen=True)
class Activities:
    motions: Motions
    behaviours: Ints  # (S,) each take's, in BEHAVIOURS
    speeds: Floats  # (S,) over the ground, in sticks a second
    successors: Floats  # (S, S) for each take, the summed probabilities of those that may follow it

    @classmethod
    def of(cls, takes: Sequence[Take]) -> "Activities":
        motions = Motions.of(takes)
        speeds = [
            find_footing(joints[:, PAWS, 0] / LENGTH_STICKS, rate).speeds.mean() if take.behaviour in MOVING else 0
            for take, joints, rate in zip(
                takes, np.split(motions.joints, motions.firsts[1:]), motions.frames_per_s, strict=True
            )
        ]
        behaviours = np.array([BEHAVIOURS.index(take.behaviour) for take in takes])
        species = np.array([take.species for take in takes])
        weights = _weights(behaviours) * (species[:, None] == species)
        successors = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
        return cls(motions, behaviours, LENGTH_STICKS * np.array(speeds), successors)

    def windows(self, count: int, errors: PoseErrors, rng: Generator) -> tuple[Floats, Ints]:
        """The network's input (B, T, FEATURES), and each frame's behaviour (B, T)."""
        joints, speeds, behaviours = self._changing(count, rng)
        points, cam_from_body = filmed(varied(joints, rng), HIGH_SHARE, rng)
        lengths = np.ptp(points, axis=2).max(axis=2).mean(axis=1) * rng.uniform(*BOX_MARGINS, count)
        has_pose = rng.random(count) > POSELESS_SHARE
        is_tracked = (rng.random(count) > UNTRACKED_SHARE) | ~has_pose
        velocities = cam_from_body[..., :2, 0] * (speeds * np.where(is_tracked, 1 / lengths, 0)[:, None])[..., None]
        jitter = log_uniforms(rng, JITTERS, (count, 1)) * rng.standard_normal((FRAMES, count, 2))
        drift = log_uniforms(rng, DRIFTS_PER_S, (count, 1, 1)) * rng.standard_normal((count, 1, 2))
        found = errors.imitate(points, rng, harder=True)
        found[~has_pose] = 0
        is_slow = rng.random(count) < SLOW_FOOTAGE_SHARE
        found[is_slow, 1:-1:2] = (found[is_slow, :-2:2] + found[is_slow, 2::2]) / 2
        return features_of(found, velocities + drift + rates(jitter, FRAMES_PER_S).swapaxes(0, 1)), behaviours

    def _changing(self, count: int, rng: Generator) -> tuple[Floats, Floats, Ints]:
        """Joints (B, T, 27, 3), speeds and behaviours (B, T). Some windows go from one clip to another."""
        weights = _weights(self.behaviours)
        first = rng.choice(len(weights), count, p=weights / weights.sum())
        takes = np.concatenate([first, (self.successors[first] >= rng.random((count, 1))).argmax(axis=1)])
        paces = rng.uniform(*np.array([PACES.get(name, (0.7, 1.3)) for name in BEHAVIOURS])[self.behaviours[takes]].T)
        before, after = np.split(self.motions.played(takes, FRAMES_PER_S / paces, FRAMES, rng), 2)
        starts = np.where(rng.random(count) < CHANGING_SHARE, rng.uniform(-2, FRAMES, count), FRAMES)[:, None]
        shares = ((np.arange(FRAMES) - starts) / (FRAMES_PER_S * rng.uniform(*FADES_S, (count, 1)))).clip(0, 1)
        speeds, behaviours = (self.speeds[takes] * paces).reshape(2, -1, 1), self.behaviours[takes].reshape(2, -1, 1)
        return (
            before + shares[..., None, None].astype(np.float32) * (after - before),
            speeds[0] + shares * (speeds[1] - speeds[0]),
            np.where(shares > 0.25, behaviours[1], behaviours[0]),
        )


def _weights(behaviours: Ints) -> Floats:
    return np.array([SHARES[name] for name in BEHAVIOURS])[behaviours] / np.bincount(behaviours)[behaviours]
