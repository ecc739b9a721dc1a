"""How far scores would move on other images of the same kind."""

from collections.abc import Collection

import numpy as np

from synthgen.core.arrays import Ints
from synthgen.evaluation.average_precision import COCO_RECALLS, Ranking, average_precision
from synthgen.evaluation.counting import ImageCounts
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.poses import PCK_LIMITS, point_errors
from synthgen.evaluation.resampling import Intervals, Scores, bootstrap
from synthgen.evaluation.scores import loose_rankings
from synthgen.evaluation.viewpoints import VIEW_LIMITS, viewpoint_steps


def detection_intervals(comparison: Comparison, counts: ImageCounts) -> Intervals:
    part = comparison.countable
    (name, loose), strict = loose_rankings(part), Ranking.for_each_species(part)

    def score(weights: Ints) -> Scores:
        scores = counts.scores(weights)
        if loose:
            scores[name] = average_precision(loose, weights)
        if strict and part.data.geometry == "box":
            scores["map50"] = average_precision(strict, weights, COCO_RECALLS)
        return scores

    return bootstrap(comparison.data.images, comparison.is_countable, score)


def pose_intervals(comparison: Comparison, without: Collection[str]) -> Intervals:
    errors = point_errors(comparison, without)
    right = {name: (errors < limit).sum(axis=1) for name, limit in PCK_LIMITS.items()}
    return _share_intervals(comparison, right, (~np.isnan(errors)).sum(axis=1))


def viewpoint_intervals(comparison: Comparison) -> Intervals:
    steps = viewpoint_steps(comparison)
    right = {name: (steps <= limit).astype(int) for name, limit in VIEW_LIMITS.items()}
    return _share_intervals(comparison, right, (~np.isnan(steps)).astype(int))


def _share_intervals(comparison: Comparison, right: dict[str, Ints], labelled: Ints) -> Intervals:
    """Each array has a count for each row of the truth."""

    def score(weights: Ints) -> Scores:
        taken = weights[comparison.truth_images]
        return {name: float(taken @ counts / (taken @ labelled)) for name, counts in right.items()}

    images = comparison.data.images
    return bootstrap(images, np.isin(np.arange(len(images)), comparison.truth_images[labelled > 0]), score)
