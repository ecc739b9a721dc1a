"""One body of a species: the shared surface and skeleton, stretched to its age, sex and build."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from synthgen.animals.builtin.bones import (
    NECK,
    PROBOSCIS,
    TAIL,
    Bones,
    keypoint_groups,
    leg_bones,
    place_bones,
    skin_weights,
)
from synthgen.animals.builtin.description import BodyType, Outline, Proportions, Species
from synthgen.animals.builtin.measurements import fitted_factors
from synthgen.animals.builtin.shape import from_head, from_neck, profile, ramp, to_head, to_neck
from synthgen.animals.builtin.surface import surface_of
from synthgen.animals.builtin.trimmings import trimmings
from synthgen.core.arrays import Floats, Ints
from synthgen.core.skeleton import LEGS

TAIL_CLEARANCE = 0.12
DENSITY_KG_M3 = 900  # of all that the outline holds, with lungs and short hair
PELT_COVER = 0.55  # its mean depth over the whole skin, as a share of its greatest


@dataclass(frozen=True)
class Figure:
    """In the body frame, with the withers at height 1."""

    points: Floats  # (V, 3)
    drawn: Ints  # the surface's triangles that this body has
    bones: Bones
    weights: Floats  # (V, B)
    keypoints: dict[str, Ints]
    belly_height: float
    paws: bool


def _stretched(outline: Outline, factors: Proportions, bones: Bones, points: Floats, weights: Floats) -> Floats:
    def share(*names: str) -> Floats:
        return weights[:, bones.indices(*names)].sum(axis=1, keepdims=True)

    x, y, z = points.T
    head, neck = share("head", "left_ear", "right_ear"), share(*NECK)
    if outline.proboscis:
        head += share(*PROBOSCIS)
    moved = points.copy()

    face = from_head(outline.head, (1, 0, 0)) - from_head(outline.head, (0, 0, 0))
    down_face = np.maximum(to_head(outline.head, x, y, z)[0] - 0.35, 0)[:, None]
    moved += head * down_face * face * (factors.muzzle - 1)
    moved += head * (moved - bones.heads[bones.names.index("head")]) * (factors.head - 1)

    along, _ = to_neck(outline, x, z)
    moved += (
        neck
        * ramp(along, -0.2, 0.5)[:, None]
        * (points - from_neck(outline, along, 0, 0))
        * (factors.neck_thickness - 1)
    )
    axis = from_neck(outline, 1, 0, 0) - from_neck(outline, 0, 0, 0)
    moved += (head + neck * along.clip(0, 1)[:, None]) * axis * (factors.neck_length - 1)

    legs = np.zeros_like(head)
    elbow = outline.front_leg.joints[2][1]
    for leg in LEGS:
        side, end = leg.split("_")
        ahead, behind, _, centre = profile(getattr(outline, f"{end}_leg").sections, z)
        offsets = np.stack([x - (ahead + behind) / 2, y - centre * (1 if side == "left" else -1), 0 * z], axis=1)
        legs += share(*leg_bones(leg))
        moved += (
            share(*leg_bones(leg)) * ramp(z, elbow + 0.15, elbow - 0.2)[:, None] * offsets * (factors.leg_thickness - 1)
        )

    trunk = (1 - head - neck - legs - share(*TAIL))[:, 0]
    barrel = trunk * np.exp(-((x / 0.3) ** 2)) * (factors.belly - 1)
    moved[:, 2] -= barrel * np.maximum(0.9 - z, 0)
    moved[:, 1] += barrel * y + (1 - head - neck)[:, 0] * moved[:, 1] * (factors.width - 1)

    carried = (head + neck)[:, 0]
    front_x = outline.neck.start[0]
    moved[:, 0] += (carried * front_x + (1 - carried) * x.clip(outline.croup_x, front_x)) * (factors.length - 1)
    moved[:, 2] += (carried * elbow + (1 - carried) * np.minimum(z, elbow)) * (factors.leg_length - 1)
    return moved


def _carried_as(outline: Outline, body: BodyType, tail_scale: float) -> Outline:
    """The outline with the ears and the tail of one body."""
    ears = outline.ears.model_copy(update=body.ears.model_dump(exclude_none=True) if body.ears else {})
    path = np.array(body.tail or outline.tail.path)
    if tail_scale != 1:
        reach = (path[2:, :2] - path[1, :2]) * tail_scale
        # What would hang below the ground trails behind.
        below = np.maximum.accumulate(TAIL_CLEARANCE - path[1, 1] - reach[:, 1]).clip(0)
        path[2:, :2] = path[1, :2] + reach + below[:, None] * [-1, 1]
    tail = outline.tail.model_copy(update={"path": tuple(map(tuple, path.tolist()))})
    return outline.model_copy(update={"ears": ears, "tail": tail})


def _figure(species: Species, chosen: BodyType, factors: Proportions) -> Figure:
    of_kind = {"male": species.males, "young": species.young}.get(chosen.kind) or Proportions()
    factors = factors.times(of_kind).times(chosen.proportions)
    surface = surface_of(species.outline)
    keypoints = keypoint_groups(species.outline)
    # A plan serves tails from a stub to a long rope, so they grow in all directions and not only downward.
    outline = _carried_as(species.outline, chosen, factors.tail if species.plan else 1)
    if species.plan:
        factors = factors.model_copy(update={"tail": 1.0})
    bones = place_bones(outline, factors)

    skin = surface.kinds == 0
    pieces = trimmings(outline, factors, chosen.mane_side)
    points = np.vstack([surface.points[skin], *(piece.rings.reshape(-1, 3) for piece in pieces)])
    roots = np.vstack([surface.points[skin], *(piece.moves_with for piece in pieces)])
    weights = skin_weights(outline, replace(surface, roots=roots), bones)
    own = np.eye(len(bones.names))
    points = _stretched(outline, factors, bones, points, weights)
    heads, tails = (_stretched(outline, factors, bones, ends, own) for ends in (bones.heads, bones.tails))

    paws = np.array([points[keypoints[f"{leg}_paw"]].mean(axis=0) for leg in LEGS])
    origin, height = np.array([paws[:, 0].mean(), 0, 0]), points[keypoints["back_front"], 2].mean()
    points, heads, tails = ((places - origin) / height for places in (points, heads, tails))
    sizes = {"horn": factors.horns, "tusk": factors.tusks, "ruff": factors.ruff, "tuft": factors.tufts}
    hidden = surface.of_kind(*(kind for kind, size in sizes.items() if size == 0))[surface.triangles[:, 0]]
    return Figure(
        points=points,
        drawn=np.flatnonzero(hidden == 0),
        bones=replace(bones, heads=heads, tails=tails),
        weights=weights,
        keypoints=keypoints,
        paws=outline.feet == "paws",
        belly_height=float(points[skin & (surface.parts[:, 0] > 0.9) & (points[:, 0] > -0.05), 2].min()),
    )


@lru_cache(maxsize=32)
def species_factors(species: Species) -> Proportions:
    """Its proportions, changed until its first body has the `measurements`."""
    if species.measurements is None:
        return species.proportions
    first = species.bodies[0]
    return fitted_factors(species, lambda factors: measure(species, _figure(species, first, factors), first.height))


def build_figure(species: Species, body: int) -> Figure:
    return _figure(species, species.bodies[body], species_factors(species))


def measure(species: Species, figure: Figure, height_m: float) -> dict[str, float]:
    """What a field guide gives, by the keys of `measurements`."""
    surface, points = surface_of(species.outline), figure.points * height_m
    at = {name: points[group].mean(axis=0) for name, group in figure.keypoints.items()}

    def length_of(line: Any) -> float:
        return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())

    def centre_line(kind: str) -> list[Floats]:
        """Of the first piece of that kind, ring by ring."""
        vertices = np.flatnonzero(surface.of_kind(kind))
        along = surface.along[vertices]
        first = np.cumsum(np.diff(along, prepend=0) < 0) == 0
        return [points[vertices[first & (along == ring)]].mean(axis=0) for ring in np.unique(along[first])]

    skin = surface.triangles[surface.kinds[surface.triangles[:, 0]] == 0]
    volume_m3 = abs(np.linalg.det(points[skin]).sum()) / 6
    if pelt := species.outline.pelt:
        sides = np.diff(points[skin], axis=1)
        area_m2 = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
        volume_m3 -= PELT_COVER * pelt.depth * height_m * area_m2
    return {
        "length": length_of([at[name] for name in ("nose", "skull", "back_front", "back_end", "tail_base")]),
        "tail": length_of(centre_line("tail")),
        "ear": length_of([at["left_ear_base"], at["left_ear_tip"]]),
        "horn": length_of(centre_line("horn")) if surface.of_kind("horn").any() else 0.0,
        "weight_kg": float(volume_m3 * DENSITY_KG_M3),
    }
