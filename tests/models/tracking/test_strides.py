import numpy as np
import pytest

from synthgen.core.skeleton import POINT, ZEBRAPOSE
from synthgen.models.tracking.strides import noting_strides
from tests.made_up_walker import DUTY, FOOTFALLS, LENGTH_M, STRIDE_M, STRIDE_S, as_tracked, seen_from, walking


def strides(fps=25, seconds=4, view=(90, 0), hidden=(), lost=(), stride_s=STRIDE_S):
    times_s, found = np.delete(np.arange(seconds * fps), lost) / fps, []
    points_px = seen_from(walking(times_s, stride_s), *view) + np.random.default_rng(0).normal(
        0, 1, (len(times_s), 27, 2)
    )
    points_px = np.dstack([points_px, np.ones(points_px.shape[:2])])
    points_px[:, [POINT[name] for name in hidden], 2] = np.where(np.arange(len(times_s)) % 3, 0.01, 1)[:, None]
    frames = as_tracked(points_px, times_s)
    assert list(noting_strides(frames, ZEBRAPOSE, fps, found.append)) == frames
    return found


@pytest.mark.parametrize(("fps", "view"), [(25, (90, 0)), (10, (-60, 10)), (60, (130, 45))])
def test_a_walk_is_measured_from_any_side(fps, view):
    found = strides(fps, view=view)
    assert len(found) >= 8
    for stride in found:
        assert (stride.footfall_s / STRIDE_S - FOOTFALLS[stride.foot] + 0.5) % 1 == pytest.approx(0.5, abs=0.06)
        assert (stride.duration_s, stride.length) == pytest.approx((STRIDE_S, STRIDE_M / LENGTH_M), rel=0.08)
        assert stride.duty_factor == pytest.approx(DUTY, abs=0.08)


def test_each_stride_of_a_long_walk_is_told_once_and_lost_frames_shift_none():
    footfalls_s = [stride.footfall_s for stride in strides(10, 30, lost=[14, 51, 52])]
    assert np.diff(footfalls_s) == pytest.approx(STRIDE_S / 4, abs=0.1)
    assert footfalls_s[-1] > 28


def test_a_standing_animal_takes_no_stride():
    assert strides(stride_s=1e6) == []


def test_a_point_that_jumps_on_a_standing_animal_gets_no_measures():
    times_s, found = np.arange(75) / 25, []
    points_px = seen_from(walking(times_s * 0))
    points_px[times_s % 1 > 0.7, POINT["left_back_paw"], 0] -= 50
    list(noting_strides(as_tracked(points_px, times_s), ZEBRAPOSE, 25, found.append))
    assert {(stride.duration_s, *stride.notes) for stride in found} == {(None, "another foot takes no step meanwhile")}


@pytest.mark.parametrize(
    ("options", "measured", "reason"),
    [
        ({"fps": 6}, (True, True, False), "duty factor needs"),
        ({"hidden": ["nose"]}, (True, False, True), "nose"),
        ({"view": (12, 0)}, (False, False, False), "front or behind"),
        ({"hidden": [f"{leg}_paw" for leg in FOOTFALLS]}, (False, False, False), "foot is often hidden"),
    ],
)
def test_what_the_video_cannot_support_is_left_empty_with_the_reason(options, measured, reason):
    stride = strides(**options)[3]
    assert tuple(value is not None for value in (stride.duration_s, stride.length, stride.duty_factor)) == measured
    assert reason in stride.notes[0]
