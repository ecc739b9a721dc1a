"""Where a drone looks over time: the ground point in the middle of the picture, and the camera's yaw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline, PchipInterpolator

from synthgen.core.arrays import Floats
from synthgen.core.draws import unit

# From a time and where the herd is by then.
Route = Callable[[float, Floats], tuple[Floats, float]]


@dataclass(frozen=True)
class Mission:
    herd_m: Floats
    duration_s: float
    speed_m_s: float
    swath_m: float  # the width of ground in the picture
    stand_off_m: float  # from the drone to the middle of the picture, over the ground
    yaw_rad: float

    @property
    def length_m(self) -> float:
        return max(self.speed_m_s * self.duration_s, 1.0)

    def to_world(self, along_and_left_m: Floats) -> Floats:
        cos, sin = unit(self.yaw_rad)
        return self.herd_m + along_and_left_m @ np.array([[cos, sin], [-sin, cos]])


def _spline(mission: Mission, rng: Generator) -> Route:
    """A winding pass that crosses the herd halfway."""
    legs = 2 * int(mission.length_m / 120) + 4
    step_m = max(mission.length_m / (legs - 2), 30)
    headings = np.cumsum(rng.normal(0, 0.45, legs))
    knots_m = np.vstack([(0, 0), np.cumsum(step_m * unit(headings - headings[legs // 2]).T, axis=0)])
    knots_m += rng.normal(0, 0.06 * mission.swath_m, 2) - knots_m[legs // 2]
    path = CubicSpline(step_m * (np.arange(legs + 1) - legs // 2), mission.to_world(knots_m))

    def at(time_s: float, _herd_m: Floats) -> tuple[Floats, float]:
        along_m = mission.speed_m_s * (time_s - mission.duration_s / 2)
        dx, dy = path(along_m, 1)
        return path(along_m), float(np.arctan2(dy, dx))

    return at


def _survey(mission: Mission, rng: Generator) -> Route:
    """Strips that overlap by 30%, flown without turning the camera."""
    strip_m = min(mission.length_m, 2 * mission.swath_m)
    strips = int(np.ceil(mission.length_m / (strip_m + 0.7 * mission.swath_m)))
    corners_m = np.array(
        [
            (end * (-1) ** strip * strip_m / 2, 0.7 * mission.swath_m * (strip - (strips - 1) // 2))
            for strip in range(strips + 1)
            for end in (-1, -0.8, 0.8, 1)
        ]
    )
    corners_m[:, 1] += rng.normal(0, 0.08 * mission.swath_m)
    along_m = np.append(0, np.linalg.norm(np.diff(corners_m, axis=0), axis=1).cumsum())
    path = PchipInterpolator(along_m, mission.to_world(corners_m))
    return lambda time_s, _: (path(mission.speed_m_s * time_s), mission.yaw_rad)


def _orbit(mission: Mission, rng: Generator) -> Route:
    turn_rad_s = rng.choice([-1, 1]) * mission.speed_m_s / mission.stand_off_m
    return lambda time_s, herd_m: (herd_m, mission.yaw_rad + turn_rad_s * time_s)


def _follow(mission: Mission, _rng: Generator) -> Route:
    return lambda _, herd_m: (herd_m, mission.yaw_rad)


ROUTES: dict[str, Callable[[Mission, Generator], Route]] = {
    "spline": _spline,
    "survey": _survey,
    "orbit": _orbit,
    "follow": _follow,
}
