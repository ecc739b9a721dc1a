"""Listing the photos and videos of an input as the store knows them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.core.files import fingerprint
from synthgen.dataset.detection_store import FORMAT_VERSION, KEY_LENGTH, Index, Source, VideoTiming
from synthgen.dataset.footage import Footage, open_footage
from synthgen.dataset.labels import LabelledData
from synthgen.media.folders import Media, find_media
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.media.video import VIDEO_SUFFIXES

MAX_NAME_BYTES = 255


def media_sources(path: Path, every: int, request: str) -> tuple[list[Source], list[str]]:
    """The sources, and a line for each file that cannot be one. `request` stands for the model and its options."""
    if path.is_dir():
        root, media = path, find_media(path)
    else:
        root, media = path.parent, Media(videos=[path]) if path.suffix.lower() in VIDEO_SUFFIXES else Media([path])
    if not (media.photos or media.videos or media.unread):
        raise UserError(f"{path} holds no photos or videos.")
    sources, unread, videos = [], list(media.unread), set(media.videos)
    for file in sorted([*media.photos, *videos]):
        name = file.relative_to(root).as_posix()
        try:
            is_video = file in videos
            sources.append(
                footage_source(open_footage(file, every=every), name, request)
                if is_video
                else _photo(file, name, request)
            )
        except UnreadablePhoto as error:
            unread.append(str(error))
    return _with_distinct_overlays(sources), [printable(line) for line in unread]


def labelled_sources(data: LabelledData, given_boxes: bool, request: str) -> list[Source]:
    sources = []
    for number, image in enumerate(data.images, 1):
        labels = image.animals.boxes_xywh.tolist(), image.animals.species.tolist(), image.animals.is_crowd.tolist()
        # A label file may name any path, so only the last part of it is used.
        overlay = f"{number:06d}_{image.path.name}"
        source = _photo(image.path, overlay, f"{request}{image.size_px}{labels if given_boxes else ''}")
        sources.append(replace(source, name=printable(image.file_name), image_id=image.id))
    return _with_distinct_overlays(sources)


def footage_source(footage: Footage, name: str, request: str, given_fps: float | None = None) -> Source:
    clip = VideoTiming(footage.frames_per_s, footage.frame_count, footage.every, given_fps)
    files = footage.files
    key = _key(f"{request}{clip}", files)
    return Source(
        printable(name), str(footage.path.absolute()), total_bytes(files), key, _ending_in(name, ".mp4"), clip
    )


def footage_of(source: Source) -> Footage:
    assert source.clip
    return open_footage(Path(source.path), source.clip.given_fps, source.clip.every)


def refuse_changed_input(index: Index, consequence: str) -> None:
    for source in index.sources:
        path = Path(source.path)
        if total_bytes(footage_of(source).files if path.is_dir() else [path]) != source.file_bytes:
            raise UserError(f"{source.path} has moved or changed, {consequence}")


def photo_of(source: Source) -> Pixels:
    if source.window is None:
        return read_photo(Path(source.path))
    from synthgen.survey.orthomosaic import read_window  # which needs an extra

    return read_window(Path(source.path), source.window)


def total_bytes(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def printable(text: str) -> str:
    """A file's name need not be UTF-8, but a table must be."""
    return os.fsencode(text).decode(errors="backslashreplace")


def _photo(path: Path, name: str, request: str) -> Source:
    return Source(
        printable(name), str(path.absolute()), total_bytes([path]), _key(request, [path]), _ending_in(name, ".jpg")
    )


def _key(request: str, files: Iterable[Path]) -> str:
    stamps = [(file.resolve(), file.is_file() and (file.stat().st_size, file.stat().st_mtime_ns)) for file in files]
    return fingerprint(str(FORMAT_VERSION), request, ascii(stamps))[:KEY_LENGTH]


def _ending_in(name: str, suffix: str) -> str:
    """a.png becomes a.png.jpg, so that it cannot replace the overlay of a.jpg."""
    return name if name.lower().endswith(suffix) else name + suffix


def _with_distinct_overlays(sources: Sequence[Source]) -> list[Source]:
    """An overlay whose name is taken, or too long for a file, gets the source's number in place of its name's end."""
    taken, distinct = set(), []
    for number, source in enumerate(sources, 1):
        path = Path(source.overlay)
        if source.overlay.lower() in taken or len(os.fsencode(path.name)) > MAX_NAME_BYTES:
            source = replace(source, overlay=path.with_name(f"{path.stem[:50]}~{number}{path.suffix}").as_posix())
        taken.add(source.overlay.lower())
        distinct.append(source)
    return distinct
