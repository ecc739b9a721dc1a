import cv2
import numpy as np
import pytest
import torch
from pycocotools import mask as rle

from synthgen.core.detections import Detections
from synthgen.dataset.masks import mask_area, mask_of_patch
from synthgen.models.card import ModelCard
from synthgen.models.inference.outlines import fitted_to_masks, parted
from synthgen.models.inference.warping import crop_from_image
from synthgen.models.networks.mask import COVERED
from synthgen.models.tasks import task_named
from synthgen.models.training.data.crops import Crop
from synthgen.models.training.data.samples import Photo

SIZE_PX = (400, 300)


def block(left, top, width, height):
    return mask_of_patch(np.ones((height, width), bool), (left, top), SIZE_PX)


@pytest.mark.parametrize("seed", range(5))
def test_a_mask_comes_back_from_its_target_in_the_same_place(seed, tmp_path):
    rng, shape = np.random.default_rng(seed), np.zeros(SIZE_PX[::-1], np.uint8)
    middle, radii = rng.integers(20, 280, 2).tolist(), rng.integers(15, 90, 2).tolist()
    cv2.ellipse(shape, middle, radii, rng.uniform(0, 180), 0, 250, 1, -1)
    mask = mask_of_patch(shape > 0, (0, 0), SIZE_PX)
    animal, task = Detections.of(rle.toBbox(mask), masks=[mask]), task_named("mask")
    card, transform = ModelCard(task="mask", categories=("a",)), crop_from_image(animal.corners_px[0], 252)
    crop = Crop(Photo(tmp_path, SIZE_PX, True, 1, animal), 0, transform, np.array([0, 0, *SIZE_PX]), False)
    logits = torch.from_numpy(task.targets(crop, card)["mask"] / COVERED - 0.5).float()
    outputs = [torch.stack([logits, logits.flip(-1)])]
    (found,) = task.decode(animal.with_columns(masks=None), outputs, card, [transform], SIZE_PX).masks
    assert rle.iou([found], [mask], [0])[0, 0] > 0.97


def test_a_pixel_has_one_owner_and_a_repeated_animal_is_not_counted():
    masks = [block(10, 10, 100, 50), block(90, 10, 100, 50), block(15, 15, 40, 40), None]
    boxes = [[10, 10, 100, 50], [90, 10, 100, 50], [15, 15, 40, 40], [0, 0, 50, 50]]
    animals = parted(Detections.of(boxes, masks=masks, scores=[0.9, 0.8, 0.7, 0.6]))
    assert [mask_area(mask) for mask in animals.masks] == [5000, 4000, 0, 0]
    assert animals.scores.tolist() == [0.9, 0.8, 0.28, 0.6]
    assert fitted_to_masks(animals).boxes_xywh[[1, 3]].tolist() == [[100, 10, 90, 50], [0, 0, 50, 50]]
