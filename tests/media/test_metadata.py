import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from synthgen.media.metadata import Capture, read_capture

TAG, GPS = ExifTags.Base, ExifTags.GPS
PLACE = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (1.0, 30.0, 36.0),
    GPS.GPSLongitudeRef: "E",
    GPS.GPSLongitude: (36.0, 45.0, 0.0),
    GPS.GPSAltitude: 1800.0,
}
FLIGHT = {"RelativeAltitude": "+80.20", "GimbalYawDegree": "-92.4", "GimbalPitchDegree": "-90", "GimbalRollDegree": "0"}
AS_ATTRIBUTES = " ".join(f'drone-dji:{name}="{value}"' for name, value in FLIGHT.items()).encode()
AS_ELEMENTS = "\r\n".join(f"<drone-dji:{name}>{value}</drone-dji:{name}>" for name, value in FLIGHT.items()).encode()
FLOWN = Capture(height_above_takeoff_m=80.2, gimbal_yaw_deg=-92.4, gimbal_pitch_deg=-90, gimbal_roll_deg=0)


def captured(path, details=None, gps=None, size_px=(400, 300), **options):
    exif = Image.Exif()
    exif.update({ifd: tags for ifd, tags in ((ExifTags.IFD.Exif, details), (ExifTags.IFD.GPSInfo, gps)) if tags})
    Image.new("RGB", size_px).save(path, exif=exif.tobytes(), **options)
    return read_capture(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic"])
def test_time_and_place_come_from_exif(tmp_path, suffix):
    details = {TAG.DateTimeOriginal: "2024:02:01 06:30:00", TAG.BodySerialNumber: "H7\0\0"}
    capture = captured(tmp_path / f"a{suffix}", details, PLACE, (64, 48))
    assert capture == Capture("2024-02-01T06:30:00", -1.51, 36.75, 1800, camera_serial="H7")
    assert captured(tmp_path / f"b{suffix}", size_px=(64, 48)) == Capture()


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2024-05-06 07:08:09", "2024-05-06T07:08:09"),
        ("2024/5/6 7:08", "2024-05-06T07:08:00"),
        ("2024:05:06 12:08:09 am\0", "2024-05-06T00:08:09"),
        ("2024-05-06T19:08:09+02:00", "2024-05-06T19:08:09"),
        ("    :  :     :  :  ", None),
        ("0000:00:00 00:00:00", None),
        ("05/06/2024 07:08:09", None),
    ],
)
def test_a_time_is_iso_8601_or_absent(tmp_path, written, read):
    assert captured(tmp_path / "a.jpg", {TAG.DateTimeOriginal: written}).time == read


@pytest.mark.parametrize(
    "gps",
    [
        PLACE | {GPS.GPSStatus: "V"},
        PLACE | {GPS.GPSLatitude: (0.0, 0.0, 0.0), GPS.GPSLongitude: (0.0, 0.0, 0.0)},
        PLACE | {GPS.GPSLatitude: (IFDRational(0, 0),) * 3},
        PLACE | {GPS.GPSLatitude: (255.0, 0.0, 0.0)},
        {tag: value for tag, value in PLACE.items() if tag != GPS.GPSLatitudeRef},
    ],
)
def test_there_is_no_position_without_a_fix_and_a_hemisphere(tmp_path, gps):
    assert captured(tmp_path / "a.jpg", gps=gps) == Capture()


def test_altitude_may_be_below_the_sea_or_unknown(tmp_path):
    assert captured(tmp_path / "a.jpg", gps=PLACE | {GPS.GPSAltitudeRef: b"\1"}).altitude_amsl_m == -1800
    assert captured(tmp_path / "a.jpg", gps=PLACE | {GPS.GPSAltitude: IFDRational(0, 0)}).altitude_amsl_m is None


@pytest.mark.parametrize("xmp", [AS_ATTRIBUTES, AS_ELEMENTS])
def test_a_drones_xmp_is_found_wherever_it_lies(tmp_path, xmp):
    assert captured(tmp_path / "segment.jpg", xmp=xmp) == FLOWN
    assert captured(tmp_path / "inside exif.jpg", {TAG.XMLPacket: xmp}) == FLOWN
    assert captured(tmp_path / "inside exif.tif", {TAG.XMLPacket: xmp}) == FLOWN
    bands = np.zeros((8, 8, 3), np.float32)
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="rgb", bigtiff=True, extratags=[(700, "B", len(xmp), xmp)])
    assert read_capture(tmp_path / "a.tif") == FLOWN


def test_focal_length_in_pixels_follows_the_stored_size(tmp_path):
    def focal_px(details, size_px=(400, 300), **options):
        return captured(tmp_path / "a.jpg", details, size_px=size_px, **options).focal_length_px

    taken = {TAG.ExifImageWidth: 4000, TAG.ExifImageHeight: 3000, TAG.FocalLength: 8.0}
    sensor = taken | {TAG.FocalPlaneXResolution: 5000.0, TAG.FocalPlaneResolutionUnit: 3}
    assert focal_px(sensor) == focal_px(sensor, (300, 400)) == 400
    assert focal_px({TAG.FocalLengthIn35mmFilm: 24}, (360, 240)) == 240
    assert (
        focal_px(taken, xmp=b'drone-dji:CalibratedFocalLength="3666" drone-dji:CalibratedOpticalCenterX="2000"')
        == 366.6
    )
    assert focal_px(taken) is None
    assert focal_px(sensor, (300, 300)) is None


def test_a_real_drone_photo(shared):
    capture = read_capture(shared / "real/dji_frames/images/0001.jpg")
    assert (capture.height_above_takeoff_m, capture.gimbal_pitch_deg, capture.focal_length_mm) == (80, -90, 8)
