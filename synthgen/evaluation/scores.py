"""Scores of COCO results against COCO truth. docs/evaluation.md defines each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.errors import UserError
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.average_precision import ANY_AREA, SIZE_AREAS, box_precisions, centre_ap, pose_precision
from synthgen.evaluation.matching import Comparison, Row, compare

PCK_LIMITS = {"pck05": 0.05, "pck10": 0.1}
NO_VIEWPOINT = len(VIEWPOINTS)

Scores = dict[str, float]


@dataclass(frozen=True)
class ThresholdCurve:
    """What keeping the predictions at or above each threshold gives; thresholds fall."""

    thresholds: Floats
    precision: Floats
    recall: Floats

    @property
    def f1(self) -> Floats:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)


def score(
    truth: Row,
    results: Sequence[Row],
    category: str | None = None,
    *,
    threshold: float | None = None,
    without: Collection[str] = (),
) -> Scores:
    """Box, pose and viewpoint scores, as far as the truth has such labels; given `threshold`, counting scores too.

    `without` names keypoints to leave out. Over several categories, APs are averaged and the rest are pooled.
    """
    comparison = compare(truth, results, category)
    scores = box_scores(comparison) | pck_scores(comparison, without) | viewpoint_scores(comparison)
    return rounded(scores if threshold is None else scores | counting_scores(comparison, threshold))


def best_threshold(truth: Row, results: Sequence[Row], category: str | None = None) -> float | None:
    """The score threshold with the best F1, or None if no prediction is right."""
    curve = threshold_curve(compare(truth, results, category))
    return float(curve.thresholds[curve.f1.argmax()]) if curve.recall.any() else None


def rounded(scores: Scores) -> Scores:
    return {name: round(float(value), 4) for name, value in scores.items()}


def box_scores(comparison: Comparison, *, by_size: bool = False) -> Scores:
    if not comparison.pairs:
        return {}
    bands = {"": ANY_AREA} | ({f"_{name}": band for name, band in SIZE_AREAS.items()} if by_size else {})
    scores: Scores = {}
    for suffix, precision in zip(bands, box_precisions(comparison, list(bands.values())), strict=True):
        if precision.size:
            scores |= {f"map50{suffix}": precision[0].mean(), f"map{suffix}": precision.mean()}
    return scores | {"centre_ap": centre_ap(comparison)}


def threshold_curve(comparison: Comparison) -> ThresholdCurve:
    right = np.sort([found["score"] for _, found in comparison.pairs if found])
    wrong = np.sort([found["score"] for found in comparison.false_alarms])
    thresholds = np.unique(np.concatenate([right, wrong]))[::-1]
    hits, alarms = (len(scores) - np.searchsorted(scores, thresholds) for scores in (right, wrong))
    return ThresholdCurve(thresholds, hits / (hits + alarms), hits / max(len(comparison.pairs), 1))


def counts_per_image(comparison: Comparison, threshold: float) -> tuple[Ints, Ints, Ints]:
    """True animals, those that were found, and false alarms, in the order of `image_ids`."""
    animals = Counter(animal["image_id"] for animal, _ in comparison.pairs)
    hits = Counter(found["image_id"] for _, found in comparison.pairs if found and found["score"] >= threshold)
    alarms = Counter(found["image_id"] for found in comparison.false_alarms if found["score"] >= threshold)
    counts = np.array([[count[image] for image in comparison.image_ids] for count in (animals, hits, alarms)], int)
    return counts[0], counts[1], counts[2]


def counting_scores(comparison: Comparison, threshold: float) -> Scores:
    animals, hits, alarms = counts_per_image(comparison, threshold)
    occupied = {one["image_id"] for one in comparison.truth}
    empty = [image not in occupied for image in comparison.image_ids]
    scores: Scores = {}
    if animals.any():
        scores["precision"] = hits.sum() / max(hits.sum() + alarms.sum(), 1)
        scores["recall"] = hits.sum() / animals.sum()
        scores["count_error"] = np.abs(hits + alarms - animals).mean()
        scores["count_bias"] = (hits + alarms).sum() / animals.sum() - 1
    if any(empty):
        scores["false_alarms_per_empty_frame"] = alarms[empty].mean()
    return scores


def point_errors(animal: Row, found: Row | None) -> Floats:
    """Distances as a share of the true box's longer side; NaN where unlabelled, infinite where not predicted."""
    points = np.reshape(animal.get("keypoints") or [], (-1, 3))
    errors = np.full(len(points), np.inf)
    if len(points) and found and found.get("keypoints"):
        guessed = np.reshape(found["keypoints"], (-1, 3))
        if len(guessed) != len(points):
            raise UserError(f"{len(guessed)} keypoints are predicted, but {len(points)} are labelled.")
        errors = np.hypot(*(guessed - points)[:, :2].T) / max(*animal["bbox"][2:], 1e-9)
    return np.where(points[:, 2] > 0, np.where(np.isnan(errors), np.inf, errors), np.nan)


def errors_by_keypoint(comparison: Comparison, without: Collection[str] = ()) -> dict[str, Floats]:
    """The errors of every labelled point, under its name."""
    names_of = {one["id"]: one.get("keypoints") or [] for one in comparison.categories}
    known = list(dict.fromkeys(name for names in names_of.values() for name in names))
    if unknown := sorted(set(without) - set(known)):
        raise UserError(f'"{unknown[0]}" is not a keypoint of the labels. They have: {", ".join(known) or "none"}.')
    errors: dict[str, list[float]] = defaultdict(list, {name: [] for name in known})
    for animal, found in comparison.pairs:
        names = names_of[animal["category_id"]]
        for index, error in enumerate(point_errors(animal, found).tolist()):
            if not np.isnan(error):
                errors[names[index] if index < len(names) else f"point {index}"].append(error)
    return {name: np.array(values) for name, values in errors.items() if values and name not in without}


def pck(errors: Floats) -> Scores:
    return {name: float(np.mean(errors < limit)) for name, limit in PCK_LIMITS.items()}


def pck_scores(comparison: Comparison, without: Collection[str] = ()) -> Scores:
    errors = errors_by_keypoint(comparison, without)
    return pck(np.concatenate(list(errors.values()))) if errors else {}


def oks_scores(comparison: Comparison, without: Collection[str] = ()) -> Scores:
    precision = pose_precision(comparison, without)
    return {"oks_ap50": precision[0].mean(), "oks_ap": precision.mean()} if precision.size else {}


def viewpoint_confusion(comparison: Comparison) -> Ints:
    """Counts of (true, predicted) in the order of VIEWPOINTS. A last column holds animals given no viewpoint."""
    column_of = {name: index for index, name in enumerate(VIEWPOINTS)}
    counts = np.zeros((len(VIEWPOINTS), len(VIEWPOINTS) + 1), int)
    for animal, found in comparison.pairs:
        if animal.get("viewpoint") in column_of:
            counts[column_of[animal["viewpoint"]], column_of.get((found or {}).get("viewpoint", ""), NO_VIEWPOINT)] += 1
    return counts


def viewpoint_scores(comparison: Comparison) -> Scores:
    counts = viewpoint_confusion(comparison)
    if not counts.any():
        return {}
    off_by = {step: np.trace(np.roll(counts[:, :NO_VIEWPOINT], step, axis=1)) / counts.sum() for step in (-1, 0, 1)}
    return {"view": off_by[0], "view_within_one": sum(off_by.values())}
