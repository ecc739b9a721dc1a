"""A looping clip of a built-in body, and where it puts bones and skin.

Limbs are solved in the side view, where a place is the complex number x + iz and a positive angle lifts the nose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.animals.builtin.figure import Figure
from synthgen.core.arrays import Floats, Ints

TURN = 2 * np.pi


@dataclass(frozen=True)
class Keyframes:
    """Evenly spaced frames, the last the same as the first."""

    seconds: float
    angles: Floats  # (F, B, 3): pitch, turn to the left and roll against the parent, about the body's axes at rest
    shift: Floats  # (F, 3) of the root

    @property
    def phase(self) -> Floats:
        return np.linspace(0, 1, len(self.shift))

    def rotations(self) -> Floats:
        """(F, B, 3, 3)"""
        turns = Rotation.from_euler("yzx", self.angles.reshape(-1, 3) * [-1, 1, 1])
        return turns.as_matrix().reshape(*self.angles.shape, 3)


def at_rest(figure: Figure, seconds: float, count: int) -> Keyframes:
    return Keyframes(seconds, np.zeros((count + 1, len(figure.bones.names), 3)), np.zeros((count + 1, 3)))


def side_view(points: Floats) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 2]


def carried(figure: Figure, frames: Keyframes, bone: int, place: np.ndarray) -> tuple[np.ndarray, Floats]:
    """Where a place on a bone goes in each frame, and the bone's pitch."""
    moved, pitch = np.full(len(frames.shift), place), np.zeros(len(frames.shift))
    while bone >= 0:
        pivot = side_view(figure.bones.heads[bone])
        moved = pivot + (moved - pivot) * np.exp(1j * frames.angles[:, bone, 0])
        pitch = pitch + frames.angles[:, bone, 0]
        bone = figure.bones.parents[bone]
    return moved + side_view(frames.shift), pitch


def posed_points(figure: Figure, frames: Keyframes, vertices: Ints | slice = slice(None)) -> Floats:
    """(F, N, 3)"""
    posed = np.tile(np.eye(4), (*frames.angles.shape[:2], 1, 1))
    posed[..., :3, :3] = frames.rotations()
    posed[..., :3, 3] = figure.bones.heads - np.einsum("fbij,bj->fbi", posed[..., :3, :3], figure.bones.heads)
    posed[:, 0, :3, 3] += frames.shift
    for bone, parent in enumerate(figure.bones.parents[1:], start=1):
        posed[:, bone] = posed[:, parent] @ posed[:, bone]
    moves = (figure.weights[vertices] @ posed.reshape(len(posed), -1, 16)).reshape(len(posed), -1, 4, 4)
    return np.einsum("fvij,vj->fvi", moves[..., :3, :3], figure.points[vertices]) + moves[..., :3, 3]
