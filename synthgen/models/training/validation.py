"""Scoring a model on held-out pictures."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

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
from synthgen.models.tasks.task import crop_tasks, picture_tasks

MIN_RENDERS, MAX_RENDERS = 8, 500
# Of a rendered herd, a model that takes crops is scored on this many, the largest.
ANIMALS_PER_RENDER = 4


class Validation(NamedTuple):
    comparison: Comparison
    found: list[Detections]  # in each image, also those of species that the data lacks


def validate(run: Run, data: LabelledData, warn: Callable[[str], None], seconds: float = math.inf) -> Validation:
    """For a run of one model. All photos are looked at, and as many renders as fit in `seconds`."""
    labels, deadline = LabelMap.between(run, data), time.monotonic() + seconds
    tasks = [task for task in crop_tasks() if task in run.models]
    if not tasks:
        labels.refuse_ambiguous_species()
    found: dict[int, tuple[LabelledImage, Detections]] = {}
    for index in np.random.default_rng(0).permutation(len(data.images)).tolist():
        is_late = time.monotonic() > deadline and len(found) >= MIN_RENDERS
        if data.rendered and (is_late or len(found) == MAX_RENDERS):
            break
        image = _with_largest_animals(data.images[index]) if tasks and data.rendered else data.images[index]
        try:
            pixels = read_labelled_photo(image.path, image.size_px)
        except UnreadablePhoto as error:
            warn(f"{error} It is left out.")
            continue
        animals = labels.predict_given(pixels, image.animals, tasks) if tasks else run.detect(pixels, min_score=0)
        found[index] = image, animals
    pairs = [found[index] for index in sorted(found)]
    images, answers = [image for image, _ in pairs], [animals for _, animals in pairs]
    named = answers if tasks else [labels.translate(animals) for animals in answers]
    return Validation(compare(data.with_images(images), named, labels.species), answers)


def task_scores(model: ModelCard, validation: Validation) -> Scores:
    scores = score_comparison(validation.comparison, model.threshold)
    return {name: scores[name] for name in picture_tasks()[model.task].scores if name in scores}


def _with_largest_animals(image: LabelledImage) -> LabelledImage:
    areas = image.animals.boxes_xywh[:, 2:].prod(axis=1)
    return replace(image, animals=image.animals[np.argsort(-areas, kind="stable")[:ANIMALS_PER_RENDER]])
