"""`synthgen suggest`: the photos most worth labelling, with a run's predictions to start from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.errors import UserError
from synthgen.core.output import claim
from synthgen.core.tables import csv_writer
from synthgen.dataset.formats import read_data
from synthgen.dataset.formats.cvat import write_for_correcting
from synthgen.dataset.formats.writing import safe_stem
from synthgen.dataset.labels import NO_SKELETON, Category, LabelledData, LabelledImage
from synthgen.evaluation.doubt import doubt, most_telling, thumbnail
from synthgen.media.folders import find_media
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.models.run import Run

TABLE_FILE = "suggestions.csv"

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Candidate:
    path: Path
    size_px: tuple[int, int]
    animals: Detections  # at or above the run's threshold
    doubt: float
    thumbnail: Floats


def suggest(
    run_folder: Path,
    photos: Path,
    output: Path,
    count: int,
    *,
    labelled: Sequence[Path] = (),
    animal_px: float | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Warn = lambda message: None,
) -> list[Candidate]:
    run = Run(run_folder)
    run.network("detector")
    files = _photos(photos, output, warn)
    with claim(output, "suggest", exclusive=True) as claimed:
        claimed.refuse_losses()
        done = [picture for path in labelled for picture in _thumbnails(read_data(path), warn)]
        candidates = []
        for number, path in enumerate(files, 1):
            try:
                candidates.append(_candidate(run, path, animal_px))
            except UnreadablePhoto as error:
                warn(f"{error} It is left out.")
            on_progress(number, len(files))
        doubts = np.array([candidate.doubt for candidate in candidates])
        thumbnails = np.array([candidate.thumbnail for candidate in candidates])
        picks = [candidates[index] for index in most_telling(doubts, thumbnails, count, done)] if candidates else []
        if not picks:
            raise UserError(f"every photo in {photos} is unreadable or already labelled.")
        with claimed.replacing() as folder:
            _write(picks, run, photos, folder)
    return picks


def _photos(folder: Path, output: Path, warn: Warn) -> list[Path]:
    if folder.resolve().is_relative_to(output.resolve()):
        raise UserError(f"{output} holds the photos. Choose a new or empty folder with -o.")
    media = find_media(folder)
    for line in (*media.unread, *(f"{video}: only photos are suggested, not videos." for video in media.videos)):
        warn(line)
    if not media.photos:
        raise UserError(f"{folder} is not a folder with photos.")
    return media.photos


def _thumbnails(data: LabelledData, warn: Warn) -> list[Floats]:
    for note in data.notes:
        warn(note)
    thumbnails = []
    for image in data.images:
        try:
            thumbnails.append(thumbnail(read_photo(image.path)))
        except UnreadablePhoto as error:
            warn(f"{error} It is left out.")
    return thumbnails


def _candidate(run: Run, path: Path, animal_px: float | None) -> Candidate:
    pixels = read_photo(path)
    found = run.detect(pixels, animal_px, min_score=0)
    is_kept = found.scores >= run.threshold
    if run.skeleton:
        is_posed = is_kept & (found.lengths_px >= MIN_POSED_PX)
        unposed = found.with_columns(keypoints=np.zeros((len(found), len(run.skeleton.names), 3)))
        found = unposed.with_rows(is_posed, run.predict_crops(pixels, found[is_posed], ["pose"]))
    size_px = pixels.shape[1], pixels.shape[0]
    return Candidate(path, size_px, found[is_kept], doubt(found, run.threshold), thumbnail(pixels))


def _write(picks: list[Candidate], run: Run, photos: Path, folder: Path) -> None:
    # CVAT sorts by name, so the rank comes first.
    images = [
        LabelledImage(rank, f"{rank:04d}_{safe_stem(pick.path.name)}", pick.path, pick.size_px, pick.animals)
        for rank, pick in enumerate(picks, 1)
    ]
    skeleton = run.skeleton or NO_SKELETON
    categories = tuple(Category(number, name, skeleton) for number, name in enumerate(run.result_categories, 1))
    names = write_for_correcting(LabelledData(photos, categories, images), folder)
    with csv_writer(folder / TABLE_FILE) as write_row:
        write_row(["image", "original", "doubt", "animals"])
        for name, pick in zip(names, picks, strict=True):
            write_row([name, pick.path.relative_to(photos).as_posix(), f"{pick.doubt:.3f}", len(pick.animals)])
