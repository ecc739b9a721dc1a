"""The `survey` camera: overlapping stills in strips, straight down, tagged as wrongly as a drone tags them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
from numpy.random import Generator

from synthgen.config.cameras import SurveyCamera
from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera, look_along
from synthgen.core.draws import new_seed, unit
from synthgen.core.geography import LocalMap
from synthgen.core.plan import Geotag, Instant, View
from synthgen.media.metadata import film_px_per_mm
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.herds.moving import LONGEST_STEP_S, MovingHerds
from synthgen.scene.imaging.sensor import plan_exposure

TURN_S = 4.0  # lost in braking and turning at the end of a strip
OFF_COURSE_M = 0.4
SCATTER_DEG = 0.2  # of scenes round the config's place, so that their flights lie apart on a map
OWN_ERROR_SHARE = 0.3  # the compass and the barometer err mostly alike in all photos of a flight


def film(config: SurveyCamera, draft: SceneDraft) -> None:
    rng, size_px = draft.streams.cameras, draft.config.image.size
    herds = MovingHerds(draft.config, draft.library, draft.room(moving=True), draft.streams.herds)
    focal_px = size_px[0] / 2 / np.tan(np.radians(config.fov_deg) / 2)
    takeoff_m = float(draft.terrain.height_at(np.zeros(2)))
    exposure = plan_exposure(draft.config.sensor, size_px[0], config.altitude_m, False, draft.streams.sensor)
    instruments = Instruments(config, takeoff_m, rng)
    clock_s, drone_m = -LONGEST_STEP_S, None
    for time_s, waypoint_m, yaw_rad in _stations(config, np.array(size_px) * config.altitude_m / focal_px, rng):
        position_m = np.append(waypoint_m, takeoff_m + config.altitude_m) + rng.normal(0, OFF_COURSE_M, 3)
        steps = int(np.ceil((time_s - clock_s) / LONGEST_STEP_S))
        for passing_m in np.linspace(position_m if drone_m is None else drone_m, position_m, steps):
            herds.advance((time_s - clock_s) / steps, passing_m)
        clock_s, drone_m = time_s, position_m
        yaw, pitch, roll = np.radians(rng.normal(0, config.jitter_deg, 3))
        camera = look_along(position_m, yaw_rad + yaw, np.pi / 2 + pitch, roll, focal_px, size_px)
        geotag = instruments.read(camera, yaw_rad, time_s)
        shot = replace(exposure, seed=new_seed(rng))
        view = View(config.kind, camera, shot, in_sequence=True, geotag=geotag)
        draft.instants.append(Instant(round(time_s, 3), herds.poses(), (view,)))
    draft.animals, draft.poses = herds.animals, draft.instants[0].poses


def _stations(config: SurveyCamera, footprint_m: Floats, rng: Generator) -> Iterator[tuple[float, Floats, float]]:
    """Each photo's time, place and yaw. The top of the picture points along the strip."""
    across_m, along_m = footprint_m * (1 - np.array([config.side_overlap, config.overlap]))
    yaw_rad, time_s = rng.uniform(0, 2 * np.pi), 0.0
    for strip in range(config.strips):
        heading_rad = yaw_rad + strip % 2 * np.pi
        middle_m = (strip - (config.strips - 1) / 2) * across_m * unit(yaw_rad + np.pi / 2)
        for photo in range(config.views):
            if photo:
                time_s += along_m / config.speed_m_s
            yield time_s, middle_m + (photo - (config.views - 1) / 2) * along_m * unit(heading_rad), heading_rad
        time_s += TURN_S + across_m / config.speed_m_s


class Instruments:
    """A drone's GPS, compass, barometer and clock. Each has one error for the flight, and another for each photo."""

    def __init__(self, config: SurveyCamera, takeoff_m: float, rng: Generator) -> None:
        self._rng, self._takeoff_m = rng, takeoff_m
        centre_deg = np.array([config.longitude_deg, config.latitude_deg]) + rng.uniform(-1, 1, 2) * SCATTER_DEG
        self._map = LocalMap(*centre_deg.round(6).tolist())
        self._start = datetime(2024, 1, 1) + timedelta(days=int(rng.integers(365)), hours=rng.uniform(8, 16))
        axis_m = config.gps_error_m / np.sqrt(2)
        spreads = np.array([axis_m, axis_m, config.height_error_m, config.compass_error_deg])
        self._biases = rng.normal(0, spreads)
        self._own_spreads = spreads * (1, 1, OWN_ERROR_SHARE, OWN_ERROR_SHARE)

    def read(self, camera: Camera, yaw_rad: float, time_s: float) -> Geotag:
        *offset_m, compass_deg = self._biases + self._rng.normal(0, self._own_spreads)
        position_m = camera.position_m + offset_m
        longitude_deg, latitude_deg = self._map.to_degrees(position_m[:2]).tolist()
        return Geotag(
            origin_deg=(self._map.longitude_deg, self._map.latitude_deg),
            time=(self._start + timedelta(seconds=time_s)).isoformat(timespec="seconds"),
            longitude_deg=longitude_deg,
            latitude_deg=latitude_deg,
            height_above_takeoff_m=float(position_m[2] - self._takeoff_m),
            yaw_deg=float((90 - np.degrees(yaw_rad) + compass_deg + 180) % 360 - 180),
            focal_length_35mm=round(camera.focal_px / film_px_per_mm(camera.size_px)),
        )
