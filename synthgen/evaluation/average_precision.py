"""Average precision of boxes, of box centres and of poses."""

import contextlib
import io
from collections.abc import Collection, Sequence

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import AP10K, DEFAULT_SIGMA, ZEBRAPOSE
from synthgen.evaluation.matching import Comparison, Row, grouped, most_confident_first

MAX_PER_IMAGE = 500  # pycocotools' own 100 boxes and 20 poses would cut a herd short
ANY_AREA = (0, 1e10)
SIZE_AREAS = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
MAX_SIZE_RATIO = 3
KNOWN_SIGMAS = {name: sigma for one in (AP10K, ZEBRAPOSE) for name, sigma in zip(one.names, one.sigmas, strict=True)}


def box_precisions(comparison: Comparison, areas: Sequence[tuple[float, float]]) -> list[Floats]:
    """For each band of box areas, precision as (10 IoUs, 101 recalls, categories with an animal in that band)."""
    truth, found = ([one | {"area": _box_area(one)} for one in rows] for rows in (comparison.truth, comparison.found))
    return _coco_precisions(COCOeval(iouType="bbox"), comparison, truth, found, areas)


def pose_precision(comparison: Comparison, without: Collection[str]) -> Floats:
    """Precision as (10 OKS thresholds, 101 recalls, categories with a labelled pose)."""
    precisions: list[Floats] = [np.empty((10, 101, 0))]
    truth_of, found_of = (grouped(rows, "category_id") for rows in (comparison.truth, comparison.found))
    for category in comparison.categories:
        names = category.get("keypoints") or []
        truth = [_scorable_pose(one, names, without) for one in truth_of[category["id"],]]
        if not any(one["num_keypoints"] for one in truth):
            continue
        found = [one | {"area": _box_area(one)} for one in found_of[category["id"],] if any(one.get("keypoints") or ())]
        run = COCOeval(iouType="keypoints")
        sigmas = category.get("sigmas") or [KNOWN_SIGMAS.get(name, DEFAULT_SIGMA) for name in names]
        run.params.kpt_oks_sigmas = np.array(sigmas)
        precisions += _coco_precisions(run, comparison, truth, found, [ANY_AREA])
    return np.concatenate(precisions, axis=2)


def centre_ap(comparison: Comparison) -> float:
    """For loose boxes: a hit has its centre in an unclaimed true box, and a longer side within 3 times that box's."""
    truth_of, found_of = (grouped(rows, "category_id") for rows in (comparison.truth, comparison.found))
    scores = []
    for category, truth in truth_of.items():
        if animals := sum(not one["iscrowd"] for one in truth):
            hits = _centre_hits(truth, found_of[category])
            precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
            best_from_here_on = np.maximum.accumulate(precision[::-1])[::-1]
            scores.append(best_from_here_on[hits].sum() / animals)
    return float(np.mean(scores))


def _centre_hits(truth: list[Row], found: list[Row]) -> np.ndarray:
    """Whether each prediction is a hit, most confident first. Those that only lie in a crowd are left out."""
    images = {}
    for (image_id,), here in grouped(truth, "image_id").items():
        boxes, is_crowd = np.array([one["bbox"] for one in here], float), np.array([bool(a["iscrowd"]) for a in here])
        images[image_id] = boxes, is_crowd, ~is_crowd
    hits = []
    for prediction in most_confident_first(found):
        if prediction["image_id"] not in images:
            hits.append(False)
            continue
        boxes, is_crowd, free = images[prediction["image_id"]]
        x, y, width, height = prediction["bbox"]
        offsets = np.array([x + width / 2, y + height / 2]) - boxes[:, :2] - boxes[:, 2:] / 2
        inside = (np.abs(offsets) <= boxes[:, 2:] / 2).all(axis=1)
        side, sides = max(width, height), boxes[:, 2:].max(axis=1)
        fits = inside & free & (side < sides * MAX_SIZE_RATIO) & (sides < side * MAX_SIZE_RATIO)
        if fits.any():
            free[np.argmin(np.where(fits, np.hypot(*offsets.T), np.inf))] = False
        if fits.any() or not (inside & is_crowd).any():
            hits.append(fits.any())
    return np.array(hits, bool)


def _box_area(row: Row) -> float:
    return row["bbox"][2] * row["bbox"][3]


def _scorable_pose(animal: Row, names: Sequence[str], without: Collection[str]) -> Row:
    points = np.array(animal.get("keypoints") or [0] * 3 * len(names), float).reshape(-1, 3)
    points[[index for index, name in enumerate(names) if name in without]] = 0
    area = animal.get("area") or _box_area(animal)
    return animal | {"keypoints": points.ravel().tolist(), "num_keypoints": int((points[:, 2] > 0).sum()), "area": area}


def _coco_precisions(
    run: COCOeval, comparison: Comparison, truth: list[Row], found: list[Row], areas: Sequence[tuple[float, float]]
) -> list[Floats]:
    with contextlib.redirect_stdout(io.StringIO()):
        run.cocoGt, run.cocoDt = _indexed(truth), _indexed(found)
        run.params.imgIds = comparison.image_ids
        run.params.catIds = [one["id"] for one in comparison.categories]
        run.params.maxDets = [max([MAX_PER_IMAGE, *(2 * len(here) for here in grouped(truth, "image_id").values())])]
        run.params.areaRng = [list(band) for band in areas]
        run.evaluate()
        run.accumulate()
    by_band = np.moveaxis(run.eval["precision"][..., 0], 3, 0)
    return [band[:, :, band[0, 0] >= 0] for band in by_band]


def _indexed(rows: list[Row]) -> COCO:
    # Not `loadRes`, which fails on an empty list. Ids are made anew since pycocotools takes 0 for "no match".
    index = COCO()
    index.dataset = {"annotations": [one | {"id": number} for number, one in enumerate(rows, 1)]}
    index.createIndex()
    return index
