"""What masks say about the detections that they were predicted for."""

import numpy as np
from pycocotools import mask as rle

from synthgen.core.detections import Detections
from synthgen.dataset.masks import mask_area, mask_of_patch, mask_pixels
from synthgen.evaluation.matching import box_overlaps
from synthgen.models.inference.verdict import WEAK_KEPT_SHARE

# A detection repeats a surer one if that one's mask covers this share of its own.
REPEATED_SHARE = 0.8
# A box's edges go this share of the way to its mask's. Both err, and a mask may lose a tail or a horn.
MASK_SAY = 0.5


def parted(animals: Detections) -> Detections:
    """Each pixel stays with the surest animal that claims it. `animals` come surest first."""
    masks, kept = animals.masks.copy(), np.ones(len(animals))
    boxes = _mask_boxes(animals)
    for row, overlaps in enumerate(box_overlaps(boxes, boxes)):
        surer = [mask for mask in masks[np.flatnonzero(overlaps[:row])] if mask]
        if not (masks[row] and surer):
            continue
        left, top, width, height = boxes[row].astype(int).tolist()
        window = np.s_[top : top + height, left : left + width]
        own = mask_pixels(masks[row])[window] > mask_pixels(rle.merge(surer))[window]
        if own.sum() < (1 - REPEATED_SHARE) * mask_area(masks[row]):
            masks[row], kept[row] = None, WEAK_KEPT_SHARE
        else:
            masks[row] = mask_of_patch(own, (left, top), masks[row]["size"][::-1])
    return animals.with_columns(
        masks=masks, scores=(kept * animals.scores).round(4), animal_scores=(kept * animals.animal_scores).round(4)
    )


def fitted_to_masks(animals: Detections) -> Detections:
    boxes = animals.boxes_xywh + MASK_SAY * (_mask_boxes(animals) - animals.boxes_xywh)
    return animals.with_columns(boxes_xywh=boxes.round(2))


def _mask_boxes(animals: Detections) -> np.ndarray:
    """An animal with no mask keeps its box."""
    pairs = zip(animals.masks, animals.boxes_xywh, strict=True)
    return np.reshape([rle.toBbox(mask) if mask else box for mask, box in pairs], (-1, 4))
