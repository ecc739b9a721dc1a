"""Ultralytics' layouts for boxes, polygons and poses, also as CVAT, Roboflow and Label Studio write them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE, Skeleton
from synthgen.dataset.formats.files import Disk, files_in, is_file, is_folder, only_one, size_or_unknown
from synthgen.dataset.formats.marks import MAX_KEYPOINTS, VISIBLE, Mark, box_of_corners, labelled_data, skeleton_of
from synthgen.dataset.formats.parsing import holds, read_text
from synthgen.dataset.formats.writing import ExportSummary, class_names, corners_in_frame, points_in_frame, save_image
from synthgen.dataset.labels import NO_SKELETON, SPLITS, Category, LabelledData, LabelledImage
from synthgen.dataset.masks import mask_area, mask_of_polygons
from synthgen.dataset.naming import may_have_side
from synthgen.dataset.outlines import outline
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES
from synthgen.schema import read_yaml, validate

CLASS_LISTS = ("classes.txt", "obj.names", "labels/classes.txt")  # of LabelImg, Label Studio and Darknet
MAX_CLASSES = 10_000
FARTHEST_SHARE = 1.0  # of the image's size, beyond its edges

Places = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]
Numbered = BeforeValidator(lambda value: dict(enumerate(value)) if isinstance(value, list) else value or {})


class _Description(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    names: Annotated[dict[int, str], Numbered] = {}
    nc: int = Field(default=0, le=MAX_CLASSES)
    path: str | None = None
    train: Places = []
    val: Places = Field(default=[], validation_alias=AliasChoices("val", "validation", "valid"))
    test: Places = []
    kpt_shape: tuple[Annotated[int, Field(ge=1, le=MAX_KEYPOINTS)], Annotated[int, Field(ge=2, le=3)]] | None = None
    kpt_names: dict[int | str, list[str]] = {}
    kpt_oks_sigmas: list[float] = []
    flip_idx: list[int] = []
    boxes: str = ""  # ours: "guessed", from the points


def is_yolo(path: Path) -> bool:
    return bool(_descriptions(path)) if path.is_dir() else path.suffix.lower() in (".yaml", ".yml")


def _descriptions(folder: Path) -> list[Path]:
    yamls = [path for path in files_in(folder, "*.yaml", "*.yml") if holds(path, b"train") and _names_classes(path)]
    return files_in(folder, "data.yaml") or yamls or files_in(folder, *CLASS_LISTS)[:1]


def _names_classes(path: Path) -> bool:
    return holds(path, b"names") or holds(path, b"nc:")


def read_yolo(path: Path) -> LabelledData:
    file = only_one(_descriptions(path), path) if path.is_dir() else path
    notes: list[str] = []
    splits: dict[Path, str | None] = {}
    if file.suffix.lower() in (".yaml", ".yml"):
        described = _read_description(file)
        for split in SPLITS:
            for place in getattr(described, split):
                for photo in _photos(place, split, described, file, notes):
                    splits.setdefault(photo, split)
    else:
        described = _Description(names=dict(enumerate(line.strip() for line in read_text(file).strip().splitlines())))
        splits = dict.fromkeys(files_under(path.absolute(), PHOTO_SUFFIXES))

    disk, root = Disk(), (path if path.is_dir() else path.parent).absolute()
    label_files = [_label_file(photo, disk) for photo in splits]
    if splits and not any(map(is_file, label_files)):
        raise UserError(f"{file}: no image has a label file, such as {label_files[0]}.")
    marked = []
    for number, (photo, label_file) in enumerate(zip(splits, label_files, strict=True), 1):
        name = (photo.relative_to(root) if photo.is_relative_to(root) else photo).as_posix()
        image = LabelledImage(number, name, photo, size_or_unknown(photo), split=splits[photo])
        marked.append((image, _marks(label_file, image.size_px, described) if is_file(label_file) else []))
    categories = [Category(number, name, _skeleton(described, number)) for number, name in described.names.items()]
    data = replace(labelled_data(file, categories, marked), notes=tuple(notes))
    return replace(data, geometry="none") if described.boxes == "guessed" else data


def _read_description(file: Path) -> _Description:
    content = read_yaml(file)
    if isinstance(content, dict):
        content = {str(key).strip().lower(): value for key, value in content.items()}
    described = validate(_Description, content, file)
    described.names = described.names or {number: f"class_{number}" for number in range(described.nc)}
    if not described.names:
        raise UserError(f"{file}: expected a YOLO dataset's `names`, or its number of classes as `nc`.")
    return described


def _photos(place: str, split: str, described: _Description, file: Path, notes: list[str]) -> list[Path]:
    disk, here, place = Disk(), file.absolute().parent, place.replace("\\", "/")
    # `path` is often that of the machine that wrote the file, and Roboflow writes a "../" too many.
    from_root = f"{described.path or '.'}/{place}"
    tried = [disk.path(here, from_root), disk.path(here, place), disk.path(here, place.removeprefix("../"))]
    for found in (*tried, disk.path(here.parent, from_root)) if described.path else tried:
        if is_file(found):
            names = [line.strip() for line in read_text(found).splitlines() if line.strip()]
            return disk.pictures(names, [found.parent, here, here.parent], found)
        if is_folder(found):
            return files_under(found, PHOTO_SUFFIXES)
    # Ultralytics never looks for the test split, and Roboflow names all three whether it has them or not.
    if split != "test" and not place.startswith("../"):
        raise UserError(f"{file}: there is no {place[:200]} in {here}. Paths are relative to this file.")
    notes.append(f"{file}: there is no {place[:200]}, so there is no {split} split.")
    return []


def _label_file(photo: Path, disk: Disk) -> Path:
    beside = photo.parent / f"{photo.stem}.txt"
    folder, found, inside = beside.as_posix().rpartition("/images/")
    apart = disk.path(Path(folder or "/"), f"labels/{inside}") if found else beside
    return beside if not is_file(apart) and is_file(beside) else apart


def _marks(path: Path, size_px: tuple[int, int], described: _Description) -> list[Mark]:
    marks = {}
    for line, text in enumerate(read_text(path).splitlines(), 1):
        try:
            values = tuple(map(float, text.split()))
        except ValueError:
            raise UserError(
                f"{path}, line {line}: expected numbers with spaces between, found {text[:60]!r}."
            ) from None
        try:
            if values:
                marks[values] = _mark(values, size_px, described)  # Ultralytics too drops a repeated row
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
    return list(marks.values())


def _mark(row: tuple[float, ...], size_px: tuple[int, int], described: _Description) -> Mark:
    number, *values = row
    if number not in described.names:
        raise ValueError(f"class {number:g} is not one of the dataset's names.")
    mark, shape = Mark(int(number)), described.kpt_shape
    posed_count = 4 + shape[0] * shape[1] if shape else None
    if (len(values) in (5, posed_count and posed_count + 1) if shape else len(values) % 2) and values[-1].is_integer():
        mark.track = int(values.pop())  # as CVAT writes it

    if len(values) in (4, posed_count):
        x, y, width, height = values[:4]
        _check_shares([x, y, width, height], "box")
        if min(width, height) < 0:
            raise ValueError("expected a box's centre, width and height, but a size is negative.")
        box = (x - width / 2, y - height / 2, width, height)
        mark.box_xywh = [round(share * side, 3) for share, side in zip(box, size_px * 2, strict=True)]
        if shape and len(values) > 4:
            points = np.reshape(values[4:], shape)
            flags = (
                points[:, 2] if shape[1] == 3 else np.where((points >= 0).all(axis=1) & points.any(axis=1), VISIBLE, 0)
            )
            _check_shares(points[flags > 0, :2].ravel().tolist(), "keypoints")
            mark.keypoints = np.column_stack([(points[:, :2] * size_px).round(3), np.ceil(flags)])
    elif not shape and len(values) >= 6 and len(values) % 2 == 0:
        _check_shares(values, "polygon")
        corners_px = np.reshape(values, (-1, 2)) * size_px
        mark.box_xywh, mark.mask = box_of_corners(corners_px), mask_of_polygons([corners_px], size_px)
    else:
        raise ValueError(f"{len(row)} numbers are not a box, a polygon or a pose.")
    return mark


def _check_shares(values: list[float], what: str) -> None:
    if not all(-FARTHEST_SHARE < value < 1 + FARTHEST_SHARE for value in values):
        raise ValueError(f"expected the {what} as shares of the image's size, from 0 to 1. Are these pixels?")


def _skeleton(described: _Description, number: int) -> Skeleton:
    if not described.kpt_shape:
        return NO_SKELETON
    count = described.kpt_shape[0]
    names = described.kpt_names.get(number) or described.kpt_names.get(described.names[number]) or []
    if len(names) != count:
        ours = described.flip_idx == ZEBRAPOSE.flip_order and count == len(ZEBRAPOSE.names)
        names = list(ZEBRAPOSE.names) if ours else [f"point_{index}" for index in range(count)]
    pairs = [(names[a], names[b]) for a, b in enumerate(described.flip_idx) if a < b < count]
    return skeleton_of(names, sigmas=described.kpt_oks_sigmas, flip_pairs=pairs)


def _box_rows(animals: Detections, size_px: tuple[int, int]) -> list[str]:
    corners = corners_in_frame(animals, size_px)
    shares = np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]]) / (size_px * 2)
    return [" ".join(f"{share:.6f}" for share in row) for row in shares.tolist()]


def _polygon_rows(animals: Detections, size_px: tuple[int, int]) -> list[str]:
    return [" ".join(f"{share:.6f}" for share in (outline(mask) / size_px).ravel().tolist()) for mask in animals.masks]


def _pose_rows(animals: Detections, size_px: tuple[int, int]) -> list[str]:
    # One coordinate outside the frame would make Ultralytics drop the whole image.
    poses = (points_in_frame(animals.keypoints, size_px) / (*size_px, 1)).tolist()
    return [
        " ".join([box, *(f"{x:.6f} {y:.6f} {flag:.0f}" for x, y, flag in pose)])
        for box, pose in zip(_box_rows(animals, size_px), poses, strict=True)
    ]


ROWS_OF_TASK: dict[str, Callable[[Detections, tuple[int, int]], list[str]]] = {
    "detect": _box_rows,
    "segment": _polygon_rows,
    "pose": _pose_rows,
}


def write_yolo(task: str, data: LabelledData, folder: Path, summary: ExportSummary) -> None:
    for split in data.attributes["splits"]:
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
    classes = {name: number for number, name in enumerate(class_names(data))}
    unmarked_images = 0
    for image in data.images:
        if image.has_unmarked_animals:
            unmarked_images += 1  # they would be taught as background
            continue
        save_image(image, folder / "images" / str(image.split))
        reasons = {}
        if task == "segment":
            reasons["no mask"] = np.array([mask_area(mask) == 0 for mask in image.animals.masks], bool)
        animals = summary.single(image.animals, reasons)
        rows = zip(animals.species, ROWS_OF_TASK[task](animals, image.size_px), strict=True)
        text = "".join(f"{classes[species]} {row}\n" for species, row in rows)
        (folder / "labels" / str(image.split) / f"{image.file_name}.txt").write_text(text)
        summary.count(image, len(animals))

    # With no `path`, Ultralytics starts from this file's folder, wherever that has been moved.
    description: dict[str, Any] = {split: f"images/{split}" for split in data.attributes["splits"]}
    description["names"] = dict(enumerate(classes))
    description |= _pose_description(data, len(classes)) if task == "pose" else {}
    text = yaml.safe_dump(description, sort_keys=False, allow_unicode=True, default_flow_style=None)
    (folder / "data.yaml").write_text(text, encoding="utf-8")
    if unmarked_images:
        summary.notes.append(f"Images left out, with animals that have no box: {unmarked_images:,}")
    if not summary.images["val"]:
        mend = "Render more scenes." if data.rendered else "Label more images."
        summary.notes.append(f"No frame is in the validation split, and Ultralytics needs one to train. {mend}")


def _pose_description(data: LabelledData, class_count: int) -> dict[str, Any]:
    skeleton = data.skeleton
    description = {
        "kpt_shape": [len(skeleton.names), 3],
        "flip_idx": skeleton.flip_order,
        "kpt_oks_sigmas": list(skeleton.sigmas),
        "kpt_names": {number: list(skeleton.names) for number in range(class_count)},
    }
    unpaired = set(skeleton.names).difference(*skeleton.flip_pairs)
    numbered = skeleton.flip_pairs and all(name.startswith("point_") for name in unpaired)
    if not data.rendered and not numbered and any(map(may_have_side, unpaired)):
        del description["flip_idx"]  # without which Ultralytics does not mirror
    return description | ({"boxes": "guessed"} if data.geometry == "none" else {})
