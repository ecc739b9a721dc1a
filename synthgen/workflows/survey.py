"""`synthgen survey`: each animal once, on a map, from a drone's overlapping photos or from an orthomosaic."""

from dataclasses import asdict, replace
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import PathLike, fingerprint
from synthgen.dataset.detection_store import KEY_LENGTH, DetectionStore, Index, Source
from synthgen.dataset.labels import NO_SKELETON, Category
from synthgen.dataset.review import reviewed_threshold
from synthgen.jobs.shards import WHOLE_JOB, Shard, parse_shard
from synthgen.media.metadata import read_capture
from synthgen.media.photos import UnreadablePhoto, photo_size
from synthgen.models.run import Run
from synthgen.survey.tags import GivenTags, Unplaceable, station_of
from synthgen.workflows.results.detecting import StoreFiller, Workers, load_networks, request_key
from synthgen.workflows.results.folder import (
    OnNotice,
    OnProgress,
    Steps,
    check_options,
    claim_results,
    log_notice,
)
from synthgen.workflows.results.pieces import DetectionJob
from synthgen.workflows.results.sources import media_sources, printable
from synthgen.workflows.results.survey import Survey, write_survey

TIFF_SUFFIXES = (".tif", ".tiff")


def survey(
    run: Run,
    source: PathLike,
    output: PathLike,
    *,
    height_m: float | None = None,
    fov_deg: float | None = None,
    sensor_width_mm: float | None = None,
    heading: float | str | None = None,
    pitch_deg: float | None = None,
    interval_s: float | None = None,
    animal_px: float | None = None,
    threshold: float | None = None,
    overlays: bool | None = None,
    overwrite: bool = False,
    shard: str | Shard = WHOLE_JOB,
    workers: int | None = None,
    ray_address: str | None = None,
    ray_device: str = "auto",
    on_progress: OnProgress = lambda done, total: None,
    on_notice: OnNotice = log_notice,
) -> Survey:
    """The options from `height_m` to `interval_s` replace the photos' tags. Changing them detects nothing again."""
    check_options(threshold=threshold, animal_px=animal_px, workers=workers)
    given = GivenTags(height_m, fov_deg, sensor_width_mm, heading, pitch_deg, interval_s)
    source, shard = Path(source), parse_shard(shard)
    if not source.exists():
        raise UserError(f"{source}: there is no such file or folder.")
    if threshold is None:
        threshold = reviewed_threshold(Path(output), run.folder)
    job = DetectionJob(animal_px, (), run.threshold if threshold is None else threshold, with_ground=True)
    request = request_key(run, job)
    windows = _windows(source, request)
    if windows and given != GivenTags():
        raise UserError(f"{source} is a map already, so the options that replace a photo's tags do not apply to it.")
    sources, unread = (windows, []) if windows else _placeable_photos(source, request, given)
    load_networks(run, job)
    index = Index(
        command="survey",
        run=str(run.folder.resolve()),
        input=str(source.resolve()),
        threshold=job.threshold,
        categories=tuple(Category(number, name, NO_SKELETON) for number, name in enumerate(run.result_categories, 1)),
        skeleton=NO_SKELETON,
        sources=tuple(sources),
        crop_tasks=(),
        overlays=bool(windows) if overlays is None else overlays,  # a browser cannot show a window of a GeoTIFF
        unread=tuple(unread),
        given_tags=asdict(given),
    )
    for line in unread:
        on_notice(f"{line} It is left out.")

    with claim_results(Path(output), index, overwrite, shard) as folder:
        store = DetectionStore(folder.path)
        step = Steps(len(sources[shard[0] :: shard[1]]) + (len(sources) if index.overlays else 0), on_progress)
        filler = StoreFiller(run, job, store, index, Workers(ray_device, workers, ray_address), step, on_notice)
        if not filler.fill(folder, shard):
            return Survey(folder.path, index.threshold, finished=False)
        return write_survey(folder, index, step)


def _windows(path: Path, request: str) -> list[Source]:
    """Empty unless it is an orthomosaic."""
    if not (path.is_file() and path.suffix.lower() in TIFF_SUFFIXES):
        return []
    from synthgen.survey.orthomosaic import windows_of

    (whole,), _ = media_sources(path, 1, request)
    return [
        replace(
            whole,
            name=f"{whole.name} at {window[0]}, {window[1]}",
            key=fingerprint(whole.key, str(window))[:KEY_LENGTH],
            overlay=f"x{window[0]}_y{window[1]}.jpg",
            window=window,
        )
        for window in windows_of(path)
    ]


def _placeable_photos(path: Path, request: str, given: GivenTags) -> tuple[list[Source], list[str]]:
    """And a line for each file that is left out. Tags are read now, so that a missing one costs no detecting."""
    sources, unread = media_sources(path, 1, request)
    photos, unplaced = list[Source](), list[str]()
    for source in sources:
        if source.clip:
            unread.append(f"{source.name}: a video has no position for each frame. Count in it with `synthgen track`.")
            continue
        try:
            station_of(read_capture(Path(source.path)), photo_size(Path(source.path)), len(photos), given)
            photos.append(source)
        except UnreadablePhoto as error:
            unread.append(printable(str(error)))
        except Unplaceable as error:
            unplaced.append(f"{source.name} {error}")
    if not photos:
        raise UserError(f"No photo in {path} can be placed on a map. {next(iter(unplaced + unread), '')}".strip())
    return photos, unread + unplaced
