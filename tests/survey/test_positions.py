from dataclasses import replace

import numpy as np
import pytest
from pyproj import Geod

from synthgen.core.errors import UserError
from synthgen.media.metadata import Capture
from synthgen.survey.positions import lay_out
from synthgen.survey.tags import GivenTags, Unplaceable, station_of
from tools.survey_simulation import Flight

SIZE_PX = (400, 300)
TAGS = Capture("2024-05-01T10:00:00", 61.5, -149.9, 300, 50, 0, -90, 0, 8, None, 500)


def seen_at(capture, point_px, **given):
    """The bearing and the distance of a pixel from under the drone, measured on the globe."""
    layout = lay_out([station_of(capture, SIZE_PX, 0, GivenTags(**given))])
    place_deg = layout.map.to_degrees(layout.to_ground(0, np.array(point_px, float)))
    bearing_deg, _, distance_m = Geod(ellps="WGS84").inv(capture.longitude_deg, capture.latitude_deg, *place_deg)
    return pytest.approx((bearing_deg, distance_m), abs=0.01)


@pytest.mark.parametrize("place", [(61.5, -149.9), (-1.4, 35.1), (-45.0, -70.0), (-16.8, 179.99999)])
def test_a_pixel_lies_where_the_tags_say(place):
    tags = replace(TAGS, latitude_deg=place[0], longitude_deg=place[1])
    assert seen_at(tags, (200, 50)) == (0, 10)
    assert seen_at(tags, (400, 150)) == (90, 20)
    assert seen_at(replace(tags, gimbal_yaw_deg=-60), (200, 50)) == (-60, 10)
    assert seen_at(replace(tags, gimbal_yaw_deg=120, gimbal_roll_deg=180), (200, 50)) == (-60, 10)
    assert seen_at(replace(tags, gimbal_yaw_deg=30, gimbal_pitch_deg=-45), (200, 150)) == (30, 50)


def test_options_replace_tags():
    assert seen_at(TAGS, (400, 150), height_m=100, heading=10) == (100, 40)
    assert seen_at(TAGS, (400, 150), fov_deg=90) == (90, 50)
    assert seen_at(TAGS, (400, 150), sensor_width_mm=4) == (90, 12.5)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"latitude_deg": None, "longitude_deg": None}, "no GPS position.*exiftool"),
        ({"height_above_takeoff_m": None}, "--height-m"),
        ({"height_above_takeoff_m": -20}, "--height-m"),
        ({"focal_length_px": None, "gimbal_yaw_deg": None}, "--fov-deg.*--heading"),
        ({"gimbal_pitch_deg": None}, "--pitch-deg"),
        ({"gimbal_pitch_deg": -20}, "horizon"),
        ({"time": None}, "--interval-s"),
    ],
)
def test_a_missing_tag_names_its_option(change, words):
    with pytest.raises(Unplaceable, match=words):
        station_of(replace(TAGS, **change), SIZE_PX, 0, GivenTags())


@pytest.mark.parametrize("given", [{"height_m": 0}, {"fov_deg": np.nan}, {"heading": "north"}, {"pitch_deg": 90}])
def test_an_impossible_option_is_refused(given):
    with pytest.raises(UserError, match=f"--{next(iter(given)).replace('_', '-')} is"):
        GivenTags(**given)


def test_without_a_compass_photos_point_along_their_strip():
    flight = Flight(strips=3, overlap=0.2)
    layout = lay_out([replace(station, heading_deg=None) for station in flight.stations])
    upward_m = layout.to_ground(np.arange(len(layout)), np.array([160.0, 0])) - layout.centres_m
    assert (upward_m[:, 1] / np.hypot(*upward_m.T) * np.repeat([1, -1, 1], 7) > 0.9).all()
