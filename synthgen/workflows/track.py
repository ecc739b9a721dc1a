"""`synthgen track`: tracks, tables, a count and an overlay video for one piece of footage."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.core.files import OS_METADATA, atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.footage import Footage, open_footage
from synthgen.dataset.labelled import Row
from synthgen.dataset.track_tables import write_individuals, write_mot_results, write_track_table
from synthgen.media.video import write_video
from synthgen.models.classifier import best_flanks
from synthgen.models.run import CROP_TASKS, Run
from synthgen.models.tracking.follow import describe_tracks, watch
from synthgen.models.tracking.linking import Look, by_track, link
from synthgen.report.overlay import MIN_CAPTION_PX, draw_view
from synthgen.workflows.predict import MIN_DRAWN_CONFIDENCE

SUMMARY_FILE, MOT_FILE, TABLE_FILE, INDIVIDUALS_FILE = "summary.json", "tracks.txt", "tracks.csv", "individuals.csv"
VIDEO_FILE, FLANKS_FOLDER = "tracks.mp4", "flanks"
FLANK_NAME = re.compile(r"\d+_(left|right)_frame\d+\.png")
FLANK_MARGIN = 0.1
VIDEO_PX = 640, 1920  # the least and most for the overlay's longer side

Frames = list[list[Row]]


@dataclass(frozen=True)
class Options:
    fps: float | None = None
    every: int = 1
    animal_px: float | None = None
    threshold: float | None = None
    boxes_only: bool = False
    flanks: bool = False
    video: bool = True
    overwrite: bool = False


@dataclass(frozen=True)
class Census:
    frames: int
    threshold: float
    individuals: dict[str, int]  # tracks, by species
    most_at_once: dict[str, int]  # in any one frame


def track(
    run_folder: Path,
    source: Path,
    output: Path,
    options: Options = Options(),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda message: None,
) -> Census:
    run, footage = Run(run_folder), open_footage(source, options.fps, options.every)
    if options.flanks and options.boxes_only:
        raise UserError("--flanks needs viewpoints, which --boxes-only leaves out. Choose one of them.")
    tasks = [task for task in CROP_TASKS if task in run.models and not options.boxes_only]
    for task in ["detector", *tasks, *["viewpoint"] * options.flanks]:
        run.network(task)
    threshold = run.threshold if options.threshold is None else options.threshold
    info: Row = {"run": str(run_folder.resolve()), "input": str(source.resolve())}
    has_results = _claim(output, info, options.overwrite)
    skeleton = run.skeleton if "pose" in tasks else None
    steps, total = 0, footage.frame_count * (1 + bool(tasks) + options.video)

    def step() -> None:
        nonlocal steps
        steps += 1
        on_progress(steps, total)

    def write(frames: Frames, finished: bool) -> Census:
        census = _census(frames, run.categories, threshold)
        write_mot_results(output / MOT_FILE, frames, footage)
        write_track_table(output / TABLE_FILE, frames, footage, skeleton.names if skeleton else ())
        write_individuals(output / INDIVIDUALS_FILE, by_track(frames), footage)
        rates = {"fps": footage.source_fps, "every": footage.every}
        _write_summary(output, {"info": info | rates | {"finished": finished}} | asdict(census))
        return census

    looks: list[Look] = []
    try:
        for look in watch(run, footage, threshold, options.animal_px):
            looks.append(look)
            step()
        frames = link(looks, footage.frames_per_s, threshold, footage.size_px)
        describe_tracks(run, footage, frames, tasks, step)
    except BaseException:
        if looks and not has_results:  # a long survey that is stopped keeps what it has
            write(link(looks, footage.frames_per_s, threshold, footage.size_px), finished=False)
        raise
    if len(frames) < 0.9 * footage.frame_count - 1:
        warn(f"{source} may be cut short: {len(frames)} of about {footage.frame_count} frames could be read.")
    _remove_pictures(output)
    census = write(frames, finished=True)
    if options.flanks:
        _save_flanks(output / FLANKS_FOLDER, frames, footage)
    if options.video:
        write_video(output / VIDEO_FILE, _drawn(frames, footage, skeleton, step), footage.frames_per_s)
    return census


def _census(frames: Frames, species: tuple[str, ...], threshold: float) -> Census:
    individuals = Counter({one["track_id"]: one["category"] for animals in frames for one in animals}.values())
    most: Counter[str] = Counter()
    for animals in frames:
        most |= Counter(one["category"] for one in animals)
    return Census(len(frames), threshold, *({name: counts[name] for name in species} for counts in (individuals, most)))


def _drawn(frames: Frames, footage: Footage, skeleton: Skeleton | None, step: Callable[[], None]) -> Iterator[Pixels]:
    side_px = int(np.clip(max(footage.size_px), *VIDEO_PX))
    several = len({one["category"] for animals in frames for one in animals}) > 1
    for animals, pixels in zip(frames, (frame.pixels for frame in footage.frames()), strict=False):
        shown = []
        for one in animals:
            points = np.reshape(one.get("keypoints", []), (-1, 3))
            is_large = max(one["bbox"][2:]) * side_px / max(footage.size_px) >= MIN_CAPTION_PX
            words = [one["category"] * several, one.get("viewpoint", "")] * is_large
            caption = " ".join(filter(None, [str(one["track_id"]), *words]))
            shown.append(one | {"caption": caption, "keypoints": points * (points[:, 2:] >= MIN_DRAWN_CONFIDENCE)})
        yield draw_view(pixels, shown, skeleton, side_px)
        step()


def _save_flanks(folder: Path, frames: Frames, footage: Footage) -> None:
    wanted: dict[int, list[tuple[Row, str]]] = defaultdict(list)
    for rows in by_track(frames).values():
        seen = [(index, one) for index, one in rows.items() if not one["filled"]]
        for side, best in best_flanks([one for _, one in seen]).items():
            wanted[seen[best][0]].append((seen[best][1], side))
    folder.mkdir(exist_ok=True)
    for index, pixels in zip(
        range(max(wanted, default=-1) + 1), (frame.pixels for frame in footage.frames()), strict=False
    ):
        for one, side in wanted.get(index, ()):
            box = np.array(one["bbox"])
            margin = FLANK_MARGIN * box[2:].max()
            corners = np.clip([box[:2] - margin, box[:2] + box[2:] + margin], 0, footage.size_px)
            left, top, right, bottom = corners.round().astype(int).ravel()
            name = f"{one['track_id']:04d}_{side}_frame{footage.number(index)}.png"
            Image.fromarray(pixels[top:bottom, left:right]).save(folder / name)


def _claim(output: Path, info: Row, overwrite: bool) -> bool:
    """Whether the folder holds finished tracks. Unasked, only those of the same run and input are ever replaced."""
    if output.is_file():
        raise UserError(f"{output} is a file. Choose a new or empty folder with -o.")
    names = sorted(path.name for path in output.glob("*") if path.name not in OS_METADATA)
    if not names:
        output.mkdir(parents=True, exist_ok=True)
        _write_summary(output, {"info": info | {"finished": False}})
        return False
    try:
        summary = json.loads((output / SUMMARY_FILE).read_bytes())
        earlier = {key: summary["info"][key] for key in info}
        finished = bool(summary["info"]["finished"])
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(
            f"{output} holds other files, such as {names[0]}. Choose a new or empty folder with -o."
        ) from None
    if Path(info["input"]) in (output.resolve() / VIDEO_FILE, output.resolve() / FLANKS_FOLDER):
        raise UserError(f"The input is among the results in {output}, which would be replaced. Choose another folder.")
    if earlier != info and "individuals" in summary and not overwrite:
        raise UserError(
            f"{output} holds the tracks of {earlier['run']} for {earlier['input']}. "
            "Choose another folder with -o, or add --overwrite."
        )
    return finished


def _remove_pictures(output: Path) -> None:
    """Those of an earlier call would show other ids than the new tables."""
    (output / VIDEO_FILE).unlink(missing_ok=True)
    for path in list((output / FLANKS_FOLDER).glob("*.png")):
        if FLANK_NAME.fullmatch(path.name):
            path.unlink()


def _write_summary(output: Path, summary: Row) -> None:
    with atomic_write(output / SUMMARY_FILE) as partial:
        partial.write_text(json.dumps(summary, indent=2))
