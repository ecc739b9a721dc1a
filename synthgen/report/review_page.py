"""review.html: the stored detections, for a person to check. The browser cuts the crops, so no picture is read here."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from synthgen.dataset.detection_store import Index, Source
from synthgen.dataset.review import FORMAT_VERSION, ReviewedStore, decisions_about, detections_id, picture_id
from synthgen.media.photos import UnreadablePhoto, is_plain_upright
from synthgen.report.page import write_page

PAGE_FILE = "review.html"
MAP_FILES = {"individuals": "animals.geojson", "footprints": "footprints.geojson"}
LOWEST_SCORE = 0.05  # under it are very many boxes, and hardly an animal


def write_review_page(folder: Path, store: ReviewedStore, index: Index, overlays_folder: str) -> None:
    """With a map, if `folder` holds a survey's."""
    lowest_score = min(LOWEST_SCORE, index.threshold)
    species = [category.name for category in store.categories(index)]
    settings = {"format_version": FORMAT_VERSION, "run": index.run, "input": index.input, "species": species}
    sources = (
        (
            {"name": source.name, "addresses": _addresses(source, index.overlays, overlays_folder)},
            _images(store, source, species, lowest_score),
        )
        for source in index.sources
    )
    layers = {
        name: json.loads((folder / file).read_bytes())["features"]
        for name, file in MAP_FILES.items()
        if (folder / file).exists()
    }
    write_page(
        folder / PAGE_FILE,
        "review/page.html",
        title=f"Review of {os.fsencode(Path(index.input).name).decode(errors='replace')}",
        settings=settings | {"threshold": index.threshold, "lowest_score": lowest_score},
        sources=sources,
        survey=layers or None,
    )


def _addresses(source: Source, has_overlay: bool, overlays_folder: str) -> list[str]:
    """Where a browser may find the picture, the best first. An overlay moves with the page, but is drawn on."""
    overlay = [f"{overlays_folder}/{quote(os.fsencode(source.overlay))}"] if has_overlay else []
    path = Path(source.path).absolute()
    return [path.as_uri(), *overlay] if not (source.clip or source.window) and _browser_shows(path) else overlay


def _browser_shows(path: Path) -> bool:
    """As `read_photo` does: upright, and in the same contrast."""
    if path.suffix.lower() in (".jpg", ".jpeg"):
        return True
    with suppress(UnreadablePhoto):
        return path.suffix.lower() == ".png" and is_plain_upright(path)
    return False


def _images(store: ReviewedStore, source: Source, species: list[str], lowest_score: float) -> Iterator[dict[str, Any]]:
    for number, (piece, frame) in enumerate(store.as_detected(source)):
        animals, review = frame.animals, store.review_of(source, piece, frame)
        image: dict[str, Any] = {"size": frame.size_px, "detections": detections_id(animals)}
        image["picture"] = picture_id(source, piece, frame)
        if source.clip and frame.index is not None:
            image |= {"frame": frame.index + 1, "overlay_s": round((number + 0.5) / source.clip.frames_per_s, 4)}
        is_shown = (animals.scores >= lowest_score) & np.isin(animals.species, species)
        if review:
            decisions = decisions_about(animals, review)
            is_shown[[decision.row for decision in decisions if decision.row is not None]] = True
            image["review"] = review.model_copy(update={"decisions": decisions}).model_dump(
                include={"checked", "changed_ms", "decisions"}
            )
        boxes, scores, names = animals.boxes_xywh.tolist(), animals.scores.tolist(), animals.species.tolist()
        yield image | {
            "rows": [[row, boxes[row], scores[row], names[row]] for row in np.flatnonzero(is_shown).tolist()]
        }
