"""`synthgen track`: tracks, tables, a count and an overlay video for one piece of footage."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.dataset.detection_store import DetectionStore, Index, estimated_pieces
from synthgen.dataset.footage import open_footage
from synthgen.dataset.labels import NO_SKELETON, Category
from synthgen.models.behaviour.network import with_behaviours
from synthgen.models.run import Run
from synthgen.workflows.results.detecting import StoreFiller, Workers, load_networks, request_key
from synthgen.workflows.results.folder import (
    OnNotice,
    OnProgress,
    Steps,
    check_options,
    claim_results,
    log_notice,
    stated_info,
)
from synthgen.workflows.results.pieces import DetectionJob, PieceTask, uncropped
from synthgen.workflows.results.sources import footage_source
from synthgen.workflows.results.tracks import TrackCounts, linked_frames, tracked_frames, write_tracks


def track(
    run: Run,
    source: PathLike,
    output: PathLike,
    *,
    fps: float | None = None,
    every: int = 1,
    animal_px: float | None = None,
    threshold: float | None = None,
    boxes_only: bool = False,
    flanks: bool = False,
    video: bool = True,
    overwrite: bool = False,
    on_progress: OnProgress = lambda done, total: None,
    on_notice: OnNotice = log_notice,
) -> TrackCounts:
    """Follow and count the animals in a video or a folder of frames, as `synthgen track` does."""
    check_options(threshold=threshold, animal_px=animal_px, every=every)
    footage = open_footage(Path(source), fps, every)
    if flanks and boxes_only:
        raise UserError("--flanks needs viewpoints, which --boxes-only leaves out. Choose one of them.")
    if flanks:
        run.network("viewpoint")
    threshold = run.threshold if threshold is None else threshold
    job = DetectionJob(animal_px, () if boxes_only else run.crop_tasks, threshold, with_motion=True)
    load_networks(run, job)
    has_behaviours = "behaviour" in run.models and "pose" in job.crop_tasks
    if has_behaviours:
        run.network("behaviour")
    index = Index(
        command="track",
        run=str(run.folder.resolve()),
        input=str(Path(source).resolve()),
        threshold=threshold,
        categories=tuple(Category(number, name) for number, name in enumerate(run.result_categories, 1)),
        skeleton=run.skeleton if run.skeleton and not boxes_only else NO_SKELETON,
        sources=(footage_source(footage, footage.path.name, request_key(run, job), fps),),
        crop_tasks=job.crop_tasks,
        overlays=video,
        flanks=flanks,
        has_behaviours=has_behaviours,
    )
    pieces = estimated_pieces(index.sources[0])
    with claim_results(Path(output), index, overwrite) as folder:
        step = Steps(pieces * (2 if job.crop_tasks else 1), on_progress)
        filler = StoreFiller(run, job, DetectionStore(folder.path), index, Workers(), step, on_notice)
        try:
            # Crops wait for the tracks, which smooth boxes, add some and drop others.
            replace(filler, job=replace(job, crop_tasks=())).detect()
            if job.crop_tasks:
                filler.make(_crop_tasks(filler))
            if has_behaviours:
                _store_behaviours(run, filler.store, index, footage.frames_per_s)
        except KeyboardInterrupt:
            if not stated_info(folder).get("finished"):  # a long survey shows what it has
                write_tracks(folder, index, Steps(0, on_progress), finished=False)
            raise
        return write_tracks(folder, index, Steps(footage.frame_count, on_progress))


def _crop_tasks(filler: StoreFiller) -> Iterator[PieceTask]:
    (source,), frames = filler.index.sources, linked_frames(filler.store, filler.index)
    for number, piece in enumerate(filler.store.pieces(source)):
        tracked = list(islice(frames, len(piece.frames)))
        if any(
            len(uncropped(frame, filler.job, animals)) for frame, animals in zip(piece.frames, tracked, strict=True)
        ):
            yield PieceTask(source, number, piece, tracked=tracked)
        else:
            filler.on_piece()


def _store_behaviours(run: Run, store: DetectionStore, index: Index, frames_per_s: float) -> None:
    """So that `recount` and `export` have them without a network."""
    (source,) = index.sources
    judged = (
        Detections.of(animals.boxes_xywh, behaviours=animals.behaviours, behaviour_scores=animals.behaviour_scores)
        for animals in (frame.animals for frame in with_behaviours(run, tracked_frames(store, index), frames_per_s))
    )
    for number, piece in enumerate(store.pieces(source)):
        frames = tuple(replace(frame, judged=next(judged)) for frame in piece.frames)
        store.write(source, number, replace(piece, frames=frames))
