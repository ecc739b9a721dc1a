"""Scored detections on disk, stored as they are made. Counts, tracks and overlays are all derived from them.

A piece is one photo, or a few frames of a video. Its file appears whole or not at all, under a name that stands for
the model and the picture, so any later command that would make the same piece finds it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import Floats, from_plain, to_plain
from synthgen.core.detections import COLUMNS, Detections
from synthgen.core.errors import UserError
from synthgen.core.files import PARTIAL_PREFIX, atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.labels import Category

FORMAT_VERSION = 1
STORE_FOLDER = "detections"
INDEX_FILE = f"{STORE_FOLDER}/index.json"
FRAMES_PER_PIECE = 10
KEY_LENGTH = 24
EVENT_GAP_S = 60.0  # a longer pause between a camera trap's photos starts a new event
PIECE_NAME = re.compile(rf"([0-9a-f]{{{KEY_LENGTH}}})-(\d+)\.json")
# What the models that look at a crop add to its box.
CROP_COLUMNS = (
    *("keypoints", "keypoint_peaks", "attributes"),
    *("viewpoints", "viewpoint_scores", "viewpoint_probabilities", "azimuths_deg"),
)

Window = tuple[int, int, int, int]  # left, top, width and height, in pixels


@dataclass(frozen=True)
class VideoTiming:
    frames_per_s: float  # of the frames that are looked at
    frame_count: int  # of those; a video's container only estimates it
    every: int
    given_fps: float | None


@dataclass(frozen=True)
class Source:
    """One photo, video, folder of frames, or window of an orthomosaic."""

    name: str  # as the results show it
    path: str
    file_bytes: int
    key: str  # changes with the file, the model, and any option that changes a detection
    overlay: str  # its overlay's name
    clip: VideoTiming | None = None
    image_id: int | str | None = None  # in labelled input
    window: Window | None = None


@dataclass(frozen=True)
class Index:
    """What one folder of results was made from."""

    command: str
    run: str
    input: str
    threshold: float
    categories: tuple[Category, ...]
    skeleton: Skeleton  # of the stored keypoints
    sources: tuple[Source, ...]
    crop_tasks: tuple[str, ...]
    overlays: bool
    flanks: bool = False
    has_behaviours: bool = False
    unread: tuple[str, ...] = ()  # files that were passed over, each with the cause
    event_gap_s: float = EVENT_GAP_S
    given_tags: dict[str, Any] = field(default_factory=dict)  # in a survey, those that replace the photos' own


@dataclass(frozen=True)
class StoredFrame:
    size_px: tuple[int, int]
    animals: Detections  # boxes, species and scores, down to low scores
    crops: Detections = field(default_factory=Detections.of)  # every box that poses and viewpoints were predicted for
    index: int | None = None  # in a video, from 0
    time_s: float | None = None
    next_motion: Floats | None = None  # (3, 3), from this frame's pixels to the next one's
    judged: Detections = field(default_factory=Detections.of)  # the tracked boxes, with their behaviours

    def crop_rows(self, boxes_xywh: Floats) -> np.ndarray:
        """Each box's row in `crops`, or -1."""
        return _rows_among(self.crops, boxes_xywh)

    def with_behaviours(self, animals: Detections) -> Detections:
        rows = _rows_among(self.judged, animals.boxes_xywh)
        names, scores = np.append(self.judged.behaviours, ""), np.append(self.judged.behaviour_scores, np.nan)
        return animals.with_columns(behaviours=names[rows], behaviour_scores=scores[rows])

    def with_crops(self, animals: Detections, wanted: np.ndarray) -> Detections:
        """`animals`, of which the `wanted` get the poses and viewpoints that are stored for their boxes."""
        rows = self.crop_rows(animals.boxes_xywh)
        known = wanted & (rows >= 0)
        if not known.any():
            return animals
        columns = {name: getattr(self.crops, name)[rows[known]] for name in CROP_COLUMNS}
        pairs = zip(animals.attributes[known], columns["attributes"], strict=True)
        columns["attributes"] = [own | (added or {}) if own else added for own, added in pairs]
        return animals.with_rows(known, animals[known].with_columns(**columns))


@dataclass(frozen=True)
class WindowGround:
    corners_deg: list[list[float]]  # longitude and latitude, from the top left corner down and round
    outline_px: str  # WKT of the part that shows ground, and is no other window's to count


@dataclass(frozen=True)
class Piece:
    frames: tuple[StoredFrame, ...]
    is_last: bool = True
    capture: dict[str, Any] = field(default_factory=dict)  # a photo's time, place and camera
    problem: str | None = None  # why it could not be read
    landmarks: str = ""  # by which a survey matches this photo with its neighbours
    window_ground: WindowGround | None = None


@dataclass(frozen=True)
class DetectionStore:
    results: Path  # the folder that holds it

    def read(self, source: Source, number: int) -> Piece | None:
        """None if it is absent or damaged, so that it is made again."""
        try:
            stored = json.loads(self._path(source, number).read_bytes())
            stored["window_ground"] = from_plain(WindowGround, stored.get("window_ground"))
            return Piece(**stored | {"frames": tuple(map(_decoded_frame, stored["frames"]))})
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def write(self, source: Source, number: int, piece: Piece) -> None:
        content = vars(piece) | {"frames": [_encoded_frame(frame) for frame in piece.frames]}
        content["window_ground"] = to_plain(piece.window_ground)
        self._path(source, number).parent.mkdir(exist_ok=True)
        with atomic_write(self._path(source, number)) as partial:
            partial.write_text(json.dumps(content, separators=(",", ":")))

    def expected(self, source: Source) -> Iterator[tuple[int, Piece | None]]:
        """Each piece's number, and the piece if it is stored. A video may be shorter or longer than it says."""
        for number in count():
            piece = self.read(source, number)
            yield number, piece
            if piece.is_last if piece else number + 1 >= estimated_pieces(source):
                return

    def pieces(self, source: Source) -> Iterator[Piece]:
        """Up to the first that is missing."""
        for _, piece in self.expected(source):
            if piece is None:
                return
            yield piece

    def frames(self, source: Source) -> Iterator[StoredFrame]:
        return (frame for piece in self.pieces(source) for frame in piece.frames)

    def is_complete(self, index: Index) -> bool:
        return all(piece is not None for source in index.sources for _, piece in self.expected(source))

    def keep_only(self, index: Index) -> None:
        lengths = {source.key: sum(1 for _ in self.pieces(source)) if source.clip else 1 for source in index.sources}
        for path in (self.results / STORE_FOLDER).glob("*"):
            match = PIECE_NAME.fullmatch(path.name)
            if path.name.startswith(PARTIAL_PREFIX) or (match and int(match[2]) >= lengths.get(match[1], 0)):
                path.unlink(missing_ok=True)

    def _path(self, source: Source, number: int) -> Path:
        return self.results / STORE_FOLDER / f"{source.key}-{number:06d}.json"


def estimated_pieces(source: Source) -> int:
    return max(-(-source.clip.frame_count // FRAMES_PER_PIECE), 1) if source.clip else 1


def write_index(results: Path, index: Index) -> None:
    (results / STORE_FOLDER).mkdir(exist_ok=True)
    (results / INDEX_FILE).write_text(json.dumps({"format_version": FORMAT_VERSION} | asdict(index)))


def read_index(results: Path) -> Index:
    path = results / INDEX_FILE
    if not path.is_file():
        cause = f"it has no {INDEX_FILE}" if results.exists() else "there is no such folder"
        raise UserError(
            f"{results} holds no stored detections: {cause}. Give one that `predict`, `track` or `survey` wrote."
        )
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format_version")) > FORMAT_VERSION:
            raise UserError(f"{path} has format version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade it.")
        index: Index = from_plain(Index, stored)
        # A folder may come from someone else, and must not choose where files are written.
        if all(_is_inside(source.overlay) and source.key.isalnum() for source in index.sources):
            return index
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise UserError(f"{path} is damaged. Run the command that made {results} again; it detects nothing twice.")


def _rows_among(stored: Detections, boxes_xywh: Floats) -> np.ndarray:
    rows = {tuple(box): row for row, box in enumerate(stored.boxes_xywh.tolist())}
    return np.array([rows.get(tuple(box), -1) for box in boxes_xywh.tolist()], int)


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _encoded_frame(frame: StoredFrame) -> dict[str, Any]:
    tables = {name: _encoded(getattr(frame, name)) for name in ("animals", "crops", "judged")}
    return {name: to_plain(value) for name, value in vars(frame).items() if name not in tables} | tables


def _decoded_frame(stored: dict[str, Any]) -> StoredFrame:
    animals, crops, judged = (Detections.of(**stored[name]) for name in ("animals", "crops", "judged"))
    motion = None if stored["next_motion"] is None else np.array(stored["next_motion"])
    return StoredFrame(tuple(stored["size_px"]), animals, crops, stored["index"], stored["time_s"], motion, judged)


def _encoded(animals: Detections) -> dict[str, Any]:
    """Only the columns that say anything."""
    unknown = Detections.of(np.full_like(animals.boxes_xywh, np.nan))
    return {
        name: getattr(animals, name).tolist()
        for name, (kind, _, _) in COLUMNS.items()
        if len(animals) and not np.array_equal(getattr(animals, name), getattr(unknown, name), equal_nan=kind is float)
    }
