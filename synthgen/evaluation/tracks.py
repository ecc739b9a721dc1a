"""HOTA, IDF1 and MOTA, by motrics' port of TrackEval."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synthgen.core.detections import Detections
from synthgen.evaluation.matching import box_overlaps
from synthgen.evaluation.resampling import Scores, rounded

Frames = Sequence[Detections]


def track_scores(sequences: Sequence[tuple[Frames, Frames]]) -> Scores:
    """Pairs of true and found frames, pooled as MOTChallenge pools them. All species count as one class."""
    from motrics.compat import trackeval

    library = trackeval.metrics
    metrics = library.HOTA(), library.CLEAR({"PRINT_CONFIG": False}), library.Identity({"PRINT_CONFIG": False})
    results: list[dict[str, Any]] = [{} for _ in metrics]
    true_count = found_count = miscount = 0
    for number, (truth, found) in enumerate(sequences):
        data = _side("gt", truth) | _side("tracker", found) | {"num_timesteps": len(truth)}
        data["similarity_scores"] = [
            box_overlaps(true.boxes_xywh, seen.boxes_xywh) for true, seen in zip(truth, found, strict=True)
        ]
        for metric, result in zip(metrics, results, strict=True):
            result[str(number)] = metric.eval_sequence(data)
        true_count, found_count = true_count + data["num_gt_ids"], found_count + data["num_tracker_ids"]
        miscount += abs(data["num_tracker_ids"] - data["num_gt_ids"])
    if not true_count:
        return {}
    hota, clear, identity = (metric.combine_sequences(result) for metric, result in zip(metrics, results, strict=True))
    return rounded(
        {
            "hota": hota["HOTA"].mean(),
            "hota_detection": hota["DetA"].mean(),
            "hota_association": hota["AssA"].mean(),
            "idf1": identity["IDF1"],
            "mota": clear["MOTA"],
            "id_switches": clear["IDSW"],
            "individuals": true_count,
            "individuals_counted": found_count,
            "individuals_error": miscount / true_count,
        }
    )


def _side(name: str, frames: Frames) -> dict[str, Any]:
    """TrackEval wants ids that count from 0 with none left out, and its port wants corners."""
    numbers: dict[int, int] = {}
    ids = [np.array([numbers.setdefault(track, len(numbers)) for track in frame.track_ids], int) for frame in frames]
    return {
        f"{name}_ids": ids,
        f"{name}_dets": [frame.corners_px for frame in frames],
        f"num_{name}_ids": len(numbers),
        f"num_{name}_dets": sum(map(len, frames)),
    }
