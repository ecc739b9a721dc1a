"""Herds that graze, walk and flee under a drone, step by step."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import vq

from synthgen.config import Config
from synthgen.core.arrays import Floats, Ints
from synthgen.core.plan import Animal, Pose
from synthgen.scene.herds.agents import STATES, Agents, AgentTraits
from synthgen.scene.herds.behaviours import states_of
from synthgen.scene.herds.clearance import map_clearance
from synthgen.scene.herds.gaits import GAIT_SPEEDS, Player
from synthgen.scene.herds.placement import place_herds
from synthgen.scene.herds.room import Room
from synthgen.scene.library import Library
from synthgen.scene.posed import body_of

LONGEST_STEP_S = 0.1
GROUP_SIZE = 12


class MovingHerds:
    def __init__(self, config: Config, library: Library, room: Room, rng: Generator) -> None:
        self._terrain = room.terrain
        self.animals, start = place_herds(config, library, room, rng)
        self._players = [
            Player(body_of(animal, library), animal, config.herds[animal.herd].variation, rng)
            for animal in self.animals
        ]
        self._agents: Agents | None = None
        if self.animals:
            positions_m = np.array([pose.position_m for pose in start])
            traits = _traits(config, library, self.animals, self._players, positions_m, rng)
            clearance = map_clearance(room.terrain, room.discs_m, config.world.radius_m)
            self._agents = Agents(traits, positions_m, np.array([pose.heading_rad for pose in start]), clearance, rng)
            self._first_group = np.flatnonzero(traits.group == traits.group[0])

    @property
    def first_group_m(self) -> Floats:
        return self._agents.positions_m[self._first_group].mean(axis=0) if self._agents else np.zeros(2)

    def advance(self, step_s: float, drone_m: Floats) -> None:
        if not (agents := self._agents):
            return
        heights_m = self._terrain.height_at(agents.positions_m)
        agents.step(step_s, drone_m, heights_m)
        climbed_m = self._terrain.height_at(agents.positions_m) - heights_m
        covered_m = np.sign(agents.speeds_m_s) * np.hypot(step_s * agents.speeds_m_s, climbed_m)
        rows = zip(self._players, covered_m.tolist(), agents.speeds_m_s.tolist(), agents.states.tolist(), strict=True)
        for player, covered, speed, state in rows:
            player.advance(step_s, covered, speed, STATES[state])

    def poses(self) -> tuple[Pose, ...]:
        if not (agents := self._agents):
            return ()
        rows = np.column_stack([agents.positions_m, agents.headings_rad, agents.speeds_m_s, agents.curvatures_per_m])
        pairs = zip(self._players, rows.round(4).tolist(), strict=True)
        return tuple(player.pose((x, y), *rest) for player, (x, y, *rest) in pairs)


def _traits(
    config: Config,
    library: Library,
    animals: Sequence[Animal],
    players: Sequence[Player],
    positions_m: Floats,
    rng: Generator,
) -> AgentTraits:
    count = len(animals)
    herds = [config.herds[animal.herd] for animal in animals]
    bodies = [body_of(animal, library) for animal in animals]
    sizes = np.array([max(animal.scale) for animal in animals])
    froude = np.array([0, 0, GAIT_SPEEDS["walk"], GAIT_SPEEDS["gallop"]]) * rng.uniform(0.85, 1.15, (count, 1))
    froude = np.minimum(froude, [[player.top_speed] for player in players])
    return AgentTraits(
        group=_groups(np.array([animal.herd for animal in animals]), positions_m, rng),
        height_m=sizes * [body.anatomy.height_m for body in bodies],
        speeds_m_s=froude * [[player.unit_speed_m_s] for player in players],
        acceleration_m_s2=rng.uniform(2, 4, count),
        perception_m=rng.uniform(10, 20, count),
        flees_within_m=rng.uniform(0.8, 1.2, count) * [herd.flees_within_m for herd in herds],
        state_shares=np.array([[shares.get(state, 0) for state in STATES] for shares in map(states_of, bodies, herds)]),
        disc_offsets_m=sizes[:, None] * [body.strides.disc_offsets_m for body in bodies],
        disc_radius_m=sizes * [body.strides.disc_radius_m for body in bodies],
    )


def _groups(herds: Ints, positions_m: Floats, rng: Generator) -> Ints:
    """Each animal joins the nearest leader of its own herd."""
    leaders = np.zeros(len(herds), int)
    for herd in np.unique(herds):
        members = np.flatnonzero(herds == herd)
        chosen = rng.choice(members, len(members) // GROUP_SIZE + 1, replace=False)
        leaders[members] = chosen[vq(positions_m[members], positions_m[chosen])[0]]
    return np.unique(leaders, return_inverse=True)[1]
