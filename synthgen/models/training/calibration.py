"""Choosing the score from which a detector's animals are counted."""

from dataclasses import replace

import numpy as np

from synthgen.core.detections import ANY_SPECIES
from synthgen.dataset.labels import LabelledImage
from synthgen.evaluation.counting import COUNTING_SCORES, best_threshold, counting_scores, cross_validated_thresholds
from synthgen.evaluation.matching import Comparison, compare
from synthgen.models.card import ModelCard
from synthgen.models.inference.leads import SMALLEST_ANIMAL_PX
from synthgen.models.trained_on import content_hashes
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.validation import Validation

# A render labels hidden animals that no person would see, and false alarms must not be let in to make up for those.
# So animals that show less than this may be found or missed.
COUNTED_VISIBLE = 0.7
# The threshold of the run that a model starts from weighs as much as this many held-out animals.
START_WEIGHT_IN_RENDERS, START_WEIGHT_IN_PHOTOS = 600, 10


def calibrate(job: TrainingJob, card: ModelCard, validation: Validation) -> ModelCard:
    """These images choose the threshold, so each is counted at one that the others chose."""
    rendered = validation.comparison.data.rendered
    counts = _of_any_species(validation) if rendered else validation.comparison
    best = best_threshold(counts)
    if best is None:
        return card
    start_weight = (START_WEIGHT_IN_RENDERS if rendered else START_WEIGHT_IN_PHOTOS) if job.start else 0
    say = counts.animal_count / (counts.animal_count + start_weight)
    held_out = card.threshold + say * (cross_validated_thresholds(counts) - card.threshold)
    ranking = {name: value for name, value in card.scores.items() if name not in COUNTING_SCORES}
    return card.updated(
        threshold=round(card.threshold + say * (best - card.threshold), 4),
        scores=ranking | counting_scores(counts.by_centres, held_out),
        calibrated_on=content_hashes(image.path for image in counts.data.images),
    )


def _of_any_species(validation: Validation) -> Comparison:
    """Renders label every animal, so one with a wrong name, or with none, is still counted rightly."""
    data = validation.comparison.data
    unnamed = data.with_images(map(_as_people_count, data.images)).as_any_species()
    return compare(unnamed, [found.with_columns(species=ANY_SPECIES) for found in validation.found])


def _as_people_count(image: LabelledImage) -> LabelledImage:
    animals = image.animals
    is_hidden = np.array(animals.attribute("visible_fraction", 1.0)) < COUNTED_VISIBLE
    is_crowd = animals.is_crowd | is_hidden | (animals.lengths_px < SMALLEST_ANIMAL_PX)
    return replace(image, animals=animals.with_columns(is_crowd=is_crowd))
