"""Brings a few animals past a fixed camera, each going straight at the pace of its clip."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from synthgen.animals.bank import Body
from synthgen.config import HerdConfig
from synthgen.core.animal import ROLES
from synthgen.core.arrays import Floats
from synthgen.core.draws import unit
from synthgen.core.plan import Animal, Pose
from synthgen.scene.herds.placement import draw_pose
from synthgen.scene.herds.room import Room, outline_of
from synthgen.scene.library import HerdStock
from synthgen.scene.posed import pose_animal

TRIALS = 60
MOOD = dict.fromkeys(ROLES, 1.0) | {"walk": 3.0}  # what moves sets a trap off more often

# Draws a place and a heading for an animal, or gives None to be asked again.
Placing = Callable[[], tuple[Floats, float] | None]


def visit(
    animal: Animal,
    herd: HerdConfig,
    stock: HerdStock,
    place: Placing,
    times_s: Sequence[float],
    room: Room,
    rng: Generator,
) -> list[Pose] | None:
    """Its pose at each time, having been placed at time 0; None if no way is free. It takes up its whole way."""
    body = stock.bodies[animal.body]
    for _ in range(TRIALS):
        placed = place()
        if placed is None:
            continue
        (x_m, y_m), heading_rad = placed
        start = replace(draw_pose(animal, herd, stock, MOOD, rng), position_m=(x_m, y_m), heading_rad=heading_rad)
        poses = [_later(body, animal, start, time_s) for time_s in times_s]
        spine_m = np.array([pose.position_m for pose in poses])
        if not room.fits(outline_of(spine_m), spine_m[0]):  # quick, as it needs no skinning
            continue
        way = outline_of(np.vstack([pose_animal(body, animal, pose, room.terrain).vertices_world_m for pose in poses]))
        if room.fits(way, spine_m[-1]):
            room.outlines.append(way)
            return poses
    return None


def _later(body: Body, animal: Animal, pose: Pose, time_s: float) -> Pose:
    loops_per_s = 1 / max(body.baked.clips[pose.clip].duration_s, 1e-3)
    speed_m_s = float(loops_per_s * body.strides.lengths_m[pose.clip] * animal.scale[0])
    x_m, y_m = (pose.position_m + time_s * speed_m_s * unit(pose.heading_rad)).tolist()
    return replace(pose, position_m=(x_m, y_m), phase=(pose.phase + time_s * loops_per_s) % 1, speed_m_s=speed_m_s)
