"""Frames in order: a video, a folder of numbered pictures, or a MOTChallenge sequence."""

import configparser
import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.dataset.store import HEADER_FILE
from synthgen.media.folders import OTHER_PHOTO_SUFFIXES, UNREAD_CAUSES
from synthgen.media.photos import PHOTO_SUFFIXES, RAW_SUFFIXES, UnreadablePhoto, photo_size, read_photo
from synthgen.media.video import VIDEO_SUFFIXES, OnLoss, Video, VideoFrame

SEQUENCE_FILE = "seqinfo.ini"
QUOTES = "\"'"


@dataclass(frozen=True)
class Footage:
    path: Path
    size_px: tuple[int, int]
    source_fps: float
    source: Video | tuple[Path, ...]
    every: int = 1
    has_own_times: bool = False  # otherwise they follow from `source_fps`

    @property
    def frames_per_s(self) -> float:
        return self.source_fps / self.every

    @property
    def frame_count(self) -> int:
        """For a video, an estimate."""
        total = self.source.frame_count if isinstance(self.source, Video) else len(self.source)
        return math.ceil(total / self.every)

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,) if isinstance(self.source, Video) else self.source

    def frames(self, start: int = 0, on_loss: OnLoss | None = None) -> Iterator[VideoFrame]:
        """Every `every`th frame whose index in the source is `start` or more. It may be read more than once.

        A frame that cannot be read leaves a gap, and `on_loss` is told.
        """
        if isinstance(self.source, Video):
            for frame in self.source.frames(self.every, start, on_loss):
                yield frame if self.has_own_times else replace(frame, time_s=self._time_s(frame.index))
            return
        for index in range(math.ceil(start / self.every) * self.every, len(self.source), self.every):
            try:
                pixels = read_photo(self.source[index])
            except UnreadablePhoto as error:
                if on_loss:
                    on_loss(str(error))
                continue
            yield VideoFrame(index, self._time_s(index), pixels)

    def _time_s(self, index: int) -> float:
        return round(index / self.source_fps, 6)


def open_footage(path: str | Path, fps: float | None = None, every: int = 1) -> Footage:
    """`fps` replaces the rate and the times that the footage states; a plain folder states none."""
    path = Path(path)
    if fps is not None and not 0 < fps < math.inf:
        raise UserError(f"--fps is {fps}; expected a number above 0.")
    if every < 1:
        raise UserError(f"--every is {every}; expected 1 or more.")
    if not path.is_dir():
        if path.suffix.lower() in PHOTO_SUFFIXES + RAW_SUFFIXES and path.exists():
            raise UserError(f"{path} is one photo. Give a video or a folder of frames, or use `synthgen predict`.")
        video = Video.open(path)
        return Footage(path, video.size_px, fps or video.frames_per_s, video, every, has_own_times=fps is None)
    if (path / HEADER_FILE).is_file() or (path.resolve().parent.parent / HEADER_FILE).is_file():
        raise UserError(
            f"{path} is rendered data. Score it with `synthgen eval`, or get its sequences with "
            "`synthgen export --format mot`."
        )
    folder, stated_fps = _read_sequence(path) if (path / SEQUENCE_FILE).is_file() else (path, None)
    files = _frame_files(folder)
    if not (rate := fps or stated_fps):
        raise UserError(f"{path} does not say how fast its frames were taken. Add --fps, such as --fps 10.")
    return Footage(path, _shared_size(files), rate, tuple(files), every)


def _read_sequence(folder: Path) -> tuple[Path, float]:
    facts = configparser.ConfigParser(interpolation=None)
    try:
        facts.read(folder / SEQUENCE_FILE, encoding="utf-8-sig")
        fps = float(facts.get("Sequence", "frameRate").strip(QUOTES))
    except (configparser.Error, ValueError):
        fps = 0
    if not 0 < fps < math.inf:
        raise UserError(f"{folder / SEQUENCE_FILE}: expected UTF-8 text with [Sequence] and a frameRate above 0.")
    name = facts.get("Sequence", "imDir", fallback="img1").strip(QUOTES)
    if not os.path.isdir(folder / name):  # noqa: PTH112, as `Path.is_dir` raises for a name that is too long
        raise UserError(f"{folder / SEQUENCE_FILE}: imDir is {name[:100]!r}, and there is no such folder beside it.")
    return folder / name, fps


def _frame_files(folder: Path) -> list[Path]:
    shown = [path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir()]
    files = sorted((path for path in shown if path.suffix.lower() in PHOTO_SUFFIXES), key=_counting_order)
    # A camera may keep a raw twin of each frame. Any other file that is left out would shift the times after it.
    stems = {path.stem for path in files}
    for path in sorted(shown):
        if path.suffix.lower() in RAW_SUFFIXES + OTHER_PHOTO_SUFFIXES and path.stem not in stems:
            raise UserError(f"{path}: {UNREAD_CAUSES[path.suffix.lower()]}")
    if not files:
        videos = sorted(path for path in shown if path.suffix.lower() in VIDEO_SUFFIXES)
        mend = f"Give one video at a time, such as {videos[0]}." if videos else "Give a video or a folder of frames."
        raise UserError(f"{folder} holds no frames. {mend}")
    return files


def _shared_size(files: list[Path]) -> tuple[int, int]:
    """A damaged frame has no say: it is named when its turn comes."""
    sizes: dict[tuple[int, int], Path] = {}
    for path in files:
        with suppress(UnreadablePhoto):
            sizes.setdefault(photo_size(path), path)
        if len(sizes) > 1:
            expected, found = ("{} x {}".format(*size) for size in sizes)
            first = next(iter(sizes.values()))
            raise UserError(f"{path} is {found} pixels, but {first.name} is {expected}. Frames must share a size.")
    return next(iter(sizes)) if sizes else photo_size(files[0])


def _counting_order(path: Path) -> list[int | str]:
    """frame2 comes before frame10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", path.name.lower()))]
