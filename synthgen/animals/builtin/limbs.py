"""Poses one part of a body at a time: a leg, the neck, the tail, the ears or an elephant's trunk."""

from collections.abc import Sequence

import numpy as np

from synthgen.animals.builtin.bones import NECK, PROBOSCIS, TAIL, leg_bones
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.gait_description import TrunkShape
from synthgen.animals.builtin.keyframes import TURN, Keyframes, carried, posed_points, side_view
from synthgen.animals.builtin.shape import ramp
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS

# For each joint above the hoof: how readily it gives, its limits in degrees, and its share of the fold in a swing.
JOINTS = {
    "front": np.array(
        [[0.35, -28, 28, 0], [1.6, -45, 45, -0.2], [1.2, -35, 85, 0.6], [0.12, -140, 0, -1], [1.5, -80, 30, -0.55]]
    ),
    "back": np.array([[0.7, -50, 65, 0.25], [1.2, -65, 40, -0.45], [1.6, -25, 90, 0.6], [1.5, -85, 30, -0.65]]),
}
NECK_LOWERING = np.array([0.68, 0.24, 0.08, 0.0])
NECK_RAISING = np.array([0.5, 0.45, 0.15, -0.1])


def reach(
    figure: Figure, frames: Keyframes, legs: Sequence[str], steps: np.ndarray, folds: Floats, hoof_pitches: Floats
) -> Floats:
    """Bend legs, all front or all back, so that each hoof is its step from its place at rest.

    The arrays are (legs, frames), as is the result: by how far each hoof falls short.
    """
    chains = [figure.bones.indices(*leg_bones(leg)) for leg in legs]
    joints = side_view(figure.bones.heads[chains])
    carriers = zip(chains, joints[:, 0], strict=True)
    moved = [carried(figure, frames, figure.bones.parents[chain[0]], joint) for chain, joint in carriers]
    tops, pitch = (np.array(column) for column in zip(*moved, strict=True))
    give, low, high, folding = JOINTS[legs[0].split("_")[1]].T
    low, high = np.radians(low), np.radians(high)
    angles = np.clip(folds[..., None] * folding, low, high)
    at_rest, wanted, damping = np.diff(joints)[:, None], joints[:, -1:] + steps - tops, 2e-4 * np.eye(2)
    for _ in range(60):
        segments = at_rest * np.exp(1j * (pitch[..., None] + angles.cumsum(axis=-1)))
        levers = segments[..., ::-1].cumsum(axis=-1)[..., ::-1]
        miss = wanted - levers[..., 0]
        jacobian = np.stack([-levers.imag, levers.real], axis=-2)
        # A joint stiffens near a limit, which keeps the motion smooth where clipping would jerk.
        eased = jacobian * (give * (0.02 + ramp(np.minimum(angles - low, high - angles), 0, 0.3)))[..., None, :]
        system = eased @ jacobian.swapaxes(-1, -2) + damping
        pull = np.linalg.solve(system, np.stack([miss.real, miss.imag], axis=-1)[..., None])
        change = (eased * pull).sum(axis=-2)
        angles = (angles + change / np.maximum(1, np.abs(change).max(axis=-1, keepdims=True) / 0.08)).clip(low, high)
    hooves = hoof_pitches - pitch - angles.sum(axis=-1)
    frames.angles[:, chains, 0] = np.dstack([angles, hooves]).swapaxes(0, 1)
    return np.abs(miss)


def reach_all(figure: Figure, frames: Keyframes, steps: np.ndarray, folds: Floats, hoof_pitches: Floats) -> Floats:
    """As `reach`, for all four legs. A pair costs little more than one leg."""
    pairs = slice(2), slice(2, 4)
    return np.vstack(
        [reach(figure, frames, LEGS[pair], steps[pair], folds[pair], hoof_pitches[pair]) for pair in pairs]
    )


def stand(figure: Figure, frames: Keyframes, steps: tuple[float, ...]) -> None:
    zero = np.zeros((len(LEGS), len(frames.shift)))
    reach_all(figure, frames, zero + np.array(steps)[:, None], zero, zero)


def carry_head(
    figure: Figure, frames: Keyframes, neck: Floats | float, head: Floats | float, turn: Floats | float = 0
) -> None:
    """Raise the neck by `neck`, and leave the head pitched by `head` against the chest."""
    bones, raised = figure.bones.indices(*NECK, "head"), np.reshape(neck, (-1, 1))
    frames.angles[:, bones[:-1], 0] = raised * np.where(raised > 0, NECK_RAISING, NECK_LOWERING)
    frames.angles[:, bones[-1], 0] = np.subtract(head, neck)
    frames.angles[:, bones, 1] = np.reshape(turn, (-1, 1)) / len(bones)


def swish(figure: Figure, frames: Keyframes, swing: float, beats: int, lift: float = 0) -> None:
    for number, bone in enumerate(figure.bones.indices(*TAIL)):
        wave = np.sin(TURN * beats * frames.phase - 0.7 * number)
        frames.angles[:, bone, 2] = swing * wave * (1 if number else 0.5)
        frames.angles[:, bone, 0] = -lift * ((0.7, 0.35, 0.0, -0.12, -0.1)[number] + 0.14 * wave)


def flick_ears(figure: Figure, frames: Keyframes, amount: float) -> None:
    left, right = figure.bones.indices("left_ear", "right_ear")
    frames.angles[:, left, 1] = amount * np.sin(np.pi * frames.phase) ** 4
    frames.angles[:, right, 1] = -amount * np.cos(np.pi * frames.phase + 0.6) ** 4


def fan_ears(figure: Figure, frames: Keyframes, spread: bool) -> None:
    """Flat ears lie close to the shoulders, so they swing only outward. An alarmed elephant holds them out."""
    swing = (1 - np.cos(TURN * frames.phase)) / 2
    outward = 0.55 + 0.4 * swing if spread else 0.6 * swing**2
    frames.angles[:, figure.bones.indices("left_ear", "right_ear"), 1] = outward[:, None] * [-1, 1]


def lowest(figure: Figure, frames: Keyframes, *bones: str) -> Floats:
    """In each frame, the height of the lowest skin that these bones carry."""
    vertices = np.flatnonzero(figure.weights[:, figure.bones.indices(*bones)].sum(axis=1) > 0.5)
    return posed_points(figure, frames, vertices[:: len(vertices) // 300 + 1])[..., 2].min(axis=1)


def shape_trunk(figure: Figure, frames: Keyframes, shapes: tuple[TrunkShape, TrunkShape] | None = None) -> None:
    """Move an elephant's trunk to and fro between two shapes. Without them it hangs as at rest, and swings."""
    if PROBOSCIS[0] not in figure.bones.names:
        return
    chain = figure.bones.indices(*PROBOSCIS)
    along = np.linspace(0, 1, len(chain))
    wave = np.sin(TURN * frames.phase[:, None] - 1.5 * along)
    at_rest_rad = np.angle(side_view(figure.bones.tails[chain] - figure.bones.heads[chain]) * 1j) - np.pi / 2
    first, second = at_rest_rad + 0.3 * along, at_rest_rad - 0.9 * along**2
    if shapes:
        first, second = (np.radians(np.interp(along, np.linspace(0, 1, len(shape)), shape)) for shape in shapes)
    pitches = first + (second - first) * (1 + wave) / 2 - at_rest_rad
    head_pitch = carried(figure, frames, figure.bones.parents[chain[0]], np.array(0j))[1]
    # The root is part of the face, and mostly keeps to it.
    pitches[:, 0] += 0.6 * (head_pitch - pitches[:, 0])
    frames.angles[:, chain, 0] = np.diff(pitches, axis=1, prepend=head_pitch[:, None])
    frames.angles[:, chain, 2] = 0.1 * along * np.cos(TURN * frames.phase[:, None] - along)


def keep_above_ground(figure: Figure, frames: Keyframes, bones: tuple[str, ...], clearance: float) -> None:
    """Lay a tail or a trunk along the ground where it would pierce it."""
    chain = figure.bones.indices(*bones)
    for bone, after in zip(chain, [*chain[1:], None], strict=True):
        start, end = (
            carried(figure, frames, bone, side_view(ends[bone]))[0] for ends in (figure.bones.heads, figure.bones.tails)
        )
        segment, outward = end - start, 1 if figure.bones.heads[chain[0], 0] > 0 else -1
        rise = np.clip((clearance - start.imag) / np.abs(segment), -1, 1)
        wanted = outward * np.sqrt(1 - rise**2) + 1j * rise
        change = np.where(end.imag < clearance, np.angle(wanted / segment), 0)
        frames.angles[:, bone, 0] += change
        if after is not None:
            frames.angles[:, after, 0] -= change
