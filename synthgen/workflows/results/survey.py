"""The files of `synthgen survey`, from the store: those of `predict`, two maps and a summary. No photo is read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import shapely

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.output import MARKERS, OutputFolder
from synthgen.dataset.detection_store import DetectionStore, Index, Source, WindowGround
from synthgen.dataset.review import ReviewedStore
from synthgen.media.metadata import Capture
from synthgen.survey import landmarks
from synthgen.survey.density import M2_PER_KM2, Density, cut_into_plots, estimate_density
from synthgen.survey.geojson import write_maps
from synthgen.survey.mapping import SurveyMap, map_photos, map_windows
from synthgen.survey.positions import Layout
from synthgen.survey.tags import GivenTags, station_of
from synthgen.survey.ties import neighbours
from synthgen.workflows.results.folder import Steps, problems
from synthgen.workflows.results.predictions import write_predictions

FORMAT_VERSION = 1
SUMMARY_FILE = MARKERS["survey"][0]
LONGEST_SURVEY_S = 3 * 3600


@dataclass
class Survey:
    """A summary of the results in `folder`. The windows of a mosaic count as photos."""

    folder: Path
    threshold: float
    finished: bool  # not while other shards are at work
    photos: int = 0
    registered_photos: int = 0
    area_km2: float = 0.0
    sightings: int = 0
    individuals: int = 0
    unconfirmed: int = 0  # seen in too few of the photos of their place to be counted
    species: dict[str, Density] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Photo:
    """What is kept in memory of a piece."""

    number: int
    source: Source
    size_px: tuple[int, int]
    capture: Capture
    counted: Detections
    window_ground: WindowGround | None


def write_survey(output: OutputFolder, index: Index, on_source: Steps) -> Survey:
    store = ReviewedStore.open(output.path)
    photos = [
        _Photo(
            number,
            source,
            frame.size_px,
            Capture(**piece.capture),
            frame.animals[frame.animals.scores >= index.threshold],
            piece.window_ground,
        )
        for number, source in enumerate(index.sources)
        for piece in store.pieces(source)
        for frame in piece.frames
    ]
    found = _mapped(photos, store, index)
    summary = _summarised(found, [category.name for category in store.categories(index)], output.path, index)
    summary.unreadable = [*index.unread, *(line for source in index.sources for line in problems(store, source))]

    def add_files(staging: Path) -> None:
        write_maps(staging, found, [photo.source.name for photo in photos], [photo.capture.time for photo in photos])
        content = asdict(summary)
        info = {"command": index.command, "run": index.run, "input": index.input}
        info |= {name: content.pop(name) for name in ("threshold", "finished")}
        del content["folder"]
        (staging / SUMMARY_FILE).write_text(
            json.dumps({"info": info, "format_version": FORMAT_VERSION, **content}, indent=1)
        )

    write_predictions(output, index, on_source, add_files=add_files)
    return summary


def _mapped(photos: Sequence[_Photo], store: DetectionStore, index: Index) -> SurveyMap:
    animals = [photo.counted for photo in photos]
    if grounds := [photo.window_ground for photo in photos if photo.window_ground]:
        return map_windows([photo.size_px for photo in photos], grounds, animals)

    def landmarks_of(row: int) -> np.ndarray:
        return landmarks.from_text(next(store.pieces(photos[row].source)).landmarks)

    given = GivenTags(**index.given_tags)
    stations = [station_of(photo.capture, photo.size_px, photo.number, given) for photo in photos]
    return map_photos(stations, animals, landmarks_of)


def _summarised(found: SurveyMap, species: Sequence[str], folder: Path, index: Index) -> Survey:
    covered, layout = shapely.union_all(found.footprints), found.layout
    if covered.is_empty:
        raise UserError(f"{index.input} shows no ground: all of it is blank.")
    plots, counted = cut_into_plots(covered), [animal for animal in found.individuals if animal.is_confirmed]
    return Survey(
        folder=folder,
        threshold=index.threshold,
        finished=True,
        photos=len(layout),
        registered_photos=int(layout.is_registered.sum()),
        area_km2=round(covered.area / M2_PER_KM2, 7),
        sightings=len(found.sightings.photos),
        individuals=len(counted),
        unconfirmed=len(found.individuals) - len(counted),
        species={
            name: estimate_density([animal for animal in counted if animal.species == name], plots) for name in species
        },
        notes=list(_notes(found.layout)),
    )


def _notes(layout: Layout) -> Iterator[str]:
    overlapping = np.unique(neighbours(layout))
    if loose := np.count_nonzero(~layout.is_registered[overlapping]):
        yield (
            f"Photos that overlap others but could not be matched with them: {loose}. "
            "They lie where their tags say, which may be metres off."
        )
    if layout.times_s.max() > LONGEST_SURVEY_S:
        yield (
            f"The photos span {layout.times_s.max() / 3600:.0f} hours, in which animals may go anywhere. "
            "Where flights cover the same ground, survey each on its own."
        )
