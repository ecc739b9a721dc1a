from dataclasses import replace

import numpy as np

from synthgen.core.detections import Detections
from synthgen.dataset.formats import read_data
from synthgen.evaluation.matching import compare
from synthgen.evaluation.summary import Summary
from synthgen.report.evaluation_page import write_evaluation_page
from tests.made_up_dataset import made_up_dataset


def page_of(summary, folder):
    path = write_evaluation_page(
        folder / "page.html", "", [], summary.scores, summary, lambda image: image[..., 0] * 0.0 + 1
    )
    return path.read_text()


def test_each_kind_of_mistake_is_scored_and_shown(tmp_path):
    data = read_data(made_up_dataset(tmp_path / "set", categories=("zebra", "<b>horse")).folder, split="val")
    truth = data.images[1].animals
    keypoints = truth.keypoints.copy()
    keypoints[0, 0] = 200, 200, 1
    viewpoints = ["front-right", *truth.viewpoints[1:]]
    given = truth.with_columns(scores=0.9, keypoints=keypoints, viewpoints=viewpoints, azimuths_deg=np.nan)
    detected = compare(data, [given[0], given[:4]])
    summary = Summary(("pose", "viewpoint"), detected, compare(data, [Detections.of(), given]), threshold=0.5)

    assert [summary.scores[name] for name in ("recall", "view", "view_given_boxes")] == [0.8, 0.6, 0.8]
    assert summary.by_category["<b>horse"]["map"] == 1
    assert summary.by_keypoint["left_back_paw"]["pck10_given_boxes"] == 0.6667
    assert summary.by_viewpoint[truth.viewpoints[0]]["view"] == 0

    page = page_of(summary, tmp_path)
    for shown in ("found 4 of 5", "false alarms: 1", "1 of 26 points", "taken for front-right", "peak 1.00"):
        assert shown in page
    assert "5 labelled, 4 counted; images: 1" in page
    assert "0 labelled, 1 counted; images: 1" in page
    assert "<b>horse" not in page


def test_a_detector_that_finds_no_point_still_has_a_page(tmp_path):
    data = replace(read_data(made_up_dataset(tmp_path / "set").folder, split="val"), geometry="point")
    page = page_of(Summary((), compare(data, [Detections.of()] * 2), None, threshold=0.5), tmp_path)
    assert "Blue ring: missed" in page
    assert "found 0 of 5" in page
    assert "map50" not in page
