"""`synthgen eval`: a run's predictions on labelled data, scored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import Bools
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.core.output import refuse_existing
from synthgen.dataset.formats import check_map_is_used, read_data
from synthgen.dataset.labels import SPLITS, LabelledData, LabelledImage
from synthgen.dataset.naming import no_match
from synthgen.evaluation.matching import compare, species_named
from synthgen.evaluation.poses import check_keypoint_names
from synthgen.evaluation.resampling import Intervals, Scores
from synthgen.evaluation.summary import Summary
from synthgen.evaluation.wording import describe
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.card import ModelCard
from synthgen.models.label_map import LabelMap
from synthgen.models.run import Run
from synthgen.models.shipped import SHIPPED_FOLDER, SHIPPED_NAME
from synthgen.models.trained_on import content_hash, without_trained_on
from synthgen.report.evaluation_page import write_evaluation_page, write_lifter_page
from synthgen.report.page import is_own_page
from synthgen.workflows.evaluate_lifter import evaluate_lifter_alone, is_lifter_alone, studio_scores
from synthgen.workflows.evaluate_tracks import flight_scores

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Evaluation:
    """What `synthgen eval` prints and writes. docs/evaluation.md defines each score."""

    scores: Scores
    notes: list[str]
    page: Path
    intervals: Intervals = field(default_factory=dict)  # 95%, for some of the scores
    tables: dict[str, Any] = field(default_factory=dict)  # by_category, by_keypoint, by_viewpoint and confusion

    def as_json(self) -> dict[str, Any]:
        return self.scores | self.tables | ({"intervals": self.intervals} if self.intervals else {})


@dataclass(frozen=True)
class ScoredRun:
    summary: Summary
    scores: Scores  # the summary's, and those of tracks and 3D joints
    notes: list[str]


def evaluate(
    run: Run | PathLike,
    data: PathLike,
    *,
    category: str | None = None,
    given_boxes: bool = False,
    without: str | Collection[str] = (),
    keypoint_map: PathLike | None = None,
    split: str | None = None,
    threshold: float | None = None,
    animal_px: float | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    on_progress: Progress = lambda done, total: None,
) -> Evaluation:
    """Score a run on labelled images, and write a page of plots and worst cases. The keywords are `eval`'s options."""
    run, source = run if isinstance(run, Run) else Run(Path(run)), Path(data)
    _check_options(split, threshold, animal_px)
    home = Path(SHIPPED_NAME) if run.folder == SHIPPED_FOLDER else run.folder  # nothing is written into the package
    page, title = _page_path(home, source, output), f"{home} on {source}"
    refuse_existing([page], overwrite or is_own_page(page))
    if is_lifter_alone(run, source):
        scores, note = evaluate_lifter_alone(run, source, split, category)
        return Evaluation(scores, [note], write_lifter_page(page, title, scores, note))
    labels = _labels_to_score(source, keypoint_map, split)
    lists = [without] if isinstance(without, str) else without
    scored = score_run(
        run,
        labels,
        category=category,
        given_boxes=given_boxes,
        without=[name.strip() for names in lists for name in names.split(",") if name.strip()],
        threshold=threshold,
        animal_px=animal_px,
        keep_trained_on=split == "train",
        on_progress=on_progress,
    )
    write_evaluation_page(page, title, scored.notes, scored.scores, scored.summary, run.heat_map)
    return Evaluation(scored.scores, scored.notes, page, scored.summary.intervals, scored.summary.tables)


def score_run(
    run: Run,
    data: LabelledData,
    *,
    category: str | None = None,
    given_boxes: bool = False,
    without: Collection[str] = (),
    threshold: float | None = None,
    animal_px: float | None = None,
    keep_trained_on: bool = False,
    on_progress: Progress = lambda done, total: None,
) -> ScoredRun:
    """On every split of `data`, and with no page."""
    label_map = LabelMap.between(run, data)
    species = _species_to_score(label_map, category)
    check_keypoint_names(without, [known for known in data.categories if known.name in species])
    can_count = data.geometry != "none" and not all(image.has_unmarked_animals for image in data.images)
    detects = "detector" in run.models and can_count and not given_boxes
    crop_tasks = [task for task in data.tasks if task in run.models and task != "detector"]
    if not detects and not crop_tasks:
        raise UserError(
            f"there is nothing to score{' with given boxes' if given_boxes else ''}. The run has models for: "
            f"{', '.join(run.models)}. {data.source} has labels for: {', '.join(data.tasks) or 'none'}."
        )

    notes = list(data.notes)
    if not keep_trained_on:
        data = _unseen(data, [run.models[task] for task in (["detector"] if detects else []) + crop_tasks], notes)

    images: list[LabelledImage] = []
    detected: list[Detections] = []
    given: list[Detections] = []
    unreadable: list[str] = []
    for done, image in enumerate(data.images):
        on_progress(done, len(data.images))
        try:
            pixels = read_labelled_photo(image.path, image.size_px)
        except UnreadablePhoto as error:
            unreadable.append(str(error))
            continue
        images.append(image)
        if detects:
            detected.append(label_map.detect(pixels, animal_px, crop_tasks))
        if crop_tasks:
            given.append(label_map.predict_given(pixels, image.animals, crop_tasks))
    on_progress(len(data.images), len(data.images))
    if not images:
        raise UserError(f"no image of {data.source} can be read. {unreadable[0]}")

    data = data.with_images(images)
    summary = Summary(
        crop_tasks,
        compare(data, detected, species) if detects else None,
        compare(data, given, species) if crop_tasks else None,
        run.threshold if threshold is None else threshold,
        without,
        _chose_threshold(run, data) if detects and threshold is None else False,
    )
    scores = summary.scores
    if summary.detected:
        scores = scores | flight_scores(run, summary.detected, summary.threshold)
    if "pose" in crop_tasks:
        scores = scores | studio_scores(run, summary.main)
    notes += [*(f"Not scored: {error}" for error in unreadable), *describe(summary)]
    return ScoredRun(summary, scores, notes)


def _unseen(data: LabelledData, models: list[ModelCard], notes: list[str]) -> LabelledData:
    unseen = without_trained_on(data, models)
    if not unseen.images:
        raise UserError(f"the run was trained on every image of {data.source}. Give it others to be scored on.")
    if seen := len(data.images) - len(unseen.images):
        notes.append(f"{seen:,} of the {len(data.images):,} images were trained on, and are left out.")
    if not data.rendered and any(not model.synthetic_only and not model.trained_on for model in models):
        notes.append(
            "This run does not record which photos it was trained on. If these are among them, it scores too well."
        )
    return unseen


def _chose_threshold(run: Run, data: LabelledData) -> Bools:
    hashes = run.models["detector"].calibrated_on
    return np.array([content_hash(image.path) in hashes for image in data.images])


def _check_options(split: str | None, threshold: float | None, animal_px: float | None) -> None:
    if split not in (None, "all", *SPLITS):
        raise UserError(f'"{split}" is not a split. Give one of: {", ".join(SPLITS)}, all.')
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError(f"the threshold is {threshold}. Give a score from 0 to 1.")
    if animal_px is not None and not animal_px >= 1:
        raise UserError(f"an animal cannot be {animal_px} pixels long. Give 1 or more.")


def _page_path(run_folder: Path, data: Path, output: PathLike | None) -> Path:
    place = data.resolve()
    name = place.name if place.is_dir() else f"{place.parent.name}-{place.stem}"
    path = Path(output or run_folder / "eval" / f"{name}.html")
    return path / f"{name}.html" if path.is_dir() else path


def _labels_to_score(path: Path, keypoint_map: PathLike | None, split: str | None) -> LabelledData:
    """By default the validation split, or everything where there is none."""
    map_path = Path(keypoint_map) if keypoint_map else None
    data = read_data(path, map_path, None if split == "all" else split or "val")
    if split not in (None, "all") and data.images[0].split != split:
        raise UserError(f"{path} has no {split} split. Leave --split out.")
    if map_path:
        check_map_is_used(map_path, [data])
    return data


def _species_to_score(label_map: LabelMap, category: str | None) -> Collection[str]:
    if category is None:
        return label_map.species
    chosen = [name for name in species_named(category, label_map.data.categories) if name in label_map.species]
    if not chosen:
        raise no_match("category", f"--category {category}", [category], "the run", label_map.run.categories)
    return chosen
