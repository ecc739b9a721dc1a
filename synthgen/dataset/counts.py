"""The table of counts: a row for each image and species."""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from synthgen.core.files import atomic_write
from synthgen.dataset.labelled import Row

IMAGE_COLUMNS = ("time", "latitude_deg", "longitude_deg", "altitude_amsl_m", "frame", "time_s")


def write_counts(path: Path, images: Sequence[Row], categories: Sequence[Row], counted: Sequence[Row]) -> None:
    counts = Counter((one["image_id"], one["category_id"]) for one in counted)
    with atomic_write(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("image", "species", "count", *IMAGE_COLUMNS))
        for image in images:
            for category in categories:
                count = counts[image["id"], category["id"]]
                cells = (image["file_name"], category["name"], count, *map(image.get, IMAGE_COLUMNS))
                writer.writerow(map(escape_formula, cells))


def escape_formula(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
