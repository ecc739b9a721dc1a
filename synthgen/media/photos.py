"""Users' photos and videos, as upright 8-bit RGB."""

import math
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".avif")
VIDEO_SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".m4v", ".webm", ".mpg", ".mpeg", ".mts", ".wmv", ".gif")


class UnreadablePhoto(UserError):
    """One file of many: the work goes on without it."""


@dataclass(frozen=True)
class Capture:
    """When and where a photo was taken, as far as its EXIF says."""

    time: str | None = None  # ISO 8601, on the camera's clock
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    altitude_m: float | None = None


def files_under(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """At any depth, in order, leaving out hidden ones such as macOS's `._` twins."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def name_on_disk(folder: Path, name: str) -> str:
    """A name from a label file, as the folder spells it. macOS stores accents apart from their letters."""
    spellings = [] if name.isascii() else [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return next((one for one in spellings if (folder / one).exists()), name)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is stored sideways.
        with path.open("rb") as file:
            with warnings.catch_warnings():
                # Pillow warns from 89 megapixels, which survey cameras pass, and refuses from 179.
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = Image.open(file)
            yield image
    except FileNotFoundError:
        raise UnreadablePhoto(f"{path}: there is no such file.") from None
    except Image.DecompressionBombError:
        raise UnreadablePhoto(f"{path}: a photo may have at most 178 megapixels. Cut it into parts.") from None
    except (OSError, ValueError, SyntaxError):
        raise UnreadablePhoto(f"{path}: this is damaged, or is not a photo.") from None


def read_photo(path: Path) -> Pixels:
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            # Pillow would clip deep grey at 255. Sensors fill 10 to 16 of the bits, so the brightest pixel is white.
            deep = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
            return np.dstack([(deep * (255 / (deep.max() or 1))).round().astype(np.uint8)] * 3)
        return np.array(image.convert("RGB"))


def read_labelled_photo(path: Path, size_px: tuple[int, int]) -> Pixels:
    """Labels that were made on a picture of another size, or turned another way, would all be misplaced."""
    image = read_photo(path)
    if image.shape[1::-1] != size_px:
        found, labelled = "{1} x {0}".format(*image.shape), "{} x {}".format(*size_px)
        raise UnreadablePhoto(f"{path}: upright, this is {found} pixels, but its labels are for {labelled}.")
    return image


def photo_size(path: Path) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    with _opened(path) as image:
        # Pillow gives a TIFF's size already turned.
        sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if sideways else image.size


def read_capture(path: Path) -> Capture:
    with _opened(path) as image:
        exif = image.getexif()
        details, gps = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
    stamp = str(details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime) or "").strip("\0 ")
    tags = ExifTags.GPS
    return Capture(
        stamp.replace(":", "-", 2).replace(" ", "T") or None,
        _signed(gps.get(tags.GPSLatitude), str(gps.get(tags.GPSLatitudeRef)).upper().startswith("S")),
        _signed(gps.get(tags.GPSLongitude), str(gps.get(tags.GPSLongitudeRef)).upper().startswith("W")),
        _signed(gps.get(tags.GPSAltitude), gps.get(tags.GPSAltitudeRef) in (1, b"\x01")),
    )


def _signed(value: Any, negative: bool) -> float | None:
    """A number, or degrees, minutes and seconds. A camera with no fix writes 0/0."""
    try:
        total = sum(
            float(part) / 60**place for place, part in enumerate(value if isinstance(value, tuple) else [value])
        )
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    return round(-total if negative else total, 7) if math.isfinite(total) else None


@dataclass(frozen=True)
class Video:
    path: Path
    frames_per_s: float
    frame_count: int  # the container's estimate

    @classmethod
    def open(cls, path: Path) -> "Video":
        with _capture(path) as capture:
            if not capture.grab():
                cause = "this is damaged, or is not a video" if path.exists() else "there is no such file"
                raise UnreadablePhoto(f"{path}: {cause}.")
            return cls(path, capture.get(cv2.CAP_PROP_FPS) or 25.0, max(1, int(capture.get(cv2.CAP_PROP_FRAME_COUNT))))

    def frames(self, every: int = 1) -> Iterator[tuple[int, Pixels]]:
        """Frames and their numbers, from 0."""
        with _capture(self.path) as capture:
            number = 0
            while capture.grab():
                if number % every == 0:
                    yield number, np.ascontiguousarray(capture.retrieve()[1][..., ::-1], dtype=np.uint8)
                number += 1


@contextmanager
def _capture(path: Path) -> Iterator[cv2.VideoCapture]:
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        yield capture
    finally:
        capture.release()
