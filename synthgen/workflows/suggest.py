"""`synthgen suggest`: the photos most worth labelling, with a run's predictions to start from."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.core.tables import escape_formula
from synthgen.dataset.export.cvat import write_cvat
from synthgen.dataset.export.folder import replacing
from synthgen.dataset.export.source import Frame, safe_stem
from synthgen.dataset.labelled import Row
from synthgen.dataset.prediction_tables import RESULTS_FILE
from synthgen.dataset.read_data import load_data
from synthgen.evaluation.doubt import doubt, most_telling, thumbnail
from synthgen.media.folders import files_under
from synthgen.media.photos import PHOTO_SUFFIXES, UnreadablePhoto, read_photo
from synthgen.models.run import Run
from synthgen.workflows.results.predictions import OVERLAYS_FOLDER

TABLE_FILE = "suggestions.csv"


@dataclass(frozen=True)
class Candidate:
    path: Path
    size: Row  # width and height
    animals: list[Row]  # at or above the run's threshold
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
    warn: Callable[[str], None] = lambda message: None,
) -> list[Candidate]:
    run = Run(run_folder)
    run.network("detector")
    files = _photos(photos, output)
    with replacing(output) as folder:
        done = [
            thumbnail(read_photo(data.path_of(image))) for data in map(load_data, labelled) for image in data.images
        ]
        candidates = []
        for number, path in enumerate(files, 1):
            try:
                candidates.append(_candidate(run, path, animal_px))
            except UnreadablePhoto as error:
                warn(f"{error} It is left out.")
            on_progress(number, len(files))
        doubts, thumbnails = np.array([one.doubt for one in candidates]), np.array([c.thumbnail for c in candidates])
        picks = [candidates[index] for index in most_telling(doubts, thumbnails, count, done)] if candidates else []
        if not picks:
            raise UserError(f"every photo in {photos} is unreadable or already labelled.")
        _write(picks, run, photos, folder)
    return picks


def _photos(folder: Path, output: Path) -> list[Path]:
    if folder.resolve().is_relative_to(output.resolve()):
        raise UserError(f"{output} holds the photos. Choose a new or empty folder with -o.")
    # Our own results are often kept among the photos.
    ours = {output.resolve(), *(path.resolve().parent / OVERLAYS_FOLDER for path in folder.rglob(RESULTS_FILE))}
    files = [path for path in files_under(folder, PHOTO_SUFFIXES) if ours.isdisjoint(path.resolve().parents)]
    if not files:
        raise UserError(f"{folder} is not a folder with photos ({' '.join(PHOTO_SUFFIXES)}).")
    return files


def _candidate(run: Run, path: Path, animal_px: float | None) -> Candidate:
    pixels = read_photo(path)
    found = run.predict(pixels, animal_px=animal_px, min_score=0)
    animals = [one for one in found if one["score"] >= run.threshold]
    size = {"width": pixels.shape[1], "height": pixels.shape[0]}
    return Candidate(path, size, animals, doubt(found, run.threshold), thumbnail(pixels))


def _write(picks: list[Candidate], run: Run, photos: Path, folder: Path) -> None:
    # CVAT sorts by name, so the rank comes first.
    frames = [
        Frame("", "", f"{rank:04d}_{safe_stem(one.path)}", one.size, one.animals, one.path)
        for rank, one in enumerate(picks, 1)
    ]
    names = write_cvat(frames, run.categories, run.skeleton, folder)
    with (folder / TABLE_FILE).open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["image", "original", "doubt", "animals"])
        for name, one in zip(names, picks, strict=True):
            table.writerow(
                [name, escape_formula(one.path.relative_to(photos).as_posix()), f"{one.doubt:.3f}", len(one.animals)]
            )
