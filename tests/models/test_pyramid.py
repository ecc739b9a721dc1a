"""The search is tested with a finder that cannot be wrong: it boxes each white shape in the tile that it is shown."""

import cv2
import numpy as np
import pytest
from pycocotools import mask as rle

from synthgen.models.card import ModelCard
from synthgen.models.inference import pyramid
from synthgen.models.inference.pyramid import levels_for, search


def card(animal_px):
    return ModelCard(task="detector", backbone="dinov2-small", input_px=336, categories=("yak",), animal_px=animal_px)


def find_shapes(tile):
    shapes = cv2.connectedComponentsWithStats((tile[..., 0] > 127).astype(np.uint8))[2][1:, :4].astype(float)
    shapes = shapes[shapes[:, 2:].max(axis=1) >= 10]
    return np.hstack([shapes[:, :2], shapes[:, :2] + shapes[:, 2:]]), np.full((len(shapes), 1), 0.9)


def herd(size_px, animal_px, step_px):
    rng, image, boxes = np.random.default_rng(0), np.zeros((*size_px[::-1], 3), np.uint8), []
    for top in range(0, size_px[1] - step_px, step_px):
        for left in range(0, size_px[0] - step_px, step_px):
            x, y = rng.integers(step_px - animal_px - step_px // 8, size=2) + np.array([left, top])
            width, height = rng.permutation([animal_px, animal_px * 2 // 3])
            image[y : y + height, x : x + width] = 255
            boxes.append([x, y, width, height])
    return image, np.array(boxes, float)


@pytest.mark.parametrize(
    ("size_px", "animal_px", "step_px", "trained_px", "told"),
    [
        ((7680, 4320), 30, 170, (14, 32, 90), False),
        ((7680, 4320), 120, 290, (14, 32, 90), True),
        ((4000, 3000), 200, 410, (20, 130, 400), False),
        ((4000, 3000), 200, 410, (20, 130, 400), True),
        ((640, 480), 250, 400, (20, 130, 400), False),
    ],
)
def test_each_animal_is_counted_once_wherever_the_seams_fall(size_px, animal_px, step_px, trained_px, told):
    image, truth = herd(size_px, animal_px, step_px)
    boxes, scores = search(image, find_shapes, card(trained_px), 14, animal_px if told else None)
    boxes = boxes[scores[:, 0] >= 0.5]
    assert len(boxes) == len(truth)
    overlaps = rle.iou(np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]), truth, [0] * len(truth))
    assert overlaps.max(axis=0).min() > 0.8


@pytest.mark.parametrize("size_px", [(1, 1), (5000, 3), (280, 210), (673, 672), (7680, 4320)])
def test_tiles_cover_any_image_in_whole_strides(size_px):
    for level in levels_for(size_px, card((14, 32, 90)), 14, None):
        covered = np.zeros(level.size_px[::-1], bool)
        for left, top, right, bottom in level.tiles():
            assert min(left, top) >= 0 and (right - left) % 14 == (bottom - top) % 14 == 0
            covered[top:bottom, left:right] = True
        assert covered.all()
    assert search(np.zeros((*size_px[::-1], 3), np.uint8), find_shapes, card((14, 32, 90)), 14)[0].shape == (0, 4)


def test_a_huge_enlargement_is_made_a_tile_at_a_time_and_looks_the_same(monkeypatch):
    image = cv2.resize(np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8), (640, 480))
    level = levels_for((640, 480), card((14, 32, 90)), 14, 12)[-1]
    from_whole = dict(level.cut(image))
    monkeypatch.setattr(pyramid, "MAX_ENLARGED_PIXELS", 0)
    monkeypatch.delattr(pyramid, "resized")
    assert len(from_whole) > 4
    for corners, tile in level.cut(image):
        assert np.abs(tile.astype(int) - from_whole[corners]).max() <= 2
