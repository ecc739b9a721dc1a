"""Reading the labelled frames of a DeepLabCut project."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.dataset.labelled import ANY_SPECIES, Labelled, Row, box_around, coco_of
from synthgen.dataset.read_table import read_table
from synthgen.media.photos import UnreadablePhoto, name_on_disk, photo_size

FRAMES_FOLDER = "labeled-data"
# DeepLabCut's name for the owner of landmarks, which is no animal.
NO_INDIVIDUAL = "single"

# {individual: {body part: {"x": 1.5, "y": 2.5}}}
Points = dict[str, dict[str, dict[str, float]]]


def read_dlc(project: Path) -> Labelled:
    tables = sorted((project / FRAMES_FOLDER).glob("*/CollectedData_*.csv"))
    if not tables:
        raise UserError(f"{project}: there is no {FRAMES_FOLDER}/*/CollectedData_*.csv. Save the labels in DeepLabCut.")
    frames = {path: points for table in tables for path, points in _frames(table)}
    names = list(dict.fromkeys(name for points in frames.values() for parts in points.values() for name in parts))
    images: list[Row] = []
    annotations: list[Row] = []
    for number, (path, points) in enumerate(frames.items(), 1):
        try:
            width, height = photo_size(path)
        except UnreadablePhoto:
            width = height = 1  # it is named, and passed over, when its pixels are wanted
        image = {"id": number, "file_name": path.relative_to(project).as_posix(), "group": path.parent.name}
        images.append(image | {"width": width, "height": height})
        for parts in points.values():
            places = [parts.get(name, {}) for name in names]
            keypoints = [value for at in places for value in ((at["x"], at["y"], 2) if len(at) == 2 else (0, 0, 0))]
            if any(keypoints):
                box = box_around(keypoints, images[-1])
                annotations.append({"image_id": number, "category_id": 1, "bbox": box, "keypoints": keypoints})
    categories = [{"id": 1, "name": ANY_SPECIES, "keypoints": names}]
    return Labelled(project, project, coco_of(images, annotations, categories), has_boxes=False)


def _frames(table: Path) -> Iterator[tuple[Path, Points]]:
    rows = read_table(table)
    titles = [row[0].lower() for _, row in rows[:20]]
    if "bodyparts" not in titles or "coords" not in titles:
        raise UserError(f"{table}: expected DeepLabCut's header rows: scorer, bodyparts and coords.")
    header = {title: row for title, (_, row) in zip(titles[: titles.index("coords") + 1], rows, strict=False)}
    axes = [cell.lower() for cell in header["coords"]]
    columns = [column for column, axis in enumerate(axes) if axis in ("x", "y")]
    individuals = header.get("individuals", [""] * len(axes))
    if not columns or min(len(individuals), len(header["bodyparts"])) <= columns[-1]:
        raise UserError(f"{table}: the header must give a body part, and x or y, for each column.")
    for line, row in rows[titles.index("coords") + 1 :]:
        if len(row) <= columns[-1]:
            raise UserError(f"{table}, line {line}: expected {columns[-1] + 1} cells, found {len(row)}.")
        points: Points = defaultdict(lambda: defaultdict(dict))
        for column in columns:
            if individuals[column] == NO_INDIVIDUAL:
                continue
            place = points[individuals[column]][header["bodyparts"][column]]
            try:
                value = float(row[column].replace(",", ".") or "nan")
            except ValueError:
                raise UserError(f'{table}, line {line}: expected a number or nothing, found "{row[column]}".') from None
            if math.isfinite(value):
                place[axes[column]] = value
        # The frame is named in one cell or in three, with the slashes of the machine that labelled it.
        name = row[columns[0] - 1].replace("\\", "/").rpartition("/")[2]
        yield table.parent / name_on_disk(table.parent, name), points
