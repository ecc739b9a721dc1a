"""A table with a row for each animal, as HerdNet's: `images, x, y, labels`, or a box's edges in place of the point."""

import json
import re
from dataclasses import replace
from pathlib import Path

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.files import Disk, files_in, size_or_unknown, splits_of_files, usual_folders
from synthgen.dataset.formats.marks import Mark, MarkedImage, labelled_data, numbered_categories
from synthgen.dataset.formats.parsing import DELIMITERS, number, read_records, reading
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.naming import split_in_cell

IMAGE_COLUMNS = ("images", "image", "image_path", "file_name", "filename", "file")
PLACE_COLUMNS = (("x_min", "y_min", "x_max", "y_max"), ("xmin", "ymin", "xmax", "ymax"), ("x", "y"))
SPECIES_COLUMNS = ("species", "class", "label", "labels")
HEADER_BYTES = 20_000


def is_point_table(path: Path) -> bool:
    return bool(_tables(path))


def _tables(path: Path) -> list[Path]:
    files = files_in(path, "*.csv") if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() == ".csv" and _columns(file)]


def _columns(file: Path) -> tuple[str, ...]:
    """The names of the image's column and of the place's, if the file starts as such a table."""
    with file.open("rb") as stream:
        start = stream.read(HEADER_BYTES)
    for line in start.decode(json.detect_encoding(start), errors="replace").splitlines():
        names = {normalise_name(cell.strip(' "')) for cell in re.split(f"[{DELIMITERS}]", line)}
        for image in (name for name in IMAGE_COLUMNS if name in names):
            for places in (places for places in PLACE_COLUMNS if names.issuperset(places)):
                return image, *places
    return ()


def read_point_table(path: Path) -> LabelledData:
    files = _tables(path)
    marked: list[MarkedImage] = []
    for file, split in splits_of_files(files, path).items():
        for image, marks in _read_table(file):
            marked.append((replace(image, id=len(marked) + 1, split=image.split or split), marks))
    animals = [mark for _, marks in marked for mark in marks]
    names = sorted({str(mark.category_id) for mark in animals}, key=lambda name: name.zfill(9))
    if len(names) == 1 and names[0].isdecimal():  # HerdNet numbers its species, and this table has only one
        for mark in animals:
            mark.category_id = ANY_SPECIES
        names = []
    return labelled_data(
        files[0] if len(files) == 1 else path, numbered_categories(names or [ANY_SPECIES], marked), marked
    )


def _read_table(file: Path) -> list[MarkedImage]:
    image_column, *place_columns = _columns(file)
    marks: dict[str, list[Mark]] = {}
    splits = {}
    for line, cells in read_records(file, [image_column, *place_columns]):
        with reading(f"{file}, line {line}"):
            if not (name := cells[image_column].replace("\\", "/")):
                raise ValueError(f"{image_column} is empty. Fill it in, or remove the row")
            splits[name] = split_in_cell(cells.get("split", ""))
            in_image = marks.setdefault(name, [])
            if any(cells[column] for column in place_columns):  # a row without a place is an empty image
                species = next((cells[column] for column in SPECIES_COLUMNS if cells.get(column)), ANY_SPECIES)
                in_image.append(_mark(species, [number(cells[key], f"a number as {key}") for key in place_columns]))
    pictures = Disk().pictures(list(marks), usual_folders(file), file)
    return [
        (LabelledImage(0, name, picture, size_or_unknown(picture), split=splits[name]), marks[name])
        for name, picture in zip(marks, pictures, strict=True)
    ]


def _mark(species: str, place: list[float]) -> Mark:
    if len(place) == 2:
        return Mark(species, point_px=place)
    left, top, right, bottom = place
    if right < left or bottom < top:
        raise ValueError("the box ends before it starts")
    return Mark(species, [left, top, right - left, bottom - top])
