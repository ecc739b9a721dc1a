"""Finds how a model stands and where its 27 keypoints are. It never reads a bone's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synthgen.animals.clips import in_rest_frame, moves_of, rest_from_takes, vertex_tracks
from synthgen.blender.model import Model
from synthgen.core.arrays import Bools, Floats, normalised
from synthgen.core.errors import UserError
from synthgen.core.skeleton import LEGS, POINT, ZEBRAPOSE
from synthgen.rigging.axes import find_axes
from synthgen.rigging.consensus import Consensus, Found
from synthgen.rigging.facing import forwardness
from synthgen.rigging.head import add_head_points
from synthgen.rigging.leg_points import add_leg_points
from synthgen.rigging.legs import Leg, back_height, find_legs
from synthgen.rigging.registration import fit_templates
from synthgen.rigging.shell import shell_of
from synthgen.rigging.skin import Skin, skin_of
from synthgen.rigging.templates import Template, shipped_templates
from synthgen.rigging.trunk import add_tail_points, add_trunk_points, find_tail

UP = np.eye(3)[2]
GOOD_MISFIT, WORST_MISFIT = 0.05, 0.09
MIN_THICKNESS = 0.01  # of its length
SURE_VOTE = 2.0
VOTE_WORTH = 0.002  # of misfit
SURE_LEAD = 0.006


@dataclass(frozen=True)
class Hints:
    """What the user knows."""

    plan: str | None = None
    facing: Floats | None = None
    up: Floats | None = None


NO_HINTS = Hints()


@dataclass(frozen=True)
class Guess:
    """In Blender's axes and the model's units."""

    facing: Floats
    up: Floats
    height: float  # of the withers
    points: dict[str, Floats]
    doubts: dict[str, str]  # the reason, by the name of a point or "facing"
    chains: dict[str, tuple[str, ...]]  # the bones of each leg and of the tail, from the trunk out
    plan: str
    likest: str  # the built-in species of that plan that fits best
    misfit: float

    @property
    def mostly_unsure(self) -> bool:
        return len(self.doubts) > len(self.points) / 2


@dataclass(frozen=True)
class _Reading:
    """One way that the model might stand, with the templates fitted to it."""

    axes: Floats
    origin: Floats
    skin: Skin
    legs: list[Leg]
    tail: Bools
    consensus: Consensus
    vote: float  # of the other signs, that this end is the head

    @property
    def cost(self) -> float:
        return self.consensus.fits[0].misfit - VOTE_WORTH * self.vote


def guess_rig(model: Model, hints: Hints = NO_HINTS, templates: Sequence[Template] = ()) -> Guess:
    """Raises UserError, with the end of a sentence, if no quadruped stands there."""
    readings = sorted(_readings(model, hints, templates or shipped_templates()), key=lambda reading: reading.cost)
    best = readings[0]
    skin, consensus, misfit = best.skin, best.consensus, best.consensus.fits[0].misfit
    if misfit > WORST_MISFIT:
        raise UserError("no body plan fits its shape.")
    plan = hints.plan or consensus.fits[0].template.plan
    found = Found()
    add_leg_points(found, skin, best.legs, consensus, _bends_rad(model))
    add_trunk_points(found, consensus)
    add_tail_points(found, skin, best.tail, best.legs, consensus)
    add_head_points(found, skin, model.mesh, consensus, has_trunk=plan == "elephant")
    for pair in ZEBRAPOSE.flip_pairs:  # twins are found alike, so they fail alike
        if doubt := found.doubts.get(pair[0]) or found.doubts.get(pair[1]):
            found.doubts = dict.fromkeys(pair, doubt) | found.doubts
    if len(readings) > 1 and readings[1].cost - best.cost < SURE_LEAD:
        found.doubts["facing"] = "the body plans fit almost as well another way round"
    return Guess(
        best.axes[0],
        best.axes[2],
        float(found.points["back_front"][2]),
        {name: found.points[name] @ best.axes + best.origin for name in ZEBRAPOSE.names},
        found.doubts,
        _chains(best, model, found),
        plan,
        next(fit.template.species for fit in consensus.fits if fit.template.plan == plan),
        misfit,
    )


def rough_guess(model: Model, hints: Hints, doubt: str) -> Guess:
    """A template's points, stretched to the model's box, as a start for correcting by hand."""
    skin = _skin_of(model)
    up = UP if hints.up is None and (hints.facing is None or abs(hints.facing @ UP) < 0.5) else hints.up
    axes, origin = next(find_axes(skin, hints.facing, up, _usual_ups(model)))
    x, _, z = skin.moved(axes, origin).points.T
    if hints.facing is None and x[z.argmax()] < np.median(x):  # the head is mostly the highest part
        axes = axes * [[-1], [-1], [1]] + 0.0
    template = next(template for template in shipped_templates() if template.plan == (hints.plan or "horse"))
    theirs, ours = np.vstack([template.dots, template.keypoints]), skin.moved(axes, origin).points
    scales = np.ptp(ours, axis=0) / np.ptp(theirs, axis=0)
    points = (template.keypoints - theirs.min(axis=0)) * scales + ours.min(axis=0)
    return Guess(
        axes[0],
        axes[2],
        float(points[POINT["back_front"], 2] - ours[:, 2].min()),
        dict(zip(ZEBRAPOSE.names, points @ axes + origin, strict=True)),
        dict.fromkeys(("facing", *ZEBRAPOSE.names), doubt),
        {},
        template.plan,
        template.species,
        WORST_MISFIT,
    )


def _skin_of(model: Model) -> Skin:
    return skin_of(model.mesh, model.weights, model.motion.world_from_bone[:, :3, 3], model.motion.parents)


def _usual_ups(model: Model) -> Floats:
    """Importers turn most files to +Z, but some only in their clips."""
    return np.array([UP, normalised(rest_from_takes(model, UP)[:3, :3] @ UP)])


def _readings(model: Model, hints: Hints, templates: Sequence[Template]) -> Iterator[_Reading]:
    """From the likeliest, until one is beyond doubt."""
    loose, refusals, misfits = _skin_of(model), [], []
    spreads = np.linalg.eigvalsh(np.cov(loose.points.T))
    if spreads[0] <= MIN_THICKNESS**2 * spreads[2]:
        raise UserError("it is flat.")
    for axes, origin in find_axes(loose, hints.facing, hints.up, _usual_ups(model)):
        try:
            vote = _vote(model, loose.moved(axes, origin), axes, origin) if hints.facing is None else SURE_VOTE
            turns = (1,) if hints.facing is not None else (1, -1) if vote >= 0 else (-1, 1)
            for turn in turns:
                turned = axes * [[turn], [turn], [1]] + 0.0
                skin = loose.moved(turned, origin)
                legs = find_legs(skin)
                back = back_height(skin, legs)
                tail = find_tail(skin, legs, back)
                shell = shell_of(skin, legs, tail, back)
                consensus = Consensus(fit_templates(shell, templates, hints.plan), shell)
                yield _Reading(turned, origin, skin, legs, tail, consensus, turn * vote)
                misfits.append(consensus.fits[0].misfit)
                if misfits[-1] < GOOD_MISFIT and turn * vote >= SURE_VOTE:
                    return
        except UserError as refusal:
            refusals.append(refusal)
        if min(misfits, default=np.inf) < GOOD_MISFIT:
            return
    if not misfits:
        raise refusals[0]


def _vote(model: Model, skin: Skin, axes: Floats, origin: Floats) -> float:
    legs, model = find_legs(skin), in_rest_frame(model, axes[2])
    paws = np.array([leg.paw for leg in legs]) @ axes + origin
    tracks = [vertex_tracks(model, paws, moves_of(take, model.motion)) @ axes.T for take in model.motion.takes]
    return forwardness(skin, legs, tracks)


def _bends_rad(model: Model) -> Floats:
    """How far each bone ever swings away from its parent. A twist about its own length does not count."""
    parents, pivots = model.motion.parents, model.motion.world_from_bone[:, :3, 3]
    lengthwise = pivots - pivots[parents]
    bends = np.where(parents < 0, np.pi, 0)
    for take in model.motion.takes:
        moves = moves_of(take, model.motion, slice(None, None, 4))
        own, above = (np.einsum("fbij,bj->fbi", turns[..., :3, :3], lengthwise) for turns in (moves, moves[:, parents]))
        angles = np.arctan2(np.linalg.norm(np.cross(own, above), axis=2), (own * above).sum(axis=2))
        bends = np.maximum(bends, angles.max(axis=0))
    return bends


def _chains(reading: _Reading, model: Model, found: Found) -> dict[str, tuple[str, ...]]:
    def outwards(bones: Bools, start: str) -> tuple[str, ...]:
        indices = np.flatnonzero(bones & (reading.skin.shares > 0))
        order = np.argsort(np.linalg.norm(reading.skin.centres[indices] - found.points[start], axis=1))
        return tuple(model.motion.bone_names[bone] for bone in indices[order])

    legs = zip(LEGS, reading.legs, strict=True)
    chains = {f"{name}_leg": outwards(leg.bones, "back_front" if "front" in name else "back_end") for name, leg in legs}
    return chains | {"tail": outwards(reading.tail, "back_end")}
