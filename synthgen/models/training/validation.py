"""Scoring a model on held-out pictures."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthgen.core.detections import Detections
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.evaluation.matching import Comparison, compare
from synthgen.evaluation.resampling import Scores
from synthgen.evaluation.scores import score_comparison
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.card import ModelCard
from synthgen.models.label_map import LabelMap
from synthgen.models.run import Run
from synthgen.models.tasks.task import picture_tasks

MIN_RENDERS, MAX_RENDERS = 8, 500
# Of a rendered herd, a model that takes crops is scored on this many, the largest.
ANIMALS_PER_RENDER = 4


def validate(run: Run, data: LabelledData, warn: Callable[[str], None], seconds: float = math.inf) -> Comparison:
    """For a run of one model. All photos are looked at, and as many renders as fit in `seconds`."""
    labels, deadline = LabelMap.between(run, data), time.monotonic() + seconds
    found: dict[int, tuple[LabelledImage, Detections]] = {}
    for index in np.random.default_rng(0).permutation(len(data.images)).tolist():
        is_late = time.monotonic() > deadline and len(found) >= MIN_RENDERS
        if data.rendered and (is_late or len(found) == MAX_RENDERS):
            break
        image = _with_largest_animals(data.images[index]) if run.crop_tasks and data.rendered else data.images[index]
        try:
            pixels = read_labelled_photo(image.path, image.size_px)
        except UnreadablePhoto as error:
            warn(f"{error} It is left out.")
            continue
        found[index] = image, labels.predict_given(pixels, image.animals) if run.crop_tasks else labels.detect(pixels)
    pairs = [found[index] for index in sorted(found)]
    return compare(data.with_images(image for image, _ in pairs), [animals for _, animals in pairs], labels.species)


def task_scores(model: ModelCard, comparison: Comparison) -> Scores:
    scores = score_comparison(comparison, model.threshold)
    return {name: scores[name] for name in picture_tasks()[model.task].scores if name in scores}


def _with_largest_animals(image: LabelledImage) -> LabelledImage:
    areas = image.animals.boxes_xywh[:, 2:].prod(axis=1)
    return replace(image, animals=image.animals[np.argsort(-areas, kind="stable")[:ANIMALS_PER_RENDER]])
