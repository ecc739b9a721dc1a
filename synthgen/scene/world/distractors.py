"""Places things that are no animal where the herds are: structures, and pale stones of an animal's size."""

import numpy as np
from numpy.random import Generator

from synthgen.config import WorldConfig
from synthgen.core.arrays import Floats
from synthgen.core.draws import log_uniform, pick, unit
from synthgen.core.plan import Ground, Prop
from synthgen.scene.world.props import VARIANTS, placed_prop
from synthgen.scene.world.structures import FENCE_LENGTH_M
from synthgen.scene.world.terrain import POND_REACH

STRUCTURES = ("shed", "trough", "trough", "vehicle", "wire_fence", "wire_fence")
SPREAD_M = 22.0  # herds grow from the centre
STONES_PER_GROUP = 8


def plan_distractors(world: WorldConfig, ground: Ground, rng: Generator) -> tuple[Prop, ...]:
    def somewhere() -> Floats:
        return rng.uniform(0.3, 1.6) * SPREAD_M * unit(rng.uniform(0, 2 * np.pi))

    props = []
    for _ in range(rng.integers(*world.structures, endpoint=True)):
        name, start_m, yaw_rad = pick(rng, STRUCTURES), somewhere(), rng.uniform(0, 2 * np.pi)
        shape = f"{name}/{rng.integers(VARIANTS)}"
        if name == "wire_fence":
            along_m = FENCE_LENGTH_M * np.arange(-rng.integers(3, 14), rng.integers(3, 14))
            props += [placed_prop(shape, start_m + step_m * unit(yaw_rad), yaw_rad, 1.0) for step_m in along_m]
        else:
            props.append(placed_prop(shape, start_m, yaw_rad, rng.uniform(0.85, 1.15)))
    stones = int(rng.integers(*world.pale_stones, endpoint=True))
    groups_m = [somewhere() for _ in range(stones // STONES_PER_GROUP + 1)]  # they lie as a flock would
    for _ in range(stones):
        shape, position_m = f"pale_stone/{rng.integers(VARIANTS)}", pick(rng, groups_m) + rng.normal(0, 5, 2)
        props.append(placed_prop(shape, position_m, rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.3, 1.4)))
    return tuple(prop for prop in props if is_dry(np.array(prop.position_m), ground))


def is_dry(position_m: Floats, ground: Ground) -> bool:
    return all(np.hypot(*position_m - pond.centre_m) > POND_REACH * pond.radius_m for pond in ground.ponds)
