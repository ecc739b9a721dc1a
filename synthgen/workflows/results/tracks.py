"""The files of `synthgen track`, from the store: tracks, tables, flanks and a video. No network is run."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import MIN_POSED_PX, Detections
from synthgen.core.output import OutputFolder
from synthgen.dataset.detection_store import DetectionStore, Index, StoredFrame, write_index
from synthgen.dataset.track_tables import TableContent, TrackedFrame, TrackTables, track_tables
from synthgen.media.video import write_video
from synthgen.models.tracking.follow import decoded_together
from synthgen.models.tracking.linking import Observation, link
from synthgen.models.tracking.strides import can_measure_strides, noting_strides, why_no_stride
from synthgen.models.tracking.viewpoints import FLANK_AZIMUTHS_DEG, flank_worth
from synthgen.report.overlay import draw_view
from synthgen.workflows.results.folder import Steps, problems, tidy
from synthgen.workflows.results.sources import footage_of

SUMMARY_FILE, VIDEO_FILE, FLANKS_FOLDER = "summary.json", "tracks.mp4", "flanks"
FLANK_MARGIN = 0.1
VIDEO_PX = 640, 1920  # the least and most for the overlay's longer side


@dataclass(frozen=True)
class TrackCounts:
    """A summary of the results in `folder`."""

    folder: Path
    frames: int
    threshold: float
    individuals: dict[str, int]  # tracks, by species
    most_at_once: dict[str, int]  # in any one frame
    unreadable: list[str]
    without_pose: int  # boxes that no track had when the crops were predicted


@dataclass(frozen=True)
class _Flank:
    worth: float
    frame_index: int
    box_xywh: Floats


def linked_frames(store: DetectionStore, index: Index) -> Iterator[Detections]:
    """The tracked boxes of each stored frame."""
    (source,) = index.sources
    first = next(store.frames(source), None)
    if first is None or source.clip is None:
        return iter(())

    def observations() -> Iterator[Observation]:
        return (Observation(frame.animals, motion) for frame, motion in _with_motions(store.frames(source)))

    return link(observations, source.clip.frames_per_s, index.threshold, first.size_px)


def tracked_frames(
    store: DetectionStore, index: Index, on_lacking: Callable[[int], None] = lambda count: None
) -> Iterator[TrackedFrame]:
    """With poses, viewpoints and behaviours. `on_lacking` is told of boxes whose crops were never looked at."""
    (source,) = index.sources
    assert source.clip

    def posed() -> Iterator[TrackedFrame]:
        stored = _with_motions(store.frames(source))
        for (frame, motion), animals in zip(stored, linked_frames(store, index), strict=True):
            assert frame.index is not None and frame.time_s is not None
            wanted = (animals.lengths_px >= MIN_POSED_PX) & bool(index.crop_tasks)
            on_lacking(int((frame.crop_rows(animals.boxes_xywh[wanted]) < 0).sum()))
            animals = frame.with_crops(frame.with_behaviours(animals) if index.has_behaviours else animals, wanted)
            yield TrackedFrame(frame.index + 1, frame.time_s, animals, motion)

    return decoded_together(posed(), index.skeleton, source.clip.frames_per_s)


def _with_motions(frames: Iterable[StoredFrame]) -> Iterator[tuple[StoredFrame, Floats]]:
    """Each with the camera's motion since the one before."""
    motion = None
    for frame in frames:
        yield frame, np.eye(3) if motion is None else motion
        motion = frame.next_motion


def write_tracks(output: OutputFolder, index: Index, on_frame: Steps, finished: bool = True) -> TrackCounts:
    store, (source,) = DetectionStore(output.path), index.sources
    assert source.clip
    flanks: dict[tuple[int, str], _Flank] = {}
    frames_per_s, without_pose = source.clip.frames_per_s, 0
    has_strides = can_measure_strides(index.skeleton)

    def count_lacking(boxes: int) -> None:
        nonlocal without_pose
        without_pose += boxes

    def tabled(tables: TrackTables) -> Iterator[Detections]:
        frames = tracked_frames(store, index, count_lacking)
        for frame in noting_strides(frames, index.skeleton, frames_per_s, tables.add_stride) if has_strides else frames:
            tables.add(frame)
            if index.flanks:
                _note_flanks(flanks, frame.number - 1, frame.animals)
            on_frame()
            yield frame.animals

    content = TableContent(
        index.skeleton.names,
        frames_per_s,
        has_viewpoints="viewpoint" in index.crop_tasks,
        has_behaviours=index.has_behaviours,
        why_no_stride=partial(why_no_stride, frames_per_s) if has_strides else None,
    )
    with output.replacing() as staging:
        with track_tables(staging, content) as tables:
            frames = tabled(tables)
            if index.overlays and finished:
                write_video(staging / VIDEO_FILE, _drawn(frames, index), frames_per_s)
            for _ in frames:
                pass
        if index.flanks and finished:
            _save_flanks(staging / FLANKS_FOLDER, flanks, index)
        names = [category.name for category in index.categories]
        individuals, most = (
            {name: counts[name] for name in names} for counts in (tables.individuals, tables.most_at_once)
        )
        counts = TrackCounts(
            output.path, tables.frames, index.threshold, individuals, most, list(problems(store, source)), without_pose
        )
        rates = {"fps": source.clip.frames_per_s * source.clip.every, "every": source.clip.every}
        info = {"run": index.run, "input": index.input} | rates | {"finished": finished}
        keys = ("frames", "threshold", "individuals", "most_at_once", "unreadable")
        (staging / SUMMARY_FILE).write_text(
            json.dumps({"info": info} | {key: getattr(counts, key) for key in keys}, indent=2)
        )
        write_index(staging, index)
    if finished:
        tidy(output, index)
    return counts


def _drawn(frames: Iterator[Detections], index: Index) -> Iterator[Pixels]:
    footage = footage_of(index.sources[0])
    side_px = int(np.clip(max(footage.size_px), *VIDEO_PX))
    for animals, seen in zip(frames, footage.frames(), strict=False):
        yield draw_view(seen.pixels, animals, index.skeleton, side_px)


def _note_flanks(best: dict[tuple[int, str], _Flank], frame_index: int, animals: Detections) -> None:
    for side in FLANK_AZIMUTHS_DEG:
        for row, worth in enumerate(flank_worth(animals, side).tolist()):
            key = int(animals.track_ids[row]), side
            if worth > (best[key].worth if key in best else 0):
                best[key] = _Flank(worth, frame_index, animals.boxes_xywh[row].copy())


def _save_flanks(folder: Path, flanks: dict[tuple[int, str], _Flank], index: Index) -> None:
    by_frame = defaultdict(list)
    for (track_id, side), flank in flanks.items():
        by_frame[flank.frame_index].append((f"{track_id:04d}_{side}_frame{flank.frame_index + 1}.png", flank.box_xywh))
    folder.mkdir()
    footage = footage_of(index.sources[0])
    for seen in footage.frames(min(by_frame, default=0)):
        for name, box in by_frame.pop(seen.index, ()):
            margin = FLANK_MARGIN * box[2:].max()
            corners = np.clip([box[:2] - margin, box[:2] + box[2:] + margin], 0, footage.size_px)
            left, top, right, bottom = corners.round().astype(int).ravel()
            Image.fromarray(seen.pixels[top:bottom, left:right]).save(folder / name)
        if not by_frame:
            break
