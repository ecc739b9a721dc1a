"""Tracks as MOTChallenge results and as tables, written as a stream. Frames count from 1 in all of them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.behaviours import BEHAVIOURS
from synthgen.core.detections import MIN_POSED_PX, AnimalDict, Detections
from synthgen.core.tables import WriteRow, csv_writer

MOT_FILE, TABLE_FILE, INDIVIDUALS_FILE = "tracks.txt", "tracks.csv", "individuals.csv"
STRIDES_FILE, BUDGET_FILE = "strides.csv", "time_budget.csv"
BOX_COLUMNS = ("frame", "time_s", "track_id", "species", "x", "y", "width", "height", "score", "filled")
VIEW_COLUMNS = ("viewpoint", "viewpoint_score", "azimuth_deg")
INDIVIDUAL_COLUMNS = ("track_id", "species", "first_frame", "last_frame", "first_s", "last_s", "detections", "score")
BEHAVIOUR_COLUMNS = ("behaviour", "behaviour_score", "behaviour_note")
STRIDE_COLUMNS = (
    *("track_id", "foot", "footfall_s", "lift_off_s"),
    *("duration_s", "length_body_lengths", "duty_factor", "note"),
)
STILL = f"not seen to move; under {MIN_POSED_PX} px, grazing, standing and lying look alike"
NOT_JUDGED = "not judged: run `synthgen track` with this threshold"


@dataclass(frozen=True)
class TrackedFrame:
    number: int
    time_s: float
    animals: Detections
    motion: Floats  # (3, 3), from the pixels of the frame before to this one's


@dataclass(frozen=True)
class Stride:
    """From one footfall to that foot's next. A measure that the video cannot support is None, and a note says why."""

    track_id: int
    foot: str
    footfall_s: float
    duration_s: float | None = None
    length: float | None = None  # in lengths of the body, from the nose to the base of the tail
    duty_factor: float | None = None  # the share of the duration for which the foot is on the ground
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableContent:
    points: Sequence[str]  # the keypoints' names
    frames_per_s: float
    has_viewpoints: bool = False
    has_behaviours: bool = False
    why_no_stride: Callable[[bool], str] | None = None  # given whether a track has poses; None for no strides


@dataclass
class _Individual:
    species: str
    first: tuple[int, float]  # the frame and its time
    last: tuple[int, float]
    detections: int = 0
    score_sum: float = 0.0
    has_pose: bool = False
    viewpoints: Counter[str] = field(default_factory=Counter)
    behaviours_s: dict[str, float] = field(default_factory=lambda: dict.fromkeys((*BEHAVIOURS, ""), 0.0))


class TrackTables:
    def __init__(self, content: TableContent, mot: IO[str], write_row: WriteRow, write_stride: WriteRow) -> None:
        self.frames, self.most_at_once = 0, Counter[str]()
        self._content, self._mot, self._write_row, self._write_stride = content, mot, write_row, write_stride
        self._tracks, self._striding, self._time_s = dict[int, _Individual](), set[int](), -math.inf
        self._view_columns = VIEW_COLUMNS if content.has_viewpoints else ()
        self._behaviour_columns = BEHAVIOUR_COLUMNS if content.has_behaviours else ()
        self._no_pose = [None] * 3 * len(content.points)
        point_columns = (f"{name}_{part}" for name in content.points for part in ("x", "y", "score"))
        write_row((*BOX_COLUMNS, *self._view_columns, *self._behaviour_columns, *point_columns))
        write_stride(STRIDE_COLUMNS)

    @property
    def individuals(self) -> Counter[str]:
        return Counter(track.species for track in self._tracks.values())

    def add(self, frame: TrackedFrame) -> None:
        # A frame stands for the time since the one before, since a video's rate may vary.
        lasts_s = frame.time_s - self._time_s if self.frames else 1 / self._content.frames_per_s
        self.frames, self._time_s = self.frames + 1, frame.time_s
        self.most_at_once |= Counter(frame.animals.species.tolist())
        when = frame.number, frame.time_s
        for animal, is_judged in zip(
            frame.animals.to_dicts(), np.isfinite(frame.animals.behaviour_scores), strict=True
        ):
            x, y, width, height = animal["bbox"]
            box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"  # pixels count from 1, as in the export
            self._mot.write(f"{frame.number},{animal['track_id']},{box},{animal['score']:.4f},-1,-1,-1\n")
            cells = animal["track_id"], animal["category"], *animal["bbox"], animal["score"], int(animal["filled"])
            told = {**animal, "behaviour_note": None if "behaviour" in animal else STILL if is_judged else NOT_JUDGED}
            answers = map(told.get, (*self._view_columns, *self._behaviour_columns))
            self._write_row((*when, *cells, *answers, *animal.get("keypoints", self._no_pose)))
            self._note(animal, when, lasts_s)

    def add_stride(self, stride: Stride) -> None:
        self._striding.add(stride.track_id)
        stance_s = stride.duration_s * stride.duty_factor if stride.duration_s and stride.duty_factor else None
        lift_off_s = None if stance_s is None else stride.footfall_s + stance_s
        measures = stride.footfall_s, lift_off_s, stride.duration_s, stride.length, stride.duty_factor
        self._write_stride((stride.track_id, stride.foot, *map(_rounded, measures), "; ".join(stride.notes)))

    def write_tracks_without_strides(self, why: Callable[[bool], str]) -> None:
        for track_id in sorted(self._tracks.keys() - self._striding):
            self._write_stride((track_id, *[None] * (len(STRIDE_COLUMNS) - 2), why(self._tracks[track_id].has_pose)))

    def write_individuals(self, write_row: WriteRow) -> None:
        """A row for each track, with its mean score and its commonest viewpoint."""
        write_row((*INDIVIDUAL_COLUMNS, "viewpoint"))
        for track_id, track in sorted(self._tracks.items()):
            frames, times_s = zip(track.first, track.last, strict=True)
            viewpoint = max(track.viewpoints, key=track.viewpoints.__getitem__, default=None)
            score = round(track.score_sum / track.detections, 4)
            write_row((track_id, track.species, *frames, *times_s, track.detections, score, viewpoint))

    def write_time_budget(self, write_row: WriteRow) -> None:
        """A row for each track: the seconds in each behaviour, and their shares of the time that it was seen."""
        names = (*BEHAVIOURS, "unknown")
        write_row(("track_id", "species", "seen_s", *(f"{name}_{unit}" for unit in ("s", "share") for name in names)))
        for track_id, track in sorted(self._tracks.items()):
            times_s = list(track.behaviours_s.values())
            shares = (time_s / max(sum(times_s), 1e-9) for time_s in times_s)
            write_row((track_id, track.species, *map(_rounded, (sum(times_s), *times_s, *shares))))

    def _note(self, animal: AnimalDict, when: tuple[int, float], lasts_s: float) -> None:
        if animal["track_id"] not in self._tracks:
            self._tracks[animal["track_id"]] = _Individual(animal["category"], when, when)
        track = self._tracks[animal["track_id"]]
        track.last = when
        track.has_pose |= "keypoints" in animal
        track.behaviours_s[animal.get("behaviour", "")] += lasts_s
        if not animal["filled"]:
            track.detections += 1
            track.score_sum += animal["score"]
        if "viewpoint" in animal:
            track.viewpoints[animal["viewpoint"]] += 1


@contextmanager
def track_tables(folder: Path, content: TableContent) -> Iterator[TrackTables]:
    strides = csv_writer(folder / STRIDES_FILE) if content.why_no_stride else nullcontext(lambda row: None)
    with (folder / MOT_FILE).open("w") as mot, csv_writer(folder / TABLE_FILE) as write_row, strides as write_stride:
        tables = TrackTables(content, mot, write_row, write_stride)
        yield tables
        if content.why_no_stride:
            tables.write_tracks_without_strides(content.why_no_stride)
    with csv_writer(folder / INDIVIDUALS_FILE) as write_row:
        tables.write_individuals(write_row)
    if content.has_behaviours:
        with csv_writer(folder / BUDGET_FILE) as write_row:
            tables.write_time_budget(write_row)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)
