"""Parsed COCO labels, to our types. No file is touched here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as rle

from synthgen.core.errors import UserError
from synthgen.core.records import Rle
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.coco_schema import GROUP_KEYS, GUESSED_BOXES, CocoLabels, Json
from synthgen.dataset.formats.marks import (
    MAX_KEYPOINTS,
    Mark,
    MarkedImage,
    labelled_data,
    skeleton_of,
    turned_box,
    with_poses_in_boxes,
)
from synthgen.dataset.labels import UNKNOWN_SIZE, Category, LabelledData, LabelledImage
from synthgen.dataset.masks import mask_of_polygons, mask_of_runs
from synthgen.dataset.naming import split_named, viewpoint_named
from synthgen.schema import validate

NO_ANIMAL = ("empty", "blank")  # COCO Camera Traps' category for a frame with nothing in it


def data_from_coco(content: Mapping[str, Any], source: Path = Path("the labels")) -> LabelledData:
    """Parsed COCO labels. Paths are taken as relative to `source`'s folder, and a size that is not given is 0 x 0."""
    categories, marked = parse_coco(content, source)
    return coco_data(source, categories, marked, content.get("info"))


def coco_data(source: Path, categories: list[Category], marked: list[MarkedImage], info: Any) -> LabelledData:
    info = info if isinstance(info, dict) else {}
    rendered = bool(marked) and all({"scene", "camera"} <= image.attributes.keys() for image, _ in marked)
    data = labelled_data(source, categories, marked, rendered=rendered)
    return replace(data, geometry="none") if GUESSED_BOXES.items() <= info.items() else data


def parse_coco(
    content: Any, source: Path, locate: Callable[[list[LabelledImage]], list[LabelledImage]] = list
) -> tuple[list[Category], list[MarkedImage]]:
    """`locate` gives the images their true paths and sizes."""
    if not isinstance(content, Mapping):
        raise UserError(f"{source}: expected COCO labels, with images, annotations and categories. Are these results?")
    coco: Any = validate(CocoLabels, content, source)
    categories = _by_id(coco.categories, "categories", source)
    images = locate([coco_image(record, source.parent) for record in _by_id(coco.images, "images", source).values()])
    image_of = {image.id: image for image in images}
    empty_ids = {key for key, category in categories.items() if normalise_name(category["name"]) in NO_ANIMAL}

    used_ids = {annotation["category_id"] for annotation in coco.annotations}
    marks: dict[int | str, list[Mark]] = defaultdict(list)
    unboxed: dict[int | str, list[Mark]] = defaultdict(list)
    for index, annotation in enumerate(coco.annotations):
        image_id, category_id = annotation["image_id"], annotation["category_id"]
        try:
            for key, known in (("image_id", image_of), ("category_id", categories)):
                if annotation[key] not in known:
                    raise ValueError(f"its {key}, {annotation[key]}, is not in the file. Add that, or remove this")
            _check_keypoints(annotation, categories[category_id])
            mark = _outside_mark(annotation, image_of[image_id].size_px)
        except ValueError as error:
            raise UserError(f"{source}, annotations[{index}]: {error}.") from None
        is_placed = mark.box_xywh or mark.point_px or (mark.keypoints is not None and (mark.keypoints[:, 2] > 0).any())
        (marks if is_placed and category_id not in empty_ids else unboxed)[image_id].append(mark)

    def has_unmarked_animals(image: LabelledImage) -> bool:
        if empty_ids and not marks[image.id] and not unboxed[image.id]:
            return True  # where empty frames are labelled as such, nobody has looked at this one
        placed = Counter(mark.category_id for mark in marks[image.id])
        seen = [mark for mark in unboxed[image.id] if mark.category_id not in empty_ids]
        return image.has_unmarked_animals or any(placed[mark.category_id] < _head_count(mark) for mark in seen)

    _refuse_relative_boxes(marks.values(), source)
    marked = [
        (replace(image, has_unmarked_animals=has_unmarked_animals(image)), with_poses_in_boxes(marks[image.id]))
        for image in images
    ]
    no_animals = empty_ids | (_headings(categories) - used_ids)
    return [_category(record) for key, record in categories.items() if key not in no_animals], marked


def coco_image(record: Json, folder: Path) -> LabelledImage:
    name = record.get("file_name", "").replace("\\", "/")
    return LabelledImage(
        record["id"],
        name,
        folder / name,
        (record.get("width") or 0, record.get("height") or 0),
        split=split_named(str(record.get("split"))),
        group=next((str(record[key]) for key in GROUP_KEYS if record.get(key) is not None), None),
        has_unmarked_animals=record.get("has_unmarked_animals") is True,
        attributes={
            key: value
            for key, value in record.items()
            if key not in ("id", "file_name", "width", "height", "split", "has_unmarked_animals")
        },
    )


def coco_mark(annotation: Json) -> Mark:
    """Of an annotation as we write it, which is used up: what remains of it becomes the attributes."""
    for key in ("id", "image_id", "num_keypoints"):
        annotation.pop(key, None)
    keypoints, azimuth_deg = annotation.pop("keypoints", None), annotation.pop("azimuth_deg", None)
    return Mark(
        annotation.pop("category_id"),
        annotation.pop("bbox", None),
        annotation.pop("point", None),
        np.array(keypoints, float).reshape(-1, 3) if keypoints else None,
        annotation.pop("segmentation", None),
        annotation.pop("viewpoint", None) or "",
        np.nan if azimuth_deg is None else azimuth_deg,
        annotation.pop("track_id", None),
        bool(annotation.pop("iscrowd", False)),
        annotation,
    )


def _outside_mark(annotation: Json, size_px: tuple[int, int]) -> Mark:
    annotation["segmentation"] = _mask(annotation.get("segmentation"), size_px)
    mark = coco_mark(annotation)
    if mark.mask and min(size_px) > max(UNKNOWN_SIZE) and tuple(mark.mask["size"]) != size_px[::-1]:
        mark.mask = None  # it was drawn before the picture was resized
    if relative := mark.attributes.pop("bbox_relative", None):
        mark.box_xywh = mark.box_xywh or np.multiply(relative, size_px * 2).tolist()
    if mark.mask and not mark.box_xywh:
        mark.box_xywh = rle.toBbox(mark.mask).tolist()
    if mark.box_xywh and min(mark.box_xywh[2:]) < 0:
        raise ValueError(f"bbox is {list(mark.box_xywh)}. Expected x, y, width, height")
    if mark.viewpoint:
        mark.viewpoint, from_above = viewpoint_named(mark.viewpoint)
        mark.attributes |= {"from_above": True} if from_above else {}
    for key in ("area", "visible_fraction", "elevation_deg"):
        if not isinstance(mark.attributes.get(key), int | float):
            mark.attributes.pop(key, None)
    if not mark.attributes.get("area"):
        mark.attributes.pop("area", None)
    if isinstance(cvat := mark.attributes.get("attributes"), dict) and "occluded" in cvat:
        mark.is_crowd = mark.is_crowd and not mark.mask  # CVAT calls whatever is drawn with its brush a crowd
        if mark.track is None and isinstance(cvat.get("track_id"), int):
            mark.track = cvat["track_id"]
    if isinstance(cvat, dict) and isinstance(cvat.get("rotation"), int | float) and cvat["rotation"]:
        if mark.box_xywh and not mark.mask:
            mark.box_xywh = turned_box(mark.box_xywh, cvat["rotation"])
            mark.attributes.pop("area", None)
        mark.attributes["attributes"] = cvat | {"rotation": 0.0}
    return mark


def _mask(segmentation: Any, size_px: tuple[int, int]) -> Rle | None:
    """COCO has three ways to hold a mask."""
    if not segmentation:
        return None
    try:
        if isinstance(segmentation, dict):
            counts = segmentation["counts"]
            return mask_of_runs(counts.decode() if isinstance(counts, bytes) else counts, *segmentation["size"])
        polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
        return mask_of_polygons([polygon for polygon in polygons if len(polygon) >= 6], size_px)
    except (TypeError, KeyError, OverflowError):
        raise ValueError("its segmentation is neither polygons nor an RLE") from None


def _head_count(mark: Mark) -> float:
    count = mark.attributes.get("count")
    return max(count, 1) if isinstance(count, int) else 1


def _refuse_relative_boxes(marks: Iterable[list[Mark]], source: Path) -> None:
    boxes = [mark.box_xywh for image_marks in marks for mark in image_marks if mark.box_xywh]
    if any(0 < box[2] < 1 for box in boxes) and all(max(box) <= 1 for box in boxes):
        raise UserError(f"{source}: no bbox goes beyond 1. Expected pixels, not shares of the image's size.")


def _headings(categories: dict[Any, Json]) -> set[Any]:
    """Roboflow lists the project as a category of its own, which no animal has."""
    parents = {str(category.get("supercategory")) for category in categories.values()}
    return {key for key, row in categories.items() if row.get("supercategory") == "none" and row["name"] in parents}


def _by_id(records: list[Json], section: str, source: Path) -> dict[Any, Json]:
    for key, count in Counter(record["id"] for record in records).items():
        if count > 1:
            raise UserError(f"{source}, {section}: {count} of them have the id {key}. Give each its own.")
    return {record["id"]: record for record in records}


def _check_keypoints(annotation: Json, category: Json) -> None:
    if not (count := len(annotation.get("keypoints") or ())):
        return
    if not category.get("keypoints"):
        category["keypoints"] = [f"point_{index}" for index in range(min(count // 3, MAX_KEYPOINTS))]
    if count != 3 * (points := len(category["keypoints"])):
        raise ValueError(
            f"keypoints has {count} numbers. {category['name']} has {points} points, so expected {3 * points}: "
            "x, y and visibility for each"
        )


def _category(record: Json) -> Category:
    names, ends = record.get("keypoints") or [], record.get("skeleton") or []
    first = 0 if any(0 in edge for edge in ends) else 1  # COCO counts from 1, but many files count from 0
    edges = [
        (names[a - first], names[b - first]) for a, b in ends if first <= min(a, b) <= max(a, b) < len(names) + first
    ]
    skeleton = skeleton_of(names, edges, record.get("sigmas") or (), record.get("flip_pairs") or ())
    return Category(record["id"], record["name"], skeleton)
