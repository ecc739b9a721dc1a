from dataclasses import replace

import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.core.skeleton import POINT, ZEBRAPOSE
from synthgen.models.tracking.poses import decoded_poses
from tests.made_up_walker import as_tracked, seen_from, walking

FLIP, NOSE = np.array(ZEBRAPOSE.flip_order), POINT["nose"]
HIND = [POINT[f"{side}_back_{joint}"] for joint in ("paw", "knee") for side in ("left", "right")]


def peaks_of(true_px, own):
    """A pose model that finds both of two twins, and gives the right one the probability `own` (T, 27)."""
    own = np.where(np.arange(27) == FLIP, 1, own)[..., None]
    right, wrong = np.dstack([true_px, 0.9 * own]), np.dstack([true_px[:, FLIP], 0.9 * (1 - own)])
    is_first = (np.arange(27) <= FLIP)[:, None]
    return np.stack([np.where(is_first, right, wrong), np.where(is_first, wrong, right), 0 * right], axis=2)


def frames_of(peaks, times_s):
    surest = np.take_along_axis(peaks, peaks[..., 2].argmax(axis=2)[..., None, None], axis=2)[:, :, 0]
    return as_tracked(surest, times_s, keypoint_peaks=peaks)


def points_of(frames, row=0):
    return np.array([frame.animals.keypoints[row] for frame in frames])


@pytest.mark.parametrize(("fps", "seconds", "stride_s"), [(24, 5, 1.2), (8, 18, 1.2), (30, 2, 0.5)])
def test_legs_pass_each_other_though_the_model_mostly_calls_the_rear_one_right(fps, seconds, stride_s):
    times_s, rng = np.arange(seconds * fps) / fps, np.random.default_rng(0)
    true_px = seen_from(walking(times_s, stride_s)) + rng.normal(0, 1.5, (len(times_s), 27, 2))
    is_left_ahead = true_px[:, HIND[0], 0] < true_px[:, HIND[1], 0]
    own = np.where(is_left_ahead, 0.7, 0.42) + rng.normal(0, 0.08, len(times_s))
    frames = frames_of(peaks_of(true_px, np.tile(own[:, None], 27)), times_s)

    def swapped(frames):
        return (np.abs(points_of(frames)[:, HIND, :2] - true_px[:, HIND]).max(axis=-1) > 12).mean()

    assert swapped(frames) > 0.25
    assert swapped(list(decoded_poses(frames, ZEBRAPOSE, fps))) < 0.01


def test_a_hoof_that_is_not_found_while_it_passes_the_other_goes_on_its_way():
    times_s = np.arange(72) / 24
    true_px = seen_from(walking(times_s / 2))
    peaks, paws = peaks_of(true_px, np.full((72, 27), 0.8)), HIND[:2]
    lifts_px = true_px[:, paws, 1].max() - true_px[:, paws, 1]
    for frame in np.flatnonzero(np.ptp(true_px[:, paws, 0], axis=1) < 35):
        peaks[frame, paws] = [[*true_px[frame, paws[lifts_px[frame].argmin()]], 0.8], [0, 0, 0], [0, 0, 0]]
    decoded = decoded_poses(frames_of(peaks, times_s), ZEBRAPOSE, 24)
    assert points_of(decoded)[:, paws, 0] == pytest.approx(true_px[:, paws, 0], abs=12)


def test_a_sure_model_decides_the_sides_of_an_animal_that_stands():
    times_s = np.arange(20) / 10
    true_px = seen_from(walking(times_s * 0))
    own = np.where(np.arange(20) % 7 == 0, 0.2, 0.9)[:, None] * np.ones(27)
    decoded = decoded_poses(frames_of(peaks_of(true_px, own), times_s), ZEBRAPOSE, 10)
    assert points_of(decoded)[:, HIND, :2] == pytest.approx(true_px[:, HIND])


def test_each_of_two_overlapping_animals_keeps_its_own_nose():
    times_s = np.arange(10) / 10
    near_px = seen_from(walking(times_s * 0))
    far_px = np.add(near_px, [20, 25])
    near, far = (peaks_of(points_px, np.full((10, 27), 0.9)) for points_px in (near_px, far_px))
    far_frames = frames_of(far, times_s)
    far[:, NOSE, 0, 2], far[:, NOSE, 2] = 0.2, [*near_px[0, NOSE], 0.7]
    frames = [
        replace(
            first,
            animals=Detections.concatenate(
                [first.animals, second.animals.with_columns(track_ids=2, keypoint_peaks=[peaks])]
            ),
        )
        for first, second, peaks in zip(frames_of(near, times_s), far_frames, far, strict=True)
    ]
    decoded = list(decoded_poses(frames, ZEBRAPOSE, 10))
    assert points_of(decoded, 0)[:, NOSE, :2] == pytest.approx(near_px[:, NOSE])
    assert points_of(decoded, 1)[:, NOSE, :2] == pytest.approx(far_px[:, NOSE])


def test_a_point_does_not_jump_to_something_else_for_a_moment():
    times_s = np.arange(12) / 24
    true_px = seen_from(walking(times_s))
    peaks = peaks_of(true_px, np.full((12, 27), 0.9))
    peaks[5:7, NOSE, 0, 2], peaks[5:7, NOSE, 2] = 0.2, [*true_px[5, POINT["tail_end"]], 0.7]
    decoded = decoded_poses(frames_of(peaks, times_s), ZEBRAPOSE, 24)
    assert points_of(decoded)[:, NOSE, :2] == pytest.approx(true_px[:, NOSE])
