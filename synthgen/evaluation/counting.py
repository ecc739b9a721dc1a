"""How well animals are counted at a threshold, and which threshold counts best."""

from dataclasses import dataclass

import numpy as np

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores, folds_of, rounded

# Thresholds whose F1, and then whose total count, is this near to the best are as good. The middle one is the safest.
F1_SLACK = BIAS_SLACK = 0.02
COUNTING_SCORES = ("precision", "recall", "f1", "count_error", "count_bias", "false_alarms_per_empty_frame")


@dataclass(frozen=True)
class ThresholdCurve:
    """What keeping the predictions at or above each threshold gives; thresholds fall."""

    thresholds: Floats
    precision: Floats
    recall: Floats
    count_bias: Floats

    @property
    def f1(self) -> Floats:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)


@dataclass(frozen=True)
class ImageCounts:
    """One entry for each image of the data. Only the countable ones are scored."""

    animals: Ints
    hits: Ints
    false_alarms: Ints
    is_empty: Bools  # of crowds too
    is_countable: Bools

    @property
    def counted(self) -> Ints:
        return self.hits + self.false_alarms

    def scores(self, weights: Ints | int = 1) -> Scores:
        """`weights` says how many times each image is taken."""
        taken = weights * self.is_countable
        animals, hits, counted = (int(taken @ counts) for counts in (self.animals, self.hits, self.counted))
        scores: Scores = {}
        if animals:
            scores["precision"] = hits / max(counted, 1)
            scores["recall"] = hits / animals
            scores["f1"] = 2 * hits / (animals + counted)
            scores["count_error"] = float(taken @ np.abs(self.counted - self.animals) / taken.sum())
            scores["count_bias"] = counted / animals - 1
        if empty_frames := taken[self.is_empty].sum():
            scores["false_alarms_per_empty_frame"] = (taken * self.false_alarms)[self.is_empty].sum() / empty_frames
        return scores


def image_counts(comparison: Comparison, threshold: float | Floats) -> ImageCounts:
    """`threshold` is one for all images, or one for each. An image whose threshold is NaN is not scored."""
    part, images = comparison.countable, len(comparison.data.images)
    is_kept = part.found.scores >= np.broadcast_to(threshold, images)[part.found_images]
    return ImageCounts(
        animals=np.bincount(part.truth_images[~part.truth.is_crowd], minlength=images),
        hits=np.bincount(part.found_images[is_kept & part.is_hit], minlength=images),
        false_alarms=np.bincount(part.found_images[is_kept & part.is_false_alarm], minlength=images),
        is_empty=np.bincount(part.truth_images, minlength=images) == 0,
        is_countable=comparison.is_countable & ~np.isnan(threshold),
    )


def counting_scores(comparison: Comparison, threshold: float | Floats) -> Scores:
    return rounded(image_counts(comparison, threshold).scores())


def threshold_curve(comparison: Comparison, among: Bools | None = None) -> ThresholdCurve:
    """`among` chooses some of the images."""
    part = comparison.countable
    among = comparison.is_countable if among is None else among
    right, wrong = (
        np.sort(part.found.scores[rows & among[part.found_images]]) for rows in (part.is_hit, part.is_false_alarm)
    )
    thresholds = np.unique(np.concatenate([right, wrong]))[::-1]
    hits, alarms = (len(scores) - np.searchsorted(scores, thresholds) for scores in (right, wrong))
    animals = max(int(np.count_nonzero(~part.truth.is_crowd & among[part.truth_images])), 1)
    return ThresholdCurve(thresholds, hits / (hits + alarms), hits / animals, (hits + alarms) / animals - 1)


def best_threshold(comparison: Comparison, among: Bools | None = None) -> float | None:
    """Of the thresholds with about the best F1 by centres, one whose total is the truest. None if all are wrong."""
    curve = threshold_curve(comparison.by_centres, among)
    if not curve.recall.any():
        return None
    miscounts = np.where(curve.f1 >= curve.f1.max() - F1_SLACK, np.abs(curve.count_bias), np.inf)
    good = curve.thresholds[miscounts <= miscounts.min() + BIAS_SLACK]
    next_below = curve.thresholds[curve.thresholds < good.min()].max(initial=0)
    lowest = (good.min() + next_below) / 2
    return round(float(good.max() + lowest) / 2, 4)


def cross_validated_thresholds(comparison: Comparison) -> Floats:
    """For each image, a threshold that was chosen without it or its group. NaN if there is only one image.

    Where no prediction in the other folds is right, they would count nothing, so neither does this one.
    """
    folds = folds_of(comparison.data.images, comparison.is_countable)
    if not folds.any():
        return np.full(len(folds), np.nan)
    chosen = [best_threshold(comparison, folds != fold) for fold in range(folds.max() + 1)]
    return np.array([np.inf if threshold is None else threshold for threshold in chosen])[folds]
