import numpy as np
import pytest

from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.models.lifting.pose_errors import FLIP, PoseErrors

FRONT_LEGS = np.array(["_front_" in name for name in ZEBRAPOSE.names])
NOSE, TAIL = ZEBRAPOSE.index("nose"), ZEBRAPOSE.index("tail_end")


def animals(count, seed):
    return np.dstack([np.random.default_rng(seed).uniform(0, 200, (count, 27, 2)), np.ones((count, 27))])


@pytest.fixture
def errors():
    """Of a model that swaps the front legs of every other animal, is never sure of the tail, and has no other fault."""
    truth = animals(200, 0)
    found = truth + np.dstack([np.random.default_rng(1).normal(0, 4, (200, 27, 2)), np.zeros((200, 27))])
    found[::2, FRONT_LEGS] = found[::2, FLIP[FRONT_LEGS]]
    found[:, TAIL, 2] = 0.001
    return PoseErrors.between(truth, found)


def test_swaps_and_drops_are_told_from_noise(errors):
    assert errors.swapped[::2, FRONT_LEGS].all()
    assert errors.swapped.sum() == 100 * 6
    assert errors.summary()["dropped"] == pytest.approx(1 / 27, abs=1e-3)
    assert errors.summary()["median_error"] == pytest.approx(4 * np.sqrt(2 * np.log(2)) / 190, rel=0.05)


def test_imitated_errors_measure_as_the_real_ones_did_at_any_size(errors):
    truth = 5 * animals(400 * 8, 2).reshape(400, 8, 27, 3)
    found = errors.imitate(truth[..., :2], np.random.default_rng(3))
    again = PoseErrors.between(truth.reshape(-1, 27, 3), found.reshape(-1, 27, 3))
    assert again.summary() == pytest.approx(errors.summary() | {"animals": 3200}, rel=0.12)
    assert not again.swapped[:, ~FRONT_LEGS].any()
    swapped = again.swapped[:, FRONT_LEGS].all(axis=1).reshape(400, 8)
    assert 0.7 < (swapped[:, 1:] == swapped[:, :-1]).mean() < 0.95, "mistakes last, but not for ever"


def test_a_point_out_of_the_frame_is_dropped_and_not_a_large_error():
    found = animals(20, 0)
    truth = found.copy()
    truth[:, NOSE] = 0
    errors = PoseErrors.between(truth, found)
    assert not errors.confidences[:, NOSE].any()
    assert not errors.offsets.any()
