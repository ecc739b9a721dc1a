"""LabelMe: a JSON file of shapes for each picture."""

import base64
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.files import (
    Disk,
    cached_picture,
    files_in,
    is_file,
    picture_of,
    size_or_unknown,
    split_of_folder,
)
from synthgen.dataset.formats.parsing import holds, read_json, reading
from synthgen.dataset.formats.shapes import Drawing, Shape, drawn_data
from synthgen.dataset.formats.writing import safe_stem
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.masks import mask_of_patch, mask_of_polygons
from synthgen.schema import validate

IGNORED_LABEL = "__ignore__"


class _Model(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Shape(_Model):
    label: str = Field(min_length=1)
    points: list[tuple[float, float]] = Field(min_length=1)
    shape_type: str | None = None  # a polygon, in old files
    group_id: int | str | None = None
    mask: str | None = None


class _LabelFile(_Model):
    shapes: list[_Shape]
    name: str = Field(alias="imagePath")
    content: str | None = Field(None, alias="imageData")
    width: int | None = Field(None, alias="imageWidth", gt=0)
    height: int | None = Field(None, alias="imageHeight", gt=0)


def is_labelme(path: Path) -> bool:
    return next(_label_files(path), None) is not None


def _label_files(path: Path) -> Iterator[Path]:
    files = files_in(path, "*.json", "*/*.json") if path.is_dir() else [path]
    return (file for file in files if file.suffix.lower() == ".json" and holds(file, b'"imagePath"', b'"shapes"'))


def read_labelme(path: Path) -> LabelledData:
    root, disk = path if path.is_dir() else path.parent, Disk()
    # Every JSON file beside a picture of its name counts, so that a damaged one is not passed over.
    recognised = set(_label_files(path))
    files = [path] if path.is_file() else files_in(path, "*.json", "*/*.json")
    drawings, left_out = list[Drawing](), Counter[str]()
    for file in (file for file in files if file in recognised or is_file(picture_of(file, "", disk))):
        drawing = validate(_LabelFile, read_json(file), file)
        picture = picture_of(file, drawing.name, disk)
        with reading(file):
            if drawing.content and not is_file(picture):
                picture = cached_picture(base64.b64decode(drawing.content), f"{safe_stem(file.name)}.jpg")
            size_px = (drawing.width, drawing.height) if drawing.width and drawing.height else size_or_unknown(picture)
            shapes = [shape for drawn in drawing.shapes for shape in _shapes(drawn, size_px, left_out)]
        name = (file.parent.relative_to(root) / picture.name).as_posix()
        image = LabelledImage(len(drawings) + 1, name, picture, size_px, split=split_of_folder(file, root))
        drawings.append((replace(image, has_unmarked_animals=bool(drawing.shapes) and not shapes), shapes))
    return drawn_data(path, drawings, left_out=left_out)


def _shapes(drawn: _Shape, size_px: tuple[int, int], left_out: Counter[str]) -> Iterator[Shape]:
    kind, points = normalise_name(drawn.shape_type or "polygon"), np.array(drawn.points)
    shape = Shape("area", drawn.label.strip(), points, group=drawn.group_id, is_crowd=drawn.label == IGNORED_LABEL)
    if kind in ("point", "points"):
        yield from (Shape("point", shape.label, point[None], group=shape.group) for point in points)
        return
    if kind not in ("rectangle", "rotation", "oriented_rectangle", "polygon", "circle", "mask"):
        left_out[f"of the kind {kind[:60]}"] += 1
        return
    if len(points) < 2:
        raise ValueError(f"a {kind} of {shape.label} has only one point")
    if kind == "polygon":
        shape.mask = mask_of_polygons([points], size_px)
    elif kind == "circle":
        radius = np.linalg.norm(points[1] - points[0])
        shape.corners_px = np.array([points[0] - radius, points[0] + radius])
    elif kind == "mask" and (png := base64.b64decode(drawn.mask or "")):
        patch = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
        if patch is None:
            raise ValueError(f"the mask of {shape.label} is damaged")
        shape.mask = mask_of_patch(patch > 0, (int(points[0, 0]), int(points[0, 1])), size_px)
    yield shape
