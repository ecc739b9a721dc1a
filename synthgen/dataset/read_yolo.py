"""Reading a dataset in Ultralytics' layout: boxes, polygons or poses."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict

from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.dataset.labelled import Labelled, Row, coco_of
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES, UnreadablePhoto, name_on_disk, photo_size
from synthgen.schema import read_yaml, validate

Places = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]
Numbered = BeforeValidator(lambda value: dict(enumerate(value)) if isinstance(value, list) else value)


class _Yaml(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    names: Annotated[dict[int, str], Numbered]
    path: str | None = None
    train: Places = []
    val: Places = []
    test: Places = []
    kpt_shape: tuple[int, int] | None = None
    kpt_names: dict[int | str, list[str]] = {}
    flip_idx: list[int] = []


def read_yolo(path: Path) -> Labelled:
    content = read_yaml(path)
    if isinstance(content, dict):
        content = {str(key).strip().lower(): value for key, value in content.items()}
    described = validate(_Yaml, content, path)
    images: dict[Path, Row] = {}
    annotations: list[Row] = []
    for split in ("train", "val", "test"):
        for photo in (photo for place in getattr(described, split) for photo in _photos(place, described, path)):
            if photo in images:
                continue
            try:
                width, height = photo_size(photo)
            except UnreadablePhoto:
                width = height = 1  # it is named, and passed over, when its pixels are wanted
            image = {"id": len(images) + 1, "file_name": str(photo), "width": width, "height": height, "split": split}
            images[photo] = image
            annotations += _labels(photo, image, described)
    if images and not any(_label_file(photo).is_file() for photo in images):
        raise UserError(f"{path}: no image has a label file, such as {_label_file(next(iter(images)))}.")
    categories = [{"id": number, "name": name} | _points(described, number) for number, name in described.names.items()]
    return Labelled(path, path.parent, coco_of(list(images.values()), annotations, categories))


def _photos(place: str, described: _Yaml, path: Path) -> list[Path]:
    here, place = path.absolute().parent, place.replace("\\", "/")
    # `path` is often that of the machine that wrote the file, and Roboflow writes a "../" too many.
    names = [str(Path(described.path or "", place)), place, place.removeprefix("../")]
    tried = [here / name_on_disk(here, name) for name in names]
    found = next((one for one in tried if one.exists()), None)
    if found is None:
        raise UserError(f"{path}: there is no {place} in {here}. Paths are relative to this file.")
    if found.is_dir():
        return files_under(found, PHOTO_SUFFIXES)
    names = [line.strip().replace("\\", "/") for line in _lines(found) if line.strip()]
    return [found.parent / name_on_disk(found.parent, name) for name in names]


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None


def _label_file(photo: Path) -> Path:
    return Path("/labels/".join(photo.as_posix().rsplit("/images/", 1))).with_suffix(".txt")


def _labels(photo: Path, image: Row, described: _Yaml) -> list[Row]:
    path, size = _label_file(photo), np.array([image["width"], image["height"]])
    annotations = []
    for line, text in enumerate(_lines(path) if path.is_file() else [], 1):
        if not text.strip():
            continue
        try:
            number, *rest = map(float, text.split())
        except ValueError:
            raise UserError(
                f"{path}, line {line}: expected numbers with spaces between, found {text[:60]!r}."
            ) from None
        if number not in described.names:
            raise UserError(f"{path}, line {line}: class {number:g} is not one of the names in the yaml file.")
        values, points = np.array(rest), described.kpt_shape
        one: Row = {"image_id": image["id"], "category_id": int(number)}
        if len(values) == 4 or (points and len(values) == 4 + points[0] * points[1]):
            corners = np.array([values[:2] - values[2:4] / 2, values[:2] + values[2:4] / 2])
            if points and len(values) > 4:
                rows = values[4:].reshape(points)
                flags = rows[:, 2] if points[1] == 3 else np.where(rows.max(axis=1) > 0, 2, 0)
                one["keypoints"] = np.column_stack([rows[:, :2] * size * (flags > 0)[:, None], flags]).ravel().tolist()
        elif not points and len(values) >= 6 and len(values) % 2 == 0:
            corners = values.reshape(-1, 2)
        else:
            raise UserError(f"{path}, line {line}: {len(values) + 1} numbers are not a box, a polygon or a pose.")
        if not (np.abs(corners - 0.5) < 1.5).all():
            raise UserError(f"{path}, line {line}: expected shares of the image's size, from 0 to 1. Are these pixels?")
        one["bbox"] = np.round([*corners.min(axis=0) * size, *np.ptp(corners, axis=0) * size], 3).tolist()
        annotations.append(one)
    return annotations


def _points(described: _Yaml, number: int) -> dict[str, Any]:
    if not described.kpt_shape:
        return {}
    count = described.kpt_shape[0]
    names = described.kpt_names.get(number) or described.kpt_names.get(described.names[number]) or []
    if len(names) != count:
        ours = described.flip_idx == ZEBRAPOSE.flip_order and count == len(ZEBRAPOSE.names)
        names = list(ZEBRAPOSE.names) if ours else [f"point_{index}" for index in range(count)]
    pairs = [[names[a], names[b]] for a, b in enumerate(described.flip_idx) if a < b < count]
    return {"keypoints": names, "flip_pairs": pairs}
