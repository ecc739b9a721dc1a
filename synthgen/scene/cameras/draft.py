"""A scene while it is being planned: what each kind of camera is given, and adds to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from synthgen.config import Config
from synthgen.core.arrays import Floats
from synthgen.core.plan import Animal, Ground, Instant, Pose, Prop, ThermalDisplay, View
from synthgen.scene.herds.contact import Huddle
from synthgen.scene.herds.placement import place_herds, tallest_m
from synthgen.scene.herds.room import Room, keep_out_discs
from synthgen.scene.library import Library
from synthgen.scene.posed import PosedAnimal, body_of, pose_animal
from synthgen.scene.world.props import Obstacles, obstacles_of
from synthgen.scene.world.terrain import Terrain, terrain_of


@dataclass(frozen=True)
class Streams:
    """A stream each, so that changing the light, say, leaves the herd where it was. New ones go last."""

    land: Generator
    sky: Generator
    herds: Generator
    cameras: Generator
    sensor: Generator
    contact: Generator
    distractors: Generator
    undergrowth: Generator
    hour: Generator
    thermal: Generator


@dataclass(frozen=True)
class Cast:
    """The animals as stills see them."""

    herds: list[list[PosedAnimal]]  # none is empty
    centres_m: Floats  # of every animal's sphere
    radii_m: Floats


@dataclass
class SceneDraft:
    config: Config
    library: Library
    streams: Streams
    ground: Ground
    props: tuple[Prop, ...]
    thermal: ThermalDisplay | None
    animals: tuple[Animal, ...] = ()
    poses: tuple[Pose | None, ...] = ()  # as stills see them
    instants: list[Instant] = field(default_factory=list)  # of a sequence
    stills: list[View] = field(default_factory=list)

    @property
    def terrain(self) -> Terrain:
        return terrain_of(self.ground)

    @cached_property
    def obstacles(self) -> Obstacles:
        """Kept, so change the ground before asking."""
        return obstacles_of(self.props, self.library.props, self.terrain)

    @cached_property
    def cast(self) -> Cast:
        herds: dict[int, list[PosedAnimal]] = {}
        for animal, pose in zip(self.animals, self.poses, strict=True):
            if pose:
                posed = pose_animal(body_of(animal, self.library), animal, pose, self.terrain)
                herds.setdefault(animal.herd, []).append(posed)
        everyone = [posed for herd in herds.values() for posed in herd]
        centres_m = np.reshape([posed.centre_m for posed in everyone], (-1, 3))
        return Cast(list(herds.values()), centres_m, np.array([posed.radius_m for posed in everyone]))

    def hides(self, target_m: Floats, seen_from_m: Floats) -> bool:
        """Whether the ground or a prop is in the way."""
        line_m = target_m + np.outer(np.geomspace(0.01, 1, 40), seen_from_m - target_m)
        return bool(
            (line_m[:, 2] < self.terrain.height_at(line_m[:, :2])).any() or self.obstacles.contain(line_m).any()
        )

    def room(self, moving: bool = False) -> Room:
        """With no animal in it yet. Those that are `moving` get room for every pose that they may take."""
        discs_m = keep_out_discs(self.ground, self.obstacles, tallest_m(self.config, self.library))
        return Room(self.terrain, self.config.world.radius_m, discs_m, moving)

    def stand_herds(self) -> None:
        room = self.room()
        self.animals, poses = place_herds(self.config, self.library, room, self.streams.herds)
        huddle = Huddle(self.animals, poses, room, self.library)
        huddle.gather(self.config.herds, self.streams.contact)
        self.poses = tuple(huddle.poses)
