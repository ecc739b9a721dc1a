"""The files of `synthgen predict`, from the store: counts, COCO results and overlays. No network is run."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.files import fingerprint
from synthgen.core.output import OutputFolder
from synthgen.dataset.detection_store import DetectionStore, Index, Source, StoredFrame, write_index
from synthgen.dataset.prediction_tables import SeenImage, write_prediction_tables
from synthgen.jobs.pools import affordable_workers, core_count
from synthgen.media.photos import read_photo
from synthgen.media.video import write_video
from synthgen.report.overlay import draw_labels
from synthgen.workflows.results.folder import Steps, problems, tidy
from synthgen.workflows.results.sources import footage_of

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


def write_predictions(output: OutputFolder, index: Index, on_source: Steps, finished: bool = True) -> Predictions:
    store = DetectionStore(output.path)
    summary = Predictions(output.path, index.threshold, finished)
    summary.species = {category.name: SpeciesCount() for category in index.categories}
    summary.unreadable = [*index.unread, *(line for source in index.sources for line in problems(store, source))]
    info = {"run": index.run, "input": index.input, "threshold": index.threshold, "finished": finished}
    with output.replacing() as staging:
        # Drawn outside the staging folder, so that a stopped command goes on where it was.
        drawn = _draw_overlays(store, index, output.work, on_source) if index.overlays and finished else None
        images = _seen_images(store, index, summary)
        write_prediction_tables(staging, info, index.categories, index.skeleton, images, summary.unreadable)
        write_index(staging, index)
        if drawn and drawn.exists():
            drawn.rename(staging / OVERLAYS_FOLDER)
    if finished:
        with output.locked():
            tidy(output, index)
    return summary


def _shown(frame: StoredFrame, index: Index) -> Detections:
    """Only counted animals have poses, whatever else is stored, so that results do not depend on earlier commands."""
    if not index.crop_tasks:
        return frame.animals
    # COCO's tools want keypoints on every result or on none.
    points = len(index.skeleton.names) if "pose" in index.crop_tasks else 0
    animals = frame.animals.with_columns(keypoints=np.zeros((len(frame.animals), points, 3)))
    return frame.with_crops(animals, animals.scores >= index.threshold)


def _seen_images(store: DetectionStore, index: Index, summary: Predictions) -> Iterator[SeenImage]:
    """Counts into `summary` as it goes."""
    for source in index.sources:
        for piece in store.pieces(source):
            for frame in piece.frames:
                summary.images += 1
                _count(frame, index, summary)
                when = piece.capture if frame.index is None else {"frame": frame.index + 1, "time_s": frame.time_s}
                image_id = summary.images if source.image_id is None else source.image_id
                yield SeenImage(image_id, source.name, frame.size_px, when, _shown(frame, index))


def _count(frame: StoredFrame, index: Index, summary: Predictions) -> None:
    counted = frame.animals[frame.animals.scores >= index.threshold]
    for name, species in summary.species.items():
        if here := int((counted.species == name).sum()):
            species.images += 1
            species.sightings += here
            species.most_at_once = max(species.most_at_once, here)
    if index.crop_tasks:
        large = counted.boxes_xywh[counted.lengths_px >= MIN_POSED_PX]
        summary.without_pose += int((frame.crop_rows(large) < 0).sum())


def _draw_overlays(store: DetectionStore, index: Index, work: Path, on_source: Steps) -> Path:
    folder = work.absolute() / f"{OVERLAYS_FOLDER}-{fingerprint(ascii(index))[:16]}"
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
            picture = _drawn(read_photo(Path(source.path)), next(frames), index)
            Image.fromarray(picture).save(draft, quality=JPEG_QUALITY)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)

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
    animals = _shown(frame, index)
    return draw_labels(pixels, animals[animals.scores >= index.threshold], index.skeleton)
