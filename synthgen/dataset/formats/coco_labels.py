"""COCO's images, annotations, categories and results, to and from our types. No file is touched here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NotRequired

import numpy as np
from pycocotools import mask as rle
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.records import Rle
from synthgen.core.skeleton import Skeleton
from synthgen.core.spelling import normalise_name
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
from synthgen.dataset.store import FILE_KEYS
from synthgen.schema import validate

# An object of a COCO file.
Json = dict[str, Any]

GROUP_KEYS = ("group", "location", "video_id", "vid_id", "seq_id", "scene")  # the widest first
GUESSED_BOXES = {"boxes": "guessed"}  # in the `info` of an export whose source had no boxes
NO_ANIMAL = ("empty", "blank")  # COCO Camera Traps' category for a frame with nothing in it
# As a rendered dataset has them. Any others follow.
ANNOTATION_ORDER = (
    *("id", "image_id", "category_id", "track_id", "iscrowd", "bbox", "area", "segmentation", "body_bbox"),
    *("visible_fraction", "keypoints", "num_keypoints", "keypoints_3d", "self_occluded", "viewpoint", "azimuth_deg"),
)

# Some tools quote their numbers, and COCO Camera Traps has text for ids.
Id = Annotated[int | str, Field(union_mode="left_to_right")]
NoneIfEmpty = BeforeValidator(lambda value: value or None)
Box = Annotated[tuple[float, float, float, float] | None, NoneIfEmpty]
Keypoints = Annotated[list[Annotated[float, Field(allow_inf_nan=True)] | None] | None, NoneIfEmpty]
LENIENT = ConfigDict(extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)


@with_config(LENIENT)
class _Image(TypedDict):
    id: Id
    width: NotRequired[int | None]
    height: NotRequired[int | None]
    file_name: NotRequired[str]


@with_config(LENIENT)
class _Annotation(TypedDict):
    image_id: Id
    category_id: Id
    bbox: NotRequired[Box]
    bbox_relative: NotRequired[Box]
    point: NotRequired[Annotated[tuple[float, float] | None, NoneIfEmpty]]
    keypoints: NotRequired[Keypoints]
    iscrowd: NotRequired[int | None]
    track_id: NotRequired[Id | None]
    viewpoint: NotRequired[str | None]
    azimuth_deg: NotRequired[float | None]
    elevation_deg: NotRequired[float | None]


@with_config(LENIENT)
class _Category(TypedDict):
    id: Id
    name: str
    keypoints: NotRequired[Annotated[list[str], Field(max_length=MAX_KEYPOINTS)] | None]
    skeleton: NotRequired[list[tuple[int, int]] | None]
    sigmas: NotRequired[list[float] | None]
    flip_pairs: NotRequired[list[tuple[str, str]] | None]


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category]


@with_config(LENIENT)
class _Result(TypedDict):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float]
    score: float
    keypoints: NotRequired[Keypoints]
    viewpoint: NotRequired[str | None]
    viewpoint_score: NotRequired[float | None]
    azimuth_deg: NotRequired[float | None]
    track_id: NotRequired[int | None]


class _Results(BaseModel):
    results: list[_Result]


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
    coco: Any = validate(_Coco, content, source)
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


def coco_image_record(image: LabelledImage) -> Json:
    # A render's mask, depth and normal files stay with its dataset.
    further = {key: value for key, value in image.attributes.items() if key not in FILE_KEYS}
    record = {"id": image.id, "width": image.size_px[0], "height": image.size_px[1], **further}
    record["file_name"] = image.file_name
    if image.group is not None and not further.keys() & set(GROUP_KEYS):
        record["group"] = image.group
    return record | ({"has_unmarked_animals": True} if image.has_unmarked_animals else {})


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


def coco_categories(names: Sequence[str], skeleton: Skeleton) -> list[Json]:
    """Numbered from 1."""
    return [
        {
            "id": number,
            "name": name,
            "supercategory": "animal",
            "keypoints": list(skeleton.names),
            "skeleton": [[a + 1, b + 1] for a, b in skeleton.edge_indices],
            "sigmas": list(skeleton.sigmas),
            "flip_pairs": [list(pair) for pair in skeleton.flip_pairs],
        }
        for number, name in enumerate(names, 1)
    ]


def coco_annotations(animals: Detections, category_ids: Mapping[str, int | str]) -> list[Json]:
    """Labels, with all of their keypoints. The caller fills in `id` and `image_id`."""
    annotations = []
    all_flags = np.ceil(animals.keypoints[..., 2]).astype(int).tolist()
    for row, (box, flags) in enumerate(zip(animals.boxes_xywh.tolist(), all_flags, strict=True)):
        keypoints = animals.keypoints[row].ravel().tolist()
        keypoints[2::3] = flags
        fields: Json = {"id": None, "image_id": None, "category_id": category_ids[animals.species[row]]}
        fields |= {
            "iscrowd": int(animals.is_crowd[row]),
            "bbox": [int(side) if side.is_integer() else side for side in box],
            "area": box[2] * box[3],
            "keypoints": keypoints,
            "num_keypoints": len(flags) - flags.count(0),
        }
        optional = {
            "track_id": int(animals.track_ids[row]),
            "segmentation": animals.masks[row],
            "viewpoint": str(animals.viewpoints[row]),
        }
        fields |= {key: value for key, value in optional.items() if value} | (animals.attributes[row] or {})
        if not np.isnan(animals.azimuths_deg[row]):
            fields["azimuth_deg"] = float(animals.azimuths_deg[row])
        annotations.append({key: fields[key] for key in ANNOTATION_ORDER if key in fields} | fields)
    return annotations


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
    for result in validate(_Results, {"results": results}, source).results:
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
