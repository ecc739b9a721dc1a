"""Tracks as MOTChallenge results and as tables. Frames count from 1 in all of them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from synthgen.core.files import atomic_write
from synthgen.dataset.counts import escape_formula
from synthgen.dataset.footage import Footage
from synthgen.dataset.labelled import Row

BOX_COLUMNS = ("frame", "time_s", "track_id", "species", "x", "y", "width", "height", "score", "filled")
INDIVIDUAL_COLUMNS = ("track_id", "species", "first_frame", "last_frame", "first_s", "last_s", "detections", "score")


def write_mot_results(path: Path, frames: Sequence[Sequence[Row]], footage: Footage) -> None:
    with atomic_write(path) as partial, partial.open("w") as file:
        for index, animals in enumerate(frames):
            for one in animals:
                x, y, width, height = one["bbox"]
                box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"  # pixels count from 1, as in the export
                file.write(f"{footage.number(index)},{one['track_id']},{box},{one['score']:.4f},-1,-1,-1\n")


def write_track_table(path: Path, frames: Sequence[Sequence[Row]], footage: Footage, points: Sequence[str]) -> None:
    """A row for each animal in each frame. `points` names the keypoints."""
    has_views = any("viewpoint" in one for animals in frames for one in animals)
    views = ("viewpoint", "viewpoint_score") * has_views
    point_columns = [f"{name}_{part}" for name in points for part in ("x", "y", "score")]

    def rows() -> Iterator[Sequence[object]]:
        yield *BOX_COLUMNS, *views, *point_columns
        for index, animals in enumerate(frames):
            when = footage.number(index), footage.time_s(index)
            for one in animals:
                box = one["track_id"], one["category"], *one["bbox"], one["score"], int(one["filled"])
                yield *when, *box, *map(one.get, views), *one.get("keypoints", [None] * len(point_columns))

    _write_csv(path, rows())


def write_individuals(path: Path, tracks: Mapping[int, Mapping[int, Row]], footage: Footage) -> None:
    """A row for each track, with its mean score and its commonest viewpoint."""
    rows: list[Sequence[object]] = [(*INDIVIDUAL_COLUMNS, "viewpoint")]
    for track_id, track in tracks.items():
        ends, scores = (min(track), max(track)), [one["score"] for one in track.values() if not one["filled"]]
        views = Counter(one["viewpoint"] for one in track.values() if "viewpoint" in one)
        when = *map(footage.number, ends), *map(footage.time_s, ends)
        seen = len(scores), round(sum(scores) / len(scores), 4), max(views, key=views.__getitem__, default=None)
        rows.append((track_id, track[ends[0]]["category"], *when, *seen))
    _write_csv(path, rows)


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with atomic_write(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(escape_formula, row) for row in rows)
