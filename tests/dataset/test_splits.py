from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.dataset.splits import share_of, split_off
from tests.label_files import coco, files


def taken(path, look, time_s=None, north_m=None, noise=0):
    """Photos of one `look` differ only by their noise and brightness."""
    pixels = np.random.default_rng(look).integers(40, 200, (16, 16, 3))
    pixels += np.random.default_rng(noise).integers(0, 10, pixels.shape) + noise % 20
    exif = Image.Exif()
    if time_s is not None:
        stamp = f"2024:05:01 {time_s // 3600:02d}:{time_s // 60 % 60:02d}:{time_s % 60:02d}"
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: stamp}
    if north_m is not None:
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (1.0, 0.0, north_m / 30.9), 3: "E", 4: (36.0, 0.0, 0.0)}
    Image.fromarray(pixels.astype(np.uint8)).save(path, exif=exif)


def held_out_fives(data):
    """The images come in fives, which must stay whole. Returns those that various seeds hold out."""
    chosen = set()
    for seed in range(5):
        rest, held = ({image.id // 5 for image in part.images} for part in split_off(data, 0.2, seed))
        assert (len(rest), len(held), rest & held) == (4, 1, set())
        chosen |= held
    return chosen


TWINS = {
    "bursts": lambda n: {"look": n, "time_s": n // 5 * 3600 + n % 5 * 20},
    "bursts at one trap": lambda n: {"look": n, "time_s": n // 5 * 3600 + n % 5, "north_m": 0},
    "overlapping drone photos": lambda n: {"look": n, "north_m": n // 5 * 400 + n % 5 * 30},
    "near copies": lambda n: {"look": n // 5, "noise": n},
}


@pytest.mark.parametrize("kind", TWINS)
def test_twins_stay_on_one_side(tmp_path, kind):
    images = [
        LabelledImage(n, f"{n}.jpg", tmp_path / f"{n}.jpg", (16, 16)) for n in np.random.default_rng(0).permutation(25)
    ]
    for image in images:
        taken(image.path, **TWINS[kind](int(image.id)))
    assert len(held_out_fives(LabelledData(tmp_path, (), images))) > 1


@pytest.mark.parametrize("key", ["video_id", "seq_id", "location"])
def test_named_groups_stay_whole(tmp_path, key):
    images = [{"id": n, "file_name": "a.jpg", "seq_id": n} | {key: n // 5} for n in range(25)]
    held_out_fives(read_data(files(tmp_path, "a.jpg", **{"annotations.json": coco(images=images)})))


def test_the_sequences_of_a_single_location_stay_whole(tmp_path):
    images = [{"id": n, "file_name": "a.jpg", "seq_id": n // 5, "location": "A"} for n in range(25)]
    data = read_data(files(tmp_path, "a.jpg", **{"annotations.json": coco(images=images)}))
    assert len(held_out_fives(data)) > 1


def test_of_one_video_the_end_is_held_out_and_shares_are_nested():
    data = LabelledData(Path(), (), [LabelledImage(n, "", Path("absent"), (9, 9), group="clip") for n in range(50)])
    assert [image.id for image in split_off(data, 0.04, 0)[1].images] == [48, 49]
    assert not split_off(data, 0, 0)[1].images
    few, many = ({image.id for image in share_of(data, share, 3).images} for share in (0.1, 0.5))
    assert (len(few), len(many), few < many) == (5, 25, True)
