import json
import runpy

import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.core.skeleton import VIEWPOINTS, ZEBRAPOSE
from synthgen.dataset.formats.coco_records import coco_categories
from synthgen.evaluation.coco import compare_coco as compare
from synthgen.evaluation.poses import errors_by_keypoint, oks_scores
from synthgen.evaluation.scores import detection_scores, score
from synthgen.evaluation.viewpoints import viewpoint_confusion


def herd(count, images=1):
    """A grid of animals in image 0. Ids start at 0, and there is no `info`, `area` or `iscrowd`."""
    rng = np.random.default_rng(0)
    animals = []
    for number in range(count):
        corner = np.array([number % 20, number // 20]) * 110
        points = np.c_[corner + rng.uniform(1, 50, (27, 2)), np.full(27, 2)]
        labels = {"keypoints": points.ravel().tolist(), "viewpoint": VIEWPOINTS[number % 8]}
        animals.append({"id": number, "image_id": 0, "category_id": 1, "bbox": [*corner.tolist(), 100, 50], **labels})
    categories = coco_categories(["zebra", "horse"], ZEBRAPOSE)
    return {"images": [{"id": n} for n in range(images)], "annotations": animals, "categories": categories}


def as_results(truth, confidence=0.9):
    return [json.loads(json.dumps(one)) | {"score": confidence} for one in truth["annotations"]]


@pytest.mark.parametrize("count", [30, 150])
def test_truth_scores_one_against_itself(count):
    truth = herd(count)
    truth["annotations"][0]["keypoints"] = [0] * 81  # too small to be given points
    results = as_results(truth)
    scores = score(truth, results) | oks_scores(compare(truth, results))
    keys = ("map50", "map", "centre_ap", "pck05", "pck10", "view", "view_within_one", "oks_ap50", "oks_ap")
    assert scores == pytest.approx(dict.fromkeys(keys, 1.0))


def test_no_predictions_score_zero():
    scores = score(herd(3), [], threshold=0.5) | oks_scores(compare(herd(3), []))
    assert (scores.pop("count_error"), scores.pop("count_bias")) == (3, -1)
    assert len(scores) == 12
    assert set(scores.values()) == {0}


def test_oks_falls_back_on_the_area_of_the_box():
    truth = herd(1)
    results = as_results(truth)
    results[0]["keypoints"] = (np.reshape(results[0]["keypoints"], (27, 3)) + np.array([5, 0, 0])).ravel().tolist()
    oks = np.exp(-(5**2) / (2 * 100 * 50 * (2 * np.array(ZEBRAPOSE.sigmas)) ** 2)).mean()
    assert oks_scores(compare(truth, results))["oks_ap"] == pytest.approx(np.mean(np.linspace(0.5, 0.95, 10) <= oks))


def test_counting_at_a_threshold():
    truth = herd(4, images=3)
    results = as_results(truth)
    results[3]["score"] = 0.2
    results += [results[0] | {"image_id": 1, "score": confidence} for confidence in (0.6, 0.5, 0.3)]
    scores = score(truth, results, threshold=0.5)
    assert (scores["precision"], scores["recall"]) == (0.6, 0.75)
    assert (scores["count_error"], scores["count_bias"], scores["false_alarms_per_empty_frame"]) == (1, 0.25, 1)


def test_a_prediction_in_a_crowd_is_no_false_alarm():
    truth = herd(2)
    results = as_results(truth)
    truth["annotations"][1] |= {"iscrowd": 1, "bbox": [105, 0, 500, 500]}
    assert score(truth, results, threshold=0.5)["precision"] == 1


def test_sizes_are_scored_apart():
    truth = herd(2)
    truth["annotations"][1]["bbox"][2:] = [20, 20]
    scores = detection_scores(compare(truth, as_results(truth)[:1]), by_size=True)
    assert (scores["map_small"], scores["map_medium"]) == pytest.approx((0, 1))
    assert "map_large" not in scores


def test_keypoints_are_scored_by_name_and_can_be_left_out():
    truth = herd(2)
    results = as_results(truth)
    results[0]["keypoints"][3 * ZEBRAPOSE.index("nose")] += 7
    assert errors_by_keypoint(compare(truth, results))["nose"] == pytest.approx([0.07, 0])
    assert score(truth, results)["pck05"] == round(53 / 54, 4)
    assert score(truth, results, without=["nose"])["pck05"] == 1
    with pytest.raises(UserError, match=r'"snout" is not a keypoint.*nose'):
        score(truth, results, without=["snout"])


def test_viewpoints_wrap_round_and_a_missed_animal_fails():
    truth = herd(4)
    results = as_results(truth)[:3]
    results[0]["viewpoint"], results[1]["viewpoint"] = "front-right", "back"
    scores = score(truth, results)
    assert (scores["view"], scores["view_within_one"]) == (0.25, 0.5)
    assert np.argwhere(viewpoint_confusion(compare(truth, results))).tolist() == [[0, 7], [1, 4], [2, 2], [3, 8]]


def test_an_unknown_category_lists_the_known():
    with pytest.raises(UserError, match="zebra, horse"):
        score(herd(1), [], "okapi")


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("zebra_ground", "zebra"),
        ("horse_pose", None),
        ("livestock_drone", None),
        ("zebra_viewpoint", None),
        ("cat_pose", None),
    ],
)
def test_agrees_with_an_independent_scorer(shared, tmp_path, name, category):
    labels = shared / "real" / name / "annotations.json"
    truth, rng, results = json.loads(labels.read_text()), np.random.default_rng(1), []
    for animal in truth["annotations"]:
        side = max(animal["bbox"][2:])
        for _ in range(rng.integers(3)):
            points = np.array(animal.get("keypoints", []))
            guess = {
                "bbox": np.abs(animal["bbox"] + rng.normal(0, side / 10, 4)).tolist(),
                "score": round(rng.random(), 2),
                "keypoints": (points + rng.normal(0, side / 20, len(points))).tolist(),
                "viewpoint": rng.choice([animal.get("viewpoint", "left"), *VIEWPOINTS[:3]]),
            }
            results.append({key: animal[key] for key in ("image_id", "category_id")} | guess)
    rng.shuffle(results)  # the order decides between equal scores
    (tmp_path / "results.json").write_text(json.dumps(results))
    expected = runpy.run_path(shared / "score.py")["score"](str(labels), tmp_path / "results.json", category)
    assert 0.05 < expected["map50"] < 0.95
    assert score(truth, results, category) == expected
