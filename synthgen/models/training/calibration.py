"""Scoring a model at the end of its training, and choosing the score from which it counts an animal."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthgen.dataset.labelled import Labelled, Row
from synthgen.evaluation.coco import compare_coco
from synthgen.evaluation.counting import COUNTING_SCORES, best_threshold
from synthgen.evaluation.scores import Scores, score
from synthgen.models.results import predict_data, shared_categories
from synthgen.models.run import Run

MIN_RENDERS, MAX_RENDERS = 8, 500
# Of a rendered herd, the pose and viewpoint models are scored on this many, the largest.
ANIMALS_PER_RENDER = 4
SCORES_OF_TASK = {
    "detector": ("map50", "map", "centre_ap", *COUNTING_SCORES),
    "pose": ("pck05", "pck10"),
    "viewpoint": ("view", "view_within_one"),
}


def assess(
    run: Run,
    task: str,
    data: Labelled,
    warn: Callable[[str], None],
    seconds: float | None = None,
    calibrate: bool = False,
) -> tuple[float, Scores]:
    """The counting threshold and the task's scores. All photos are scored, and as many renders as fit in `seconds`."""
    run = run.only(task)
    deadline = time.monotonic() + (seconds if seconds and data.rendered else math.inf)
    truth: Row = {"images": [], "annotations": [], "categories": shared_categories(run, data)}
    results: list[Row] = []
    for index in np.random.default_rng(0).permutation(len(data.images))[: MAX_RENDERS if data.rendered else None]:
        if time.monotonic() > deadline and len(truth["images"]) >= MIN_RENDERS:
            break
        image = data.images[index]
        labels = data.by_image[image["id"]]
        if task != "detector" and data.rendered:
            labels = sorted(labels, key=lambda one: -one["area"])[:ANIMALS_PER_RENDER]
        alone = replace(data, truth=data.truth | {"images": [image], "annotations": labels})
        errors: list[Exception] = []
        results += predict_data(run, alone, given_boxes=task != "detector", on_unreadable=errors.append)
        if errors:
            warn(f"{errors[0]} It is left out.")
        else:
            truth["images"].append(image)
            truth["annotations"] += labels
    threshold = run.threshold
    if calibrate and task == "detector":
        threshold = best_threshold(compare_coco(truth, results)) or threshold
    scores = score(truth, results, threshold=threshold)
    return threshold, {name: scores[name] for name in SCORES_OF_TASK[task] if name in scores}
