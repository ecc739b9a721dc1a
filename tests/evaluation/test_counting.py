import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.dataset.labels import Category, LabelledData, LabelledImage
from synthgen.dataset.naming import NameMap
from synthgen.evaluation.average_precision import COCO_RECALLS, Ranking, average_precision
from synthgen.evaluation.counting import best_threshold, counting_scores, cross_validated_thresholds
from synthgen.evaluation.matching import compare
from synthgen.evaluation.scores import score, score_comparison
from synthgen.evaluation.summary import Summary


def row_of(count, **columns):
    """Animals that stand apart. The first so many of any two rows match."""
    return Detections.of([[30 * place, 0, 20, 10] for place in range(count)], species="cow", **columns)


def labelled(herds, geometry="box", groups=None, unmarked=()):
    images = [
        LabelledImage(
            place, "", Path(), (900, 90), herd, group=groups and groups[place], has_unmarked_animals=place in unmarked
        )
        for place, herd in enumerate(herds)
    ]
    return LabelledData(Path(), (Category(1, "cow"),), images, geometry)


def cross_validated_counting_scores(comparison):
    return counting_scores(comparison, cross_validated_thresholds(comparison))


def test_the_best_threshold_lies_amid_the_gap_between_right_and_wrong():
    data = labelled([row_of(2)])
    assert best_threshold(compare(data, [row_of(4, scores=[0.9, 0.8, 0.4, 0.1])])) == 0.7
    assert best_threshold(compare(data, [row_of(4)[2:]])) is None


def test_among_thresholds_that_are_as_good_the_total_decides():
    """Below the 80 sure animals, finds are right and wrong by turns, so F1 hardly moves while the count grows."""
    doubtful = row_of(130)[np.column_stack([range(80, 100), range(110, 130)]).ravel()]
    found = Detections.concatenate([row_of(80, scores=0.9), doubtful.with_columns(scores=np.linspace(0.5, 0.1, 40))])
    comparison = compare(labelled([row_of(100)]), [found])
    assert counting_scores(comparison, best_threshold(comparison))["count_bias"] == pytest.approx(0, abs=0.011)


def test_a_cross_validated_count_pays_for_a_threshold_that_does_not_carry_over():
    """Each site has a perfect threshold of its own, which is wrong for the other."""
    found = [row_of(2, scores=[0.9, 0.6])] * 2 + [row_of(2, scores=[0.5, 0.1])] * 2
    comparison = compare(labelled([row_of(1)] * 4, groups="aabb"), found)
    assert counting_scores(comparison, 0.4)["f1"] == 0.8
    scores = cross_validated_counting_scores(comparison)
    assert (scores["precision"], scores["recall"], scores["count_error"]) == (0.5, 0.5, 1)


def test_one_image_cannot_be_cross_validated_and_one_video_can():
    assert cross_validated_counting_scores(compare(labelled([row_of(1)]), [row_of(1)])) == {}
    video = labelled([row_of(1)] * 7, groups="a" * 7)
    assert cross_validated_counting_scores(compare(video, [row_of(2, scores=[0.8, 0.2])] * 7))["f1"] == 1


def test_a_point_is_hit_by_one_box_that_holds_it_whatever_its_size():
    points = Detections.of([[9, 9, 2, 2], [49, 9, 2, 2], [89, 9, 2, 2]], species="cow")
    boxes = [[0, 0, 60, 20], [0, 0, 12, 12], [60, 0, 20, 20], [45, 5, 9, 9]]
    found = Detections.of(boxes, species="cow", scores=[0.9, 0.8, 0.7, 0.6])
    assert score_comparison(compare(labelled([points], "point"), [found]), 0.5) == {
        "point_ap": 0.5,  # right, wrong, wrong, right
        "precision": 0.5,
        "recall": 0.6667,
        "f1": 0.5714,
        "count_error": 1,
        "count_bias": 0.3333,
    }


def test_points_score_as_an_independent_judge_has_them(shared, monkeypatch):
    truth = json.loads((shared / "real/herd_drone/annotations.json").read_text())
    rng, results = np.random.default_rng(0), []
    for label in truth["annotations"]:
        for _ in range(rng.integers(3)):
            box = [*(label["point"] + rng.normal(-20, 12, 2)), 40, 40]
            results.append(
                {key: label[key] for key in ("image_id", "category_id")} | {"bbox": box, "score": rng.random()}
            )
    monkeypatch.syspath_prepend(shared)
    expected = runpy.run_path(shared / "judge.py")["f1"](
        truth["annotations"], [r for r in results if r["score"] >= 0.3]
    )
    assert 0.3 < expected < 0.8
    assert score(truth, results, threshold=0.3)["f1"] == round(expected, 4)


def test_an_image_with_unmarked_animals_is_neither_empty_nor_boxed():
    herds, found = [row_of(2), row_of(0), row_of(1)], [row_of(2, scores=0.6), row_of(3), row_of(4)[1:]]
    scores = score_comparison(compare(labelled(herds, unmarked=(1, 2)), found), 0.5)
    assert scores == dict.fromkeys(("map50", "map", "centre_ap", "precision", "recall", "f1"), 1) | {
        "count_error": 0,
        "count_bias": 0,
    }


def test_boxes_that_were_guessed_never_score_a_detector():
    comparison = compare(
        labelled([row_of(2, viewpoints="left"), row_of(0)], "none"), [row_of(2, viewpoints="left")] * 2
    )
    assert score_comparison(comparison, 0.5) == {"view": 1, "view_within_one": 1}
    assert best_threshold(comparison) is None


def test_categories_that_a_map_joins_are_scored_as_one():
    herd = row_of(3).with_columns(species=["cow", "bull", "goat"])
    categories = tuple(Category(number, name) for number, name in enumerate(herd.species.tolist()))
    data = replace(
        labelled([herd]), categories=categories, names=NameMap(categories={"cow": "cattle", "bull": "cattle"})
    )
    comparison = compare(data, [row_of(2)], ["cow", "bull"])
    assert [category.name for category in comparison.categories] == ["cow + bull"]
    assert counting_scores(comparison, 0.5)["f1"] == 1


def half_found(images, groups=None):
    """Every other image's animal is found."""
    data = labelled([row_of(1, viewpoints="left")] * images, groups=groups)
    found = [row_of(place % 2, viewpoints="left") for place in range(images)]
    return Summary(("viewpoint",), compare(data, found), None, threshold=0.5)


def test_intervals_are_as_wide_as_the_binomials():
    intervals = half_found(100).intervals
    for name in ("recall", "count_error", "view", "centre_ap", "map50"):
        assert intervals[name] == pytest.approx((0.402, 0.598), abs=0.02)


def test_frames_of_one_video_are_no_new_evidence():
    assert half_found(100, groups="0123456789" * 10).intervals["recall"] == pytest.approx((0.2, 0.8), abs=0.01)


def test_a_few_videos_are_drawn_in_stretches_and_a_few_images_not_at_all():
    assert half_found(100, groups="ab" * 50).intervals["recall"] == pytest.approx((0.2, 0.8), abs=0.01)
    assert half_found(4).intervals == {}


def test_the_resampled_map50_is_cocos_on_the_resampled_images():
    rng = np.random.default_rng(0)
    herds = [row_of(count) for count in rng.integers(5, size=20)]
    found = [row_of(count, scores=rng.random(count)) for count in rng.integers(6, size=20)]
    draws = rng.integers(20, size=20)
    drawn = compare(labelled([herds[place] for place in draws]), [found[place] for place in draws])
    rankings = Ranking.for_each_species(compare(labelled(herds), found))
    resampled = average_precision(rankings, np.bincount(draws, minlength=20), COCO_RECALLS)
    assert resampled == pytest.approx(score_comparison(drawn)["map50"], abs=1e-4)


def test_against_azimuths_it_is_the_predicted_azimuth_that_counts():
    truth = row_of(3, viewpoints=["front-left", "left", "front"], azimuths_deg=[55, 90, 5])
    found = row_of(3, viewpoints=["left", "left", "front"], azimuths_deg=[60, 120, 355])
    assert score_comparison(compare(labelled([truth], "none"), [found])) == {
        "view": 0.6667,
        "view_within_one": 1,
        "azimuth_error_deg": 15,
    }
    by_eye = truth.with_columns(azimuths_deg=np.nan, viewpoints=["left", "left", "front"])
    assert score_comparison(compare(labelled([by_eye], "none"), [found])) == {"view": 1, "view_within_one": 1}
