"""`synthgen report`: a dataset's page, with other data's box sizes beside its own."""

from collections.abc import Sequence
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name
from synthgen.dataset.read_data import load_data
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.report.dataset_page import BoxSizes, box_sizes, sample_frames, write_report


def report(folder: Path, compare: Sequence[Path] = ()) -> Path:
    dataset = Dataset.open(folder)
    return write_report(dataset, dict(_box_sizes(path, dataset.header.categories) for path in compare))


def _box_sizes(path: Path, species: Sequence[str]) -> tuple[str, BoxSizes]:
    """Of the species that both have or, if there is none, of all. The name says which."""
    if (path / HEADER_FILE).is_file():
        return str(path), box_sizes(sample_frames(Dataset.open(path)))
    data = load_data(path)
    if not data.has_boxes or not data.annotations:
        raise UserError(f"{path} has no boxes to compare with.")
    present = {one["category_id"] for one in data.annotations}
    labelled = {one["id"]: one["name"] for one in data.categories if one["id"] in present}
    chosen = {
        key: name for key, name in labelled.items() if normalise_name(name) in map(normalise_name, species)
    } or labelled
    sizes = [
        [*one["bbox"][2:], image["width"], image["height"]]
        for image in data.images
        for one in data.by_image[image["id"]]
        if one["category_id"] in chosen and not one["iscrowd"]
    ]
    return f"{path} ({', '.join(chosen.values())})", sizes
