import cv2
import numpy as np
import pytest

from synthgen.models.tracking.camera_motion import CameraMotion
from tests.made_up_footage import ground


def rgb(grey):
    return np.dstack([grey] * 3)


@pytest.mark.parametrize("seed", range(6))
def test_a_pan_turn_and_climb_is_found_within_half_a_pixel(seed):
    rng, size = np.random.default_rng(seed), [(280, 210), (1281, 719)][seed % 2]
    texture = cv2.resize(ground(seed, 700), None, fx=size[0] / 400, fy=size[0] / 400, interpolation=cv2.INTER_CUBIC)
    true = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-2, 2), rng.uniform(0.98, 1.02))
    true[:, 2] += rng.uniform(-0.12, 0.12, 2) * size
    camera = CameraMotion()

    assert np.allclose(camera(rgb(texture[: size[1], : size[0]])), np.eye(3))
    found = camera(rgb(cv2.warpAffine(texture, true, size, borderMode=cv2.BORDER_REFLECT)))
    points = np.column_stack([rng.random((20, 2)) * size, np.ones(20)])
    assert np.abs(points @ found[:2].T - points @ true.T).max() < 0.5


def test_an_animal_that_fills_most_of_the_frame_is_not_taken_for_the_ground():
    def picture(left):
        image = ground()[:200, :300] // 2
        image[25:175, left : left + 220] = ground(1)[:150, :220]
        return rgb(image)

    def shift(boxes):
        camera = CameraMotion()
        camera(picture(30), boxes)
        return (camera(picture(36)) @ [150, 100, 1])[0] - 150

    assert shift([]) == pytest.approx(6, abs=0.5)
    assert shift([[30, 25, 220, 150]]) == pytest.approx(0, abs=0.5)


def test_snow_a_cut_and_a_tiny_frame_count_as_no_motion():
    blank, tiny = np.full((120, 160), 250, np.uint8), np.zeros((2, 2), np.uint8)
    camera = CameraMotion()
    for grey in (blank, blank, ground(1)[:120, :160], ground(2)[:120, :160], blank, tiny, tiny):
        assert np.allclose(camera(rgb(grey)), np.eye(3))
