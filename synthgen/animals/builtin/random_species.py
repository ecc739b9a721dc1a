"""Animals that do not exist, between and beyond the built-in species. They teach a model what any quadruped is."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from synthgen import schema
from synthgen.animals.builtin.description import LegOutline, Outline, Species
from synthgen.animals.builtin.random_coats import random_coat
from synthgen.animals.builtin.repertoire import plan_of
from synthgen.animals.builtin.species_file import builtin_species, load_species
from synthgen.core.draws import log_uniform, pick
from synthgen.schema import Schema

MAX_BLEND = 0.5
HEIGHTS_M = (0.45, 2.2)  # closer together than the species', so that one herd fits one picture
COATS = 32
# The most by which each proportion is multiplied or divided.
SPREADS = {
    "length": 1.15,
    "width": 1.2,
    "belly": 1.12,
    "leg_length": 1.2,
    "leg_thickness": 1.2,
    "neck_length": 1.3,
    "neck_thickness": 1.15,
    "head": 1.15,
    "muzzle": 1.25,
    "ears": 1.5,
    "horns": 1.4,
}
# The chance that a part, or the lack of it, comes from any other species.
SWAPS = {"horns": 0.5, "humps": 0.3, "mane": 0.3, "pelt": 0.3}
KEPT_MARKINGS = ("horns", "tusks", "hooves", "nose")


class RandomSpeciesFile(Schema):
    species: Annotated[str, Field(min_length=1)] = "animal"
    random_bodies: Annotated[int, Field(ge=1, le=100)]
    seed: Annotated[int, Field(ge=0)] = 0


def load_random_species(path: Path) -> tuple[Species, ...]:
    """Each has one body. The body plans take turns, so that a few bodies already span them."""
    wanted = schema.load(RandomSpeciesFile, path)
    known = [load_species(file) for file in builtin_species().values()]
    plans = np.random.default_rng(wanted.seed).permutation(sorted({plan_of(species) for species in known})).tolist()
    return tuple(
        _random_species(
            wanted.species, number, plans[number % len(plans)], known, np.random.default_rng([wanted.seed, number])
        )
        for number in range(wanted.random_bodies)
    )


def _random_species(category: str, number: int, plan: str, known: list[Species], rng: Generator) -> Species:
    first = pick(rng, [species for species in known if plan_of(species) == plan])
    second = pick(rng, [species for species in known if plan_of(species) != plan])
    share = rng.uniform(0.15, MAX_BLEND)
    outline = _between(first.outline, second.outline, share)
    for part, chance in SWAPS.items():
        if rng.random() < chance:
            outline[part] = pick(rng, known).outline.model_dump().get(part, Outline.model_fields[part].default)
    outline["tail"] = _moved_tail(pick(rng, known).outline, outline["tail"]["path"][0])
    proportions = {
        name: _mix(getattr(first.proportions, name), getattr(second.proportions, name), share)
        * log_uniform(rng, 1 / spread, spread)
        for name, spread in SPREADS.items()
    }
    proportions["horns"] = max(proportions["horns"], 0.4)
    height_m = first.bodies[0].height ** (1 - share) * second.bodies[0].height ** share
    data = {
        "species": category,
        "plan": plan,
        "outline": outline,
        "proportions": proportions,
        "bodies": [{"name": f"{plan}_{number + 1}", "height": np.clip(height_m, *HEIGHTS_M)}],
        "coats": [{"name": str(coat), "layers": random_coat(rng)} for coat in range(COATS)],
        "markings": [
            {"where": "horns", "colour": ("#2a2622", "#b8a888"), "reach": 1},
            *(layer.model_dump() for layer in first.markings if layer.where in KEPT_MARKINGS),
        ],
        "fur": first.fur.model_dump(),
    }
    return Species.model_validate(_rounded(data))


def _mix(first: Any, second: Any, share: float) -> Any:
    return (1 - share) * np.asarray(first) + share * np.asarray(second)


def _mix_rows(first: Any, second: Any, share: float, landmarks: tuple[Any, Any] = ((), ())) -> Any:
    """Tables of any two lengths. Rows are matched by where they lie between the ends and the rising `landmarks`."""
    ours, theirs = np.array(first), np.array(second)
    our_knots, their_knots = [
        [table[0, 0], *marks, table[-1, 0]] for table, marks in zip((ours, theirs), landmarks, strict=True)
    ]
    places = np.interp(ours[:, 0], our_knots, their_knots)
    return _mix(ours, np.column_stack([np.interp(places, theirs[:, 0], column) for column in theirs.T]), share)


def _mix_legs(first: LegOutline, second: LegOutline, share: float) -> dict[str, Any]:
    # The joints below the elbow or the stifle, from the ground up.
    ours, theirs = (np.array(leg.joints)[:-5:-1, 1] for leg in (first, second))
    return {
        "sections": _mix_rows(first.sections, second.sections, share, (ours, theirs)),
        "joints": _mix(first.joints, second.joints, share),
    }


def _between(first: Outline, second: Outline, share: float) -> dict[str, Any]:
    """The first's face and parts on a frame that lies between the two. Muscles would fit neither, and are left out."""
    outline: dict[str, Any] = first.model_dump()
    outline |= {
        "trunk": _mix_rows(first.trunk, second.trunk, share),
        "front_leg": _mix_legs(first.front_leg, second.front_leg, share),
        "back_leg": _mix_legs(first.back_leg, second.back_leg, share),
        "withers_x": _mix(first.withers_x, second.withers_x, share),
        "croup_x": _mix(first.croup_x, second.croup_x, share),
        "tail": {"path": [_mix(first.tail.path[0], second.tail.path[0], share)]},
        "masses": (),
        "grooves": (),
    }
    outline["neck"] |= {
        name: _mix(getattr(first.neck, name), getattr(second.neck, name), share) for name in ("start", "end", "sag")
    } | {"sections": _mix_rows(first.neck.sections, second.neck.sections, share)}
    outline["head"]["poll"] = _mix(first.head.poll, second.head.poll, share)
    if first.proboscis:
        outline["proboscis"] = np.add(first.proboscis, [*outline["head"]["poll"] - first.head.poll, 0])
    else:
        for name in ("length", "pitch_deg"):
            outline["head"][name] = _mix(getattr(first.head, name), getattr(second.head, name), share)
    return outline


def _moved_tail(donor: Outline, root: Any) -> dict[str, Any]:
    path = np.array(donor.tail.path)
    path[:, :2] += root[:2] - path[0, :2]
    return donor.tail.model_dump() | {"path": path}


def _rounded(value: Any) -> Any:
    """As plain data with few digits, so that every machine derives the same species and the same hash."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(value, 4) if isinstance(value, float) else value
