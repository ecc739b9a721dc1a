"""`synthgen eval`: a run's predictions on labelled data, scored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from synthgen.core.errors import UserError
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.naming import no_match
from synthgen.dataset.read_data import check_map_is_used, load_data
from synthgen.evaluation.matching import category_named
from synthgen.evaluation.summary import Evaluation, summarise
from synthgen.models.results import predict_data, shared_categories
from synthgen.models.run import Run
from synthgen.report.evaluation_page import write_evaluation_page
from synthgen.workflows.evaluate_lifter import studio_scores
from synthgen.workflows.evaluate_tracks import flight_scores

PAGE_MARK = b'<meta name="generator" content="synthgen">'


@dataclass(frozen=True)
class Outcome:
    data: Labelled  # the images and categories that were scored
    evaluation: Evaluation
    notes: list[str]


def labels_to_score(path: Path, keypoint_map: Path | None = None, split: str | None = None) -> Labelled:
    """By default the validation split, or everything where there is none. `split` may also be "all"."""
    data = load_data(path, keypoint_map, None if split == "all" else split or "val")
    if split not in (None, "all") and data.images[0].get("split") != split:
        raise UserError(f"{path} has no {split} split. Leave --split out.")
    if keypoint_map:
        check_map_is_used(keypoint_map, [data])
    return data


def evaluate(
    run: Run,
    data: Labelled,
    *,
    category: str | None = None,
    given_boxes: bool = False,
    without: Collection[str] = (),
    threshold: float | None = None,
    animal_px: float | None = None,
    on_image: Callable[[int, int], None] = lambda done, total: None,
) -> Outcome:
    categories = _categories(run, data, category)
    detects = "detector" in run.card.models and data.has_boxes and not given_boxes
    crop_tasks = [task for task in ("pose", "viewpoint") if task in run.card.models and task in data.tasks]
    if not detects and not crop_tasks:
        raise UserError(
            f"there is nothing to score{' with given boxes' if given_boxes else ''}. The run has models for: "
            f"{', '.join(run.card.models)}. {data.source} has labels for: {', '.join(data.tasks) or 'none'}."
        )
    names = list(dict.fromkeys(name for one in categories for name in one.get("keypoints", ())))
    if unknown := sorted(set(without) - set(names)):
        raise UserError(f'"{unknown[0]}" is not a keypoint of {data.source}. It has: {", ".join(names) or "none"}.')

    steps, total = count(1), len(data.images) * (detects + bool(crop_tasks))
    read: set[Any] = set()
    unreadable: dict[str, None] = {}  # in order, and once for both passes

    def note_read(image: Row, *_: Any) -> None:
        read.add(image["id"])
        on_image(next(steps), total)

    def predicted(given: bool) -> list[Row]:
        return predict_data(
            run,
            data,
            given_boxes=given,
            animal_px=animal_px,
            on_image=note_read,
            on_unreadable=lambda error: unreadable.setdefault(str(error)),
        )

    detected, given = predicted(False) if detects else None, predicted(True) if crop_tasks else None
    if not read:
        raise UserError(f"no image of {data.source} can be read. {next(iter(unreadable))}")
    scored = _restricted(data.subset(read), categories)
    threshold = run.threshold if threshold is None else threshold
    evaluation = summarise(scored.truth, detected, given, crop_tasks, threshold, without)
    if detected is not None:
        evaluation = replace(evaluation, scores=evaluation.scores | flight_scores(scored, detected, threshold))
    if "pose" in crop_tasks:
        estimates = given if detected is None else detected
        evaluation = replace(evaluation, scores=evaluation.scores | studio_scores(run, scored, estimates or ()))
    notes = [_description(scored, evaluation), *(f"Not scored: {error}" for error in unreadable)]
    return Outcome(scored, evaluation, notes + _never_predicted(evaluation))


def page_path(run_folder: Path, data: Path, output: Path | None) -> Path:
    """Where the page goes. Only one of our own pages is replaced."""
    place = data.resolve()
    name = place.name if place.is_dir() else f"{place.parent.name}-{place.stem}"
    path = output or run_folder / "eval" / f"{name}.html"
    if path.is_dir():
        path /= f"{name}.html"
    if path.exists():
        with path.open("rb") as file:
            if PAGE_MARK not in file.read(1000):
                raise UserError(f"{path} is not a page that synthgen wrote, and would be lost. Choose another with -o.")
    return path


def write_page(path: Path, title: str, run: Run, outcome: Outcome) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_evaluation_page(path, title, outcome.notes, outcome.evaluation, outcome.data, run.heat_map)


def _categories(run: Run, data: Labelled, name: str | None) -> list[Row]:
    known = shared_categories(run, data)
    if name is None:
        return known
    chosen = category_named(name, data.categories)
    if not any(one in known for one in chosen):
        ours = [species for model in run.card.models.values() for species in model.categories]
        raise no_match("category", f"--category {name}", [name], "the run", ours)
    return chosen


def _restricted(data: Labelled, categories: list[Row]) -> Labelled:
    wanted = {one["id"] for one in categories}
    annotations = [one for one in data.annotations if one["category_id"] in wanted]
    return replace(data, truth=data.truth | {"categories": categories, "annotations": annotations})


def _description(data: Labelled, evaluation: Evaluation) -> str:
    splits = {image.get("split") for image in data.images}
    part = f" of the {splits.pop()} split" if len(splits) == 1 and None not in splits else ""
    species = ", ".join(one["name"] for one in data.categories)
    boxes = "detected" if evaluation.detected else "given"
    left_out = f", without {', '.join(evaluation.without)}" if evaluation.without else ""
    animals = len(evaluation.main.pairs)
    return (
        f"{len(data.images):,} images{part} with {animals:,} animals ({species}), scored with {boxes} boxes{left_out}."
    )


def _never_predicted(evaluation: Evaluation) -> list[str]:
    if not evaluation.given or not evaluation.by_keypoint:
        return []
    names_of = {one["id"]: one.get("keypoints", ()) for one in evaluation.given.categories}
    predicted = {
        name
        for found in evaluation.given.found
        for name, flag in zip(names_of[found["category_id"]], found.get("keypoints", ())[2::3], strict=False)
        if flag
    }
    lacking = [name for name in evaluation.by_keypoint if name not in predicted]
    mend = "Match them with --keypoint-map, or leave them out with --without."
    return [f"The run has no output for these points, so they count as wrong: {', '.join(lacking)}. {mend}"] * bool(
        lacking
    )
