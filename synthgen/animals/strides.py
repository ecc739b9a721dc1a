"""What moving an animal needs to know about its clips: how far each carries it, and how much room they take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synthgen.animals.anatomy import Anatomy
from synthgen.animals.posing import bend, posed_points
from synthgen.core.animal import BASIC_GAITS, BASIC_ROLES, GAITS, BakedAnimal, Clip, basic_role
from synthgen.core.arrays import Floats
from synthgen.core.plan import Bends

DISCS = 4
MARGIN = 0.12  # of the height, for slopes, leg IK and small bends


@dataclass(frozen=True)
class Strides:
    lengths_m: tuple[float, ...]  # per clip, the ground that one loop covers; 0 unless it is a gait
    disc_offsets_m: Floats  # seen from above, every pose lies within a row of discs along the spine
    disc_radius_m: float


def travelling_roles(animal: BakedAnimal) -> tuple[str, ...]:
    """One gait for each speed, slowest first: the basic one or else its kind, as a camel paces and does not trot."""
    own = [role for role in GAITS if any(clip.role == role for clip in animal.clips)]
    kinds = ([role for role in own if basic_role(role) == basic] for basic in BASIC_GAITS)
    return tuple(roles[0] for roles in kinds if roles)


def measure_strides(animal: BakedAnimal, anatomy: Anatomy, grazing: Sequence[Bends], feeding: str) -> Strides:
    """`feeding` is the role in which the animal feeds."""
    played = {*BASIC_ROLES, *travelling_roles(animal), feeding} - {"lie", "other"}
    sample = slice(None, None, len(animal.weights) // 600 + 1)
    outline_m = np.concatenate(
        [
            animal.skin(bend(animal, anatomy, animal.chain(clip.at(phase)), bends), sample)[:, :2]
            for clip, lowered in zip(animal.clips, grazing, strict=True)
            if clip.role in played or len(animal.clips) == 1
            for bends in {Bends(), lowered, Bends(neck_pitch=lowered.neck_pitch / 2, neck_reach=lowered.neck_reach / 2)}
            for phase in np.linspace(0, 1, 6, endpoint=False)
        ]
        + [animal.mesh.vertices_m[:, :2]]
    )
    back_m, front_m = outline_m[:, 0].min(), outline_m[:, 0].max()
    offsets_m = back_m + (front_m - back_m) * (np.arange(DISCS) + 0.5) / DISCS
    radius_m = np.hypot(outline_m[:, :1] - offsets_m, outline_m[:, 1:]).min(axis=1).max() + MARGIN * anatomy.height_m
    lengths_m = tuple(_stride_m(animal, anatomy, clip) if clip.role in GAITS else 0.0 for clip in animal.clips)
    return Strides(lengths_m, offsets_m, float(radius_m))


def _stride_m(animal: BakedAnimal, anatomy: Anatomy, clip: Clip) -> float:
    """A clip runs on the spot, so its planted hooves go backward at the speed of the ground."""
    hooves = [leg.points[2] for leg in anatomy.legs]
    tracks_m = np.array([posed_points(animal, anatomy, animal.chain(local))[hooves] for local in clip.parent_from_bone])
    low = tracks_m[..., 2] < tracks_m[..., 2].min(axis=0) + 0.03 * anatomy.height_m
    backward_m = -np.diff(tracks_m[..., 0], axis=0)[low[1:] & low[:-1]]
    backward_m = backward_m[backward_m > 0]
    stride_m = float(np.median(backward_m)) * (len(tracks_m) - 1) if len(backward_m) else 0.0
    return stride_m if stride_m > 0.1 * anatomy.height_m else 0.0
