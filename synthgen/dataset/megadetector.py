"""Stored detections in MegaDetector's batch format, which Timelapse and other camera trap programs open."""

import json
from pathlib import Path
from typing import Any

from synthgen import __version__
from synthgen.core.files import atomic_write
from synthgen.dataset.detection_store import Index, Source, StoredFrame
from synthgen.dataset.formats.writing import ExportSummary, corners_in_frame
from synthgen.dataset.review import ReviewedStore

FORMAT_VERSION = "1.5"
ANIMAL = "1"
# Programs expect all three, although a run finds only animals.
DETECTION_CATEGORIES = {ANIMAL: "animal", "2": "person", "3": "vehicle"}
DECIMALS = 5


def write_megadetector(store: ReviewedStore, index: Index, path: Path, summary: ExportSummary) -> None:
    """Every stored detection is written, since those programs apply a threshold of their own."""
    species_ids = {category.name: str(number) for number, category in enumerate(store.categories(index), 1)}
    head = {
        "info": {
            "format_version": FORMAT_VERSION,
            "detector": f"synthgen {__version__} {Path(index.run).name}",
            "detector_metadata": {
                "typical_detection_threshold": index.threshold,
                "conservative_detection_threshold": index.threshold / 2,
            },
        },
        "detection_categories": DETECTION_CATEGORIES,
        "classification_categories": {number: name for name, number in species_ids.items()},
    }
    with atomic_write(path) as partial, partial.open("w") as file:
        file.write(json.dumps(head)[:-1] + ', "images": [')
        for number, source in enumerate(index.sources):
            record = _record(store, source, species_ids)
            file.write(("\n" if number == 0 else ",\n") + json.dumps(record))
            summary.images["unread" if "failure" in record else "read"] += 1
            summary.animals += sum(found["conf"] >= index.threshold for found in record["detections"] or ())
        file.write("\n]}\n")


def _record(store: ReviewedStore, source: Source, species_ids: dict[str, str]) -> dict[str, Any]:
    """A video is one record, whose detections name their frames, counted from 0."""
    indices, detections = [], []
    for frame in store.frames(source):
        indices.append(frame.index)
        when = {"frame_number": frame.index} if source.clip else {}
        detections += [found | when for found in _detections(frame, species_ids)]
    record: dict[str, Any] = {"file": source.name}
    if source.clip:
        record |= {"frame_rate": source.clip.frames_per_s * source.clip.every, "frames_processed": indices}
    return record | ({"detections": detections} if indices else {"detections": None, "failure": "image access failure"})


def _detections(frame: StoredFrame, species_ids: dict[str, str]) -> list[dict[str, Any]]:
    animals = frame.animals.surest_first()
    corners = (corners_in_frame(animals, frame.size_px) / (frame.size_px * 2)).tolist()
    return [
        {
            "category": ANIMAL,
            "conf": score,
            "bbox": [round(side, DECIMALS) for side in (left, top, right - left, bottom - top)],
            "classifications": [[species_ids[species], score]],
        }
        for (left, top, right, bottom), score, species in zip(
            corners, animals.scores.tolist(), animals.species.tolist(), strict=True
        )
        if species in species_ids
    ]
