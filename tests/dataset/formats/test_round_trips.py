"""Random datasets go through every writer and back through `read_data`, and keep all that the format can hold."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle

from synthgen.core.detections import Detections
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.exporting import ready_to_write
from synthgen.dataset.formats import EXPORT_FORMATS, FORMATS, read_data
from synthgen.dataset.formats.marks import skeleton_of
from synthgen.dataset.formats.writing import ExportSummary
from synthgen.dataset.labels import SPLITS, Category, LabelledData, LabelledImage
from synthgen.dataset.masks import as_text, mask_pixels
from synthgen.media.photos import read_photo

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation", "ignore:.*pickle")

SPECIES = ("zèbre, de Grévy", "no", "12: yak")
SKELETON = skeleton_of(["nose", "oreille gauche", "oreille droite", "tail, base"], [("nose", "tail, base")])
SHADE_STEP = 20  # each picture has its own shade, by which it is known again

KEPT = {
    "coco": {"boxes_xywh", "species", "keypoints", "masks", "viewpoints", "track_ids", "is_crowd", "empty", "groups"},
    "yolo": {"boxes_xywh", "species", "empty"},
    "yolo-seg": {"boxes_xywh", "species", "masks", "empty"},
    "yolo-pose": {"boxes_xywh", "species", "keypoints", "empty"},
    "dlc": {"places", "groups"},
    "mot": {"boxes_xywh", "species", "track_ids", "is_crowd", "empty", "groups"},
    "viewpoint": {"viewpoints"},
}


def random_animals(rng, size_px, with_crowds):
    count = rng.integers(0, 4)
    extents = rng.integers(30, 60, (count, 2))
    corners = rng.integers(0, size_px - extents + 1)
    masks = []
    for (x, y), (width, height) in zip(corners, extents, strict=True):
        pixels = np.zeros(size_px[::-1], np.uint8, order="F")
        pixels[y : y + height, x : x + width] = 1
        pixels[y + 5 : y + rng.integers(5, 20), x + 5 : x + 15] = 0
        masks.append(as_text(rle.encode(pixels)))
    flags = rng.integers([1, 0, 0, 0], 3, (count, 4))[..., None]
    places = (corners[:, None] + rng.uniform(0.1, 0.9, (count, 4, 2)) * extents[:, None]).round(2)
    tracks = rng.permutation(9)[:count] + 1
    return Detections.of(
        np.hstack([corners, extents]),
        species=[SPECIES[track % 3] for track in tracks],
        keypoints=np.where(flags, np.concatenate([places, flags], axis=2), 0),
        viewpoints=rng.choice(VIEWPOINTS, count),
        track_ids=tracks,
        is_crowd=rng.random(count) < (0.2 if with_crowds else 0),
        masks=masks,
    )


def random_data(rng, folder, with_crowds):
    images = []
    for number in range(12):
        size_px, path = (
            (64 + number // 2 * 9, 99 - number // 2),
            folder / f"{rng.choice(['é a', '=1', 'a.b'])}{number}.png",
        )
        Image.new("RGB", size_px, (number * SHADE_STEP,) * 3).save(path)
        animals = random_animals(rng, size_px, with_crowds)
        images.append(
            LabelledImage(f"i{number}", path.name, path, size_px, animals, SPLITS[number % 6 // 2], f"../{number // 2}")
        )
    categories = tuple(
        Category(int(key), name, SKELETON) for key, name in zip(rng.permutation(90), SPECIES, strict=False)
    )
    return LabelledData(folder, categories, images, attributes={"fps": 5})


def write_and_read(data, name, folder):
    folder.mkdir()
    FORMATS[name].write(ready_to_write(data), folder, ExportSummary())
    back = read_data(folder.rename(folder.with_name("moved")))
    assert back.notes == ()
    by_number = {}
    for image in sorted(back.images, key=lambda image: image.path.name):
        by_number.setdefault(round(read_photo(image.path).mean() / SHADE_STEP), []).append(image)
    return back, by_number


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_nothing_is_lost(tmp_path, name, seed):
    kept = KEPT[name]
    data = random_data(np.random.default_rng(seed), tmp_path, "is_crowd" in kept)
    back, by_number = write_and_read(data, name, tmp_path / "out")
    assert sorted(by_number) == [n for n, image in enumerate(data.images) if len(image.animals) or "empty" in kept]
    for number, parts in by_number.items():
        ours, theirs = data.images[number].animals, Detections.concatenate([part.animals for part in parts])
        assert ({part.split for part in parts}, len(theirs)) == ({data.images[number].split}, len(ours))
        assert len({part.group for part in parts}) == 1
        for column in kept & {"species", "viewpoints", "track_ids", "is_crowd"}:
            assert getattr(theirs, column).tolist() == getattr(ours, column).tolist()
        if "boxes_xywh" in kept:
            np.testing.assert_allclose(theirs.boxes_xywh, ours.boxes_xywh, atol=0.11 if name == "yolo-seg" else 0.002)
        if columns := 3 if "keypoints" in kept else 2 if "places" in kept else 0:
            np.testing.assert_allclose(theirs.keypoints[..., :columns], ours.keypoints[..., :columns], atol=0.002)
        if "masks" in kept:
            assert all(
                np.array_equal(mask_pixels(a), mask_pixels(b)) for a, b in zip(theirs.masks, ours.masks, strict=True)
            )
    if kept & {"keypoints", "places"}:
        assert (back.skeleton.names, back.skeleton.flip_order) == (SKELETON.names, [0, 2, 1, 3])
    if "groups" in kept:
        pairs = {(data.images[number].group, parts[0].group) for number, parts in by_number.items()}
        assert len(pairs) == len(dict(pairs)) == len({group for _, group in pairs})


@pytest.mark.parametrize(("name", "geometry"), [("coco", "point"), ("coco", "none"), ("yolo-pose", "none")])
def test_what_is_no_box_does_not_become_one(tmp_path, name, geometry):
    data = replace(random_data(np.random.default_rng(0), tmp_path, False), geometry=geometry)
    back, by_number = write_and_read(data, name, tmp_path / "out")
    assert back.geometry == geometry
    for number, (image,) in by_number.items():
        np.testing.assert_allclose(image.animals.centres_px, data.images[number].animals.centres_px, atol=0.002)
