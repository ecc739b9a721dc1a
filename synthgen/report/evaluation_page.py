"""The page of `synthgen eval`: scores, curves, the worst cases, and what the detector responds to."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.labelled import Labelled
from synthgen.evaluation.matching import Comparison, Row
from synthgen.evaluation.scores import (
    PCK_LIMITS,
    counts_per_image,
    errors_by_keypoint,
    point_errors,
    threshold_curve,
    viewpoint_confusion,
)
from synthgen.evaluation.summary import Evaluation
from synthgen.media.photos import read_photo
from synthgen.report.overlay import draw_view, square_around
from synthgen.report.page import Lines, Picture, inline, write_page

WORST_FRAMES, WORST_ANIMALS, HEAT_MAPS = 9, 8, 6
FRAME_PX, CLOSE_UP_PX = 640, 280
CURVE_POINTS = 200
PCK_CURVE_END = 0.25
FOUND, MISSED, FALSE_ALARM = (40, 220, 90), (40, 120, 255), (255, 50, 50)
HEADLINE = (
    *("map50", "map", "centre_ap", "precision", "recall"),
    *("pck05", "pck10", "oks_ap", "view", "view_within_one"),
    *("hota", "idf1", "mota"),
)


def write_evaluation_page(
    path: Path,
    title: str,
    notes: Sequence[str],
    evaluation: Evaluation,
    data: Labelled,
    heat_map: Callable[[Pixels], Floats],
) -> Path:
    detected, scores = evaluation.detected, evaluation.scores
    # With the true boxes, a bad pose or viewpoint is that model's own fault and not the detector's.
    on_crops = evaluation.given or evaluation.main
    tables = {
        "Category": evaluation.by_category,
        "Keypoint": evaluation.by_keypoint,
        "Viewpoint": evaluation.by_viewpoint,
    }
    return write_page(
        path,
        "evaluation.html",
        title=title,
        notes=notes,
        figures={name: f"{scores[name]:.3f}" for name in HEADLINE if name in scores},
        scores=list(scores.items()),
        tables=[_table(name, rows) for name, rows in tables.items() if rows],
        curves=(_detection_curves(detected) if detected else []) + _pose_curves(evaluation),
        viewpoints=VIEWPOINTS,
        confusion=viewpoint_confusion(evaluation.main).tolist() if evaluation.by_viewpoint else [],
        worst_frames=_worst_frames(detected, evaluation.threshold, data) if detected else [],
        worst_poses=_worst_poses(on_crops, evaluation, data) if evaluation.by_keypoint else [],
        worst_viewpoints=_worst_viewpoints(on_crops, data) if evaluation.by_viewpoint else [],
        heat_maps=_heat_maps(data, heat_map) if detected else [],
    )


def _table(name: str, rows: Mapping[str, Mapping[str, float]]) -> tuple[list[str], list[list[Any]]]:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    return [name, *columns], [[key, *(row.get(column, "") for column in columns)] for key, row in rows.items()]


def _points(x: Floats, y: Floats) -> list[tuple[float, float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, min(len(x), CURVE_POINTS)).astype(int))
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def _detection_curves(comparison: Comparison) -> list[Lines]:
    curve = threshold_curve(comparison)
    by_threshold = {"precision": curve.precision, "recall": curve.recall, "F1": curve.f1}
    return [
        Lines("Precision against recall, at IoU 0.5", "recall", {"precision": _points(curve.recall, curve.precision)}),
        Lines("By threshold", "score", {name: _points(curve.thresholds, y) for name, y in by_threshold.items()}),
    ]


def _pose_curves(evaluation: Evaluation) -> list[Lines]:
    if not evaluation.by_keypoint:
        return []
    limits, series = np.linspace(0, PCK_CURVE_END, 51), {}
    for name, comparison in {"detected boxes": evaluation.detected, "given boxes": evaluation.given}.items():
        if comparison:
            errors = np.sort(np.concatenate(list(errors_by_keypoint(comparison, evaluation.without).values())))
            series[name] = _points(limits, np.searchsorted(errors, limits) / len(errors))
    return [Lines("PCK", "distance as a share of the box's longer side", series, PCK_CURVE_END)]


def _worst_frames(comparison: Comparison, threshold: float, data: Labelled) -> list[Picture]:
    animals, hits, alarms = counts_per_image(comparison, threshold)
    mistakes, images = animals - hits + alarms, {image["id"]: image for image in data.images}
    pictures = []
    for index in np.argsort(-mistakes, kind="stable")[: min(WORST_FRAMES, np.count_nonzero(mistakes))]:
        image = images[comparison.image_ids[index]]
        boxes = [
            _marked(found, FOUND) if found and found["score"] >= threshold else _marked(animal, MISSED)
            for animal, found in comparison.pairs
            if animal["image_id"] == image["id"]
        ]
        boxes += [
            _marked(found, FALSE_ALARM)
            for found in comparison.false_alarms
            if found["image_id"] == image["id"] and found["score"] >= threshold
        ]
        caption = f"{image['file_name']}: found {hits[index]} of {animals[index]}; false alarms: {alarms[index]}"
        pictures.append(inline(draw_view(read_photo(data.path_of(image)), boxes, None, FRAME_PX), caption))
    return pictures


def _marked(row: Row, colour: tuple[int, int, int]) -> Row:
    return {key: row[key] for key in ("bbox", "score") if key in row} | {"colour": colour}


def _close_ups(data: Labelled, animal: Row, drawn: Sequence[Row]) -> tuple[Pixels, str]:
    """The animal once for each of `drawn`, side by side, and its file's name."""
    image = next(one for one in data.images if one["id"] == animal["image_id"])
    category = next(one for one in data.categories if one["id"] == animal["category_id"])
    pixels = read_photo(data.path_of(image))
    window, skeleton = square_around(animal["bbox"], (pixels.shape[1], pixels.shape[0])), data.skeleton_of(category)
    views = [draw_view(pixels, [one | {"colour": FOUND}], skeleton, CLOSE_UP_PX, window) for one in drawn]
    return np.hstack(views), image["file_name"]


def _worst_poses(comparison: Comparison, evaluation: Evaluation, data: Labelled) -> list[Picture]:
    names_of = {one["id"]: one.get("keypoints", []) for one in comparison.categories}
    ranked = []
    for animal, found in comparison.pairs:
        if found and animal["num_keypoints"]:
            errors = point_errors(animal, found)[~np.isin(names_of[animal["category_id"]], list(evaluation.without))]
            ranked.append((int((errors >= PCK_LIMITS["pck10"]).sum()), int((errors >= 0).sum()), animal, found))
    pictures = []
    for wrong, labelled, animal, found in sorted(ranked, key=lambda one: -one[0])[:WORST_ANIMALS]:
        if wrong:
            views, name = _close_ups(data, animal, [animal | {"caption": "labelled"}, found | {"caption": "predicted"}])
            pictures.append(inline(views, f"{name}: {wrong} of {labelled} points are off by over a tenth of the box"))
    return pictures


def _worst_viewpoints(comparison: Comparison, data: Labelled) -> list[Picture]:
    ranked = []
    for animal, found in comparison.pairs:
        if found and animal.get("viewpoint") in VIEWPOINTS and found.get("viewpoint") in VIEWPOINTS:
            steps = abs(VIEWPOINTS.index(animal["viewpoint"]) - VIEWPOINTS.index(found["viewpoint"]))
            ranked.append((min(steps, len(VIEWPOINTS) - steps), animal, found))
    pictures = []
    for steps, animal, found in sorted(ranked, key=lambda one: -one[0])[:WORST_ANIMALS]:
        if steps:
            view, name = _close_ups(data, animal, [{"bbox": animal["bbox"]}])
            pictures.append(inline(view, f"{name}: {animal['viewpoint']}, taken for {found['viewpoint']}"))
    return pictures


def _heat_maps(data: Labelled, heat_map: Callable[[Pixels], Floats]) -> list[Picture]:
    """Mostly of images with an animal, and of two without."""
    shuffled = [data.images[index] for index in np.random.default_rng(0).permutation(len(data.images))]
    empty = [image for image in shuffled if not data.by_image[image["id"]]][:2]
    pictures = []
    for image in [image for image in shuffled if data.by_image[image["id"]]][: HEAT_MAPS - len(empty)] + empty:
        pixels = read_photo(data.path_of(image))
        small = draw_view(pixels, [], None, FRAME_PX)
        heat = cv2.resize(heat_map(pixels).astype(np.float32), small.shape[1::-1], interpolation=cv2.INTER_AREA).clip(
            0, 1
        )
        colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        blended = 0.4 * small.mean(axis=2, keepdims=True) + 0.6 * colours
        pictures.append(inline(blended.astype(np.uint8), f"{image['file_name']}: peak {heat.max():.2f}"))
    return pictures
