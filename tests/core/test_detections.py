import json

import numpy as np
import pytest

from synthgen.core.detections import Detections

HERD = Detections.of([[0, 0, 4, 2], [10, 10, 6, 8], [5, 5, 1, 1]], species="zebra", scores=[0.3, 0.9, 0.6])


def test_rows_are_taken_as_from_an_array():
    assert HERD[HERD.scores > 0.5] == HERD[1:] == HERD[[1, 2]] != HERD[:2]
    assert HERD.surest_first().lengths_px.tolist() == [8, 1, 4]
    assert HERD[-2].corners_px.tolist() == [[10, 10, 16, 18]] and len(HERD[[]]) == 0


def test_rows_that_get_poses_leave_the_others_unknown_and_cut_no_name_short():
    posed = HERD[1].with_columns(keypoints=[[11, 12, 0.5, 13, 14, 0.7]], species="grevys_zebra")
    animals = json.loads(json.dumps(HERD.with_rows([1], posed).to_dicts()))
    assert animals[0] == {"category": "zebra", "bbox": [0, 0, 4, 2], "score": 0.3}
    assert (animals[1]["category"], animals[1]["keypoints"]) == ("grevys_zebra", [11, 12, 0.5, 13, 14, 0.7])


def test_a_column_of_another_length_is_refused():
    with pytest.raises(ValueError, match="scores has 2 rows"):
        HERD.with_columns(scores=np.ones(2))
