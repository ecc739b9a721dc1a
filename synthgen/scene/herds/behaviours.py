"""What a herd's animals can be seen doing, given their clips and the config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthgen.animals.bank import Body
from synthgen.config import HerdConfig
from synthgen.core.errors import UserError
from synthgen.core.plan import Bends


@dataclass(frozen=True)
class Activity:
    behaviour: str
    clip: int
    weight: float
    bends: Bends


def activities_of(bodies: Sequence[Body], herd: HerdConfig) -> tuple[tuple[Activity, ...], ...]:
    """For each body. Random bodies differ in their plans, so a named clip need only be one that some of them have."""
    for wanted in herd.clips or ():
        if fault := bodies[0].rejected.get(wanted.lower()):
            raise UserError(f'"{wanted}" of {Path(herd.animal).name} cannot be used: it {fault}.')
        if not any(ways_to(body, wanted.lower()) for body in bodies):
            raise UserError(f'"{wanted}" is not a clip of {Path(herd.animal).name}. It has: {_clip_names(bodies)}.')
    return tuple(_activities(body, herd) for body in bodies)


def _clip_names(bodies: Sequence[Body]) -> str:
    clips = [clip for body in bodies for clip in body.baked.clips]
    return ", ".join(dict.fromkeys([clip.name for clip in clips] + [clip.role for clip in clips]))


def _activities(body: Body, herd: HerdConfig) -> tuple[Activity, ...]:
    """Clips of role "other", such as a death or an attack, are used only when named or when nothing else exists."""
    weights = herd.clips or body.habits.clips
    found = [way for wanted, weight in weights.items() for way in ways_to(body, wanted.lower(), weight)]
    if herd.clips and not found:
        raise UserError(f"{body.name} has none of these clips. Add one of its own: {_clip_names([body])}.")
    return tuple(found or ways_to(body, "other") or ways_to(body, body.baked.clips[0].role))


def states_of(body: Body, herd: HerdConfig) -> Mapping[Any, float]:
    """Under a flight. Left at their default, they are the body plan's."""
    return body.habits.states if herd.states == HerdConfig.model_fields["states"].default else herd.states


def ways_to(body: Body, name_or_role: str, weight: float = 1.0) -> list[Activity]:
    """A grazer with no clip for it grazes by bending its neck."""
    clips = body.baked.clips
    named = [index for index, clip in enumerate(clips) if name_or_role in (clip.name.lower(), clip.role)]
    if named or not name_or_role == body.habits.feeding == "graze":
        return [Activity(clips[index].role, index, weight / len(named), Bends()) for index in named]
    standing = [index for index, clip in enumerate(clips) if clip.role in ("idle", "walk")]
    return [Activity("graze", index, weight / len(standing), body.grazing[index]) for index in standing]
