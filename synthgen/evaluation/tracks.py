"""HOTA, IDF1 and MOTA, by TrackEval's metrics."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np
from pycocotools import mask as rle

from synthgen.evaluation.matching import Row
from synthgen.evaluation.scores import Scores, rounded

# Each frame's animals, with `track_id` and `bbox`.
Frames = Sequence[Sequence[Row]]


def metrics_library() -> ModuleType:
    """TrackEval where it is installed. Its wheels require a second OpenCV, so synthgen depends only on a port of it."""
    try:
        with redirect_stdout(io.StringIO()):  # it prints which of its benchmarks it could not load
            import trackeval
    except ImportError:
        from motrics.compat import trackeval
    return trackeval.metrics


def track_scores(sequences: Sequence[tuple[Frames, Frames]], library: ModuleType | None = None) -> Scores:
    """Pairs of true and found frames, pooled as MOTChallenge pools them. All species count as one class."""
    library = library or metrics_library()
    metrics = library.HOTA(), library.CLEAR({"PRINT_CONFIG": False}), library.Identity({"PRINT_CONFIG": False})
    results: list[dict[int, Any]] = [{} for _ in metrics]
    true_count = found_count = miscount = 0
    for number, (truth, found) in enumerate(sequences):
        data = _side("gt", truth) | _side("tracker", found) | {"num_timesteps": len(truth)}
        data["similarity_scores"] = [box_overlaps(*pair) for pair in zip(truth, found, strict=True)]
        for metric, result in zip(metrics, results, strict=True):
            result[number] = metric.eval_sequence(data)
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
    numbers: dict[Any, int] = {}
    ids = [np.array([numbers.setdefault(one["track_id"], len(numbers)) for one in frame], int) for frame in frames]
    return {
        f"{name}_ids": ids,
        f"{name}_dets": [np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) for boxes in map(_boxes, frames)],
        f"num_{name}_ids": len(numbers),
        f"num_{name}_dets": sum(map(len, frames)),
    }


def _boxes(frame: Sequence[Mapping[str, Any]]) -> np.ndarray:
    return np.array([one["bbox"] for one in frame], float).reshape(-1, 4)


def box_overlaps(truth: Sequence[Row], found: Sequence[Row]) -> np.ndarray:
    return np.reshape(rle.iou(_boxes(truth), _boxes(found), [0] * len(found)), (len(truth), len(found)))
