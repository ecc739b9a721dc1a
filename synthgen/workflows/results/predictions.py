"""The files of `synthgen predict`, from the store: tables, overlays and the review page. No network is run."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.files import fingerprint, patiently
from synthgen.core.output import OutputFolder
from synthgen.dataset.detection_store import Index, Source, StoredFrame, write_index
from synthgen.dataset.events import Triggers, write_event_tables
from synthgen.dataset.prediction_tables import SeenImage, write_prediction_tables
from synthgen.dataset.review import LABELLED_BY, ReviewedStore
from synthgen.jobs.pools import affordable_workers, core_count
from synthgen.media.photos import UnreadablePhoto
from synthgen.media.video import write_video
from synthgen.report.overlay import draw_labels
from synthgen.report.review_page import write_review_page
from synthgen.workflows.results.folder import Steps, problems, tidy
from synthgen.workflows.results.labels import LABELS_FOLDER, write_review_labels
from synthgen.workflows.results.sources import footage_of, photo_of

OVERLAYS_FOLDER = "overlays"
JPEG_QUALITY = 88
DRAWING_BYTES = 1_000_000_000


@dataclass
class SpeciesCount:
    """An animal is in every image that shows it, so `sightings` is no number of individuals."""

    images: int = 0  # that show it
    most_at_once: int = 0
    sightings: int = 0


@dataclass
class Predictions:
    """A summary of the results in `folder`. The frames of a video count as images."""

    folder: Path
    threshold: float
    finished: bool  # not while other shards are at work
    images: int = 0
    species: dict[str, SpeciesCount] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    without_pose: int = 0  # counted animals that were under the threshold when the crops were predicted
    undrawn: list[str] = field(default_factory=list)  # photos that could not be read again for their overlays
    events: int = 0  # of camera traps, the empty ones too
    reviewed: int = 0  # images that a person has decided anything about
    checked: int = 0  # of those, the ones that were searched whole
    reviewed_but_gone: int = 0  # images whose decisions are kept, but that are no longer in the input


def write_predictions(
    output: OutputFolder,
    index: Index,
    on_source: Steps,
    finished: bool = True,
    add_files: Callable[[Path], None] = lambda staging: None,
) -> Predictions:
    store = ReviewedStore.open(output.path)
    categories, triggers = store.categories(index), Triggers()
    summary = Predictions(output.path, index.threshold, finished)
    summary.species = {category.name: SpeciesCount() for category in categories}
    summary.unreadable = [*index.unread, *(line for source in index.sources for line in problems(store, source))]
    info = {"run": index.run, "input": index.input, "threshold": index.threshold, "finished": finished}
    with output.replacing() as staging:
        # Drawn outside the staging folder, so that a stopped command goes on where it was.
        drawn = (
            _draw_overlays(store, index, output.work, on_source, summary.undrawn)
            if index.overlays and finished
            else None
        )
        images = _seen_images(store, index, summary, triggers)
        write_prediction_tables(staging, info, categories, index.skeleton, images, summary.unreadable)
        summary.reviewed_but_gone = max(
            sum(not image.is_blank for image in store.reviews.values()) - summary.reviewed, 0
        )
        if index.command == "predict" and (events := triggers.events(index.event_gap_s)):
            summary.events = len(events)
            write_event_tables(staging, events)
        if summary.reviewed:
            write_review_labels(staging / LABELS_FOLDER, store, index)
        add_files(staging)
        write_review_page(staging, store, index, OVERLAYS_FOLDER)
        write_index(staging, index)
        if drawn and drawn.exists():
            patiently(drawn.rename, staging / OVERLAYS_FOLDER)
    if finished:
        with output.locked():
            tidy(output, index)
    return summary


def shown_animals(frame: StoredFrame, index: Index) -> Detections:
    """Only counted animals have poses, whatever else is stored, so that results do not depend on earlier commands."""
    if not index.crop_tasks:
        return frame.animals
    # COCO's tools want keypoints on every result or on none.
    points = len(index.skeleton.names) if "pose" in index.crop_tasks else 0
    animals = frame.animals.with_columns(keypoints=np.zeros((len(frame.animals), points, 3)))
    return frame.with_crops(animals, animals.scores >= index.threshold)


def _seen_images(store: ReviewedStore, index: Index, summary: Predictions, triggers: Triggers) -> Iterator[SeenImage]:
    """Counts into `summary` and `triggers` as it goes."""
    for source in index.sources:
        for piece in store.pieces(source):
            for frame in piece.frames:
                summary.images += 1
                counted = frame.animals[frame.animals.scores >= index.threshold]
                _count(frame, counted, index, summary)
                triggers.add(source.name, piece.capture, counted.species.tolist(), frame.time_s or 0)
                if (review := store.review_of(source, piece, frame)) and not review.is_blank:
                    summary.reviewed += 1
                    summary.checked += review.checked
                when = piece.capture if frame.index is None else {"frame": frame.index + 1, "time_s": frame.time_s}
                image_id = summary.images if source.image_id is None else source.image_id
                yield SeenImage(image_id, source.name, frame.size_px, when, shown_animals(frame, index))


def _count(frame: StoredFrame, counted: Detections, index: Index, summary: Predictions) -> None:
    for name, species in summary.species.items():
        if here := int((counted.species == name).sum()):
            species.images += 1
            species.sightings += here
            species.most_at_once = max(species.most_at_once, here)
    if index.crop_tasks:
        is_models = np.array([who is None for who in counted.attribute(LABELLED_BY)], bool)
        large = counted.boxes_xywh[is_models & (counted.lengths_px >= MIN_POSED_PX)]
        summary.without_pose += int((frame.crop_rows(large) < 0).sum())


def _draw_overlays(store: ReviewedStore, index: Index, work: Path, on_source: Steps, undrawn: list[str]) -> Path:
    folder = work.absolute() / f"{OVERLAYS_FOLDER}-{fingerprint(ascii(index), ascii(store.reviews))[:16]}"
    scratch = work.absolute() / "drawing"  # a killed command's half-written files stay out of the overlays
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()

    def draw(source: Source) -> None:
        path, frames = folder / source.overlay, store.frames(source)
        if path.exists() or not any(store.frames(source)):
            return
        draft = scratch / f"{fingerprint(ascii(source.overlay))}{path.suffix}"
        if source.clip:
            pairs = zip(frames, footage_of(source).frames(), strict=False)
            write_video(draft, (_drawn(seen.pixels, frame, index) for frame, seen in pairs), source.clip.frames_per_s)
        else:
            try:
                picture = _drawn(photo_of(source), next(frames), index)
            except (UnreadablePhoto, MemoryError):  # its detections are stored, so only the overlay is lost
                undrawn.append(source.name)
                return
            Image.fromarray(picture).save(draft, quality=JPEG_QUALITY)
        path.parent.mkdir(parents=True, exist_ok=True)
        patiently(draft.replace, path)

    executor = ThreadPoolExecutor(affordable_workers(core_count(), DRAWING_BYTES))
    try:
        for _ in executor.map(draw, [source for source in index.sources if not source.clip]):
            on_source()
    finally:
        executor.shutdown(cancel_futures=True)
    # In this thread, where Ctrl-C can stop a long one.
    for source in index.sources:
        if source.clip:
            draw(source)
            on_source()
    return folder


def _drawn(pixels: Pixels, frame: StoredFrame, index: Index) -> Pixels:
    animals = shown_animals(frame, index)
    return draw_labels(pixels, animals[animals.scores >= index.threshold], index.skeleton)
