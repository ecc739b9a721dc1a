"""The part of `synthgen eval` that is for a lifter, on a studio dataset."""

from pathlib import Path

import numpy as np

from synthgen.core.errors import UserError
from synthgen.core.stick_figure import POINTS
from synthgen.dataset.takes import has_pictures, is_studio, open_studio, read_takes
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import stored_errors
from synthgen.models.lifting.scoring import imitated_tracks, score_lifter
from synthgen.models.run import Run


def studio_scores(run: Run, comparison: Comparison) -> Scores:
    """From the run's own estimates: the surest animal in each frame. Nothing without a lifter and a studio."""
    data, found = comparison.data, comparison.found
    if not ("lifter" in run.models and data.rendered and is_studio(data.source)):
        return {}
    surest = {
        data.images[comparison.found_images[row]].id: found.keypoints[row, :POINTS]
        for row in np.argsort(found.scores, kind="stable")
    }
    species = {category.name for category in comparison.categories}
    splits, image_ids = {str(image.split) for image in data.images}, {image.id for image in data.images}
    takes = [
        take
        for split in sorted(splits)
        for take in read_takes(open_studio(data.source), split)
        if take.species in species and image_ids.intersection(take.image_ids)
    ]
    missed = np.zeros((POINTS, 3))
    tracks_px = [np.array([surest.get(image_id, missed) for image_id in take.image_ids]) for take in takes]
    return score_lifter(Lifter.of(run), takes, tracks_px) if takes else {}


def is_lifter_alone(run: Run, data: Path) -> bool:
    """Whether there can be no 2D estimates, for want of a pose model or of pictures."""
    if "lifter" not in run.models:
        return False
    return not run.picture_models or (
        is_studio(data) and not ("pose" in run.models and has_pictures(open_studio(data)))
    )


def evaluate_lifter_alone(run: Run, data: Path, split: str | None, category: str | None) -> tuple[Scores, str]:
    """The scores, and a sentence on what they rest on."""
    studio, lifter, errors = open_studio(data), Lifter.of(run), stored_errors(run.folder)
    split = split or ("val" if studio.finished_scenes("val") else "all")
    takes = [
        take
        for take in read_takes(studio, None if split == "all" else split)
        if category is None or take.species.casefold() == category.casefold()
    ]
    if not takes:
        raise UserError(f"{data} has no {category or 'studio'} sequence in the split {split}. Try --split all.")
    source = "the errors that the pose model was measured to make" if errors.animals else "assumed errors"
    note = f"{len(takes):,} sequences (split: {split}). The 2D points are not estimates: they are true, plus {source}."
    return score_lifter(lifter, takes, imitated_tracks(takes, errors)), note
