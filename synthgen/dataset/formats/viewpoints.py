"""Crops of single animals with their viewpoints: a folder per class, or a table of `image_path,pose`."""

import csv
import math
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from synthgen.core.detections import ANY_SPECIES, MIN_POSED_PX
from synthgen.dataset.formats.files import Disk, files_in, is_file, size_or_unknown
from synthgen.dataset.formats.marks import Mark, labelled_data
from synthgen.dataset.formats.parsing import read_records, reading
from synthgen.dataset.formats.writing import ExportSummary, corners_in_frame, is_outside, pixels_of, save_jpeg
from synthgen.dataset.labels import SPLITS, Category, LabelledData, LabelledImage
from synthgen.dataset.naming import is_viewpoint, split_in_cell, split_named, viewpoint_named
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES

COLUMNS = ("image_path", "pose")
TABLE_OF_ALL = "labels.csv"
OUR_CROP = re.compile(r"(\d{6})_.*_\d{3}\.jpg")  # named after its scene or photo
MARGIN_SHARE = 0.1
MIN_VISIBLE_FRACTION = 0.3

# A crop's name, its viewpoint and whether it is from above, and its split.
Crop = tuple[str, tuple[str, bool], str | None]


def is_viewpoints(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() == ".csv"
    parents = [path, *(folder for folder in path.glob("*/") if split_named(folder.name))]
    return any(is_viewpoint(folder.name) for parent in parents for folder in parent.glob("*/"))


def read_viewpoints(path: Path) -> LabelledData:
    root = path if path.is_dir() else path.parent
    crops = _crops_in_folders(path) if path.is_dir() else _crops_in_table(path)
    listed_splits = {}
    if is_file(root / TABLE_OF_ALL) and path in (root, root / TABLE_OF_ALL):  # an export, with a table for each split
        tables = files_in(root, *(f"{split}.csv" for split in SPLITS))
        listed_splits = {cells[COLUMNS[0]]: table.stem for table in tables for _, cells in read_records(table, COLUMNS)}
    marked = []
    for number, (name, (viewpoint, from_above), split) in enumerate(crops, 1):
        ours = OUR_CROP.fullmatch(Path(name).name)
        image = LabelledImage(number, name, root / name, size_or_unknown(root / name))
        image = replace(image, split=split or listed_splits.get(name), group=ours[1] if ours else None)
        marked.append((image, [Mark(1, viewpoint=viewpoint, attributes={"from_above": True} if from_above else {})]))
    return labelled_data(path, [Category(1, ANY_SPECIES)], marked)


def _crops_in_folders(folder: Path) -> list[Crop]:
    crops = []
    for path in files_under(folder, PHOTO_SUFFIXES):
        parts = path.relative_to(folder).parts
        split = split_named(parts[0])
        inside = parts[1:] if split else parts
        if len(inside) > 1 and not inside[0].startswith("_"):
            with reading(path.parent):
                crops.append(("/".join(parts), viewpoint_named(inside[0]), split))
    return crops


def _crops_in_table(path: Path) -> list[Crop]:
    crops, disk = [], Disk()
    for line, cells in read_records(path, COLUMNS, hint=", or images, x and y for points"):
        with reading(f"{path}, line {line}"):
            for column in COLUMNS:
                if not cells[column]:
                    raise ValueError(f"{column} is empty. Fill it in, or remove the row")
            picture = disk.path(path.parent, cells["image_path"])
            if not is_file(picture):
                raise ValueError(f"there is no file {cells['image_path'][:200]}. Paths are relative to this table")
            name = picture.relative_to(path.parent) if picture.is_relative_to(path.parent) else picture
            crops.append((name.as_posix(), viewpoint_named(cells["pose"]), split_in_cell(cells.get("split", ""))))
    return crops


def write_viewpoints(data: LabelledData, folder: Path, summary: ExportSummary) -> None:
    with ExitStack() as files:
        tables = {
            name: csv.writer(files.enter_context((folder / f"{name}.csv").open("w", newline="", encoding="utf-8")))
            for name in (Path(TABLE_OF_ALL).stem, *data.attributes["splits"])
        }
        for table in tables.values():
            table.writerow(COLUMNS)
        for image in data.images:
            hidden = np.array(image.animals.attribute("visible_fraction", 1)) < MIN_VISIBLE_FRACTION
            reasons = {
                "no viewpoint": image.animals.viewpoints == "",
                f"under {MIN_POSED_PX} px": image.animals.lengths_px < MIN_POSED_PX,
                f"under {MIN_VISIBLE_FRACTION:.0%} visible": hidden,
                "outside the image": is_outside(image.animals, image.size_px),
            }
            if not len(animals := summary.single(image.animals, reasons)):
                continue
            pixels, margins = pixels_of(image), MARGIN_SHARE * animals.lengths_px[:, None]
            widened = animals.with_columns(boxes_xywh=animals.boxes_xywh + margins * [-1, -1, 2, 2])
            for row, (left, top, right, bottom) in enumerate(corners_in_frame(widened, image.size_px)):
                name = f"{animals.viewpoints[row]}/{image.file_name}_{row + 1:03d}.jpg"
                (folder / name).parent.mkdir(exist_ok=True)
                save_jpeg(folder / name, pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)])
                for table_name in (Path(TABLE_OF_ALL).stem, str(image.split)):
                    tables[table_name].writerow([name, animals.viewpoints[row]])
            summary.count(image, len(animals), images=len(animals))
