from datetime import datetime

import cv2
import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.core.geography import LocalMap
from synthgen.media.metadata import read_capture
from synthgen.media.photos import read_photo
from synthgen.scene.imaging.geotags import with_geotag
from synthgen.scene.planner import plan_scene
from tests.scenes import BARE, config_with, library_of

CAMERA = "cameras=[{kind: survey, strips: 4, views: 6, overlap: 0.75, side_overlap: 0.5, speed_m_s: 20}]"


@pytest.fixture(scope="module")
def plan():
    config = config_with(CAMERA, "herds.0.states=walk", *BARE)
    return plan_scene(config, library_of(config), 0)


def test_photos_overlap_as_asked_while_animals_walk(plan):
    cameras = [instant.views[0].camera for instant in plan.instants]
    under_m = np.array([camera.position_m * (1, 1, 0) + (0, 0, camera.position_m[2] - 40) for camera in cameras])
    # The next photo lies towards the top of this one, and the next strip to its side.
    assert cameras[0].project(under_m[1]) == pytest.approx([48, 32 - 0.25 * 64], abs=3)
    assert cameras[5].project(under_m[6]) == pytest.approx([48 - 0.5 * 96, 32], abs=3)
    walked_m = np.subtract(plan.instants[-1].poses[0].position_m, plan.instants[0].poses[0].position_m)
    assert np.hypot(*walked_m) > 5


def test_the_tags_in_a_file_err_by_metres_and_degrees(plan, tmp_path):
    jpeg = cv2.imencode(".jpg", np.full((64, 96, 3), 90, np.uint8))[1].tobytes()
    errors_m, times = [], []
    for instant in plan.instants:
        (view,) = instant.views
        (tmp_path / "a.jpg").write_bytes(with_geotag(jpeg, view.geotag))
        capture = read_capture(tmp_path / "a.jpg")
        stated_m = LocalMap(*view.geotag.origin_deg).to_metres([capture.longitude_deg, capture.latitude_deg])
        errors_m.append(stated_m - view.camera.position_m[:2])
        times.append(datetime.fromisoformat(capture.time))
        east, north, _ = -view.camera.cam_from_world[1, :3]
        assert abs((capture.gimbal_yaw_deg - np.degrees(np.arctan2(east, north)) + 180) % 360 - 180) < 12
        assert capture.focal_length_px == pytest.approx(view.camera.focal_px, rel=0.02)
        assert (capture.height_above_takeoff_m, capture.gimbal_pitch_deg) == (pytest.approx(40, abs=5), -90)
    assert np.hypot(*np.std(errors_m, axis=0)) == pytest.approx(3, abs=1)
    assert np.hypot(*np.mean(errors_m, axis=0)) < 10
    assert (times[-1] - times[0]).total_seconds() == pytest.approx(plan.instants[-1].time_s, abs=1)
    assert (read_photo(tmp_path / "a.jpg") == 90).all()


def test_a_format_that_would_lose_the_tags_is_refused():
    with pytest.raises(UserError, match=r"a `survey` camera needs image\.format: jpg"):
        config_with(CAMERA, "image.format=png")
