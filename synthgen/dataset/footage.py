"""Frames in order: a video, a folder of numbered pictures, or a MOTChallenge sequence."""

import configparser
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.dataset.store import HEADER_FILE
from synthgen.media.photos import PHOTO_SUFFIXES, VIDEO_SUFFIXES, Video, photo_size, read_photo

SEQUENCE_FILE = "seqinfo.ini"


@dataclass(frozen=True)
class Footage:
    path: Path
    size_px: tuple[int, int]
    source_fps: float
    source_frames: int  # for a video, its container's estimate
    files: tuple[Path, ...] = ()  # none for a video
    every: int = 1

    @property
    def frames_per_s(self) -> float:
        return self.source_fps / self.every

    @property
    def frame_count(self) -> int:
        return math.ceil(self.source_frames / self.every)

    def number(self, index: int) -> int:
        """Where the frame at `index` of `frames()` is in the source, counted from 1."""
        return index * self.every + 1

    def time_s(self, index: int) -> float:
        return round(index / self.frames_per_s, 3)

    def frames(self) -> Iterator[Pixels]:
        """Every `every`th frame, from the first. It may be read more than once."""
        if self.files:
            return map(read_photo, self.files[:: self.every])
        return (pixels for _, pixels in Video(self.path, self.source_fps, self.source_frames).frames(self.every))


def open_footage(path: Path, fps: float | None = None, every: int = 1) -> Footage:
    """`fps` replaces the rate that the footage states; a plain folder states none."""
    if fps is not None and not 0 < fps < math.inf:
        raise UserError(f"--fps is {fps}; expected a number above 0.")
    if not path.is_dir():
        if path.suffix.lower() in PHOTO_SUFFIXES and path.exists():
            raise UserError(f"{path} is one photo. Give a video or a folder of frames, or use `synthgen predict`.")
        video = Video.open(path)
        _, first = next(video.frames())
        return Footage(
            path, (first.shape[1], first.shape[0]), fps or video.frames_per_s, video.frame_count, every=every
        )
    if (path / HEADER_FILE).is_file() or (path.resolve().parent.parent / HEADER_FILE).is_file():
        raise UserError(
            f"{path} is rendered data. Score it with `synthgen eval`, or get its sequences with "
            "`synthgen export --format mot`."
        )
    folder, stated_fps = _read_sequence(path) if (path / SEQUENCE_FILE).is_file() else (path, None)
    files = _frame_files(folder)
    if not (rate := fps or stated_fps):
        raise UserError(f"{path} does not say how fast its frames were taken. Add --fps, such as --fps 10.")
    return Footage(path, photo_size(files[0]), rate, len(files), tuple(files), every)


def _read_sequence(folder: Path) -> tuple[Path, float]:
    facts = configparser.ConfigParser(interpolation=None)
    try:
        facts.read(folder / SEQUENCE_FILE, encoding="utf-8-sig")
        fps = facts.getfloat("Sequence", "frameRate")
    except (configparser.Error, ValueError):
        fps = 0
    if not 0 < fps < math.inf:
        raise UserError(f"{folder / SEQUENCE_FILE}: expected UTF-8 text with [Sequence] and a frameRate above 0.")
    return folder / facts.get("Sequence", "imDir", fallback="img1"), fps


def _frame_files(folder: Path) -> list[Path]:
    shown = [path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir()]
    files = sorted((path for path in shown if path.suffix.lower() in PHOTO_SUFFIXES), key=_counting_order)
    if not files:
        videos = sorted(path for path in shown if path.suffix.lower() in VIDEO_SUFFIXES)
        mend = f"Give one video at a time, such as {videos[0]}." if videos else "Give a video or a folder of frames."
        raise UserError(f"{folder} holds no frames. {mend}")
    first = photo_size(files[0])
    for path in files[1:]:
        if (size := photo_size(path)) != first:
            found, expected = "{} x {}".format(*size), "{} x {}".format(*first)
            raise UserError(f"{path} is {found} pixels, but {files[0].name} is {expected}. Frames must share a size.")
    return files


def _counting_order(path: Path) -> list[int | str]:
    """frame2 comes before frame10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", path.name.lower()))]
