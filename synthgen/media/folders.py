"""Finding the photos and videos in a folder."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from synthgen.core.output import own_pictures, owner_of
from synthgen.media.photos import PHOTO_SUFFIXES, RAW_CAUSE, RAW_SUFFIXES
from synthgen.media.video import VIDEO_SUFFIXES

OTHER_PHOTO_SUFFIXES = (".jxl", ".jxr", ".psd", ".exr", ".hdr", ".tga", ".insp", ".ecw", ".sid", ".rjpg")
OTHER_VIDEO_SUFFIXES = (".seq", ".csq", ".insv", ".360", ".braw", ".r3d", ".h264", ".264", ".h265", ".hevc", ".mjpeg")
UNREAD_CAUSES = {
    **dict.fromkeys(RAW_SUFFIXES, RAW_CAUSE),
    **dict.fromkeys(OTHER_PHOTO_SUFFIXES, "this kind of picture is not read. Export it as JPEG or TIFF."),
    **dict.fromkeys(OTHER_VIDEO_SUFFIXES, "this kind of video is not read. Export it as MP4."),
    **dict.fromkeys((".lrv", ".lrf"), "this is a camera's small copy of a video, whose animals would count twice."),
}
# Where archivers, file servers and Windows keep thumbnails and deleted files.
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information")


@dataclass(frozen=True)
class Media:
    photos: list[Path] = field(default_factory=list)
    videos: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # a line for each thing that may be either, with the cause


def find_media(folder: Path) -> Media:
    """At any depth, in order. Hidden files and the pictures in synthgen's own results are no new photos."""
    media = Media()
    for path in sorted(_walk(folder, media.unread.append)):
        suffix = path.suffix.lower()
        if suffix in PHOTO_SUFFIXES:
            media.photos.append(path)
        elif suffix in VIDEO_SUFFIXES:
            media.videos.append(path)
        elif suffix in UNREAD_CAUSES:
            media.unread.append(f"{path}: {UNREAD_CAUSES[suffix]}")
        elif not path.exists():
            media.unread.append(f"{path}: this link leads nowhere. Is its disk connected?")
        elif _starts_like_media(path):
            media.unread.append(f"{path}: this looks like a photo or a video, but its name does not end like one.")
    return media


def files_under(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these lower-case suffixes, wherever `find_media` would look."""
    return sorted(path for path in _walk(folder, lambda message: None) if path.suffix.lower() in suffixes)


def _walk(root: Path, on_unread: Callable[[str], None]) -> Iterator[Path]:
    """Each folder once, under its own name where it has one, since links are followed last."""
    folders, links, seen = [root] if root.is_dir() else [], list[Path](), set()
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        real = folder.resolve()
        if real in seen or real in root.resolve().parents:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            on_unread(f"{folder}: this folder cannot be opened ({error.strerror}).")
            continue
        # The photos that `suggest` copies are twins only of those around its folder.
        ours = () if folder == root and owner_of(root) == "suggest" else own_pictures(folder)
        for entry in entries:
            if entry.name.startswith(".") or entry.name in SYSTEM_FOLDERS or entry.name in ours:
                continue
            path = folder / entry.name
            if os.path.isdir(path):  # noqa: PTH112, as `Path.is_dir` raises where permission is lacking
                (links if entry.is_symlink() else folders).append(path)
            elif entry.is_symlink() or entry.is_file():  # reading a pipe would never end
                yield path


def _starts_like_media(path: Path) -> bool:
    """Recovery tools and downloads leave such files. A .thm is a video's thumbnail."""
    if path.suffix.lower() in (".txt", ".json", ".xml", ".csv", ".thm", ".m4a") or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            start = file.read(12)
    except OSError:
        return False
    signatures = b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"\x1aE\xdf\xa3"
    return start.startswith(signatures) or start[4:8] == b"ftyp" or start[8:] in (b"AVI ", b"WEBP")
