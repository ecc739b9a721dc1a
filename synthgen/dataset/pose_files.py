"""Predicted poses as DeepLabCut and SLEAP write their own, for the tools that analyse those."""

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.formats.dlc import SCORER, body_parts, can_write_hdf, write_hdf

# DeepLabCut's table has every track's columns in every frame.
MAX_TABLE_CELLS = 200_000_000


@dataclass(frozen=True)
class PosedFrame:
    files: tuple[Path, ...]  # a video, a photo, or a video's frames in order
    index: int  # among those, from 0
    animals: Detections  # each has a pose


def write_dlc_poses(frames: Sequence[PosedFrame], skeleton: Skeleton, path: Path) -> None:
    """One video's tracks, as a .csv or an .h5 file. Readers count rows, so every frame up to the last has one."""
    names, parts = _track_names(frames), body_parts(skeleton)
    columns, count = {track_id: column for column, track_id in enumerate(names)}, frames[-1].index + 1
    if count * len(names) * len(parts) * 3 > MAX_TABLE_CELLS:
        raise UserError(
            f"{len(names):,} tracks in {count:,} frames are too many for one DeepLabCut table. "
            "Use --format slp, or track shorter parts of the video."
        )
    table = np.full((count, len(names), len(parts), 3), np.nan, np.float32)
    for frame in frames:
        table[frame.index, [columns[track_id] for track_id in frame.animals.track_ids]] = _points(frame.animals)
    levels = {
        "scorer": [SCORER],
        "individuals": list(names.values()),
        "bodyparts": parts,
        "coords": ["x", "y", "likelihood"],
    }
    if path.suffix.lower() == ".csv":
        _write_csv(path, levels, table.reshape(count, -1))
    elif can_write_hdf():
        write_hdf(path, levels, table.reshape(count, -1))
    else:
        raise UserError("An .h5 file needs `pip install pandas tables`. Install them, or name a .csv file.")


def write_sleap_poses(frames: Sequence[PosedFrame], skeleton: Skeleton, path: Path) -> None:
    """Predicted instances. The file names the pictures, and does not hold them."""
    import sleap_io

    theirs = sleap_io.Skeleton(list(skeleton.names), list(skeleton.edges), list(skeleton.flip_pairs))
    tracks = {track_id: sleap_io.Track(name) for track_id, name in _track_names(frames).items()}
    videos, labelled = {}, []
    for frame in frames:
        if frame.files[0] not in videos:
            names = list(map(str, frame.files))
            videos[frame.files[0]] = sleap_io.Video(names if len(names) > 1 else names[0], open_backend=False)
        rows = zip(_points(frame.animals), frame.animals.scores.tolist(), frame.animals.track_ids.tolist(), strict=True)
        instances = [
            sleap_io.PredictedInstance.from_numpy(points[:, :2], theirs, points[:, 2], score, tracks.get(track_id))
            for points, score, track_id in rows
        ]
        labelled.append(sleap_io.LabeledFrame(videos[frame.files[0]], frame.index, instances))
    labels = sleap_io.Labels(labelled, list(videos.values()), [theirs], list(tracks.values()))
    sleap_io.save_slp(labels, str(path), verbose=False)


def _track_names(frames: Iterable[PosedFrame]) -> dict[int, str]:
    """By id, such as `track7`."""
    ids = {track_id for frame in frames for track_id in frame.animals.track_ids.tolist()}
    return {track_id: f"track{track_id}" for track_id in sorted(ids - {0})}


def _points(animals: Detections) -> Floats:
    """Both tools put a pixel's centre at whole numbers."""
    return np.where(animals.keypoints[..., 2:] > 0, animals.keypoints - [0.5, 0.5, 0], np.nan)


def _write_csv(path: Path, levels: dict[str, list[str]], table: Floats) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        for level, names in zip(levels, np.meshgrid(*levels.values(), indexing="ij"), strict=True):
            writer.writerow([level, *names.ravel()])
        for index, row in enumerate(table):
            writer.writerow([index, *("" if math.isnan(value) else round(value, 3) for value in row.tolist())])
