"""Scores of predictions against labels. docs/evaluation.md defines each."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from synthgen.evaluation.average_precision import ANY_AREA, SIZE_AREAS, Ranking, average_precision, box_precisions
from synthgen.evaluation.coco import compare_coco
from synthgen.evaluation.counting import counting_scores
from synthgen.evaluation.masks import mask_scores
from synthgen.evaluation.matching import Comparison, species_named
from synthgen.evaluation.poses import pck, point_errors
from synthgen.evaluation.resampling import Scores, rounded
from synthgen.evaluation.viewpoints import viewpoint_scores


def score(
    truth: Mapping[str, Any],
    results: Sequence[Mapping[str, Any]],
    category: str | None = None,
    *,
    threshold: float | None = None,
    without: Collection[str] = (),
) -> Scores:
    """`score_comparison` for a parsed COCO annotation file and a COCO results list."""
    comparison = compare_coco(truth, results)
    if category is not None:
        comparison = comparison.of_species(species_named(category, comparison.categories))
    return score_comparison(comparison, threshold, without)


def score_comparison(comparison: Comparison, threshold: float | None = None, without: Collection[str] = ()) -> Scores:
    """Scores of boxes, poses, viewpoints and masks, as far as there are labels; given `threshold`, of counts too.

    `without` names keypoints to leave out. Over several categories, APs are averaged and the rest are pooled.
    """
    of_crops = pck(point_errors(comparison, without)) | viewpoint_scores(comparison) | mask_scores(comparison)
    scores = rounded(detection_scores(comparison) | of_crops)
    return scores if threshold is None else scores | counting_scores(comparison, threshold)


def detection_scores(comparison: Comparison, *, by_size: bool = False) -> Scores:
    """The APs, which need no threshold."""
    comparison = comparison.countable
    if not comparison.animal_count:
        return {}
    name, rankings = loose_rankings(comparison)
    bands = {"": ANY_AREA} | ({f"_{size}": band for size, band in SIZE_AREAS.items()} if by_size else {})
    scores: Scores = {}
    if comparison.data.geometry == "box":
        for suffix, precision in zip(bands, box_precisions(comparison, list(bands.values())), strict=True):
            if precision.size:
                scores |= {f"map50{suffix}": precision[0].mean(), f"map{suffix}": precision.mean()}
    return scores | {name: average_precision(rankings, np.ones(len(comparison.data.images), int))}


def loose_rankings(comparison: Comparison) -> tuple[str, list[Ranking]]:
    """The name and the rankings of the AP that asks where animals are, and not how well their boxes fit."""
    if comparison.data.geometry == "point":
        return "point_ap", Ranking.for_each_species(comparison)
    return "centre_ap", Ranking.for_each_species(comparison.by_centres)
