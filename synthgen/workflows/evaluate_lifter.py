"""The part of `synthgen eval` that is for a lifter, on a studio dataset."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.core.stick_figure import POINTS, in_our_order
from synthgen.dataset.takes import Take, has_pictures, is_studio, open_studio, read_takes
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import training_errors
from synthgen.models.lifting.scoring import imitated_tracks, score_lifter
from synthgen.models.run import Run
from synthgen.models.tracking.poses import decoded_poses, in_the_runs_order


def studio_scores(run: Run, comparison: Comparison) -> Scores:
    """From the run's own estimates: the surest animal in each frame. Nothing without a lifter and a studio."""
    data, found = comparison.data, in_the_runs_order(comparison.found)
    if not ("lifter" in run.models and data.rendered and is_studio(data.source)):
        return {}
    surest = {data.images[comparison.found_images[row]].id: row for row in np.argsort(found.scores, kind="stable")}
    species = {category.name for category in comparison.categories}
    splits, image_ids = {str(image.split) for image in data.images}, {image.id for image in data.images}
    takes = [
        take
        for split in sorted(splits)
        for take in read_takes(open_studio(data.source), split)
        if take.species in species and image_ids.intersection(take.image_ids)
    ]
    tracks_px = [_track_px(take, found, surest, run.models["pose"].keypoints) for take in takes]
    return score_lifter(Lifter.of(run), takes, tracks_px, is_decoded=True) if takes else {}


def _track_px(take: Take, found: Detections, rows: Mapping[int | str, int], skeleton: Skeleton) -> Floats:
    """Decoded together, as for `animate`. A frame with no animal is all zeros."""
    frames = [
        TrackedFrame(number, time_s, found[rows.get(image_id, [])].with_columns(track_ids=1), np.eye(3))
        for number, (image_id, time_s) in enumerate(zip(take.image_ids, take.times_s.tolist(), strict=True), 1)
    ]
    track_px = np.zeros((len(frames), POINTS, 3))
    for frame in decoded_poses(frames, skeleton, take.frames_per_s):
        if frame.animals.has_pose.any():
            track_px[frame.number - 1] = in_our_order(frame.animals.keypoints[0], skeleton)
    return track_px


def is_lifter_alone(run: Run, data: Path) -> bool:
    """Whether there can be no 2D estimates, for want of a pose model or of pictures."""
    if "lifter" not in run.models:
        return False
    return not run.picture_models or (
        is_studio(data) and not ("pose" in run.models and has_pictures(open_studio(data)))
    )


def evaluate_lifter_alone(run: Run, data: Path, split: str | None, category: str | None) -> tuple[Scores, str]:
    """The scores, and a sentence on what they rest on."""
    studio, lifter, errors = open_studio(data), Lifter.of(run), training_errors(run, "lifter")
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
