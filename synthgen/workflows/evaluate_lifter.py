"""The part of `synthgen eval` that is for a lifter, on a studio dataset."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from synthgen.core.errors import UserError
from synthgen.core.stick_figure import POINTS
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.takes import has_pictures, is_studio, open_studio, read_takes
from synthgen.evaluation.scores import Scores
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import stored_errors
from synthgen.models.lifting.training import imitated_tracks, score_lifter
from synthgen.models.run import Run
from synthgen.report.page import write_page


def studio_scores(run: Run, data: Labelled, results: Sequence[Row]) -> Scores:
    """From the run's own estimates: the surest animal in each frame. Nothing without a lifter and a studio."""
    if not (run.card.lifter and data.rendered and is_studio(data.source)):
        return {}
    surest = {one["image_id"]: one["keypoints"] for one in sorted(results, key=lambda one: one["score"])}
    species = {one["name"] for one in data.categories}
    splits = {image["split"] for image in data.images}
    takes = [
        take
        for split in sorted(splits)
        for take in read_takes(open_studio(data.source), split)
        if take.species in species and any(image_id in data.by_image for image_id in take.image_ids)
    ]
    missed = [0.0] * 3 * POINTS
    tracks_px = [
        np.reshape([surest.get(image_id, missed)[: 3 * POINTS] for image_id in take.image_ids], (-1, POINTS, 3))
        for take in takes
    ]
    return score_lifter(Lifter.of(run), takes, tracks_px) if takes else {}


def is_lifter_alone(run: Run, data: Path) -> bool:
    """Whether there can be no 2D estimates, for want of a pose model or of pictures."""
    if run.card.lifter is None:
        return False
    return not run.models or (is_studio(data) and not ("pose" in run.models and has_pictures(open_studio(data))))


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


def write_lifter_page(path: Path, title: str, scores: Scores, note: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_page(path, "lifter.html", title=title, note=note, scores=list(scores.items()))
