"""The mask model: an animal's outline."""

from collections.abc import Sequence

import cv2
import numpy as np
from torch import Tensor

from synthgen.core.arrays import Bools, Floats
from synthgen.core.detections import Detections
from synthgen.core.records import Rle
from synthgen.dataset.masks import mask_of_patch, mask_pixels
from synthgen.models.card import ModelCard
from synthgen.models.inference.boxes import grown
from synthgen.models.inference.warping import resized, warped
from synthgen.models.networks.mask import COVERED, TARGET_SHARE, UNLABELLED, MaskNetwork
from synthgen.models.networks.shared_backbone import backbone_of
from synthgen.models.tasks.task import PICTURE_OPTIONS, CropTask
from synthgen.models.training.data.crops import Crop, crop_card, crop_sampling
from synthgen.models.training.data.selection import select_pictures
from synthgen.models.training.pictures import train_on_pictures

# A mask may reach beyond its box by this share of the box's length.
BOX_SLACK = 0.05


def _has_mask(animals: Detections) -> Bools:
    return np.array([mask is not None for mask in animals.masks], bool)


def _targets(crop: Crop, card: ModelCard) -> dict[str, np.ndarray]:
    mask, side = crop.photo.animals.masks[crop.row], round(TARGET_SHARE * card.input_px)
    if mask is None or tuple(mask["size"]) != crop.photo.size_px[::-1]:
        return {"mask": np.full((side, side), UNLABELLED, np.uint8)}
    cover = warped(np.ascontiguousarray(COVERED * mask_pixels(mask)), crop.transform, card.input_px, crop.edges, (0,))
    return {"mask": resized(cover, side, side).clip(max=COVERED)}


def _decode(
    animals: Detections,
    outputs: Sequence[Tensor],
    card: ModelCard,
    transforms: Sequence[Floats],
    picture_px: tuple[int, int],
) -> Detections:
    unmirrored, mirrored = outputs[0].chunk(2)
    logits = ((unmirrored + mirrored.flip(-1)) / 2).cpu().numpy()
    cells_from_crop = np.diag([logits.shape[-1] / card.input_px] * 2 + [1])
    places = zip(logits, transforms, animals.corners_px, strict=True)
    return animals.with_columns(
        masks=[_in_picture(cells, cells_from_crop @ transform, box, picture_px) for cells, transform, box in places]
    )


def _in_picture(logits: Floats, cells_from_picture: Floats, box: Floats, picture_px: tuple[int, int]) -> Rle | None:
    """None if it is empty."""
    left, top, right, bottom = grown(box, BOX_SLACK).clip(0, picture_px * 2).round().astype(int).tolist()
    if right <= left or bottom <= top:
        return None
    # OpenCV's pixel centres are whole numbers.
    matrix = (cells_from_picture @ [[1, 0, left + 0.5], [0, 1, top + 0.5], [0, 0, 1]])[:2] - [[0, 0, 0.5]] * 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(logits, matrix, (right - left, bottom - top), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return mask_of_patch(patch > 0, (left, top), picture_px) if (patch > 0).any() else None


TASK = CropTask(
    name="mask",
    labels="masks",
    options=PICTURE_OPTIONS - {"unlabelled"},
    time_share=0.2,  # it reuses the pose model's features
    is_default=False,
    is_predicted_unasked=False,
    network=lambda card, pretrained: MaskNetwork(backbone_of(card, pretrained)),
    has_labels=lambda data: "mask" in data.tasks,
    select=select_pictures,
    card=lambda job, datasets, card: crop_card(datasets, card),
    sampling=lambda photos, card: crop_sampling(photos, lambda photo: _has_mask(photo.animals)),
    targets=_targets,
    train=train_on_pictures,
    decode=_decode,
    scores=("mask_iou",),
)
