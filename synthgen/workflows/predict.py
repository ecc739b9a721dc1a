"""`synthgen predict`: COCO results, overlays and counts for photos, videos or labelled data."""

from dataclasses import replace
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike
from synthgen.dataset.detection_store import EVENT_GAP_S, DetectionStore, Index, estimated_pieces
from synthgen.dataset.formats import check_map_is_used, is_data, read_data
from synthgen.dataset.labels import NO_SKELETON, Category, LabelledData
from synthgen.dataset.review import reviewed_threshold
from synthgen.jobs.shards import WHOLE_JOB, Shard, parse_shard
from synthgen.models.label_map import LabelMap
from synthgen.models.picture_kinds import unfamiliar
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
from synthgen.workflows.results.pieces import DetectionJob
from synthgen.workflows.results.predictions import Predictions, write_predictions
from synthgen.workflows.results.sources import labelled_sources, media_sources


def predict(
    run: Run,
    source: PathLike,
    output: PathLike,
    *,
    given_boxes: bool = False,
    boxes_only: bool = False,
    masks: bool = False,
    animal_px: float | None = None,
    threshold: float | None = None,
    every: int = 1,
    event_gap_s: float | None = None,
    keypoint_map: PathLike | None = None,
    overlays: bool = True,
    overwrite: bool = False,
    shard: str | Shard = WHOLE_JOB,
    workers: int | None = None,
    ray_address: str | None = None,
    ray_device: str = "auto",
    on_progress: OnProgress = lambda done, total: None,
    on_notice: OnNotice = log_notice,
) -> Predictions:
    """A file that cannot be read is named and gets no row, since a count of 0 would be wrong."""
    check_options(threshold=threshold, animal_px=animal_px, every=every, event_gap=event_gap_s, workers=workers)
    source, shard = Path(source), parse_shard(shard)
    if given_boxes and boxes_only and not masks:
        raise UserError("With both --given-boxes and --boxes-only there is nothing to predict. Leave one out.")
    data = _labels_in(source, given_boxes, Path(keypoint_map) if keypoint_map else None)
    if threshold is None:
        threshold = reviewed_threshold(Path(output), run.folder)
    threshold = run.threshold if threshold is None else threshold
    crop_tasks = () if boxes_only else run.crop_tasks
    job = DetectionJob(animal_px, crop_tasks, threshold, given_boxes, masks, labels=data and data.with_images([]))
    load_networks(run, job)
    index = replace(_index(run, job, source, data, every, overlays), event_gap_s=event_gap_s or EVENT_GAP_S)
    for line in (*(data.notes if data else ()), *(f"{line} It is left out." for line in index.unread)):
        on_notice(line)
    photos = [Path(source.path) for source in index.sources if not source.clip]
    if not given_boxes and (warning := unfamiliar(run.models["detector"], photos)):
        on_notice(warning)

    with claim_results(Path(output), index, overwrite, shard) as folder:
        store = DetectionStore(folder.path)
        pieces = len(range(shard[0], sum(map(estimated_pieces, index.sources)), shard[1]))
        step = Steps(pieces + (len(index.sources) if overlays else 0), on_progress)
        labelled = {image.id: image for image in data.images} if data else {}
        filler = StoreFiller(
            run, job, store, index, Workers(ray_device, workers, ray_address), step, on_notice, labelled
        )
        try:
            is_complete = filler.fill(folder, shard)
        except KeyboardInterrupt:
            if shard == WHOLE_JOB and not stated_info(folder).get("finished"):  # a long survey shows what it has
                write_predictions(folder, index, step, finished=False)
            raise
        if not is_complete:
            return Predictions(folder.path, threshold, finished=False)
        return write_predictions(folder, index, step)


def _labels_in(source: Path, given_boxes: bool, keypoint_map: Path | None) -> LabelledData | None:
    if not source.exists():
        raise UserError(f"{source}: there is no such file or folder.")
    if is_data(source, given_boxes):
        data = read_data(source, keypoint_map)
        if keypoint_map:
            check_map_is_used(keypoint_map, [data])
        return data
    if given_boxes or keypoint_map:
        option = "--given-boxes" if given_boxes else "--keypoint-map"
        raise UserError(f"{option} needs labelled input, such as a COCO JSON, and {source} has no labels.")
    return None


def _index(run: Run, job: DetectionJob, source: Path, data: LabelledData | None, every: int, overlays: bool) -> Index:
    unread: list[str] = []
    if data:
        label_map = LabelMap.between(run, data)
        if not job.given_boxes:
            label_map.refuse_ambiguous_species()
        categories, skeleton = label_map.categories, label_map.skeleton
        sources = labelled_sources(data, job.given_boxes, request_key(run, job))
    else:
        skeleton = run.skeleton or NO_SKELETON
        categories = tuple(Category(number, name, skeleton) for number, name in enumerate(run.result_categories, 1))
        sources, unread = media_sources(source, every, request_key(run, job))
    return Index(
        command="predict",
        run=str(run.folder.resolve()),
        input=str(source.resolve()),
        threshold=job.threshold,
        categories=categories,
        skeleton=skeleton,
        sources=tuple(sources),
        crop_tasks=job.crop_tasks,
        overlays=overlays,
        unread=tuple(unread),
    )
