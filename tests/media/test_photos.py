import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps

from synthgen.media.photos import UnreadablePhoto, is_plain_upright, photo_size, read_labelled_photo, read_photo


def ramp():
    return np.tile(np.linspace(0, 255, 64).round().astype(np.uint8), (32, 1))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".heic", ".avif", ".webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_a_turned_photo_is_read_upright(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.rot90(ramp(), turns)).save(path := tmp_path / f"zèbre 1{suffix}", exif=exif.tobytes())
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


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG"])
def test_every_orientation_gives_pillows_pixels_and_only_the_first_is_plain(tmp_path, kind, orientation):
    exif, image = Image.Exif(), Image.fromarray(noise(70, 50, 3))
    exif[ExifTags.Base.Orientation] = orientation
    thumbnail = {"save_all": True, "append_images": [image.resize((8, 8))]} if kind == "MPO" else {}
    image.save(path := tmp_path / "a.JPG", kind, exif=exif, **thumbnail)
    with Image.open(path) as saved:
        np.testing.assert_array_equal(read_photo(path), ImageOps.exif_transpose(saved))
    assert is_plain_upright(path) == (orientation == 1)


def test_a_png_may_state_its_rotation_after_its_pixels(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (8, 4)).save(path := tmp_path / "a.png", exif=exif)
    png = path.read_bytes()
    turn, pixels, end = (png.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
    path.write_bytes(png[:turn] + png[pixels:end] + png[turn:pixels] + png[end:])
    assert (photo_size(path), read_photo(path).shape, is_plain_upright(path)) == ((4, 8), (8, 4, 3), False)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (ramp() * np.uint16(4) + 29_000, {}),
        (ramp() * np.uint16(4) + 29_000, {"compression": "lzw", "predictor": True, "byteorder": ">"}),
        (ramp() / np.float32(17) - 20, {"compression": "lzw", "predictor": True, "tile": (16, 16)}),
        (ramp() / 2550, {"bigtiff": True}),
        (ramp().astype(np.int16) - 300, {}),
        (np.dstack([ramp() * np.uint16(4)] * 3), {"photometric": "rgb"}),
        (np.dstack([ramp() * np.uint16(4)] * 5), {"photometric": "minisblack", "planarconfig": "contig"}),
        (np.stack([ramp() * np.uint16(4)] * 3), {"photometric": "minisblack", "planarconfig": "separate"}),
    ],
)
def test_a_deep_tiff_has_full_contrast_whatever_one_hot_pixel_says(tmp_path, values, options):
    hot = values.copy()
    hot.flat[0] = values.max() + 25 * np.ptp(values)
    for name, content in (("clean.tif", values), ("hot.tif", hot)):
        tifffile.imwrite(tmp_path / name, content, **options)
        np.testing.assert_allclose(read_photo(tmp_path / name)[1:], np.dstack([ramp()[1:]] * 3), atol=1)
    assert (photo_size(tmp_path / "hot.tif"), is_plain_upright(tmp_path / "hot.tif")) == ((64, 32), False)


@pytest.mark.parametrize(("fill", "stated"), [(np.nan, False), (-9999, False), (-3.4e38, False), (0, False), (7, True)])
def test_the_empty_border_of_a_mosaic_is_black_and_sets_no_contrast(tmp_path, fill, stated):
    kelvin = np.pad(ramp() / np.float32(20) + 290, 8, constant_values=fill)
    tifffile.imwrite(tmp_path / "a.tif", kelvin, extratags=[(42113, "s", 0, str(fill))] if stated else [])
    np.testing.assert_allclose(read_photo(tmp_path / "a.tif")[..., 0], np.pad(ramp(), 8), atol=1)


def test_deep_pngs_keep_their_low_bits_and_their_colours(tmp_path):
    colours = np.dstack([ramp(), ramp() // 2, 255 - ramp()])
    cv2.imwrite(str(tmp_path / "ten bits.png"), colours[..., ::-1] * np.uint16(4))
    np.testing.assert_array_equal(read_photo(tmp_path / "ten bits.png"), colours)
    assert not is_plain_upright(tmp_path / "ten bits.png")
    cv2.imwrite(str(tmp_path / "centikelvin.png"), ramp() * np.uint16(6) + 28_800)
    np.testing.assert_array_equal(read_photo(tmp_path / "centikelvin.png")[..., 0], ramp())


def test_a_small_warm_animal_shows_on_even_ground(tmp_path):
    ground = np.full((200, 200), 29_000, np.uint16)
    ground[5:8, 5:8] += 900
    tifffile.imwrite(tmp_path / "a.tif", ground)
    np.testing.assert_array_equal(read_photo(tmp_path / "a.tif")[..., 0], np.where(ground > 29_000, 255, 0))


@pytest.mark.parametrize("options", [{"compression": "jpeg"}, {"compression": "tiff_lzw"}])
def test_a_compressed_colour_tiff_keeps_its_colours(tmp_path, options):
    Image.new("RGB", (32, 32), (200, 90, 30)).save(tmp_path / "a.tif", **options)
    np.testing.assert_allclose(read_photo(tmp_path / "a.tif")[9, 9], (200, 90, 30), atol=3)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".heic", ".webp"])
def test_no_half_of_a_photo_passes_for_a_whole(tmp_path, suffix):
    Image.fromarray(noise(128, 128, 3)).save(path := tmp_path / f"a{suffix}", quality=95)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadablePhoto, match="damaged"):
        read_photo(path)


def test_a_jpeg_whose_end_is_zeros_is_damaged(tmp_path):
    Image.fromarray(noise(128, 128, 3)).save(path := tmp_path / "a.jpg", quality=95)
    path.write_bytes(path.read_bytes()[:5000] + bytes(50_000))
    with pytest.raises(UnreadablePhoto, match="damaged"):
        read_photo(path)


def test_a_raw_file_does_not_pass_as_its_thumbnail(tmp_path):
    Image.new("RGB", (16, 12)).save(tmp_path / "a.DNG", "TIFF")
    with pytest.raises(UnreadablePhoto, match="raw camera files are not read"):
        read_photo(tmp_path / "a.DNG")


def test_a_photo_past_the_limit_is_refused_from_its_header(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", shape=(14_000, 14_000), dtype=np.uint8)
    with pytest.raises(UnreadablePhoto, match="at most 178 megapixels"):
        photo_size(tmp_path / "a.tif")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
def test_a_photo_needs_little_more_memory_than_its_pixels_and_too_little_costs_only_that_photo(tmp_path):
    Image.new("RGB", (5000, 4000)).save(tmp_path / "a.jpg")  # 60 MB of pixels
    program = """
import pathlib, psutil, resource, sys
from synthgen.media.photos import UnreadablePhoto, read_photo
for spare_mb in (30, 80):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare_mb * 10**6, -1))
    try:
        print(read_photo(pathlib.Path(sys.argv[1])).shape)
    except UnreadablePhoto as error:
        print(error)
"""
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.jpg"], text=True)
    assert output.splitlines() == [
        f"{tmp_path}/a.jpg: there is too little free memory to read this.",
        "(4000, 5000, 3)",
    ]
