"""How corner boxes overlap. torchvision has these too, but takes longer to import than a photo does to search."""

import torch
from torch import Tensor


def box_iou(first: Tensor, second: Tensor) -> Tensor:
    """Of each of (..., A, 4) with each of (..., B, 4)."""
    shared, union = _shared_and_union(first[..., :, None, :], second[..., None, :, :])
    return shared / union


def generalised_iou_loss(boxes: Tensor, true_boxes: Tensor) -> Tensor:
    """For each pair. Unlike the overlap, it still falls as boxes that are apart draw nearer."""
    shared, union = _shared_and_union(boxes, true_boxes)
    hull = _area(torch.minimum(boxes, true_boxes)[..., :2], torch.maximum(boxes, true_boxes)[..., 2:])
    return 1 - shared / (union + 1e-7) + (hull - union) / (hull + 1e-7)


def _shared_and_union(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    shared = _area(torch.maximum(first[..., :2], second[..., :2]), torch.minimum(first[..., 2:], second[..., 2:]))
    return shared, _area(first[..., :2], first[..., 2:]) + _area(second[..., :2], second[..., 2:]) - shared


def _area(starts: Tensor, ends: Tensor) -> Tensor:
    width, height = (ends - starts).clamp(min=0).unbind(dim=-1)
    return width * height
