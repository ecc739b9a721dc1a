"""Writing a camera's tags into a JPEG: EXIF's time, GPS and focal length, and DJI's XMP."""

from datetime import datetime

from PIL import ExifTags, Image

from synthgen.core.plan import Geotag

JPEG_START, APP1 = b"\xff\xd8", b"\xff\xe1"
XMP = (
    'http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/"'
    ' drone-dji:RelativeAltitude="{0.height_above_takeoff_m:+.2f}" drone-dji:GimbalYawDegree="{0.yaw_deg:+.2f}"'
    ' drone-dji:GimbalPitchDegree="-90.00" drone-dji:GimbalRollDegree="+0.00"/></rdf:RDF></x:xmpmeta>'
)


def with_time(jpeg: bytes, time: str) -> bytes:
    return _with_segments(jpeg, _exif_at(time).tobytes())


def with_geotag(jpeg: bytes, geotag: Geotag) -> bytes:
    exif, gps = _exif_at(geotag.time), ExifTags.GPS
    exif[ExifTags.IFD.Exif][ExifTags.Base.FocalLengthIn35mmFilm] = geotag.focal_length_35mm
    exif[ExifTags.IFD.GPSInfo] = {
        gps.GPSLatitudeRef: "S" if geotag.latitude_deg < 0 else "N",
        gps.GPSLatitude: _sexagesimal(geotag.latitude_deg),
        gps.GPSLongitudeRef: "W" if geotag.longitude_deg < 0 else "E",
        gps.GPSLongitude: _sexagesimal(geotag.longitude_deg),
    }
    return _with_segments(jpeg, exif.tobytes(), XMP.format(geotag).encode())


def _exif_at(time: str) -> Image.Exif:
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "synthgen"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{datetime.fromisoformat(time):%Y:%m:%d %H:%M:%S}"}
    return exif


def _with_segments(jpeg: bytes, *bodies: bytes) -> bytes:
    """The pixels are not encoded again."""
    segments = (APP1 + (len(body) + 2).to_bytes(2) + body for body in bodies)
    return JPEG_START + b"".join(segments) + jpeg.removeprefix(JPEG_START)


def _sexagesimal(angle_deg: float) -> tuple[float, float, float]:
    minutes, seconds = divmod(round(abs(angle_deg) * 3600, 4), 60)
    return *divmod(minutes, 60), round(seconds, 4)
