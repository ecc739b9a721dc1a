"""What is needed to place a photo on the ground: its own tags, and what the user gives in their place."""

import math
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

import numpy as np

from synthgen.core.arrays import Floats, normalised
from synthgen.core.camera import look_along
from synthgen.core.errors import UserError
from synthgen.media.metadata import Capture

ALONG_TRACK = "track"
LOWEST_M = 2.0
SHALLOWEST_DEG = 10.0  # below the horizon. Further up, an error of a degree moves a point by a tenth of its distance
# For each of a photo's facts: what to call it, and how to supply it.
MENDS = {
    "position": ("GPS position", "Write the flight log's positions into the photos, as `exiftool -geotag` does."),
    "height": ("height above the ground", "Give --height-m."),
    "focal": ("field of view", "Give --fov-deg, across the longer side, or --sensor-width-mm."),
    "heading": ("heading", f"Give --heading in degrees, or --heading {ALONG_TRACK} if the top of a photo is ahead."),
    "pitch": ("camera pitch", "Give --pitch-deg, which is -90 straight down."),
    "time": ("time", "Give --interval-s, the seconds between photos in the order of their names."),
}
LIMITS = {
    "height_m": (LOWEST_M, 10_000),
    "fov_deg": (1, 150),
    "sensor_width_mm": (1, 200),
    "heading": (-360, 360),
    "pitch_deg": (-90, -SHALLOWEST_DEG),
    "interval_s": (0.01, 3600),
}


@dataclass(frozen=True)
class GivenTags:
    """Each one that is given replaces that tag in every photo."""

    height_m: float | None = None
    fov_deg: float | None = None
    sensor_width_mm: float | None = None
    heading: float | str | None = None
    pitch_deg: float | None = None
    interval_s: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, (low, high) = getattr(self, field.name), LIMITS[field.name]
            if value is None or (field.name, value) == ("heading", ALONG_TRACK):
                continue
            if not (isinstance(value, int | float) and low <= value <= high):
                word = f", or `{ALONG_TRACK}`" if field.name == "heading" else ""
                raise UserError(f"--{field.name.replace('_', '-')} is {value}; expected {low:g} to {high:g}{word}.")
        if self.fov_deg and self.sensor_width_mm:
            raise UserError("--fov-deg and --sensor-width-mm say the same thing. Leave one out.")


@dataclass(frozen=True)
class Station:
    """Where a photo was taken from, as far as its tags can tell."""

    size_px: tuple[int, int]
    time_s: float
    longitude_deg: float
    latitude_deg: float
    height_m: float
    heading_deg: float | None  # clockwise from north; None is along the track
    pitch_deg: float
    roll_deg: float
    focal_px: float

    def rays_from_px(self, heading_deg: float) -> Floats:
        """(3, 3): from a homogeneous pixel to its direction east, north and up."""
        yaw_rad, pitch_rad, roll_rad = np.radians([90 - heading_deg, -self.pitch_deg, self.roll_deg])
        camera = look_along(np.zeros(3), yaw_rad, pitch_rad, roll_rad, self.focal_px, self.size_px)
        return np.linalg.inv(camera.intrinsics @ camera.cam_from_world[:3, :3])


class Unplaceable(Exception):
    """Its text completes a sentence that starts with the photo's name."""


def station_of(capture: Capture, size_px: tuple[int, int], number: int, given: GivenTags) -> Station:
    """`number` is the photo's place in the order of names."""
    facts: dict[str, Any] = {
        "position": capture.latitude_deg,
        "height": _given_or(given.height_m, capture.height_above_takeoff_m),
        "focal": _focal_px(capture, max(size_px), given),
        "heading": _given_or(given.heading, capture.gimbal_yaw_deg),
        "pitch": _given_or(given.pitch_deg, capture.gimbal_pitch_deg),
        "time": number * given.interval_s if given.interval_s else _seconds(capture.time),
    }
    if missing := [MENDS[name] for name, value in facts.items() if value is None]:
        names, mends = zip(*(missing[:1] if facts["position"] is None else missing), strict=True)
        if given.sensor_width_mm and facts["focal"] is None:
            mends = (*mends, "Without a focal length in the tags, only --fov-deg will do.")
        raise Unplaceable(f"states no {', no '.join(names)}. {' '.join(mends)}")
    if facts["height"] < LOWEST_M:
        raise Unplaceable(f"was taken {facts['height']:g} m above the take-off. Over lower ground, give --height-m.")
    assert capture.longitude_deg is not None
    station = Station(
        size_px=size_px,
        time_s=facts["time"],
        longitude_deg=capture.longitude_deg,
        latitude_deg=facts["position"],
        height_m=facts["height"],
        heading_deg=None if facts["heading"] == ALONG_TRACK else facts["heading"],
        pitch_deg=facts["pitch"],
        # Looking straight down, DJI may state half a turn of both yaw and roll, which is no turn at all.
        roll_deg=(capture.gimbal_roll_deg or 0.0) if given.heading is None else 0.0,
        focal_px=facts["focal"],
    )
    rays = corners_px(size_px) @ station.rays_from_px(heading_deg=0).T
    if (normalised(rays)[:, 2] > -math.sin(math.radians(SHALLOWEST_DEG))).any():
        raise Unplaceable(f"looks too near the horizon to be mapped, with a pitch of {station.pitch_deg:g} degrees.")
    return station


def corners_px(size_px: tuple[int, int]) -> Floats:
    """(4, 3), homogeneous. On a map they run anticlockwise."""
    width, height = size_px
    return np.array([[0, 0, 1], [0, height, 1], [width, height, 1], [width, 0, 1]], float)


def _given_or(given: float | str | None, tagged: float | None) -> float | str | None:
    return tagged if given is None else given


def _focal_px(capture: Capture, long_side_px: int, given: GivenTags) -> float | None:
    if given.fov_deg:
        return long_side_px / 2 / math.tan(math.radians(given.fov_deg) / 2)
    if given.sensor_width_mm:
        return capture.focal_length_mm and capture.focal_length_mm * long_side_px / given.sensor_width_mm
    return capture.focal_length_px


def _seconds(time: str | None) -> float | None:
    return datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() if time else None
