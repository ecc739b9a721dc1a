"""Reading whatever a command takes as DATA."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.coco import coco_categories
from synthgen.dataset.labelled import Labelled, Row, coco_of
from synthgen.dataset.naming import read_name_map
from synthgen.dataset.read_coco import read_coco
from synthgen.dataset.read_dlc import FRAMES_FOLDER, read_dlc
from synthgen.dataset.read_viewpoints import has_class_folders, read_class_folders, read_viewpoint_table
from synthgen.dataset.read_yolo import read_yolo
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.schema import suggestion

# The 3D fields would be most of the memory, and nothing that reads DATA uses them.
UNUSED_FIELDS = ("keypoints_3d", "self_occluded", "position_m", "body_bbox")
READER_OF_SUFFIX = {".json": read_coco, ".yaml": read_yolo, ".yml": read_yolo, ".csv": read_viewpoint_table}
FILES_IN_FOLDER = ("annotations.json", "_annotations.coco.json", "data.yaml")


def load_data(path: Path, keypoint_map: Path | None = None, split: str | None = None) -> Labelled:
    """Where DATA has the split that is asked for, only that; otherwise all of it."""
    if not path.exists():
        raise UserError(f"{path}: there is no such file or folder.")
    found = _reader(path)
    if found is None:
        raise UserError(
            f"{path}: expected a rendered dataset, a COCO JSON, a YOLO yaml, a DeepLabCut project, "
            "or viewpoints as a folder per class or a CSV."
        )
    data = found[0](found[1])
    if not data.images:
        raise UserError(f"{path} has no images.")
    if keypoint_map:
        data = replace(data, names=read_name_map(keypoint_map))
    for category in data.categories:
        for name, count in Counter(data.our_points(category)).items():
            if name and count > 1:
                raise UserError(f'{keypoint_map or path}: {count} points of {category["name"]} are called "{name}".')
    part = data.in_split(split) if split else data
    return part if part.images else data


def check_map_is_used(keypoint_map: Path, datasets: list[Labelled]) -> None:
    """A misspelt name in a map would otherwise leave its point unmatched, without a word."""
    theirs = [normalise_name(name) for data in datasets for one in data.categories for name in one.get("keypoints", ())]
    for name in datasets[0].names.keypoints:
        if name not in theirs:
            mend = suggestion(name, dict.fromkeys(theirs)) if theirs else "It has none."
            raise UserError(f'{keypoint_map}: "{name}" is not a keypoint of the data. {mend}')


def is_data(path: Path, labels_wanted: bool = True) -> bool:
    """Whether a path given as INPUT holds labels, and not only photos.

    Unless labels are wanted, a folder of photos stays one, even with labels for some or a camera called `left` in it.
    """
    found = _reader(path)
    return found is not None and (labels_wanted or not path.is_dir() or found[0] in (read_rendered, read_dlc))


def _reader(path: Path) -> tuple[Callable[[Path], Labelled], Path] | None:
    if not path.is_dir():
        if path.name == HEADER_FILE and (path.parent / "scenes").is_dir():
            return read_rendered, path.parent
        if path.name == "config.yaml" and (path.parent / FRAMES_FOLDER).is_dir():
            return read_dlc, path.parent
        reader = READER_OF_SUFFIX.get(path.suffix.lower())
        return (reader, path) if reader else None
    if (path / HEADER_FILE).is_file():
        return read_rendered, path
    if (path / FRAMES_FOLDER).is_dir():
        return read_dlc, path
    for name in FILES_IN_FOLDER:
        if (path / name).is_file():
            return _reader(path / name)
    return (read_class_folders, path) if has_class_folders(path) else None


def read_rendered(folder: Path) -> Labelled:
    dataset = Dataset.open(folder)
    if dataset.header.config.get("image", {}).get("pixels") is False:
        raise UserError(f"{folder} has labels and no pictures. Render it again with --set image.pixels=true.")
    images: list[Row] = []
    annotations: list[Row] = []
    for record in dataset.scene_records():
        for frame in cast(list[dict[str, Any]], record["frames"]):
            for one in frame.pop("annotations"):
                annotations.append({key: value for key, value in one.items() if key not in UNUSED_FIELDS})
            images.append(frame | {"split": dataset.split_of(record["scene"]), "group": record["scene"]})
    categories = coco_categories(dataset.header.categories, dataset.header.skeleton)
    return Labelled(folder, folder, coco_of(images, annotations, categories), rendered=True)
