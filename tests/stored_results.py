"""Folders of results whose detections are chosen by the test, and reviews of them."""

import csv
import json
from dataclasses import asdict

import numpy as np
from click.testing import CliRunner
from PIL import ExifTags, Image

import synthgen
from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.dataset.detection_store import DetectionStore, Index, Piece, StoredFrame, read_index, write_index
from synthgen.dataset.labels import NO_SKELETON, Category
from synthgen.dataset.review import ReviewedStore, detections_id, picture_id
from synthgen.media.metadata import read_capture
from synthgen.workflows.results.sources import footage_of, media_sources

SIZE = (320, 240)
COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]


def herd(*scores, species="deer"):
    """In a row, where `picture` paints them."""
    return Detections.of([[20 + 70 * n, 40, 40, 30] for n in range(len(scores))], scores=scores, species=species)


def picture(colours=COLOURS):
    pixels = np.full((*SIZE[::-1], 3), 90, np.uint8)
    for n, colour in enumerate(colours):
        pixels[40:70, 20 + 70 * n : 60 + 70 * n] = colour
    return pixels


def save_photo(path, time=None, serial=None):
    exif = Image.Exif()
    tags = {ExifTags.Base.DateTimeOriginal: time and f"2024:05:01 {time}", ExifTags.Base.BodySerialNumber: serial}
    exif[ExifTags.IFD.Exif] = {tag: value for tag, value in tags.items() if value}
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture()).save(path, exif=exif)


def results(photos, folder, found, species=("deer", "fox"), overlays=True):
    """What `predict` writes at a threshold of 0.5. `found` has each file's detections, or a list for a short video."""
    sources, _ = media_sources(photos, 1, "a request")
    categories = tuple(Category(number, name) for number, name in enumerate(species, 1))
    folder.mkdir(exist_ok=True)
    (folder / ".synthgen-predict.work").mkdir(exist_ok=True)
    write_index(
        folder, Index("predict", "/run", str(photos), 0.5, categories, NO_SKELETON, tuple(sources), (), overlays)
    )
    for source in sources:
        animals = found.get(source.name, herd())
        if animals is None:
            piece = Piece((), problem=f"{source.name}: this is damaged.")
        elif source.clip:
            pairs = zip(animals, footage_of(source).frames(), strict=True)
            piece = Piece(tuple(StoredFrame(SIZE, here, index=seen.index, time_s=seen.time_s) for here, seen in pairs))
        else:
            capture = {key: value for key, value in asdict(read_capture(photos / source.name)).items() if value}
            piece = Piece((StoredFrame(SIZE, animals),), capture=capture)
        DetectionStore(folder).write(source, 0, piece)
    synthgen.recount(folder, overwrite=True)
    return folder


def review_file(folder, path, entries, threshold=0.5):
    """By name, or (name, frame index): whether it is checked, and each (verdict, species, row or box)."""
    index, images = read_index(folder), []
    for source in index.sources:
        for piece, frame in ReviewedStore(folder).as_detected(source):
            if entry := entries.get((source.name, frame.index) if source.clip else source.name):
                decisions = [
                    {"verdict": verdict, "species": species}
                    | (
                        {"bbox": at}
                        if verdict == "added"
                        else {"row": at, "bbox": frame.animals.boxes_xywh[at].tolist()}
                    )
                    for verdict, species, at in entry[1]
                ]
                ids = {"picture": picture_id(source, piece, frame), "detections": detections_id(frame.animals)}
                images.append({"image": source.name, "checked": entry[0], "decisions": decisions} | ids)
    path.write_text(json.dumps({"format_version": 1, "run": index.run, "threshold": threshold, "images": images}))
    return path


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def counted(folder):
    rows = table(folder / "counts.csv")
    return [(row["image"], row["species"], int(row["count"])) for row in rows if row["count"] != "0"]
