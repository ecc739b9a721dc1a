"""The tables of `synthgen predict`, written as a stream: counts, COCO results, and the images that those refer to."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.core.tables import csv_writer
from synthgen.dataset.formats.coco_records import coco_categories
from synthgen.dataset.formats.coco_results import coco_results
from synthgen.dataset.labels import Category

RESULTS_FILE, IMAGES_FILE, COUNTS_FILE = "predictions.json", "images.json", "counts.csv"
IMAGE_COLUMNS = (
    "time",
    "latitude_deg",
    "longitude_deg",
    "altitude_amsl_m",
    "frame",
    "time_s",
    "height_above_takeoff_m",
)


@dataclass(frozen=True)
class SeenImage:
    id: int | str
    file_name: str
    size_px: tuple[int, int]
    capture: Mapping[str, Any]  # when and where
    animals: Detections  # down to low scores


def write_prediction_tables(
    folder: Path,
    info: Mapping[str, Any],
    categories: Sequence[Category],
    skeleton: Skeleton,
    images: Iterable[SeenImage],
    unreadable: Sequence[str],
) -> None:
    """Animals count from `info["threshold"]` on. Their keypoints follow `skeleton`."""
    head = {"info": info, "categories": [_coco_category(category) for category in categories], "unreadable": unreadable}
    with (
        (folder / IMAGES_FILE).open("w") as images_file,
        (folder / RESULTS_FILE).open("w") as results_file,
        csv_writer(folder / COUNTS_FILE) as write_count,
    ):
        images_file.write(json.dumps(head)[:-1] + ', "images": ')
        image_list, result_list = JsonList(images_file), JsonList(results_file)
        write_count(("image", "species", "count", *IMAGE_COLUMNS))
        for image in images:
            width, height = image.size_px
            image_list.extend(
                [{"id": image.id, "file_name": image.file_name, "width": width, "height": height, **image.capture}]
            )
            result_list.extend(coco_results(image.animals, image.id, categories, skeleton))
            counted = image.animals.species[image.animals.scores >= info["threshold"]]
            for category in categories:
                count = np.count_nonzero(counted == category.name)
                write_count((image.file_name, category.name, count, *map(image.capture.get, IMAGE_COLUMNS)))
        images_file.write("]}")
        results_file.write("]")


def _coco_category(category: Category) -> dict[str, Any]:
    return coco_categories([category.name], category.skeleton)[0] | {"id": category.id}


class JsonList:
    """Written as it grows. The caller closes its bracket."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._separator = file, ""
        file.write("[")

    def extend(self, items: list[Any]) -> None:
        if items:
            self._file.write(self._separator + json.dumps(items)[1:-1])
            self._separator = ",\n"
