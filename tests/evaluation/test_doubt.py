import numpy as np

from synthgen.core.detections import Detections
from synthgen.evaluation.doubt import doubt, most_telling


def test_doubt_peaks_at_the_threshold_and_grows_with_unsure_keypoints():
    def found(*scores, **columns):
        return Detections.of([[0, 0, 9, 9]] * len(scores), scores=list(scores), **columns)

    assert [doubt(found(*scores), 0.3) for scores in ([1.0], [0.3], [0.0], [])] == [0, 1, 0, 0]
    assert doubt(found(1.0, keypoints=[[5, 5, 0.5, 9, 9, 0.0]]), 0.3) == 0.75
    assert doubt(found(*[0.3] * 200), 0.3) == 5


def test_a_burst_is_picked_once_and_a_labelled_photo_never():
    thumbnails = np.array([100, 101, 100, 200, 10], float)[:, None]  # a burst of three, and two other places
    doubts = np.array([3, 2.9, 2.8, 1, 0.5])
    assert most_telling(doubts, thumbnails, 3) == [0, 3, 4]
    assert most_telling(doubts, thumbnails, 9, labelled=[thumbnails[3]]) == [0, 4, 1]
