"""Stored detections in MegaDetector's batch format, which Timelapse and other camera trap programs open."""

import json
from pathlib import Path
from typing import Any

from synthgen import __version__
from synthgen.core.files import atomic_write
from synthgen.dataset.detection_store import Index, Source, StoredFrame
from synthgen.dataset.formats.writing import ExportSummary, corners_in_frame
from synthgen.dataset.prediction_tables import JsonList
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
            file.write("\n" if number == 0 else ",\n")
            indices = [frame.index for frame in store.frames(source)]
            summary.images["read" if indices else "unread"] += 1
            file.write(json.dumps(_record(source, indices))[:-1] + ', "detections": ')
            if not indices:
                file.write("null}")
                continue
            detections = JsonList(file)
            for frame in store.frames(source):
                when = {"frame_number": frame.index} if source.clip else {}
                detections.extend([found | when for found in _detections(frame, species_ids)])
                summary.animals += int((frame.animals.scores >= index.threshold).sum())
            file.write("]}")
        file.write("\n]}\n")


def _record(source: Source, frame_indices: list[int | None]) -> dict[str, Any]:
    """All but the detections. A video is one record, and its frames count from 0."""
    record: dict[str, Any] = {"file": source.name}
    if source.clip:
        record |= {"frame_rate": source.clip.frames_per_s * source.clip.every, "frames_processed": frame_indices}
    return record if frame_indices else record | {"failure": "image access failure"}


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
