"""Labels that a run gives to unlabelled photos, kept only where it answers the same for two views of them."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.dataset.labels import Category, LabelledData, LabelledImage
from synthgen.evaluation.matching import box_overlaps
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.models.run import Run
from synthgen.models.tasks.task import picture_tasks
from synthgen.models.training.distributed import barrier, is_main_process
from synthgen.models.training.job import TrainingJob

MIN_PHOTOS, MAX_PHOTOS = 16, 5000
SAME_BOX_OVERLAP = 0.7
# A detection from this share of the threshold on, that is not kept, is neither an animal nor background.
DOUBTFUL_SHARE = 0.5
# What is found in a crop is checked against a crop that is this much looser on each side.
LOOSER_SHARE = 0.1
MIN_CONFIDENCE = 0.5
STORED_COLUMNS = ("boxes_xywh", "species", "is_crowd", "keypoints", "viewpoints")


def pseudo_labelled(job: TrainingJob, teacher: Run, finder: Run, photos: Sequence[Path]) -> LabelledData:
    """As many of the photos as fit in the job's time. They are stored, so that a resumed run learns from the same.

    `teacher` has a model for the job's task, and `finder` a detector.
    """
    path = job.folder.work / f"{job.task}.labels"
    if is_main_process() and not _read(path):
        job.report(0.0, "labelling the unlabelled photos")
        images = _label(job, teacher, finder, photos)
        animals = sum(np.count_nonzero(~image.animals.is_crowd) for image in images)
        job.callbacks.notice(f"The {job.task} model labelled {animals} animals in {len(images)} photos.")
        _write(path, images)
    barrier()
    skeleton = teacher.models[job.task].keypoints
    categories = tuple(Category(number, name, skeleton) for number, name in enumerate(finder.result_categories, 1))
    return LabelledData(path, categories, _read(path))


def confirmed_boxes(seen: Detections, mirrored: Detections, width_px: int, threshold: float) -> Detections:
    """Animals that both views found, with the mean of their boxes. The rest become crowds, which training ignores."""
    others = mirrored.boxes_xywh.copy()
    others[:, 0] = width_px - others[:, 0] - others[:, 2]
    is_twin = (box_overlaps(seen.boxes_xywh, others) >= SAME_BOX_OVERLAP) & (seen.species[:, None] == mirrored.species)
    boxes, is_crowd, is_free = seen.boxes_xywh.copy(), np.ones(len(seen), bool), np.ones(len(others), bool)
    for row, score in enumerate(seen.scores):
        twins = np.flatnonzero(is_twin[row] & is_free)
        if len(twins) and (score + mirrored.scores[twins[0]]) / 2 >= threshold:
            boxes[row] = (boxes[row] + others[twins[0]]) / 2
            is_crowd[row] = is_free[twins[0]] = False
    unconfirmed = mirrored.with_columns(boxes_xywh=others, is_crowd=True)[is_free]
    return Detections.concatenate([seen.with_columns(boxes_xywh=boxes, is_crowd=is_crowd), unconfirmed])


def from_two_crops(run: Run, task: str, image: Pixels, animals: Detections) -> tuple[Detections, Detections]:
    """The large, confirmed animals as a model sees them in their boxes, and in looser ones."""
    animals = animals[~animals.is_crowd & (animals.lengths_px >= MIN_POSED_PX)]
    looser = animals.boxes_xywh + LOOSER_SHARE * animals.lengths_px[:, None] * [-1, -1, 2, 2]
    return run.predict_crops(image, animals, [task]), run.predict_crops(image, Detections.of(looser), [task])


def _label(job: TrainingJob, teacher: Run, finder: Run, photos: Sequence[Path]) -> list[LabelledImage]:
    images, deadline = list[LabelledImage](), time.monotonic() + job.seconds
    for index in np.random.default_rng(0).permutation(len(photos))[:MAX_PHOTOS].tolist():
        if time.monotonic() > deadline and len(images) >= MIN_PHOTOS:
            break
        try:
            image = read_photo(photos[index])
        except UnreadablePhoto as error:
            job.callbacks.notice(f"{error} It is left out.")
            continue
        height, width = image.shape[:2]
        seen, mirrored = (
            finder.detect(view, min_score=DOUBTFUL_SHARE * finder.threshold) for view in (image, image[:, ::-1])
        )
        animals = confirmed_boxes(seen, mirrored, width, finder.threshold)
        animals = animals.with_columns(is_crowd=animals.is_crowd | ~np.isin(animals.species, finder.categories))
        labels = picture_tasks()[job.task].pseudo_label(teacher, image, animals)
        images.append(LabelledImage(index, photos[index].name, photos[index].absolute(), (width, height), labels))
    if not images:
        raise UserError(f"None of the unlabelled photos, such as {photos[0]}, could be read.")
    return images


def _write(path: Path, images: Sequence[LabelledImage]) -> None:
    rows = [
        (str(image.path), image.size_px, {name: getattr(image.animals, name).tolist() for name in STORED_COLUMNS})
        for image in images
    ]
    with atomic_write(path) as partial:
        partial.write_text(json.dumps(rows))


def _read(path: Path) -> list[LabelledImage]:
    """Nothing, if the file is missing or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return [
            LabelledImage(number, name, Path(name), (width, height), Detections.of(**columns))
            for number, (name, (width, height), columns) in enumerate(json.loads(path.read_bytes()))
        ]
    return []
