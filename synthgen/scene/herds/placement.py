"""Draws a scene's animals and stands them in groups, clear of each other and of everything else."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from synthgen.animals.bank import Body
from synthgen.animals.posing import sample_bends
from synthgen.config import Config, HerdConfig
from synthgen.core.animal import BASIC_ROLES, GAITS, basic_role
from synthgen.core.arrays import Floats
from synthgen.core.draws import log_uniform, new_seed, pick, unit
from synthgen.core.errors import UserError
from synthgen.core.plan import Animal, Pose
from synthgen.scene.herds.room import Room, hull_of, outline_of
from synthgen.scene.library import HerdStock, Library
from synthgen.scene.posed import bones_in_body, pose_animal

TRIALS = 600
ELBOW_ROOM_M = 0.3


def tallest_m(config: Config, library: Library) -> float:
    """With room for a raised head and for sloping ground."""
    tops_m = (
        herd.scale[1] * float(body.baked.mesh.vertices_m[:, 2].max())
        for herd, stock in zip(config.herds, library.herds, strict=True)
        for body in stock.bodies
    )
    return 1.25 * max(tops_m)


def herd_size(herd: HerdConfig, rng: Generator) -> int:
    return _count(herd, rng) if rng.uniform() < herd.chance else 0


def _count(herd: HerdConfig, rng: Generator) -> int:
    low, high = herd.count
    return int(np.clip(int(log_uniform(rng, low + 2, high + 3)) - 2, 0, high))


def place_herds(
    config: Config, library: Library, room: Room, rng: Generator
) -> tuple[tuple[Animal, ...], tuple[Pose, ...]]:
    placed: list[tuple[Animal, Pose]] = []
    for index, (herd, stock) in enumerate(zip(config.herds, library.herds, strict=True)):
        placed += _place_herd(index, herd_size(herd, rng), herd, stock, room, rng)
    chances = [herd.chance for herd in config.herds]
    if config.always_a_herd and not placed and any(chances):
        index = pick(rng, range(len(chances)), chances)
        herd = config.herds[index]
        placed = _place_herd(index, _count(herd, rng), herd, library.herds[index], room, rng)
    return tuple(animal for animal, _ in placed), tuple(pose for _, pose in placed)


def _place_herd(
    index: int, count: int, herd: HerdConfig, stock: HerdStock, room: Room, rng: Generator
) -> list[tuple[Animal, Pose]]:
    """Families grow animal by animal, each beside one already there, and share a heading and a mood."""
    length_m = max(body.anatomy.length_m for body in stock.bodies) * herd.scale[1]
    spacing_m = length_m * log_uniform(rng, *herd.spacing)
    herd_heading_rad = rng.uniform(0, 2 * np.pi)
    placed: list[tuple[Animal, Pose]] = []
    while len(placed) < count:
        mood = dict(zip(BASIC_ROLES, rng.gamma(0.8, size=len(BASIC_ROLES)) + 1e-3, strict=True))
        heading_rad = rng.vonmises(herd_heading_rad, 1.0)
        family_m: list[Floats] = [rng.normal(0, min(spacing_m * np.sqrt(len(room.outlines)), room.radius_m / 2), 2)]
        for _ in range(min(int(rng.integers(3, 14)), count - len(placed))):
            animal = draw_animal(index, herd, stock, rng)
            pose = draw_pose(animal, herd, stock, mood, rng)
            alignment = 8.0 if pose.behaviour in GAITS else 0.8
            pose = replace(pose, heading_rad=rng.vonmises(heading_rad, alignment))
            found = _find_room(stock.bodies[animal.body], animal, pose, family_m, spacing_m, room, rng)
            if found is None:
                raise UserError(
                    f"herds[{index}]: only {len(placed)} of {count} animals fit within {room.radius_m:g} m. "
                    "Raise world.radius_m, or lower the count, the relief or the number of props."
                )
            family_m.append(np.array(found.position_m))
            placed.append((animal, found))
    return placed


def draw_animal(index: int, herd: HerdConfig, stock: HerdStock, rng: Generator) -> Animal:
    body = pick(rng, range(len(stock.bodies)), [body.share for body in stock.bodies])
    length, width, height, head = 1 + herd.variation * rng.uniform(-1, 1, 4) * (0.06, 0.12, 0.04, 0.07)
    size = rng.uniform(*herd.scale)
    return Animal(index, body, (size * length, size * width, size * height), head, new_seed(rng))


def draw_pose(animal: Animal, herd: HerdConfig, stock: HerdStock, mood: dict[str, float], rng: Generator) -> Pose:
    activities = stock.activities[animal.body]
    activity = pick(rng, activities, [way.weight * mood[basic_role(way.behaviour)] for way in activities])
    suppleness = stock.bodies[animal.body].habits.suppleness
    bends = sample_bends(rng, activity.behaviour, herd.variation * suppleness, activity.bends)
    return Pose((0.0, 0.0), 0.0, activity.behaviour, activity.clip, rng.uniform(), bends)


def _find_room(
    body: Body, animal: Animal, pose: Pose, family_m: list[Floats], spacing_m: float, room: Room, rng: Generator
) -> Pose | None:
    bones = bones_in_body(body, animal, pose.clip, pose.phase, pose.bends, None)
    sample = slice(None, None, len(body.baked.weights) // 300 + 1)
    cos, sin = unit(pose.heading_rad)
    rough_m = hull_of(body.baked.skin(bones, sample)) @ np.array([[cos, sin], [-sin, cos]])
    if room.moving:
        offsets_m, radius_m = (
            max(animal.scale) * body.strides.disc_offsets_m,
            max(animal.scale) * body.strides.disc_radius_m,
        )
        ring_m = (radius_m + ELBOW_ROOM_M) * unit(np.linspace(0, 2 * np.pi, 16, endpoint=False)).T
        rough_m = hull_of((np.outer(offsets_m, (cos, sin))[:, None] + ring_m).reshape(-1, 2))
    for trial in range(TRIALS):
        distance_m = spacing_m * rng.lognormal(0, 0.4) * (1 + trial / 15)
        position_m = family_m[rng.integers(len(family_m))] + distance_m * unit(rng.uniform(0, 2 * np.pi))
        if trial > TRIALS // 2:  # the family is hemmed in
            position_m = room.radius_m * np.sqrt(rng.uniform()) * unit(rng.uniform(0, 2 * np.pi))
        # Standing on the slope moves the outline a little, so a rough fit is checked again in full.
        outline = shapely.polygons(rough_m + position_m)
        if room.fits(outline, position_m):
            pose = replace(pose, position_m=(float(position_m[0]), float(position_m[1])))
            if not room.moving:
                outline = outline_of(pose_animal(body, animal, pose, room.terrain).vertices_world_m)
            if room.fits(outline, position_m):
                room.outlines.append(outline)
                return pose
    return None
