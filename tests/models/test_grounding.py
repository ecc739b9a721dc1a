from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from synthgen.core.camera import look_along
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.core.stick_figure import PAWS, ROOT, headings_rad, size_of
from synthgen.models.lifting.grounding import grounded
from synthgen.models.lifting.lifter import Lifted
from synthgen.models.lifting.refining import refined
from synthgen.models.tracking.trails import trails_of
from tests.made_up_walker import STRIDE_M, STRIDE_S, as_tracked, camera_at, walking

FPS = 15
TIMES_S = np.arange(4 * FPS) / FPS
JOINTS_M = walking(TIMES_S)
MIDDLES_M = JOINTS_M[:, ROOT]


def panning(middle_m):
    x, y, _ = middle_m - [2, 10, 0]
    return look_along(np.array([2, 10, 1.3]), np.arctan2(y, x), 0, 0, 900, (640, 480))


CAMERAS = {
    "going along": [camera_at(middle_m, 70, 20) for middle_m in MIDDLES_M],
    "head on": [camera_at(middle_m, 0, 5) for middle_m in MIDDLES_M],
    "circling": [
        camera_at(middle_m, 40 + 25 * time_s, 50) for middle_m, time_s in zip(MIDDLES_M, TIMES_S, strict=True)
    ],
    "panning": list(map(panning, MIDDLES_M)),
}


def truly_lifted(cameras, joints_m=JOINTS_M):
    turns = np.array([camera.cam_from_world[:3, :3] for camera in cameras])
    return Lifted((joints_m - MIDDLES_M[:, None]) @ turns.swapaxes(1, 2) / size_of(JOINTS_M), turns[..., 2])


def filmed(cameras):
    return np.array([camera.project(joints_m) for camera, joints_m in zip(cameras, JOINTS_M, strict=True)])


@pytest.mark.parametrize("kind", CAMERAS)
def test_a_straight_walk_is_straight_and_as_fast_however_the_camera_moves(kind):
    cameras, around_m = CAMERAS[kind], np.random.default_rng(0).uniform(-2, 2, (20, 3)) * [1, 1, 0] - [0, 0, 1.3]
    motions = [
        np.vstack([cv2.estimateAffine2D(*(camera.project(middle_m + around_m) for camera in pair))[0], [0, 0, 1]])
        for middle_m, *pair in zip(MIDDLES_M, [cameras[0], *cameras], cameras, strict=False)
    ]
    (trail,) = trails_of(as_tracked(filmed(cameras), TIMES_S, motions))
    motion = grounded(SimpleNamespace(lift=lambda _: truly_lifted(cameras)), trail, ZEBRAPOSE, FPS, 640)
    assert np.degrees(headings_rad(motion.joints)) == pytest.approx(0, abs=5)
    assert motion.speeds * size_of(JOINTS_M) == pytest.approx(STRIDE_M / STRIDE_S, rel=0.12)
    assert motion.joints[..., 2] * size_of(JOINTS_M) == pytest.approx(JOINTS_M[..., 2] - 1.3, abs=0.1)


def test_a_stride_that_the_lifter_shortens_is_made_full_again():
    cameras, timid_m = CAMERAS["going along"], JOINTS_M.copy()
    reaches_m = JOINTS_M[:, PAWS, 0] - MIDDLES_M[:, :1]
    timid_m[:, PAWS, 0] -= 0.4 * (reaches_m - reaches_m.mean(axis=0))
    points_px = np.dstack([filmed(cameras), np.full((len(TIMES_S), 27), 0.8)])
    truth, found = truly_lifted(cameras), refined(truly_lifted(cameras, timid_m), points_px, FPS)
    assert (np.ptp(found.joints_cam[:, PAWS, 0], axis=0) > 0.88 * np.ptp(truth.joints_cam[:, PAWS, 0], axis=0)).all()


def test_legs_that_the_lifter_exchanges_for_a_while_keep_the_sides_of_the_track():
    cameras, confused_m = CAMERAS["going along"], JOINTS_M.copy()
    confused_m[20:35, :6, ::2] = JOINTS_M[20:35, ZEBRAPOSE.flip_order[:6], ::2]
    points_px = np.dstack([filmed(cameras), np.full((len(TIMES_S), 27), 0.3)])
    found = refined(truly_lifted(cameras, confused_m), points_px, FPS)
    assert found.joints_cam == pytest.approx(truly_lifted(cameras).joints_cam, abs=0.1)
