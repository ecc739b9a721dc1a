"""What `predict`, `track` or `survey` stored, as `synthgen export` takes it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import claim
from synthgen.dataset.detection_store import Index, Source, StoredFrame
from synthgen.dataset.formats.cvat import with_visibility
from synthgen.dataset.formats.writing import ExportSummary
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.megadetector import write_megadetector
from synthgen.dataset.review import ReviewedStore
from synthgen.workflows.results.folder import refuse_incomplete
from synthgen.workflows.results.labels import labelled_images
from synthgen.workflows.results.predictions import shown_animals
from synthgen.workflows.results.sources import refuse_changed_input
from synthgen.workflows.results.tracks import tracked_frames

MEGADETECTOR_FILE = "megadetector.json"


def export_megadetector(folder: Path, index: Index, output: Path) -> ExportSummary:
    """`output` is a folder, or the name of a new JSON file."""
    store, summary = whole_store(folder, index), ExportSummary()
    if any(source.window or Path(source.path).is_dir() for source in index.sources):
        raise UserError(f"MegaDetector's format cannot name the parts of {index.input}. Use --format coco.")
    with export_files(output, [MEGADETECTOR_FILE], [".json"]) as (path,):
        write_megadetector(store, index, path, summary)
    return summary


@contextmanager
def export_files(output: Path, names: Sequence[str], suffixes: Sequence[str]) -> Iterator[list[Path]]:
    """Where to write: the one new file that `output` names by such a suffix, or else these names in that folder."""
    if output.suffix.lower() in suffixes and not output.is_dir():
        if output.exists():
            raise UserError(f"{output} exists, and was left as it is. Choose another name, or a folder.")
        output.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(output) as partial:
            yield [partial]
    else:
        with claim(output, "export", exclusive=True) as claimed, claimed.replacing() as staging:
            yield [staging / name for name in names]


def results_as_data(folder: Path, index: Index, scratch: Path, marks_unchecked: bool) -> LabelledData:
    """The counted animals. Of a video, the frames that show any are written to `scratch`."""
    store = whole_store(folder, index)
    refuse_changed_input(index, "so it cannot be exported. Put it back.")
    images = [
        image
        for number, source in enumerate(index.sources)
        for image in labelled_images(source, _as_labels(store, source, index), scratch / str(number))
    ]
    if not images:
        raise UserError(f"{folder} holds no animal to export.")
    unchecked = sum(image.has_unmarked_animals for image in images)
    note = f"{unchecked:,} of {len(images):,} images are model-labelled: nobody has checked them in review.html."
    images = [
        replace(image, id=number, has_unmarked_animals=image.has_unmarked_animals and marks_unchecked)
        for number, image in enumerate(images, 1)
    ]
    categories = tuple(replace(category, skeleton=index.skeleton) for category in store.categories(index))
    return LabelledData(folder, categories, images, notes=(note,) if unchecked else ())


def whole_store(folder: Path, index: Index) -> ReviewedStore:
    store = ReviewedStore.open(folder)
    refuse_incomplete(store, index)
    return store


def _as_labels(store: ReviewedStore, source: Source, index: Index) -> Iterator[tuple[StoredFrame, bool]]:
    for frame, is_checked in counted_frames(store, source, index):
        points = with_visibility(frame.animals.keypoints, frame.size_px)
        yield replace(frame, animals=frame.animals.with_columns(keypoints=points)), is_checked


def counted_frames(store: ReviewedStore, source: Source, index: Index) -> Iterator[tuple[StoredFrame, bool]]:
    tracked = tracked_frames(store, index) if index.command == "track" else None
    for piece in store.pieces(source):
        for frame in piece.frames:
            if tracked:
                animals = next(tracked).animals
            else:
                animals = shown_animals(frame, index)[frame.animals.scores >= index.threshold]
            if not animals.keypoints.shape[1]:
                animals = animals.with_columns(keypoints=np.zeros((len(animals), len(index.skeleton.names), 3)))
            review = store.review_of(source, piece, frame)
            is_checked = review is not None and review.checked
            if len(animals) or is_checked or not source.clip:
                yield replace(frame, animals=animals), is_checked
