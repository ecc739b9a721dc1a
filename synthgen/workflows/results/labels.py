"""Stored detections as labelled images: for training on a review, and for other tools."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from synthgen.core.detections import Detections
from synthgen.dataset.detection_store import Index, Source, StoredFrame
from synthgen.dataset.formats.coco import coco_writer
from synthgen.dataset.formats.coco_records import coco_annotations, coco_categories, coco_image_record
from synthgen.dataset.formats.writing import safe_stem, save_jpeg
from synthgen.dataset.labels import NO_SKELETON, LabelledImage
from synthgen.dataset.review import LABELLED_BY, ReviewedStore
from synthgen.workflows.results.sources import footage_of, photo_of

LABELS_FOLDER, LABELS_FILE, FRAMES_FOLDER = "labels", "annotations.json", "frames"
MAX_STEM_LETTERS = 25  # exports cut names at 50, which must leave the frame's number


def write_review_labels(folder: Path, store: ReviewedStore, index: Index) -> None:
    """The pictures that a person has decided anything about. Only the checked ones say where no animal is."""
    names = [category.name for category in store.categories(index)]
    category_ids = {name: number for number, name in enumerate(names, 1)}
    image_ids, annotation_ids = count(1), count(1)
    folder.mkdir()
    with coco_writer(folder / LABELS_FILE, coco_categories(names, NO_SKELETON), {"run": index.run}) as add:
        for number, source in enumerate(index.sources, 1):
            for image in labelled_images(source, _reviewed(store, source, index), folder / FRAMES_FOLDER / str(number)):
                path = image.path.relative_to(folder) if image.path.is_relative_to(folder) else image.path
                image = replace(image, id=next(image_ids), file_name=path.as_posix())
                annotations = [
                    annotation | {"id": next(annotation_ids), "image_id": image.id}
                    for annotation in coco_annotations(image.animals, category_ids)
                ]
                add(json.dumps([coco_image_record(image)]).encode(), json.dumps(annotations).encode())


def labelled_images(
    source: Source, frames: Iterator[tuple[StoredFrame, bool]], frames_folder: Path
) -> Iterator[LabelledImage]:
    """From frames that hold the counted animals, each with whether it was checked.

    A video's frames and a mosaic's windows become files.
    """
    video = None
    for frame, is_checked in frames:
        name, path = source.name, Path(source.path)
        if source.clip or source.window:
            if not path.exists():  # only the tables are kept of an input that has moved
                return
            if frame.index is None:
                pixels, place = photo_of(source), "_".join(map(str, source.window or ()))
            else:
                video = video or footage_of(source).frames(frame.index)
                pixels, place = (
                    next(seen.pixels for seen in video if seen.index == frame.index),
                    f"{frame.index + 1:06d}",
                )
            name = f"{safe_stem(path.name)[:MAX_STEM_LETTERS]}_{place}.jpg"
            path = frames_folder / name
            frames_folder.mkdir(parents=True, exist_ok=True)
            save_jpeg(path, pixels)
        group = source.name if source.clip else None
        yield LabelledImage(
            name, name, path, frame.size_px, _credited(frame.animals), group=group, has_unmarked_animals=not is_checked
        )


def _reviewed(store: ReviewedStore, source: Source, index: Index) -> Iterator[tuple[StoredFrame, bool]]:
    for piece in store.pieces(source):
        for frame in piece.frames:
            review = store.review_of(source, piece, frame)
            if review and not review.is_blank:
                counted = frame.animals[frame.animals.scores >= index.threshold]
                boxes = Detections.of(counted.boxes_xywh).with_columns(
                    species=counted.species, attributes=counted.attributes
                )
                yield replace(frame, animals=boxes), review.checked


def _credited(animals: Detections) -> Detections:
    return animals.with_columns(attributes=[{LABELLED_BY: who} for who in animals.attribute(LABELLED_BY, "model")])
