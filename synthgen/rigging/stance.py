"""Chooses the pose in which a model is set up: its own rest pose or, where that will not do, a frame of a clip."""

from dataclasses import dataclass, replace

import numpy as np

from synthgen.animals.clip_roles import role_from_name
from synthgen.animals.clips import frame_at, in_rest_frame, in_stance, moves_of, rest_from_takes, vertex_tracks
from synthgen.blender.model import Model, SampledTake
from synthgen.core.arrays import Floats, normalised
from synthgen.core.errors import UserError
from synthgen.core.skeleton import LEGS, POINT
from synthgen.core.stick_figure import PAWS
from synthgen.rigging.axes import snapped
from synthgen.rigging.consensus import MAX_MISFIT
from synthgen.rigging.guess import Guess, Hints, guess_rig

MAX_TRIES = 4
MIN_GAIN = 0.2  # of awkwardness, for which the artist's rest pose is given up
MISFIT_SLACK = 1.2
Frame = tuple[SampledTake, float]  # and a phase of it


@dataclass(frozen=True)
class Stance:
    clip: str
    phase: float


def guess_standing(model: Model, hints: Hints) -> tuple[Guess, Stance | None]:
    """The guess is in that stance. Raises the rest pose's refusal if no stance does better."""
    try:
        guess = guess_rig(model, hints)
    except UserError:
        if better := _best_of(model, hints, _likely_frames(model), np.inf):
            return better
        raise
    if not _is_good(guess):
        return _best_of(model, hints, _likely_frames(model), guess.misfit / MISFIT_SLACK) or (guess, None)
    frame = _squarest_frame(model, guess)
    if frame is None:
        return guess, None
    # Artists bind a model in a tidy pose, so what was found there is often the surer.
    fresh = _best_of(model, hints, [frame], guess.misfit * MISFIT_SLACK)
    if fresh and len(fresh[0].doubts) <= len(guess.doubts):
        return fresh
    return _carried(guess, model, *frame), Stance(frame[0].name, frame[1])


def _carried(guess: Guess, model: Model, take: SampledTake, phase: float) -> Guess:
    moves = moves_of(take, model.motion, frame_at(take, phase))
    points = dict(zip(guess.points, vertex_tracks(model, np.array(list(guess.points.values())), moves)[0], strict=True))
    up = normalised(guess.up @ rest_from_takes(model, guess.up)[:3, :3])
    spine = points["back_front"] - points["back_end"]
    height = (points["back_front"] - points["left_front_paw"]) @ up
    return replace(guess, points=points, up=up, facing=snapped(spine - up * (spine @ up), 3), height=float(height))


def _best_of(model: Model, hints: Hints, frames: list[Frame], max_misfit: float) -> tuple[Guess, Stance] | None:
    best = None
    for take, phase in frames:
        try:
            guess = guess_rig(in_stance(model, take, phase), hints)
        except UserError:
            continue
        if guess.misfit < max_misfit:
            best, max_misfit = (guess, Stance(take.name, phase)), guess.misfit
            if _is_good(guess):
                break
    return best


def _is_good(guess: Guess) -> bool:
    return guess.misfit <= MAX_MISFIT and not guess.mostly_unsure


def _likely_frames(model: Model) -> list[Frame]:
    """Most clips start from standing, and idle ones surely."""
    order = {"idle": 0, "alert": 1, "walk": 2, "other": 4, "lie": 5}
    takes = sorted(model.motion.takes, key=lambda take: order.get(role_from_name(take.name) or "", 3))
    return [(take, phase) for phase in (0.0, 0.5, 0.25, 0.75) for take in takes][:MAX_TRIES]


def _squarest_frame(model: Model, guess: Guess) -> Frame | None:
    """Only where it is much squarer than the rest pose. Borrowed clips would keep a stride or a turned head."""
    axes = np.array([guess.facing, np.cross(guess.up, guess.facing), guess.up]) / guess.height
    points = np.array(list(guess.points.values()))
    least = _awkwardness(points[None] @ axes.T)[0] - MIN_GAIN
    if least <= 0:
        return None
    best, upright = None, in_rest_frame(model, guess.up)
    for take, turned in zip(model.motion.takes, upright.motion.takes, strict=True):
        scores = _awkwardness(vertex_tracks(model, points, moves_of(turned, model.motion)) @ axes.T)
        if scores.min() < least:
            least, best = scores.min(), (take, round(int(scores.argmin()) / (len(scores) - 1), 4))
    return best


def _awkwardness(tracks: Floats) -> Floats:
    """For each frame of keypoints (F, K, 3) in withers heights: 0 if it stands square, with its head up."""
    paws = tracks[:, PAWS]
    floor = paws[..., 2].min(axis=1)
    withers, croup, skull, nose = (tracks[:, POINT[name]] for name in ("back_front", "back_end", "skull", "nose"))
    spine = (withers - croup)[:, :2] / np.linalg.norm((withers - croup)[:, :2], axis=1, keepdims=True).clip(1e-9)
    stagger = np.abs(np.einsum("fli,fi->fl", (paws[:, ::2] - paws[:, 1::2])[..., :2], spine)).sum(axis=1)
    turn = np.abs((nose - withers)[:, 0] * spine[:, 1] - (nose - withers)[:, 1] * spine[:, 0])
    crouch = np.maximum(0.9 - (withers[:, 2] - floor), 0) + np.maximum(0.6 - (croup[:, 2] - floor), 0)
    stoop = np.maximum(0.65 - (skull[:, 2] - floor), 0)
    thighs = tracks[:, [POINT[f"{leg}_thigh"] for leg in LEGS]]
    splay = np.maximum(np.linalg.norm((paws - thighs)[..., :2], axis=2) - 0.15, 0).sum(axis=1)
    return stagger + splay + turn + 2 * (np.ptp(paws[..., 2], axis=1) + crouch + stoop)
