"""`synthgen report`: a dataset's page, with other data's box sizes beside its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats import read_data
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.report.dataset_page import BoxSizes, box_sizes, sample_frames, write_report


def report(folder: Path, compare: Sequence[Path] = (), warn: Callable[[str], None] = lambda message: None) -> Path:
    dataset = Dataset.open(folder)
    return write_report(dataset, dict(_box_sizes(path, dataset.header.categories, warn) for path in compare))


def _box_sizes(path: Path, species: Sequence[str], warn: Callable[[str], None]) -> tuple[str, BoxSizes]:
    """Of the species that both have or, if there is none, of all. The name says which."""
    if (path / HEADER_FILE).is_file():
        return str(path), box_sizes(sample_frames(Dataset.open(path)))
    data = read_data(path)
    for note in data.notes:
        warn(note)
    present = {name for image in data.images for name in image.animals.species}
    if data.geometry != "box" or not present:
        raise UserError(f"{path} has no boxes to compare with.")
    labelled = [category.name for category in data.categories if category.name in present]
    chosen = [name for name in labelled if normalise_name(name) in map(normalise_name, species)] or labelled
    sizes = [
        [*size_px, *image.size_px]
        for image in data.images
        for size_px in image.animals.boxes_xywh[
            np.isin(image.animals.species, chosen) & ~image.animals.is_crowd, 2:
        ].tolist()
    ]
    return f"{path} ({', '.join(chosen)})", sizes
