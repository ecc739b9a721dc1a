"""Average precision of boxes, of their centres, of points and of poses."""

import contextlib
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.detections import Detections
from synthgen.evaluation.matching import Comparison

MAX_PER_IMAGE = 500  # pycocotools' own 100 boxes and 20 poses would cut a herd short
COCO_RECALLS = np.linspace(0, 1, 101)
ANY_AREA = (0, 1e10)
SIZE_AREAS = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}


def box_precisions(comparison: Comparison, areas: Sequence[tuple[float, float]]) -> list[Floats]:
    """For each band of box areas, precision as (10 IoUs, 101 recalls, categories with an animal in that band)."""
    run = COCOeval(iouType="bbox")
    run.cocoGt = _indexed(comparison.truth, _ranks(comparison)[comparison.truth_images])
    run.cocoDt = _indexed(comparison.found, _ranks(comparison)[comparison.found_images])
    return _precisions(run, comparison, areas)


def pose_precision(comparison: Comparison, without: Collection[str]) -> Floats:
    """Precision as (10 OKS thresholds, 101 recalls, categories with a labelled pose)."""
    precisions: list[Floats] = [np.empty((10, 101, 0))]
    for category in comparison.categories:
        part, columns = comparison.of_species([category.name]), comparison.data.columns_of(category)
        if not part.truth.has_pose.any():
            continue
        points = part.truth.keypoints[:, columns]
        points[:, np.isin(category.skeleton.names, list(without))] = 0
        posed = part.found[part.found.has_pose]
        areas = zip(part.truth.attribute("area"), _box_areas(part.truth), strict=True)
        run = COCOeval(iouType="keypoints")
        run.params.kpt_oks_sigmas = np.array(category.skeleton.sigmas)
        run.cocoGt = _indexed(
            part.truth,
            _ranks(part)[part.truth_images],
            keypoints=[animal.ravel() for animal in points],
            num_keypoints=(points[..., 2] > 0).sum(axis=1),
            area=[labelled or of_box for labelled, of_box in areas],
        )
        found_points = [animal[columns].ravel() for animal in posed.keypoints]
        run.cocoDt = _indexed(posed, _ranks(part)[part.found_images[part.found.has_pose]], keypoints=found_points)
        precisions += _precisions(run, part, [ANY_AREA])
    return np.concatenate(precisions, axis=2)


@dataclass(frozen=True)
class Ranking:
    """One species' predictions that are right or wrong by a comparison's own rule, the surest first."""

    is_hit: Bools
    found_images: Ints
    animal_images: Ints

    @classmethod
    def for_each_species(cls, comparison: Comparison) -> list[Self]:
        truth, found = comparison.truth, comparison.found
        order = np.argsort(-found.scores, kind="stable")
        order = order[(comparison.is_hit | comparison.is_false_alarm)[order]]
        rankings = []
        for species in np.unique(truth.species[~truth.is_crowd]):
            rows, is_animal = order[found.species[order] == species], (truth.species == species) & ~truth.is_crowd
            rankings.append(
                cls(comparison.is_hit[rows], comparison.found_images[rows], comparison.truth_images[is_animal])
            )
        return rankings


def average_precision(rankings: Sequence[Ranking], weights: Ints, recalls: Floats | None = None) -> float:
    """The mean over species, with each image taken `weights` times. COCO's AP reads precision at fixed `recalls`."""
    areas = []
    for ranking in rankings:
        if animals := weights[ranking.animal_images].sum():
            taken = weights[ranking.found_images]
            hits = taken * ranking.is_hit
            precision = np.cumsum(hits) / np.cumsum(taken).clip(1)
            best_from_here_on = np.maximum.accumulate(precision[::-1])[::-1]
            if recalls is None:
                areas.append(best_from_here_on @ hits / animals)
            else:
                areas.append(
                    np.append(best_from_here_on, 0)[np.searchsorted(np.cumsum(hits) / animals, recalls)].mean()
                )
    return float(np.mean(areas)) if areas else np.nan


def _ranks(comparison: Comparison) -> Ints:
    """Each image's place in the order of the ids, by which COCO's own scorer breaks ties."""
    return np.argsort(np.argsort([image.id for image in comparison.data.images], kind="stable"))


def _box_areas(animals: Detections) -> Floats:
    return animals.boxes_xywh[:, 2:].prod(axis=1)


def _indexed(animals: Detections, images: Ints, **further: Any) -> COCO:
    columns = {
        "id": range(1, len(animals) + 1),  # pycocotools takes 0 for "no match"
        "image_id": images.tolist(),
        "category_id": animals.species.tolist(),
        "bbox": animals.boxes_xywh.tolist(),
        "area": _box_areas(animals).tolist(),
        "score": animals.scores.tolist(),
        "iscrowd": animals.is_crowd.tolist(),
    } | further
    index = COCO()  # not `loadRes`, which fails on an empty list
    index.dataset = {
        "annotations": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    }
    with contextlib.redirect_stdout(io.StringIO()):
        index.createIndex()
    return index


def _precisions(run: COCOeval, comparison: Comparison, areas: Sequence[tuple[float, float]]) -> list[Floats]:
    run.params.imgIds = list(range(len(comparison.data.images)))
    run.params.catIds = [category.name for category in comparison.categories]
    run.params.maxDets = [max(MAX_PER_IMAGE, 2 * np.bincount(comparison.truth_images).max(initial=0))]
    run.params.areaRng = [list(band) for band in areas]
    with contextlib.redirect_stdout(io.StringIO()):
        run.evaluate()
        run.accumulate()
    by_band = np.moveaxis(run.eval["precision"][..., 0], 3, 0)
    return [band[:, :, band[0, 0] >= 0] for band in by_band]
