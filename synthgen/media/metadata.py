"""When, where and how a photo was taken, from its EXIF and from a DJI drone's XMP; and when a video was."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, cast

import tifffile
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile

from synthgen.media.decoding import opened_video
from synthgen.media.photos import DAMAGE, opened_photo, read_exif, upright_size

# As an attribute or as an element. XMP is not parsed as XML, because cameras pad it, split it and bury it in EXIF.
DJI_FIELD = re.compile(rb"""(?<!/)drone-dji:(\w{1,40})(?:\s{0,9}=\s{0,9}["']|>)([^"'<]{1,200})["'<]""")
TIME = re.compile(r"(\d{4})[:/.-](\d\d?)[:/.-](\d\d?)[ T:]+(\d\d?)[:.-](\d\d?)(?:[:.-](\d\d?))?\s*([AP]M)?", re.ASCII)
FILM_WIDTH_MM, FILM_DIAGONAL_MM = 36, math.hypot(36, 24)
MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10, 4: 1, 5: 0.001}

Tags = Mapping[str, Any]  # by their names in the EXIF standard


@dataclass(frozen=True)
class Capture:
    """What the file does not state, or states unclearly, is None."""

    time: str | None = None  # ISO 8601, on the camera's clock
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    altitude_amsl_m: float | None = None  # above the sea
    height_above_takeoff_m: float | None = None
    gimbal_yaw_deg: float | None = None  # clockwise from north
    gimbal_pitch_deg: float | None = None  # -90 is straight down
    gimbal_roll_deg: float | None = None
    focal_length_mm: float | None = None
    focal_length_35mm: float | None = None
    focal_length_px: float | None = None  # for the picture at the size that it is stored in
    camera_model: str | None = None
    camera_serial: str | None = None


def read_capture(path: Path) -> Capture:
    with opened_photo(path) as photo:
        size_px = upright_size(photo)
        tags, xmp = _tiff_metadata(photo) if isinstance(photo, tifffile.TiffPage) else _metadata(photo)
    dji = dji_fields(xmp)
    position = _position(tags, dji)
    return Capture(
        time=_time(tags.get("DateTimeOriginal")) or _time(tags.get("DateTimeDigitized")) or _time(tags.get("DateTime")),
        latitude_deg=position[0] if position else None,
        longitude_deg=position[1] if position else None,
        altitude_amsl_m=_altitude_m(tags, dji) if position else None,
        height_above_takeoff_m=_number(dji.get("RelativeAltitude")),
        gimbal_yaw_deg=_number(dji.get("GimbalYawDegree")),
        gimbal_pitch_deg=_number(dji.get("GimbalPitchDegree")),
        gimbal_roll_deg=_number(dji.get("GimbalRollDegree")),
        focal_length_mm=_positive(tags.get("FocalLength")),
        focal_length_35mm=_positive(tags.get("FocalLengthIn35mmFilm")),
        focal_length_px=_focal_length_px(tags, dji, size_px),
        camera_model=_text(tags.get("Model")) or None,
        camera_serial=_text(tags.get("BodySerialNumber") or dji.get("CameraSerialNumber")) or None,
    )


def video_time(path: Path) -> str | None:
    """MP4 calls it UTC, but a camera trap knows no time zone, and writes what its photos show."""
    with opened_video(path) as (container, _):
        return _time(container.metadata.get("creation_time"))


def dji_fields(xmp: bytes) -> dict[str, str]:
    return {name.decode(): value.decode(errors="replace") for name, value in DJI_FIELD.findall(xmp) if value.strip()}


def film_px_per_mm(size_px: tuple[int, int]) -> float:
    """The 35 mm equivalent is defined on the diagonal, but a picture wider than 3:2 is a strip of the sensor."""
    return max(math.hypot(*size_px) / FILM_DIAGONAL_MM, max(size_px) / FILM_WIDTH_MM)


def _metadata(photo: ImageFile) -> tuple[Tags, bytes]:
    """The tags, and every block in which XMP may lie."""
    segments = [content for marker, content in getattr(photo, "applist", ()) if marker == "APP1"]
    blocks = [*segments, photo.info.get("exif"), photo.info.get("xmp")]
    return _named(read_exif(photo)), b"".join(block for block in blocks if isinstance(block, bytes))


def _tiff_metadata(page: tifffile.TiffPage) -> tuple[Tags, bytes]:
    """Pillow reads the tags even of a TIFF whose pixels it cannot read."""
    file, exif, tags = page.parent.filehandle, Image.Exif(), {}
    with suppress(*DAMAGE):
        exif.bigtiff, exif.endian = page.parent.is_bigtiff, page.parent.byteorder
        exif.load_from_fp(cast(BinaryIO, file), page.offset)
        tags = _named(exif)
    blocks = page.tags.valueof("XMP", b""), tags.get("XMLPacket", b"")
    return tags, b"".join(block if isinstance(block, bytes) else str(block).encode() for block in blocks)


def _named(exif: Image.Exif) -> dict[str, Any]:
    """As many as can be read."""
    tags: dict[str, Any] = {}
    with suppress(*DAMAGE):
        tags |= {ExifTags.TAGS.get(tag, ""): value for tag, value in exif.items()}
        tags |= {ExifTags.TAGS.get(tag, ""): value for tag, value in exif.get_ifd(ExifTags.IFD.Exif).items()}
        tags |= {ExifTags.GPSTAGS.get(tag, ""): value for tag, value in exif.get_ifd(ExifTags.IFD.GPSInfo).items()}
    return tags


def _text(value: Any) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
    return text.partition("\0")[0].strip()


def _number(value: Any) -> float | None:
    """Cameras write 0/0 for what they do not know."""
    try:
        number = float(value)
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    return number if math.isfinite(number) else None


def _positive(value: Any) -> float | None:
    number = _number(value)
    return number if number and number > 0 else None


def _time(value: Any) -> str | None:
    if not (match := TIME.match(_text(value).upper())):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    if match[7]:
        hour = hour % 12 + (12 if match[7] == "PM" else 0)
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:  # a clock that was never set writes zeros
        return None


def _position(tags: Tags, dji: Mapping[str, str]) -> tuple[float, float] | None:
    if _text(tags.get("GPSStatus")).upper() == "V" or dji.get("GpsStatus") == "Invalid":  # no fix
        return None
    from_exif = _degrees(tags, "GPSLatitude", "N", "S"), _degrees(tags, "GPSLongitude", "E", "W")
    # Some of DJI's cameras misspell it.
    from_dji = _number(dji.get("GpsLatitude")), _number(dji.get("GpsLongitude") or dji.get("GpsLongtitude"))
    for latitude, longitude in (from_exif, from_dji):
        if latitude is None or longitude is None or latitude == longitude == 0:
            continue
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return round(latitude, 7), round(longitude, 7)
    return None


def _degrees(tags: Tags, name: str, positive: str, negative: str) -> float | None:
    """From degrees, minutes and seconds. Without its hemisphere it could be either of two places."""
    sign = {positive: 1, negative: -1}.get(_text(tags.get(f"{name}Ref")).upper()[:1])
    value = tags.get(name)
    parts = [_number(part) for part in (value[:3] if isinstance(value, tuple) else [value])]
    if sign is None or not parts or None in parts[:2]:
        return None
    return sign * sum(abs(part or 0) / 60**place for place, part in enumerate(parts))


def _altitude_m(tags: Tags, dji: Mapping[str, str]) -> float | None:
    altitude_m = _number(tags.get("GPSAltitude"))
    if altitude_m is None:
        return _number(dji.get("AbsoluteAltitude"))
    is_below_sea = tags.get("GPSAltitudeRef") in (1, b"\x01")
    return -abs(altitude_m) if is_below_sea else altitude_m


def _focal_length_px(tags: Tags, dji: Mapping[str, str], size_px: tuple[int, int]) -> float | None:
    long_px, short_px = max(size_px), min(size_px)
    taken_px = [side for name in ("ExifImageWidth", "ExifImageHeight") if (side := _positive(tags.get(name)))]
    if len(taken_px) == 2 and not math.isclose(max(taken_px) / min(taken_px), long_px / short_px, rel_tol=0.01):
        return None  # cropped since, and perhaps resized too
    # The calibration is in the sensor's pixels, and its centre tells how many those are.
    calibrated_px, centre_px = (_positive(dji.get(f"Calibrated{name}")) for name in ("FocalLength", "OpticalCenterX"))
    if calibrated_px and centre_px:
        return _positive(round(calibrated_px * long_px / (2 * centre_px), 1))
    if film_mm := _positive(tags.get("FocalLengthIn35mmFilm")):
        return _positive(round(film_mm * film_px_per_mm(size_px), 1))
    focal_mm, px_per_unit = _positive(tags.get("FocalLength")), _positive(tags.get("FocalPlaneXResolution"))
    unit_mm = MM_PER_RESOLUTION_UNIT.get(tags.get("FocalPlaneResolutionUnit", 2))
    if focal_mm and px_per_unit and unit_mm:
        return _positive(round(focal_mm * px_per_unit / unit_mm * long_px / max(taken_px, default=long_px), 1))
    return None
