"""Labels that a run gives to unlabelled photos, kept only where it answers the same for two views of them."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.coco import coco_categories
from synthgen.dataset.labelled import Row, coco_of
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.models.run import SMALLEST_POSED_PX, Run

MIN_PHOTOS, MAX_PHOTOS = 16, 5000
SAME_BOX_OVERLAP = 0.7
# A detection from this share of the threshold on, that is not kept, is neither an animal nor background.
DOUBTFUL_SHARE = 0.5
# Poses and viewpoints are checked against a crop that is this much looser on each side.
LOOSER_SHARE = 0.1
SAME_POINT_SHARE, SURE_CHANCE = 0.03, 0.5


def self_labelled(
    run: Run, task: str, photos: Sequence[Path], seconds: float | None, warn: Callable[[str], None]
) -> Row:
    """COCO labels for `task`, for as many of the photos as fit in `seconds`. The run needs a detector too."""
    started = time.monotonic()
    detector, images, annotations = run.only("detector"), list[Row](), list[Row]()
    for index in np.random.default_rng(0).permutation(len(photos))[:MAX_PHOTOS].tolist():
        if time.monotonic() - started > (seconds or math.inf) and len(images) >= MIN_PHOTOS:
            break
        try:
            image = read_photo(photos[index])
        except UnreadablePhoto as error:
            warn(f"{error} It is left out.")
            continue
        height, width = image.shape[:2]
        images.append({"id": index, "file_name": str(photos[index].absolute()), "width": width, "height": height})
        least = DOUBTFUL_SHARE * run.threshold
        seen, mirrored = (detector.predict(one, min_score=least) for one in (image, image[:, ::-1]))
        animals = agreed_boxes(seen, mirrored, width, run.threshold)
        for one in animals if task == "detector" else _described(run, task, image, animals):
            annotations.append(one | {"image_id": index, "category_id": run.categories.index(one["category"]) + 1})
    if not images:
        raise UserError(f"None of the unlabelled photos, such as {photos[0]}, could be read.")
    skeleton = run.models[task].keypoints if task == "pose" else Skeleton((), ())
    info = {"description": "Model-labelled", "minutes": (time.monotonic() - started) / 60}
    return coco_of(images, annotations, coco_categories(run.categories, skeleton)) | {"info": info}


def agreed_boxes(seen: list[Row], mirrored: list[Row], width_px: int, threshold: float) -> list[Row]:
    """Animals that both views found, with the mean of their boxes. The rest become crowds, which training ignores."""
    others = [one | {"bbox": [width_px - one["bbox"][0] - one["bbox"][2], *one["bbox"][1:]]} for one in mirrored]
    animals = []
    for one in seen:
        twins = (other for other in others if other["category"] == one["category"])
        twin = next(
            (other for other in twins if rle.iou([one["bbox"]], [other["bbox"]], [0]) >= SAME_BOX_OVERLAP), None
        )
        if twin and (one["score"] + twin["score"]) / 2 >= threshold:
            others.remove(twin)
            animals.append(one | {"bbox": np.mean([one["bbox"], twin["bbox"]], axis=0).tolist(), "iscrowd": 0})
        else:
            animals.append(one | {"iscrowd": 1})
    return animals + [one | {"iscrowd": 1} for one in others]


def _described(run: Run, task: str, image: Pixels, animals: list[Row]) -> list[Row]:
    described = []
    for one in animals:
        box = np.array(one["bbox"])
        if one["iscrowd"] or box[2:].max() < SMALLEST_POSED_PX:
            continue
        looser = box + LOOSER_SHARE * box[2:].max() * np.array([-1, -1, 2, 2])
        first, second = run.describe([(image, box.tolist()), (image, looser.tolist())], [task])
        if task == "pose":
            points = np.reshape([first["keypoints"], second["keypoints"]], (2, -1, 3))
            apart = np.hypot(*(points[0] - points[1])[:, :2].T) / box[2:].max()
            sure = (apart < SAME_POINT_SHARE) & (points[..., 2].min(axis=0) >= SURE_CHANCE)
            keypoints = np.column_stack([points.mean(axis=0)[:, :2], np.full(len(sure), 2)]) * sure[:, None]
            described.append(one | {"keypoints": keypoints.ravel().tolist()})
        elif first["viewpoint"] == second["viewpoint"] and first["viewpoint_score"] >= SURE_CHANCE:
            described.append(one | {"viewpoint": first["viewpoint"]})
    return described
