"""Parsed COCO labels and results as a comparison. No image is opened, so only their ids are needed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import DEFAULT_SIGMA, Skeleton
from synthgen.dataset.labels import Category, LabelledData, LabelledImage, joint_skeleton
from synthgen.evaluation.matching import Comparison, rows_by

Json = Mapping[str, Any]


def compare_coco(truth: Json, results: Sequence[Json]) -> Comparison:
    categories = {entry["id"]: _category(entry, truth["annotations"]) for entry in truth["categories"]}
    place_of = {image["id"]: place for place, image in enumerate(truth["images"])}
    if strays := {result["image_id"] for result in results} - place_of.keys():
        raise UserError(f"there are predictions for image {min(strays)}, which the labels do not have.")
    labels, results = (
        [row for row in rows if row["category_id"] in categories] for rows in (truth["annotations"], results)
    )
    rows_of = rows_by(label["image_id"] for label in labels)
    images = [
        LabelledImage(
            image_id, "", Path(), (0, 0), _detections([labels[row] for row in rows_of.get(image_id, ())], categories)
        )
        for image_id in place_of
    ]
    has_points = any("point" in label for label in labels)
    data = LabelledData(Path(), tuple(categories.values()), images, "point" if has_points else "box")
    found_images = np.array([place_of[result["image_id"]] for result in results], int)
    return Comparison.of(data, _detections(results, categories), found_images)


def _category(entry: Json, annotations: Sequence[Json]) -> Category:
    names = entry.get("keypoints")
    if not names:
        lengths = (len(label.get("keypoints") or ()) for label in annotations if label["category_id"] == entry["id"])
        names = [f"point {index}" for index in range(max(lengths, default=0) // 3)]
    return Category(
        entry["id"], entry["name"], Skeleton(tuple(names), tuple(entry.get("sigmas") or [DEFAULT_SIGMA] * len(names)))
    )


def _detections(rows: Sequence[Json], categories: Mapping[Any, Category]) -> Detections:
    skeleton = joint_skeleton(categories.values())
    keypoints = np.zeros((len(rows), len(skeleton.names), 3))
    for points, row in zip(keypoints, rows, strict=True):
        names, given = categories[row["category_id"]].skeleton.names, np.reshape(row.get("keypoints") or [], (-1, 3))
        if names and len(given):
            if len(given) != len(names):
                raise UserError(f"{len(given)} keypoints are predicted, but {len(names)} are labelled.")
            points[[skeleton.index(name) for name in names]] = given
    return Detections.of(
        [[*row["point"], 0, 0] if "point" in row and "score" not in row else row["bbox"] for row in rows],
        species=[categories[row["category_id"]].name for row in rows],
        scores=[row.get("score", 1) for row in rows],
        keypoints=keypoints,
        viewpoints=[row.get("viewpoint") or "" for row in rows],
        azimuths_deg=[row.get("azimuth_deg") for row in rows],
        is_crowd=[row.get("iscrowd") for row in rows],
    )
