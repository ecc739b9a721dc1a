"""Clips that stay in one place. Each is solved for the body at hand, so that feet and nose meet the ground."""

import numpy as np

from synthgen.animals.builtin.bones import SPINE, TAIL, leg_bones
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.gait_description import Carriage, Lying, Stoop
from synthgen.animals.builtin.keyframes import TURN, Keyframes, at_rest, carried, posed_points, side_view
from synthgen.animals.builtin.limbs import carry_head, flick_ears, lowest, reach, shape_trunk, stand, swish
from synthgen.animals.builtin.shape import ramp
from synthgen.core.arrays import Floats
from synthgen.core.skeleton import LEGS

# The direction of each bone when the animal lies on its breast, in degrees from straight ahead.
FOLDED = {"front": (-55, -140, -22, -186, -195, -200), "back": (-28, -166, -4, -2, 0)}
OUTSTRETCHED = (-60, -115, -5, -3, -10, -25)
KNEELING = (-60, -172, -178, -180, -185)
TRIALS = 100
MAX_SEATED_PITCH_RAD = 0.84
FLESH_GIVE = 0.02  # how far a resting animal's flesh flattens
CHIN_CLEARANCE = -0.045  # how much lower than the nose's bone a chin, horn or tusk may go


def idle(figure: Figure, suppleness: float) -> Keyframes:
    frames = at_rest(figure, 4, 24)
    wave = np.sin(TURN * frames.phase)
    frames.shift[:, 0], frames.shift[:, 2] = 0.008 * wave, -0.006
    neck = -0.14 + 0.14 * np.cos(TURN * frames.phase)
    carry_head(figure, frames, *(suppleness * angle for angle in (neck, -0.12 + 0.06 * wave, 0.25 * wave)))
    swish(figure, frames, 0.16, 2)
    flick_ears(figure, frames, 0.7)
    shape_trunk(figure, frames)
    stand(figure, frames, (0.025, -0.03, -0.04, 0.07))
    return frames


def alert(figure: Figure, suppleness: float) -> Keyframes:
    frames = at_rest(figure, 4, 24)
    frames.shift[:, 2] = -0.004
    carry_head(figure, frames, suppleness * 0.38, 0.1, suppleness * 0.55 * np.sin(TURN * frames.phase))
    swish(figure, frames, 0.04, 1, 0.2)
    shape_trunk(figure, frames)
    stand(figure, frames, (0.0, 0.02, 0.02, -0.06))
    return frames


def _nod_to(figure: Figure, face_deg: float) -> float:
    """The pitch that turns the line from poll to nose to this direction."""
    head = figure.bones.names.index("head")
    return np.radians(face_deg) - np.angle(side_view(figure.bones.tails[head]) - side_view(figure.bones.heads[head]))


def _lower(figure: Figure, frames: Keyframes, posture: Stoop, depth: Floats, wave: Floats) -> Floats:
    """`depth` runs from 0, upright, to 1. Returns the nose's height."""
    head = figure.bones.names.index("head")
    tilt = 0.02 + posture.tilt_rad * np.maximum(depth, 0)
    frames.angles[:, figure.bones.indices(*SPINE), 0] = -tilt[:, None] * [0.5, 0.3, 0.9]
    frames.shift[:, 2] = -0.012 - posture.sink * ramp(depth, 0.7, 1)
    neck = -posture.neck_rad * np.minimum(depth / 0.8, 1)
    nod = _nod_to(figure, posture.face_deg) + 1.7 * tilt + 0.07 * wave**2
    carry_head(figure, frames, neck, nod, posture.sway_rad * wave)
    nose = carried(figure, frames, head, side_view(figure.bones.tails[head]))[0].imag
    return np.minimum(nose, lowest(figure, frames, "head") - CHIN_CLEARANCE)


def stoop(figure: Figure, posture: Stoop) -> Keyframes:
    # Try ever deeper stoops, one a frame, and keep the first that brings the muzzle to the grass. A head that
    # hangs low at rest may have to be raised.
    trial = at_rest(figure, 1, TRIALS + TRIALS // 2)
    depths = np.r_[np.linspace(-0.5, 0, TRIALS // 2, endpoint=False), np.linspace(0, 1, TRIALS + 1)]
    heights = _lower(figure, trial, posture, depths, 0 * depths)
    depth = depths[np.argmax(heights <= max(posture.nose_height, heights.min()))]
    frames = at_rest(figure, 4, 24)
    _lower(figure, frames, posture, np.full_like(frames.phase, depth), np.sin(TURN * frames.phase))
    swish(figure, frames, 0.2, 2)
    flick_ears(figure, frames, 0.6)
    shape_trunk(figure, frames, posture.trunk)
    stand(figure, frames, posture.steps)
    if posture.splay_deg:
        _splay(figure, frames, posture)
    return frames


def _splay(figure: Figure, frames: Keyframes, posture: Stoop) -> None:
    """Spread the front legs as far as keeps them straight, which is how a giraffe lowers its shoulders."""
    zero = np.zeros(len(frames.shift))
    for leg, sign, step in zip(LEGS[:2], (1, -1), posture.steps[:2], strict=True):
        chain, hoof = figure.bones.indices(*leg_bones(leg)), f"{leg}_hoof"
        joint = side_view(figure.bones.heads[chain[1]])
        height = carried(figure, frames, figure.bones.names.index("chest"), joint)[0][0].imag
        roll = min(np.arccos(min(height / (0.985 * joint.imag), 1)), np.radians(posture.splay_deg))
        frames.angles[:, chain[1], 2], frames.angles[:, chain[-1], 2] = sign * roll, -sign * roll / 2
        drop = zero + height * (1 / np.cos(roll) - 1)
        for _ in range(3):
            reach(figure, frames, [leg], step - 1j * drop[None], zero[None], zero[None])
            drop = drop + lowest(figure, frames, hoof)


def _seat(figure: Figure, frames: Keyframes, rise: Floats, hunch: float) -> Floats:
    """Rest the haunches on the ground, and return the height of the front paws.

    `rise` rears the body up, and beyond that slants the front legs forward, as an animal with a short back must.
    """
    pitch = np.minimum(rise, MAX_SEATED_PITCH_RAD)
    arch = np.array([1.6, -0.4, -0.45]) + hunch * np.array([0.9, -0.65, -0.45])
    frames.angles[:, figure.bones.indices(*SPINE), 0] = pitch[:, None] * arch
    for leg in LEGS[:2]:
        frames.angles[:, figure.bones.indices(*leg_bones(leg))[:2], 0] = np.outer(
            1.5 * (rise - pitch) - pitch * arch.sum(), [0.45, 0.55]
        )
        frames.angles[:, figure.bones.names.index(f"{leg}_hoof"), 0] = -1.5 * (rise - pitch)
    hip = figure.bones.heads[figure.bones.names.index("left_back_thigh")]
    # The hip stays as far above the ground as it is ahead of the buttocks.
    buttocks_x = figure.points[figure.weights[:, 0] > 0.5, 0].min()
    frames.shift[:, 2] += np.clip(hip[0] - buttocks_x, 0.14, 0.26) - carried(figure, frames, 0, side_view(hip))[0].imag
    frames.shift[:, 2] += np.maximum(-FLESH_GIVE - lowest(figure, frames, "pelvis"), 0)
    return lowest(figure, frames, "left_front_hoof")


def _fold_haunch(figure: Figure, frames: Keyframes, leg: str) -> None:
    """The foot lies flat from the hock, below the hip, and the knee points forward."""
    names = leg_bones(leg)
    chain = figure.bones.indices(*names)
    segments = side_view(figure.bones.tails[chain] - figure.bones.heads[chain])
    hips, pitch = carried(figure, frames, 0, side_view(figure.bones.heads[chain[0]]))
    thigh, shank = np.abs(segments[:2])
    hock_height = 0.05
    for _ in range(4):
        drop = hock_height - hips[0].imag
        span = np.sqrt(max((abs(thigh - shank) + 0.04) ** 2 - drop**2, 0.003)) + 1j * drop
        opening = np.arccos(np.clip((thigh**2 + abs(span) ** 2 - shank**2) / (2 * thigh * abs(span)), -1, 1))
        knee = thigh * np.exp(1j * (np.angle(span) + opening))
        turns = np.angle(np.array([knee, span - knee, np.exp(-0.05j), np.exp(-0.15j), segments[4]]) / segments)
        frames.angles[:, chain, 0] = np.diff(turns, prepend=pitch[0])
        # Outward about the vertical, which the reared pelvis sees as partly a roll.
        outward = 0.25 if leg.startswith("left") else -0.25
        frames.angles[:, chain[0], 1:] = outward * np.cos(pitch[0]), outward * np.sin(pitch[0])
        hock_height -= lowest(figure, frames, names[-1])[0]


def hold(figure: Figure, posture: Carriage) -> Keyframes:
    frames = at_rest(figure, 3, 12)
    if posture.seated:
        trial = at_rest(figure, 1, TRIALS)
        rise = np.interp(
            0, np.maximum.accumulate(_seat(figure, trial, 1.4 * trial.phase, posture.hunch)), 1.4 * trial.phase
        )
        _seat(figure, frames, np.full_like(frames.phase, rise), posture.hunch)
        for leg in LEGS[2:]:
            _fold_haunch(figure, frames, leg)
        # The animal's place is amid its paws.
        paws = np.concatenate([figure.keypoints[f"{leg}_paw"] for leg in LEGS])
        frames.shift[:, 0] = -posed_points(figure, frames, paws)[0, :, 0].mean()
    else:
        frames.angles[:, 0, 0], frames.shift[:, 2] = np.radians(posture.pitch_deg), -posture.sink
        stand(figure, frames, posture.steps)
    wave = np.sin(TURN * frames.phase)
    chest_pitch = frames.angles[:, figure.bones.indices(*SPINE), 0].sum(axis=1)
    nod = _nod_to(figure, posture.face_deg) - chest_pitch + 0.08 * np.cos(TURN * frames.phase)
    carry_head(
        figure, frames, np.radians(posture.neck_deg), nod, np.radians(posture.turn_deg + posture.sway_deg * wave)
    )
    swish(figure, frames, 0.08, 1, np.radians(posture.tail_deg))
    frames.angles[:, figure.bones.names.index(TAIL[0]), 0] -= frames.angles[:, 0, 0]
    flick_ears(figure, frames, 0.4)
    shape_trunk(figure, frames, posture.trunk)
    return frames


def lie(figure: Figure, lying: Lying, suppleness: float) -> Keyframes:
    frames = at_rest(figure, 4, 24)
    # The haunches sink further than the breast.
    slope = 0.12
    frames.angles[:, 0, 0] = slope
    frames.shift[:, 2] = -figure.belly_height - 0.015 + slope * figure.bones.heads[0, 0]
    wave = np.sin(TURN * frames.phase)
    carry_head(
        figure, frames, np.radians(lying.neck_deg) + 0.1 * np.cos(TURN * frames.phase), -0.12, suppleness * 0.4 * wave
    )
    flick_ears(figure, frames, 0.6)
    folds = {
        "front": OUTSTRETCHED if lying.outstretched else FOLDED["front"],
        "back": KNEELING if lying.kneeling else FOLDED["back"],
    }
    for leg in LEGS:
        side, end = leg.split("_")
        chain = figure.bones.indices(*leg_bones(leg))
        segments = side_view(figure.bones.tails[chain] - figure.bones.heads[chain])
        directions = np.radians(folds[end])
        # Tilt each long bone just enough to keep its lower end above the ground.
        height = carried(figure, frames, 0, side_view(figure.bones.heads[chain[0]]))[0][0].imag
        for number, length in enumerate(np.abs(segments)):
            rise = np.clip((lying.leg_radius - height) / length, np.sin(directions[number]), 1)
            directions[number] = np.arcsin(rise) if np.cos(directions[number]) > 0 else -np.pi - np.arcsin(rise)
            height += rise * length
        pitches = directions - np.unwrap(np.angle(segments * 1j)) + np.pi / 2
        frames.angles[:, chain, 0] = np.diff(pitches, prepend=slope)
        frames.angles[:, chain[0 if end == "back" else 1], 1] = (1 if side == "left" else -1) * (
            0.4 if end == "back" and not lying.kneeling else 0.05
        )
    # Long hair spreads on the ground.
    for name, sign in (("left_skirt", 1), ("right_skirt", -1)):
        if name in figure.bones.names:
            frames.angles[:, figure.bones.names.index(name), 2] = 1.35 * sign
    # The tail hangs to the ground, then lies along it.
    chain, pitch = figure.bones.indices(*TAIL), slope
    height = carried(figure, frames, 0, side_view(figure.bones.heads[chain[0]]))[0][0].imag
    for bone in chain:
        segment = side_view(figure.bones.tails[bone] - figure.bones.heads[bone])
        rise = np.clip((0.05 - height) / abs(segment), segment.imag / abs(segment), 1)
        wanted = np.angle(np.exp(1j * (np.pi - np.arcsin(rise))) / segment)
        frames.angles[:, bone, 0], pitch, height = wanted - pitch, wanted, height + rise * abs(segment)
    shape_trunk(figure, frames)
    return frames


def settle(figure: Figure, frames: Keyframes) -> None:
    """Lower a body that would hover until it presses on the ground."""
    frames.shift[:, 2] -= max(lowest(figure, frames, *figure.bones.names).min() + FLESH_GIVE, 0)
