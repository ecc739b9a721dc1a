import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.transform import Rotation

from synthgen.core.stick_figure import ROOT
from synthgen.dataset.takes import Take
from synthgen.evaluation.joints import joint_scores, mpjpe, pa_mpjpe

TRUTH = np.random.default_rng(0).normal(size=(5, 27, 3))


def test_place_and_size_are_no_error_and_a_turn_is_one_only_before_alignment():
    assert mpjpe(3 * TRUTH + 7, TRUTH) == pytest.approx(0, abs=1e-9)
    half_turn = Rotation.from_euler("z", 180, degrees=True).as_matrix()
    from_axis = np.linalg.norm((TRUTH - TRUTH[:, [ROOT]])[..., :2], axis=-1)
    assert mpjpe(TRUTH @ half_turn, TRUTH) == pytest.approx(2 * from_axis.mean(axis=1))
    assert pa_mpjpe(3 * TRUTH @ Rotation.random(5, 1).as_matrix() + 7, TRUTH) == pytest.approx(0, abs=1e-9)


def test_a_mirror_image_is_wrong():
    assert (pa_mpjpe(TRUTH * [1, 1, -1], TRUTH) > 0.5).all()


def test_alignment_agrees_with_scipy():
    found = TRUTH + np.random.default_rng(1).normal(0, 0.2, TRUTH.shape)
    truth, aligned, _ = procrustes(TRUTH[0], found[0])
    size = np.linalg.norm(TRUTH[0] - TRUTH[0].mean(axis=0))
    assert pa_mpjpe(found, TRUTH)[0] == pytest.approx(size * np.linalg.norm(truth - aligned, axis=1).mean())


def test_scores_are_in_body_lengths_and_unseen_takes_are_scored_apart():
    def take(clip):
        return Take(0, "horse", "horse/mare", clip, "walk", 2.0, (), np.arange(5), TRUTH, TRUTH, TRUTH)

    wrong = TRUTH[::-1]
    error_m = pa_mpjpe(wrong, TRUTH).mean()
    takes = [take("horse/walk"), take("horse/trot")]
    scores = joint_scores(takes, [TRUTH, wrong], {"horse": TRUTH[0]}, ["horse/walk"], ["horse/mare"])
    assert scores["pa_mpjpe_unseen_clips"] == pytest.approx(error_m / 2, abs=1e-4)
    assert scores["pa_mpjpe"] == pytest.approx(error_m / 4, abs=1e-4)
    assert scores["pa_mpjpe_mm"] == pytest.approx(500 * error_m, abs=0.1)
    assert scores["pa_mpjpe_mean_pose"] == pytest.approx(pa_mpjpe(TRUTH[[0] * 5], TRUTH).mean() / 2, abs=1e-4)
    assert "pa_mpjpe_unseen_bodies" not in scores
