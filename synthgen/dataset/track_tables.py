"""Tracks as MOTChallenge results and as tables, written as a stream. Frames count from 1 in all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from synthgen.core.detections import AnimalDict, Detections
from synthgen.core.tables import WriteRow, csv_writer

MOT_FILE, TABLE_FILE, INDIVIDUALS_FILE = "tracks.txt", "tracks.csv", "individuals.csv"
BOX_COLUMNS = ("frame", "time_s", "track_id", "species", "x", "y", "width", "height", "score", "filled")
VIEW_COLUMNS = ("viewpoint", "viewpoint_score", "azimuth_deg")
INDIVIDUAL_COLUMNS = ("track_id", "species", "first_frame", "last_frame", "first_s", "last_s", "detections", "score")


@dataclass(frozen=True)
class TrackedFrame:
    number: int
    time_s: float
    animals: Detections


@dataclass
class _Individual:
    species: str
    first: tuple[int, float]  # the frame and its time
    last: tuple[int, float]
    detections: int = 0
    score_sum: float = 0.0
    viewpoints: Counter[str] = field(default_factory=Counter)


class TrackTables:
    def __init__(self, mot: IO[str], write_row: WriteRow, points: Sequence[str], has_viewpoints: bool) -> None:
        self.frames, self.most_at_once = 0, Counter[str]()
        self._mot, self._write_row, self._tracks = mot, write_row, dict[int, _Individual]()
        self._view_columns = VIEW_COLUMNS if has_viewpoints else ()
        self._no_pose = [None] * 3 * len(points)
        write_row(
            (*BOX_COLUMNS, *self._view_columns, *(f"{name}_{part}" for name in points for part in ("x", "y", "score")))
        )

    @property
    def individuals(self) -> Counter[str]:
        return Counter(track.species for track in self._tracks.values())

    def add(self, frame: TrackedFrame) -> None:
        self.frames += 1
        self.most_at_once |= Counter(frame.animals.species.tolist())
        when = frame.number, frame.time_s
        for animal in frame.animals.to_dicts():
            x, y, width, height = animal["bbox"]
            box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"  # pixels count from 1, as in the export
            self._mot.write(f"{frame.number},{animal['track_id']},{box},{animal['score']:.4f},-1,-1,-1\n")
            cells = animal["track_id"], animal["category"], *animal["bbox"], animal["score"], int(animal["filled"])
            self._write_row(
                (*when, *cells, *map(animal.get, self._view_columns), *animal.get("keypoints", self._no_pose))
            )
            self._note(animal, when)

    def write_individuals(self, write_row: WriteRow) -> None:
        """A row for each track, with its mean score and its commonest viewpoint."""
        write_row((*INDIVIDUAL_COLUMNS, "viewpoint"))
        for track_id, track in sorted(self._tracks.items()):
            frames, times_s = zip(track.first, track.last, strict=True)
            viewpoint = max(track.viewpoints, key=track.viewpoints.__getitem__, default=None)
            score = round(track.score_sum / track.detections, 4)
            write_row((track_id, track.species, *frames, *times_s, track.detections, score, viewpoint))

    def _note(self, animal: AnimalDict, when: tuple[int, float]) -> None:
        if animal["track_id"] not in self._tracks:
            self._tracks[animal["track_id"]] = _Individual(animal["category"], when, when)
        track = self._tracks[animal["track_id"]]
        track.last = when
        if not animal["filled"]:
            track.detections += 1
            track.score_sum += animal["score"]
        if "viewpoint" in animal:
            track.viewpoints[animal["viewpoint"]] += 1


@contextmanager
def track_tables(folder: Path, points: Sequence[str], has_viewpoints: bool) -> Iterator[TrackTables]:
    """`points` names the keypoints."""
    with (folder / MOT_FILE).open("w") as mot, csv_writer(folder / TABLE_FILE) as write_row:
        tables = TrackTables(mot, write_row, points, has_viewpoints)
        yield tables
    with csv_writer(folder / INDIVIDUALS_FILE) as write_row:
        tables.write_individuals(write_row)
