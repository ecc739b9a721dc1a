"""The `flight` camera: simulates the herds and the drone together, since each reacts to the other."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import FlightCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import new_seed, pick, unit
from synthgen.core.plan import Instant, View
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.cameras.routes import ROUTES, Mission
from synthgen.scene.herds.moving import LONGEST_STEP_S, MovingHerds
from synthgen.scene.imaging.lens import plan_lens
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.world.props import Obstacles
from synthgen.scene.world.terrain import Terrain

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
    config, rng = draft.config, draft.streams.herds
    terrain, obstacles = draft.terrain, draft.obstacles
    herds = MovingHerds(config, draft.library, draft.room(moving=True), rng)
    drone = Drone(flight, config.image.size, herds.first_group_m, rng)
    exposure = plan_exposure(config.sensor, config.image.size[0], drone.range_m, False, rng)
    steps = int(np.ceil(1 / flight.fps / LONGEST_STEP_S))
    step_s = 1 / flight.fps / steps
    camera = drone.fly(-step_s, step_s, herds.first_group_m, terrain, obstacles)
    for step in range((flight.views - 1) * steps + 1):
        previous, camera = camera, drone.fly(step * step_s, step_s, herds.first_group_m, terrain, obstacles)
        herds.advance(step_s, camera.position_m)
        if step % steps == 0:
            lens = plan_lens(flight, previous, camera, step_s, drone.range_m)
            view = View(flight.kind, camera, replace(exposure, seed=new_seed(rng)), lens=lens, in_sequence=True)
            draft.instants.append(Instant(step // steps / flight.fps, herds.poses(), (view,)))
    draft.animals, draft.poses = herds.animals, draft.instants[0].poses
