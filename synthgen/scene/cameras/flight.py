"""The `flight` camera: simulates the herds and the drone together, since each reacts to the other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import vq

from synthgen.config import Config, FlightCamera
from synthgen.core.arrays import Floats, Ints
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import new_seed, pick, unit
from synthgen.core.plan import Animal, Instant, Pose, View
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.cameras.routes import ROUTES, Mission
from synthgen.scene.herds.agents import STATES, Agents, AgentTraits
from synthgen.scene.herds.behaviours import states_of
from synthgen.scene.herds.clearance import map_clearance
from synthgen.scene.herds.gaits import GAIT_SPEEDS, Player
from synthgen.scene.herds.placement import place_herds, tallest_m
from synthgen.scene.herds.room import keep_out_discs
from synthgen.scene.imaging.lens import plan_lens
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.library import Library
from synthgen.scene.posed import body_of
from synthgen.scene.world.props import Obstacles
from synthgen.scene.world.terrain import Terrain

LONGEST_STEP_S = 0.1
GROUP_SIZE = 12
FOLLOW_LAG_S = 1.0
HEADROOM_M = 2.0


class Drone:
    def __init__(self, config: FlightCamera, size_px: tuple[int, int], herd_m: Floats, rng: Generator) -> None:
        route = pick(rng, config.route)
        self._altitude_m = rng.uniform(*config.altitude_m)
        self._pitch_rad = np.radians(min(rng.uniform(*config.pitch_deg), 70 if route == "orbit" else 90))
        self._size_px = size_px
        self._focal_px = size_px[0] / 2 / np.tan(np.radians(rng.uniform(*config.fov_deg)) / 2)
        self.range_m = float(self._altitude_m / np.sin(self._pitch_rad))
        self._mission = Mission(
            herd_m=herd_m,
            duration_s=config.views / config.fps,
            speed_m_s=rng.uniform(*config.speed_m_s),
            swath_m=self.range_m * size_px[0] / self._focal_px,
            stand_off_m=self.range_m * np.cos(self._pitch_rad),
            yaw_rad=rng.uniform(0, 2 * np.pi),
        )
        self._route = ROUTES[route](self._mission, rng)
        self._wobble_rad = np.radians(config.jitter_deg) * np.array([1.2, 0.6, 0.3, 0.1])
        self._wobble_hz = rng.uniform(0.7, 1.4, (3, 4)) * (0.1, 0.3, 0.9, 2.5)
        self._wobble_phases = rng.uniform(0, 2 * np.pi, (3, 4))
        self._herd_m, self._height_m = herd_m, np.nan

    def fly(self, time_s: float, step_s: float, herd_m: Floats, terrain: Terrain, obstacles: Obstacles) -> Camera:
        self._herd_m = self._herd_m + (herd_m - self._herd_m) * min(step_s / FOLLOW_LAG_S, 1)
        aim_m, yaw_rad = self._route(time_s, self._herd_m)
        position_m = aim_m - self._mission.stand_off_m * unit(yaw_rad)
        ground_m = float(terrain.height_at(position_m))
        # Each prop stands under a cone, so that the drone rises before it arrives.
        off_m = np.linalg.norm(obstacles.bases_m[:, :2] - position_m, axis=1) - obstacles.radii_m.max(axis=1)
        floor_m = (obstacles.bases_m[:, 2] + obstacles.heights_m - 0.5 * off_m.clip(0)).max(initial=ground_m)
        wanted_m = ground_m + self._altitude_m
        eased_m = wanted_m if np.isnan(self._height_m) else self._height_m + (wanted_m - self._height_m) * step_s / 3
        self._height_m = max(eased_m, floor_m + HEADROOM_M)
        yaw, pitch, roll = np.sin(2 * np.pi * self._wobble_hz * time_s + self._wobble_phases) @ self._wobble_rad
        position_m = np.append(position_m, self._height_m)
        return look_along(position_m, yaw_rad + yaw, self._pitch_rad + pitch, roll, self._focal_px, self._size_px)


def film(flight: FlightCamera, draft: SceneDraft) -> None:
    config, library, rng = draft.config, draft.library, draft.streams.herds
    terrain, obstacles = draft.terrain, draft.obstacles
    animals, start = place_herds(config, library, draft.room(moving=True), rng)
    players = [Player(body_of(animal, library), animal, config.herds[animal.herd].variation, rng) for animal in animals]
    agents, followed = None, np.zeros(0, int)
    if animals:
        positions_m = np.array([pose.position_m for pose in start])
        traits = _traits(config, library, animals, players, positions_m, rng)
        discs_m = keep_out_discs(draft.ground, obstacles, tallest_m(config, library))
        clearance = map_clearance(terrain, discs_m, config.world.radius_m)
        agents = Agents(traits, positions_m, np.array([pose.heading_rad for pose in start]), clearance, rng)
        followed = np.flatnonzero(traits.group == traits.group[0])

    def herd_m() -> Floats:
        return agents.positions_m[followed].mean(axis=0) if agents else np.zeros(2)

    drone = Drone(flight, config.image.size, herd_m(), rng)
    exposure = plan_exposure(config.sensor, config.image.size[0], drone.range_m, False, rng)
    steps = int(np.ceil(1 / flight.fps / LONGEST_STEP_S))
    step_s = 1 / flight.fps / steps
    camera = drone.fly(-step_s, step_s, herd_m(), terrain, obstacles)
    for step in range((flight.views - 1) * steps + 1):
        previous, camera = camera, drone.fly(step * step_s, step_s, herd_m(), terrain, obstacles)
        if agents:
            _advance(agents, players, step_s, camera.position_m, terrain)
        if step % steps == 0:
            lens = plan_lens(flight, previous, camera, step_s, drone.range_m)
            view = View(flight.kind, camera, replace(exposure, seed=new_seed(rng)), lens=lens, in_sequence=True)
            poses = _poses(agents, players) if agents else ()
            draft.instants.append(Instant(step // steps / flight.fps, poses, (view,)))
    draft.animals, draft.poses = animals, draft.instants[0].poses


def _advance(agents: Agents, players: Sequence[Player], step_s: float, drone_m: Floats, terrain: Terrain) -> None:
    heights_m = terrain.height_at(agents.positions_m)
    agents.step(step_s, drone_m, heights_m)
    climbed_m = terrain.height_at(agents.positions_m) - heights_m
    covered_m = np.sign(agents.speeds_m_s) * np.hypot(step_s * agents.speeds_m_s, climbed_m)
    rows = zip(players, covered_m.tolist(), agents.speeds_m_s.tolist(), agents.states.tolist(), strict=True)
    for player, covered, speed, state in rows:
        player.advance(step_s, covered, speed, STATES[state])


def _poses(agents: Agents, players: Sequence[Player]) -> tuple[Pose, ...]:
    rows = np.column_stack([agents.positions_m, agents.headings_rad, agents.speeds_m_s, agents.curvatures_per_m])
    return tuple(
        player.pose((x, y), *rest) for player, (x, y, *rest) in zip(players, rows.round(4).tolist(), strict=True)
    )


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
