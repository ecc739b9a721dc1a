"""Moves animals up against each other, and the young against their mothers, until they touch without intersecting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import shapely
from numpy.random import Generator

from synthgen.animals.bank import Body
from synthgen.config import HerdConfig
from synthgen.core.arrays import Floats, Ints
from synthgen.core.draws import unit
from synthgen.core.plan import Animal, Pose
from synthgen.scene.herds.room import GAP_M, Room, outline_of
from synthgen.scene.library import Library
from synthgen.scene.posed import PosedAnimal, body_of, pose_animal

TRIALS = 6
HALVINGS = 7
BACKING_OFF_M = (0.0, 0.02, 0.05)


@dataclass(frozen=True)
class _Prisms:
    """An animal as upright prisms, one for each bone, that together hold every triangle.

    They leave room under a neck or a belly, which a single outline would not.
    """

    outlines: np.ndarray  # of shapely geometries
    lows_m: Floats
    highs_m: Floats

    def shifted(self, offset_m: Floats) -> "_Prisms":
        return replace(self, outlines=shapely.transform(self.outlines, lambda points_m: points_m + offset_m))

    def meet(self, other: "_Prisms") -> bool:
        level = (self.lows_m[:, None] < other.highs_m + GAP_M) & (other.lows_m < self.highs_m[:, None] + GAP_M)
        ours, theirs = np.nonzero(level)
        return bool(shapely.dwithin(self.outlines[ours], other.outlines[theirs], GAP_M).any())


@cache
def _vertices_by_bone(body: Body) -> list[Ints]:
    triangles = body.baked.mesh.triangles
    bones = body.baked.weights.argmax(axis=1)[triangles[:, 0]]
    return [np.unique(triangles[bones == bone]) for bone in np.unique(bones)]


def _prisms(animal: PosedAnimal) -> _Prisms:
    pieces_m = [animal.vertices_world_m[vertices] for vertices in _vertices_by_bone(animal.body)]
    lows_m, highs_m = np.array([(piece_m[:, 2].min(), piece_m[:, 2].max()) for piece_m in pieces_m]).T
    return _Prisms(np.array([outline_of(piece_m) for piece_m in pieces_m]), lows_m, highs_m)


def _mother_body(bodies: Sequence[Body]) -> Body:
    """The commonest adult, which in a herd is the female."""
    return max(bodies, key=lambda body: (not body.young, body.share))


class Huddle:
    """Animals that stand in a room, in the order of its outlines."""

    def __init__(self, animals: Sequence[Animal], poses: Sequence[Pose], room: Room, library: Library) -> None:
        self.poses = list(poses)
        self._animals, self._room, self._library = animals, room, library

    def gather(self, herds: Sequence[HerdConfig], rng: Generator) -> None:
        """Adults move first, so that no mother walks away from her young."""
        young = np.array([body_of(animal, self._library).young for animal in self._animals], bool)
        herd_of = np.array([animal.herd for animal in self._animals])
        mothers = [_mother_body(herd.bodies) for herd in self._library.herds]
        free_mother = np.array([body_of(animal, self._library) is mothers[animal.herd] for animal in self._animals])
        leaned_on: set[int] = set()
        for index in np.argsort(young, kind="stable").tolist():
            herd = herds[herd_of[index]]
            if index in leaned_on or rng.uniform() >= (herd.with_mother_share if young[index] else herd.touching_share):
                continue
            partners = (herd_of == herd_of[index]) & ~young & (np.arange(len(young)) != index)
            if young[index] and (partners & free_mother).any():
                partners &= free_mother
            if partners.any():
                partner = self._nearest(index, np.flatnonzero(partners))
                if self._press(index, partner, rng):
                    leaned_on.add(partner)
                    free_mother[partner] &= not young[index]

    def _nearest(self, index: int, others: Ints) -> int:
        offsets_m = np.array([self.poses[other].position_m for other in others]) - self.poses[index].position_m
        return int(others[np.hypot(*offsets_m.T).argmin()])

    def _posed(self, index: int, pose: Pose) -> PosedAnimal:
        animal = self._animals[index]
        return pose_animal(body_of(animal, self._library), animal, pose, self._room.terrain)

    def _press(self, index: int, partner: int, rng: Generator) -> bool:
        """Slides an animal sideways up to its partner. Where there is no room, it stays where it was."""
        fixed = self._posed(partner, self.poses[partner])
        fixed_prisms, facing_rad = _prisms(fixed), fixed.pose.heading_rad
        for _ in range(TRIALS):
            start_m = fixed.pose.position_m + rng.normal(0, 0.3) * fixed.radius_m * unit(facing_rad)
            away = unit(facing_rad + rng.choice([-1, 1]) * np.pi / 2)
            heading_rad = rng.vonmises(facing_rad + rng.choice([0, np.pi], p=[0.8, 0.2]), 6.0)
            moving = self._posed(index, _moved(self.poses[index], start_m, heading_rad))
            prisms, meets_m, clear_m = _prisms(moving), 0.0, 2 * (fixed.radius_m + moving.radius_m)
            for _ in range(HALVINGS):
                middle_m = (meets_m + clear_m) / 2
                if prisms.shifted(middle_m * away).meet(fixed_prisms):
                    meets_m = middle_m
                else:
                    clear_m = middle_m
            # The slope is another there, so the animal is posed and checked again.
            for extra_m in BACKING_OFF_M:
                if self._try_pose(index, _moved(self.poses[index], start_m + (clear_m + extra_m) * away, heading_rad)):
                    return True
        return False

    def _try_pose(self, index: int, pose: Pose) -> bool:
        posed = self._posed(index, pose)
        outline, prisms = outline_of(posed.vertices_world_m), _prisms(posed)
        if not self._room.has_ground_for(outline, np.array(pose.position_m)):
            return False
        neighbours = set(np.flatnonzero(shapely.dwithin(outline, self._room.outlines, GAP_M)).tolist()) - {index}
        if any(prisms.meet(_prisms(self._posed(other, self.poses[other]))) for other in neighbours):
            return False
        self.poses[index], self._room.outlines[index] = pose, outline
        return True


def _moved(pose: Pose, position_m: Floats, heading_rad: float) -> Pose:
    return replace(pose, position_m=(float(position_m[0]), float(position_m[1])), heading_rad=heading_rad)
