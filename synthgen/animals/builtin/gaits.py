"""Keyframe clips. They loop in place: a planted hoof moves backward at one constant speed.

Legs are solved in the side view, where a place is the complex number x + iz and a positive angle lifts the nose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.animals.builtin.bones import NECK, SPINE, TAIL, leg_bones
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.gait_description import Gait, Gaits
from synthgen.animals.builtin.shape import ramp
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS

FPS = 30
TURN = 2 * np.pi

# For each joint above the hoof: how readily it gives, its limits in degrees, and its share of the fold in a swing.
JOINTS = {
    "front": np.array(
        [[0.35, -28, 28, 0], [1.6, -45, 45, -0.2], [1.2, -35, 85, 0.6], [0.12, -140, 0, -1], [1.5, -80, 30, -0.55]]
    ),
    "back": np.array([[0.7, -50, 65, 0.25], [1.2, -65, 40, -0.45], [1.6, -25, 90, 0.6], [1.5, -85, 30, -0.65]]),
}
# The direction of each bone when the animal lies on its breast, in degrees from straight ahead.
FOLDED = {"front": (-55, -140, -22, -186, -195, -200), "back": (-28, -166, -4, -2, 0)}
OUTSTRETCHED = (-60, -115, -5, -3, -10, -25)
NECK_LOWERING = np.array([0.68, 0.24, 0.08, 0.0])
NECK_RAISING = np.array([0.5, 0.45, 0.15, -0.1])


@dataclass(frozen=True)
class Motion:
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


def _still(figure: Figure, seconds: float, frames: int) -> Motion:
    return Motion(seconds, np.zeros((frames + 1, len(figure.bones.names), 3)), np.zeros((frames + 1, 3)))


def _side(points: Floats) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 2]


def _carried(figure: Figure, motion: Motion, bone: int, place: np.ndarray) -> tuple[np.ndarray, Floats]:
    """Where a place on a bone goes in each frame, and the bone's pitch."""
    moved, pitch = np.full(len(motion.shift), place), np.zeros(len(motion.shift))
    while bone >= 0:
        pivot = _side(figure.bones.heads[bone])
        moved = pivot + (moved - pivot) * np.exp(1j * motion.angles[:, bone, 0])
        pitch = pitch + motion.angles[:, bone, 0]
        bone = figure.bones.parents[bone]
    return moved + _side(motion.shift), pitch


def _reach(figure: Figure, motion: Motion, leg: str, step: np.ndarray, fold: Floats, hoof_pitch: Floats) -> None:
    """Bend a leg so that its hoof is `step` from its place at rest."""
    chain = figure.bones.indices(*leg_bones(leg))
    joints = _side(figure.bones.heads[chain])
    top, pitch = _carried(figure, motion, figure.bones.parents[chain[0]], joints[0])
    give, low, high, folding = JOINTS[leg.split("_")[1]].T
    low, high = np.radians(low), np.radians(high)
    angles = np.clip(fold[:, None] * folding, low, high)
    for _ in range(60):
        segments = np.diff(joints) * np.exp(1j * (pitch[:, None] + angles.cumsum(axis=1)))
        levers = segments[:, ::-1].cumsum(axis=1)[:, ::-1]
        miss = joints[-1] + step - top - levers[:, 0]
        jacobian = np.stack([-levers.imag, levers.real], axis=1)
        # A joint stiffens near a limit, which keeps the motion smooth where clipping would jerk.
        eased = jacobian * (give * (0.02 + ramp(np.minimum(angles - low, high - angles), 0, 0.3)))[:, None]
        system = eased @ jacobian.swapaxes(1, 2) + 2e-4 * np.eye(2)
        pull = np.linalg.solve(system, np.stack([miss.real, miss.imag], axis=1)[..., None])
        change = (eased * pull).sum(axis=1)
        angles = np.clip(angles + change / np.maximum(1, np.abs(change).max(axis=1, keepdims=True) / 0.08), low, high)
    motion.angles[:, chain, 0] = np.c_[angles, hoof_pitch - pitch - angles.sum(axis=1)]


def _stand(figure: Figure, motion: Motion, steps: tuple[float, ...]) -> None:
    zero = np.zeros(len(motion.shift))
    for leg, step in zip(LEGS, steps, strict=True):
        _reach(figure, motion, leg, zero + step, zero, zero)


def _carry_head(
    figure: Figure, motion: Motion, neck: Floats | float, head: Floats | float, turn: Floats | float = 0
) -> None:
    """Raise the neck by `neck`, and leave the head pitched by `head` against the chest."""
    bones, raised = figure.bones.indices(*NECK, "head"), np.reshape(neck, (-1, 1))
    motion.angles[:, bones[:-1], 0] = raised * np.where(raised > 0, NECK_RAISING, NECK_LOWERING)
    motion.angles[:, bones[-1], 0] = np.subtract(head, neck)
    motion.angles[:, bones, 1] = np.reshape(turn, (-1, 1)) / len(bones)


def _swish(figure: Figure, motion: Motion, swing: float, beats: int, lift: float = 0) -> None:
    for number, bone in enumerate(figure.bones.indices(*TAIL)):
        wave = np.sin(TURN * beats * motion.phase - 0.7 * number)
        motion.angles[:, bone, 2] = swing * wave * (1 if number else 0.5)
        motion.angles[:, bone, 0] = -lift * ((0.7, 0.35, 0.0, -0.12, -0.1)[number] + 0.14 * wave)


def _flick_ears(figure: Figure, motion: Motion, amount: float) -> None:
    left, right = figure.bones.indices("left_ear", "right_ear")
    motion.angles[:, left, 1] = amount * np.sin(np.pi * motion.phase) ** 4
    motion.angles[:, right, 1] = -amount * np.cos(np.pi * motion.phase + 0.6) ** 4


def _idle(figure: Figure) -> Motion:
    motion = _still(figure, 4, 24)
    wave = np.sin(TURN * motion.phase)
    motion.shift[:, 0], motion.shift[:, 2] = 0.008 * wave, -0.006
    _carry_head(figure, motion, -0.14 + 0.14 * np.cos(TURN * motion.phase), -0.12 + 0.06 * wave, 0.25 * wave)
    _swish(figure, motion, 0.16, 2)
    _flick_ears(figure, motion, 0.7)
    _stand(figure, motion, (0.025, -0.03, -0.04, 0.07))
    return motion


def _alert(figure: Figure) -> Motion:
    motion = _still(figure, 4, 24)
    motion.shift[:, 2] = -0.004
    _carry_head(figure, motion, 0.38, 0.1, 0.55 * np.sin(TURN * motion.phase))
    _swish(figure, motion, 0.04, 1, 0.2)
    _stand(figure, motion, (0.0, 0.02, 0.02, -0.06))
    return motion


def _stoop(figure: Figure, motion: Motion, depth: Floats, wave: Floats) -> Floats:
    """Lower the neck and then, for those that cannot reach, the shoulders. Returns the nose's height."""
    head = figure.bones.names.index("head")
    nose = _side(figure.bones.tails[head])
    nod = np.radians(-66) - np.angle(nose - _side(figure.bones.heads[head]))
    tilt = 0.02 + 0.16 * depth
    motion.angles[:, figure.bones.indices(*SPINE), 0] = -tilt[:, None] * [0.5, 0.3, 0.9]
    motion.shift[:, 2] = -0.012 - 0.05 * ramp(depth, 0.7, 1)
    neck = -(1.0 if figure.paws else 1.5) * np.minimum(depth / 0.8, 1)
    _carry_head(figure, motion, neck, nod + 1.7 * tilt + 0.07 * wave**2, 0.16 * wave)
    return _carried(figure, motion, head, nose)[0].imag


def _graze(figure: Figure) -> Motion:
    # Try ever deeper stoops, one a frame, and keep the first that brings the muzzle to the grass.
    trial = _still(figure, 1, 100)
    heights = _stoop(figure, trial, trial.phase, 0 * trial.phase)
    depth = trial.phase[np.argmax(heights <= max(0.055, heights.min()))]
    motion = _still(figure, 4, 24)
    _stoop(figure, motion, np.full_like(motion.phase, depth), np.sin(TURN * motion.phase))
    _swish(figure, motion, 0.2, 2)
    _flick_ears(figure, motion, 0.6)
    _stand(figure, motion, (0.11, -0.12, -0.03, 0.1))
    return motion


def _lie(figure: Figure) -> Motion:
    motion = _still(figure, 4, 24)
    # The haunches sink further than the breast.
    slope = 0.12
    motion.angles[:, 0, 0] = slope
    motion.shift[:, 2] = -figure.belly_height - 0.015 + slope * figure.bones.heads[0, 0]
    wave = np.sin(TURN * motion.phase)
    _carry_head(figure, motion, 0.1 * np.cos(TURN * motion.phase), -0.12, 0.4 * wave)
    _flick_ears(figure, motion, 0.6)
    for leg in LEGS:
        side, end = leg.split("_")
        chain = figure.bones.indices(*leg_bones(leg))
        segments = _side(figure.bones.tails[chain] - figure.bones.heads[chain])
        directions = np.radians(OUTSTRETCHED if figure.paws and end == "front" else FOLDED[end])
        # Tilt each long bone just enough to keep its lower end above the ground.
        height = _carried(figure, motion, 0, _side(figure.bones.heads[chain[0]]))[0][0].imag
        for number, length in enumerate(np.abs(segments)):
            rise = np.clip((0.035 - height) / length, np.sin(directions[number]), 1)
            directions[number] = np.arcsin(rise) if np.cos(directions[number]) > 0 else -np.pi - np.arcsin(rise)
            height += rise * length
        pitches = directions - np.unwrap(np.angle(segments * 1j)) + np.pi / 2
        motion.angles[:, chain, 0] = np.diff(pitches, prepend=slope)
        motion.angles[:, chain[0 if end == "back" else 1], 1] = (1 if side == "left" else -1) * (
            0.4 if end == "back" else 0.05
        )
    # Long hair spreads on the ground.
    for name, sign in (("left_skirt", 1), ("right_skirt", -1)):
        if name in figure.bones.names:
            motion.angles[:, figure.bones.names.index(name), 2] = 1.35 * sign
    # The tail hangs to the ground, then lies along it.
    chain, pitch = figure.bones.indices(*TAIL), slope
    height = _carried(figure, motion, 0, _side(figure.bones.heads[chain[0]]))[0][0].imag
    for bone in chain:
        segment = _side(figure.bones.tails[bone] - figure.bones.heads[bone])
        rise = np.clip((0.05 - height) / abs(segment), segment.imag / abs(segment), 1)
        wanted = np.angle(np.exp(1j * (np.pi - np.arcsin(rise))) / segment)
        motion.angles[:, bone, 0], pitch, height = wanted - pitch, wanted, height + rise * abs(segment)
    return motion


def _travel(figure: Figure, gait: Gait, height_m: float) -> Motion:
    # Animals of any size move alike at equal Froude numbers; `seconds` is for one 1.5 m tall.
    frames = max(8, round(gait.seconds * np.sqrt(height_m / 1.5) * FPS))
    motion = _still(figure, frames / FPS, frames)
    phase = motion.phase
    front_middle = TURN * (phase - gait.footfalls[0] - gait.duty / 2)
    if gait.rock_deg:
        # One leap a stride: nose down over the front legs, and highest in the flight that follows.
        beat = TURN * (phase - np.mean(gait.footfalls[:2]) - gait.duty / 2)
        pitch, bounce, nod = -np.radians(gait.rock_deg) * np.cos(beat - 0.5), np.cos(beat - 2.2), -np.cos(beat)
        arch = 0.09 * np.cos(beat - 1.7)
    else:
        # Walkers vault over the planted leg, and trotters sink onto it.
        bounce, nod = np.cos(2 * front_middle) * (1 if gait.duty > 0.5 else -1), -0.4 * np.cos(2 * front_middle)
        pitch = arch = 0 * phase
    motion.angles[:, figure.bones.indices(*SPINE), 0] = np.stack([pitch + arch, -arch, -0.3 * arch], axis=1)
    motion.shift[:, 2] = gait.bounce * bounce - gait.crouch - 0.25 * pitch
    neck = np.radians(gait.neck_deg) + 0.11 * nod
    _carry_head(figure, motion, neck, 0.3 * neck)
    _swish(figure, motion, 0.07, 1, np.radians(gait.tail_deg))

    sweep = gait.stride * gait.duty
    for leg, landing in zip(LEGS, gait.footfalls, strict=True):
        since = (phase - landing) % 1
        swing = np.maximum(since - gait.duty, 0) / (1 - gait.duty)
        # The swing leaves and meets the ground moving backward, as the stance does.
        overshoot = min(gait.stride * (1 - gait.duty), 1.1) * swing * (1 - swing) * (1 - 2 * swing)
        forward = sweep * (0.5 - np.minimum(since / gait.duty, 1) + ramp(swing, 0, 1)) - overshoot
        front = leg.endswith("front")
        arc = np.sin(np.pi * swing**0.8).clip(0)
        fold = np.radians(gait.fold_deg) * arc**1.5
        curl = -np.radians(35 + 0.85 * gait.fold_deg) * np.sin(np.pi * swing**0.65) ** 2
        # A long foot must rise further to roll over its toe.
        hoof = figure.bones.names.index(f"{leg}_hoof")
        toe = _side(figure.bones.tails[hoof] - figure.bones.heads[hoof])
        rise = np.maximum(gait.lift * arc * (1 if front else 0.8), (toe - toe * np.exp(1j * curl)).imag)
        _reach(figure, motion, leg, forward + (-0.015 if front else 0.07) + 1j * rise, fold, curl)
    return motion


def clips(figure: Figure, gaits: Gaits, height_m: float) -> dict[str, Motion]:
    """Each is named after its role."""
    travelling = {name: _travel(figure, gait, height_m) for name, gait in gaits}
    return {"idle": _idle(figure), "graze": _graze(figure), **travelling, "lie": _lie(figure), "alert": _alert(figure)}
