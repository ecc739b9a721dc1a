import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import IFDRational

from synthgen.media.metadata import Capture, read_capture
from synthgen.media.photos import UnreadablePhoto, photo_size, read_labelled_photo, read_photo


def ramp():
    return np.tile(np.linspace(0, 255, 64).round().astype(np.uint8), (32, 1))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_a_turned_photo_is_read_upright(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.rot90(ramp(), turns)).save(path := tmp_path / f"zèbre 1{suffix}", exif=exif)
    assert photo_size(path) == (64, 32)
    np.testing.assert_allclose(read_photo(path)[..., 0], ramp(), atol=4)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.png", Image.fromarray(ramp())),
        ("deep.png", Image.fromarray(ramp().astype(np.uint16) * 257)),
        ("twelve bits.tif", Image.fromarray(ramp().astype(np.uint16) * 16)),
        ("print.jpg", Image.fromarray(ramp()).convert("CMYK")),
        ("alpha.png", Image.fromarray(ramp()).convert("RGBA")),
        ("palette.png", ImageOps.grayscale(Image.fromarray(ramp())).convert("P")),
    ],
)
def test_every_kind_of_pixel_becomes_rgb(tmp_path, name, image):
    image.save(tmp_path / name)
    np.testing.assert_allclose(read_photo(tmp_path / name), np.dstack([ramp()] * 3), atol=4)


def test_a_photo_that_is_cut_short_is_named(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(256, size=(99, 99), dtype=np.uint8)).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:2000])
    with pytest.raises(UnreadablePhoto, match=r"a\.jpg: this is damaged"):
        read_photo(tmp_path / "a.jpg")


def test_labels_for_another_size_are_not_applied(tmp_path):
    Image.fromarray(ramp()).save(tmp_path / "a.png")
    with pytest.raises(UnreadablePhoto, match="64 x 32 pixels, but its labels are for 32 x 64"):
        read_labelled_photo(tmp_path / "a.png", (32, 64))


def test_time_and_place_come_from_exif(tmp_path):
    exif, gps = Image.Exif(), ExifTags.GPS
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2024:02:01 06:30:00"}
    exif[ExifTags.IFD.GPSInfo] = {
        gps.GPSLatitudeRef: "S",
        gps.GPSLatitude: (1.0, 30.0, 36.0),
        gps.GPSLongitudeRef: "E",
        gps.GPSLongitude: (36.0, 45.0, 0.0),
        gps.GPSAltitude: IFDRational(0, 0),
    }
    Image.fromarray(ramp()).save(tmp_path / "a.jpg", exif=exif)
    Image.fromarray(ramp()).save(tmp_path / "b.jpg")
    assert read_capture(tmp_path / "a.jpg") == Capture("2024-02-01T06:30:00", -1.51, 36.75, None)
    assert read_capture(tmp_path / "b.jpg") == Capture()
