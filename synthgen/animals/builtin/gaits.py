"""Clips that travel. They loop in place: a planted hoof moves backward at one constant speed."""

import numpy as np

from synthgen.animals.builtin.bones import SPINE
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.gait_description import Gait
from synthgen.animals.builtin.keyframes import TURN, Keyframes, at_rest, side_view
from synthgen.animals.builtin.limbs import carry_head, reach_all, shape_trunk, swish
from synthgen.animals.builtin.shape import ramp
from synthgen.core.skeleton import LEGS

FPS = 30
MAX_SLIP = 0.003
MAX_SHORTENINGS = 16


def travel(figure: Figure, gait: Gait, height_m: float) -> tuple[Keyframes, float]:
    """Also the furthest that a planted hoof is from its place, which is 0 if the legs can span the stride."""
    # Animals of any size move alike at equal Froude numbers; `seconds` is for one 1.5 m tall.
    count = max(8, round(gait.seconds * np.sqrt(height_m / 1.5) * FPS))
    frames = at_rest(figure, count / FPS, count)
    phase = frames.phase
    front_middle = TURN * (phase - gait.footfalls[0] - gait.duty / 2)
    if gait.rock_deg:
        # One leap a stride: nose down over the front legs, and highest in the flight that follows.
        beat = TURN * (phase - np.mean(gait.footfalls[:2]) - gait.duty / 2)
        pitch, bounce, nod = -np.radians(gait.rock_deg) * np.cos(beat - 0.5), np.cos(beat - 2.2), -np.cos(beat)
        arch = gait.arch_rad * np.cos(beat - 1.7)
    else:
        # Walkers vault over the planted leg, and trotters sink onto it.
        bounce, nod = np.cos(2 * front_middle) * (1 if gait.duty > 0.5 else -1), -0.4 * np.cos(2 * front_middle)
        pitch = arch = 0 * phase
    frames.angles[:, figure.bones.indices(*SPINE), 0] = np.stack([pitch + arch, -arch, -0.3 * arch], axis=1)
    frames.shift[:, 2] = gait.bounce * bounce - gait.crouch - 0.25 * pitch
    neck = np.radians(gait.neck_deg) + 0.11 * nod
    carry_head(figure, frames, neck, 0.3 * neck)
    swish(figure, frames, 0.07, 1, np.radians(gait.tail_deg))

    sweep, legs = gait.stride * gait.duty, []
    for leg, landing in zip(LEGS, gait.footfalls, strict=True):
        since = (phase - landing) % 1
        swing = np.maximum(since - gait.duty, 0) / (1 - gait.duty)
        # The swing leaves and meets the ground moving backward, as the stance does.
        overshoot = min(gait.stride * (1 - gait.duty), 1.1) * swing * (1 - swing) * (1 - 2 * swing)
        forward = sweep * (0.5 - np.minimum(since / gait.duty, 1) + ramp(swing, 0, 1)) - overshoot
        front = leg.endswith("front")
        arc = np.sin(np.pi * swing**0.8).clip(0)
        fold = np.radians(gait.fold_deg) * arc**1.5
        curl = -gait.curl * np.radians(35 + 0.85 * gait.fold_deg) * np.sin(np.pi * swing**0.65) ** 2
        # A long foot must rise further to roll over its toe.
        hoof = figure.bones.names.index(f"{leg}_hoof")
        toe = side_view(figure.bones.tails[hoof] - figure.bones.heads[hoof])
        rise = np.maximum(gait.lift * arc * (1 if front else 0.8), (toe - toe * np.exp(1j * curl)).imag)
        legs.append((forward + (-0.015 if front else 0.07) + 1j * rise, fold, curl, since <= gait.duty))
    steps, folds, curls, planted = (np.array(column) for column in zip(*legs, strict=True))
    misses = reach_all(figure, frames, steps, folds, curls)
    shape_trunk(figure, frames)
    return frames, misses[planted].max(initial=0)


def travel_within_reach(figure: Figure, gait: Gait, height_m: float) -> tuple[Keyframes, float]:
    """A plan's gait, with the stride shortened and the body lowered until this body's legs can span it."""
    for _ in range(MAX_SHORTENINGS + 1):
        frames, slip = travel(figure, gait, height_m)
        if slip < MAX_SLIP:
            break
        less = {name: 0.92 * getattr(gait, name) for name in ("stride", "lift", "bounce", "rock_deg", "arch_rad")}
        gait = gait.model_copy(update=less | {"crouch": gait.crouch + 0.002})
    return frames, slip
