"""COCO results, to and from `Detections`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.formats.coco_schema import CocoResults, Json
from synthgen.dataset.labels import Category, LabelledData
from synthgen.schema import validate


def coco_results(
    found: Detections, image_id: int | str, categories: Sequence[Category], skeleton: Skeleton
) -> list[Json]:
    """`found` has the categories' names, and keypoints that follow `skeleton` or none. Other species are left out.

    A result has its category's points, in that order, or all of `skeleton`'s if the category has none.
    """
    ids = {category.name: category.id for category in categories}
    columns = {
        category.name: [skeleton.index(name) for name in category.skeleton.names or skeleton.names]
        for category in categories
    }
    results = []
    for row, species in enumerate(found.species):
        if species not in ids:
            continue
        result: Json = {"image_id": image_id, "category_id": ids[species]}
        result |= {"bbox": found.boxes_xywh[row].tolist(), "score": float(found.scores[row])}
        if found.keypoints.shape[1]:
            result["keypoints"] = found.keypoints[row, columns[species]].ravel().tolist()
        if found.viewpoints[row]:
            result["viewpoint"] = str(found.viewpoints[row])
        numbers = {
            **{key: scores[row] for key, scores in found.score_parts.items()},
            "viewpoint_score": found.viewpoint_scores[row],
            "viewpoint_chances": found.viewpoint_probabilities[row],
            "azimuth_deg": found.azimuths_deg[row],
        }
        result |= {key: value.tolist() for key, value in numbers.items() if np.isfinite(value).any()}
        optional = {"track_id": int(found.track_ids[row]), "segmentation": found.masks[row]}
        optional["viewpoint_labels"] = (found.attributes[row] or {}).get("viewpoint_labels")
        results.append(result | {key: value for key, value in optional.items() if value})
    return results


def detections_from_results(
    results: Any, data: LabelledData, source: Path = Path("the predictions")
) -> dict[int | str, Detections]:
    """Parsed COCO results, for every image of `data` by its id, with keypoints that follow `data.skeleton`.

    Results of a category that `data` lacks are left out.
    """
    categories = {key: category for category in data.categories for key in (category.id, *category.other_ids)}
    columns = {category.name: data.columns_of(category) for category in data.categories}
    by_image: dict[int | str, list[Any]] = {image.id: [] for image in data.images}
    for result in validate(CocoResults, {"results": results}, source).results:
        if result["image_id"] not in by_image:
            raise UserError(f"there are predictions for image {result['image_id']}, which the labels do not have.")
        if result["category_id"] in categories:
            by_image[result["image_id"]].append(result)

    def detections(rows: list[Json]) -> Detections:
        species = [categories[row["category_id"]].name for row in rows]
        keypoints = np.zeros((len(rows), len(data.skeleton.names), 3))
        for points, row, name in zip(keypoints, rows, species, strict=True):
            if (predicted := row.get("keypoints")) and (labelled := len(columns[name])):
                if len(predicted) != 3 * labelled:
                    raise UserError(f"{len(predicted) // 3} keypoints are predicted, but {labelled} are labelled.")
                points[columns[name]] = np.array(predicted, float).reshape(-1, 3)
        return Detections.of(
            [row["bbox"] for row in rows],
            species=species,
            scores=[row["score"] for row in rows],
            keypoints=keypoints,
            viewpoints=[row.get("viewpoint") or "" for row in rows],
            viewpoint_scores=[row.get("viewpoint_score") for row in rows],
            azimuths_deg=[row.get("azimuth_deg") for row in rows],
            track_ids=[row.get("track_id") or 0 for row in rows],
            masks=[mask if isinstance(mask := row.get("segmentation"), dict) else None for row in rows],
        )

    return {image_id: detections(rows) for image_id, rows in by_image.items()}
