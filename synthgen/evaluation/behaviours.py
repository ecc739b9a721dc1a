"""How often tracked animals are given the behaviour that a render labels them with."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from synthgen.core.behaviours import behaviour_of
from synthgen.evaluation.matching import MATCH_IOU, box_overlaps
from synthgen.evaluation.resampling import Scores, rounded
from synthgen.evaluation.tracks import Frames


def behaviour_scores(sequences: Sequence[tuple[Frames, Frames]]) -> Scores:
    """Over the frames of animals that were found: the share that get a behaviour, and of those the share right."""
    pairs = []
    for truth, found in (frames for sequence in sequences for frames in zip(*sequence, strict=True)):
        overlaps, roles = box_overlaps(truth.boxes_xywh, found.boxes_xywh), truth.attribute("behaviour", "")
        for row, match in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[row, match] >= MATCH_IOU and behaviour_of(roles[row]):
                pairs.append((behaviour_of(roles[row]), found.behaviours[match]))
    is_right = [true == told for true, told in pairs if told]
    scores = {"behaviour": np.mean(is_right)} if is_right else {}
    return rounded(scores | {"behaviour_answered": len(is_right) / len(pairs)}) if pairs else {}
