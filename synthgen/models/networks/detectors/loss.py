"""What the two stages of the default detector should answer, and the cost of answering otherwise."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import box_iou, generalized_box_iou_loss

from synthgen.models.networks.layers import Targets

# The bell of heat round an animal's middle, as a share of its box.
BELL_SHARE = 0.16
MATCH_OVERLAP = 0.4
# Stands in where an image has fewer boxes than another. It is outside every image.
FAR_AWAY = -1e4


class Cells(NamedTuple):
    """The cells of all levels, each (N, ...)."""

    centres_px: Tensor
    size_px: Tensor
    smallest_px: Tensor  # of the animals that the cell answers for
    largest_px: Tensor


def proposal_loss(logits: Tensor, boxes: Tensor, cells: Cells, targets: Targets) -> Tensor:
    wanted, weights = torch.zeros_like(logits), torch.ones_like(logits[..., :1])
    box_loss = 0 * boxes.sum()
    for index, target in enumerate(targets):
        weights[index, _inside(cells.centres_px, target["ignored"]).any(dim=-1)] = 0
        if not len(target["boxes"]):
            continue
        heat, owner = _bells(cells, target["boxes"]).max(dim=0)
        wanted[index].scatter_(1, target["classes"][owner, None], heat[:, None])
        weights[index, heat > 0.1] = 1
        near = heat > 0.25
        # Every animal weighs the same, however many cells it covers.
        shares = heat[near] / torch.bincount(owner[near], heat[near])[owner[near]]
        misfit = generalized_box_iou_loss(boxes[index, near], target["boxes"][owner[near]])
        box_loss = box_loss + (shares * misfit).sum()
    animals = max(sum(len(target["boxes"]) for target in targets), len(targets))
    return (0.5 * (_quality_focal(logits, wanted) * weights).sum() + 2 * box_loss) / animals


def refinement_loss(logits: Tensor, refined: Tensor, proposed: Tensor, targets: Targets) -> Tensor:
    """The score that is wanted is the overlap of the refined box with the truth, so that tight boxes rank first."""
    true_boxes, classes = _padded(targets, "boxes", FAR_AWAY), _padded(targets, "classes", 0)
    overlap, owner = box_iou(proposed, true_boxes).max(dim=-1)
    matched = overlap > MATCH_OVERLAP
    truth = true_boxes.take_along_dim(owner[..., None], dim=1)
    fit = box_iou(refined.detach(), true_boxes).nan_to_num().take_along_dim(owner[..., None], dim=2)
    quality = ((fit - 0.3) / 0.6).clamp(0, 1) * matched[..., None]
    wanted = torch.zeros_like(logits).scatter_(2, classes.gather(1, owner)[..., None], quality)
    middles = (proposed[..., :2] + proposed[..., 2:]) / 2
    counted = matched | ~_inside(middles, _padded(targets, "ignored", FAR_AWAY)).any(dim=-1)
    score_loss = (
        functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").sum(dim=-1) * counted
    ).mean()
    box_loss = generalized_box_iou_loss(refined[matched], truth[matched], reduction="sum") / matched.sum().clamp(min=1)
    return 2 * score_loss + 3 * box_loss


def _bells(cells: Cells, boxes: Tensor) -> Tensor:
    """(animals, cells): 1 at the cell nearest to the middle, on each level that answers for the animal."""
    middles, sizes = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2, boxes[:, None, 2:] - boxes[:, None, :2]
    spread = torch.maximum(BELL_SHARE * sizes, 0.5 * cells.size_px[:, None])
    off = (cells.centres_px - middles).abs()
    least_off = (middles % cells.size_px[:, None] - cells.size_px[:, None] / 2).abs()
    longer = sizes.amax(dim=-1)
    on_level = (cells.smallest_px <= longer) & (longer < cells.largest_px)
    return torch.exp(-0.5 * ((off**2 - least_off**2) / spread**2).sum(dim=-1).clamp(0, 40)) * on_level


def _quality_focal(logits: Tensor, wanted: Tensor) -> Tensor:
    cost = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return cost * (logits.sigmoid() - wanted) ** 2


def _inside(points: Tensor, boxes: Tensor) -> Tensor:
    points, boxes = points[..., None, :], boxes[..., None, :, :]
    return ((boxes[..., :2] <= points) & (points <= boxes[..., 2:])).all(dim=-1)


def _padded(targets: Targets, key: str, filler: float) -> Tensor:
    """With at least one row for each image."""
    rows = [target[key] for target in targets]
    return pad_sequence([*rows, rows[0].new_zeros(1, *rows[0].shape[1:])], True, filler)[:-1]
