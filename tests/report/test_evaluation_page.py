import numpy as np

from synthgen.dataset.read_data import load_data
from synthgen.evaluation.summary import summarise
from synthgen.report.evaluation_page import write_evaluation_page
from tests.made_up_dataset import made_up_dataset


def test_each_kind_of_mistake_is_scored_and_shown(tmp_path):
    data = load_data(made_up_dataset(tmp_path / "set", categories=("zebra", "<b>horse")).folder, split="val")
    given = [one | {"score": 0.9} for one in data.annotations]
    given[0] |= {"keypoints": [200, 200, 1, *given[0]["keypoints"][3:]], "viewpoint": "front-right"}
    detected = [*given[:4], given[0] | {"image_id": data.images[0]["id"]}]
    evaluation = summarise(data.truth, detected, given, ("pose", "viewpoint"), threshold=0.5)

    scores = evaluation.as_json()
    assert (scores["recall"], scores["view"], scores["view_given_boxes"]) == (0.8, 0.6, 0.8)
    assert scores["by_category"]["<b>horse"]["map"] == 1
    assert scores["by_keypoint"]["left_back_paw"]["pck10_given_boxes"] == 0.6667
    assert scores["by_viewpoint"][data.annotations[0]["viewpoint"]]["view"] == 0

    path = write_evaluation_page(
        tmp_path / "page.html", "", [], evaluation, data, lambda image: np.ones(image.shape[:2])
    )
    page = path.read_text()
    for shown in ("found 4 of 5", "false alarms: 1", "1 of 26 points", "taken for front-right", "peak 1.00"):
        assert shown in page
    assert "<b>horse" not in page
