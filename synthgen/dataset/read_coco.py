"""Reading a COCO JSON."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from synthgen.core.errors import UserError
from synthgen.dataset.labelled import Labelled, Row, box_around, coco_of
from synthgen.dataset.read_viewpoints import viewpoint_labels
from synthgen.media.photos import name_on_disk, photo_size
from synthgen.schema import validate

MAX_JSON_BYTES = 2_000_000_000
GROUP_KEYS = ("group", "video_id", "vid_id", "seq_id", "scene")

# Some tools quote their numbers, and COCO Camera Traps has text for ids.
Id = Annotated[int | str, Field(union_mode="left_to_right")]
NoneIfEmpty = BeforeValidator(lambda value: value or None)


class _Row(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)


class _Image(_Row):
    id: Id
    file_name: str
    width: int | None = None
    height: int | None = None


class _Annotation(_Row):
    image_id: Id
    category_id: Id
    bbox: Annotated[tuple[float, float, float, float] | None, NoneIfEmpty] = None
    keypoints: Annotated[list[float] | None, NoneIfEmpty] = None
    iscrowd: int | None = None
    area: float | None = None
    viewpoint: Annotated[str | None, NoneIfEmpty] = None
    azimuth_deg: float | None = None
    elevation_deg: float | None = None


class _Category(_Row):
    id: Id
    name: str
    keypoints: list[str] | None = None
    skeleton: list[tuple[int, int]] | None = None
    sigmas: list[float] | None = None
    flip_pairs: list[tuple[str, str]] | None = None


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category]


def read_coco(path: Path) -> Labelled:
    content = validate(_Coco, _parse(path), path).model_dump(mode="json", exclude_none=True)
    images = _by_id(content["images"], "images", path)
    categories = _by_id(content["categories"], "categories", path)
    for image in images.values():
        image["file_name"] = image["file_name"].replace("\\", "/")
        if groups := [str(image[key]) for key in GROUP_KEYS if key in image]:
            image["group"] = groups[0]
    root = _image_folder(path, content["images"])
    for image in images.values():
        image["file_name"] = name_on_disk(root, image["file_name"])
        if not (image.get("width") and image.get("height")):
            image["width"], image["height"] = photo_size(root / image["file_name"])

    annotations, has_boxes = [], True
    for index, one in enumerate(content["annotations"]):
        place = f"{path}, annotations[{index}]"
        for key, known in (("image_id", images), ("category_id", categories)):
            if one[key] not in known:
                raise UserError(f"{place}: its {key}, {one[key]}, is not in the file. Add that, or remove this.")
        _check_keypoints(one, categories[one["category_id"]], place)
        if "viewpoint" in one:
            one |= viewpoint_labels(one.pop("viewpoint"), place)
        if "bbox" not in one:
            if not any(one.get("keypoints", ())[2::3]):
                continue  # how camera-trap files mark an empty frame
            one["bbox"], has_boxes = box_around(one["keypoints"], images[one["image_id"]]), False
        if min(one["bbox"][2:]) < 0:
            raise UserError(f"{place}: bbox is {one['bbox']}. Expected x, y, width, height.")
        annotations.append(one)
    rendered = bool(images) and all("scene" in image and "camera" in image for image in images.values())
    return Labelled(path, root, coco_of(content["images"], annotations, content["categories"]), has_boxes, rendered)


def _parse(path: Path) -> Any:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise UserError(f"{path}: a COCO file may hold at most {MAX_JSON_BYTES:,} bytes. Split it.")
    try:
        content = json.loads(path.read_bytes())
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected COCO labels, with images, annotations and categories. Are these results?")
    return content


def _by_id(rows: list[Row], section: str, path: Path) -> dict[Any, Row]:
    for number, count in Counter(row["id"] for row in rows).items():
        if count > 1:
            raise UserError(f"{path}, {section}: {count} of them have the id {number}. Give each its own.")
    return {row["id"]: row for row in rows}


def _image_folder(path: Path, images: list[Row]) -> Path:
    """Beside the file, or where COCO, CVAT and AP-10K put them."""
    here, above = path.absolute().parent, path.absolute().parent.parent
    subset = path.stem.rpartition("_")[2]
    folders = [here, here / "images", here / "data", here / subset]
    folders += [above / "images" / subset, above / "images", above / "data", above / subset, above]
    names = [image["file_name"] for image in images[:: max(1, len(images) // 20)]]
    found = [sum((folder / name_on_disk(folder, name)).is_file() for name in names) for folder in folders]
    if names and not any(found):
        raise UserError(f"{path}: its images, such as {names[0]}, are not in {here} or an `images` folder there.")
    return folders[found.index(max(found))]


def _check_keypoints(annotation: Row, category: Row, place: str) -> None:
    if "keypoints" not in annotation:
        return
    count = len(annotation["keypoints"])
    names = category.setdefault("keypoints", [])
    if not names:
        names += [f"point_{index}" for index in range(count // 3)]
    if count != 3 * len(names):
        raise UserError(
            f"{place}: keypoints has {count} numbers. {category['name']} has {len(names)} points, so expected "
            f"{3 * len(names)}: x, y and visibility for each."
        )
