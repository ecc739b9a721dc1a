"""What the two stages of the default detector should answer, and the cost of answering otherwise."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from synthgen.models.networks.detectors.overlap import box_iou, generalised_iou_loss
from synthgen.models.networks.layers import Targets

# The bell of heat round an animal's middle, as a share of its box.
BELL_SHARE = 0.16
# A proposal that overlaps an animal by this much learns its box.
MATCH_OVERLAP = 0.4
# A refined box shows no animal up to the first overlap with one, and wholly shows it from the second.
PRESENT_OVERLAPS = (0.3, 0.6)
REFINEMENT_WEIGHTS = {"presence": 2.0, "fit": 1.0, "box": 3.0}
# Stands in where an image has fewer boxes than another. It is outside every image.
FAR_AWAY = -1e4


class Cells(NamedTuple):
    """The cells of all levels, each (N, ...)."""

    centres_px: Tensor
    size_px: Tensor
    smallest_px: Tensor  # of the animals that the cell answers for
    largest_px: Tensor


class Refined(NamedTuple):
    """What the refiner says of each proposal (B, N, ...). All but the boxes are logits."""

    boxes: Tensor
    presence: Tensor
    fit: Tensor


def proposal_loss(logits: Tensor, boxes: Tensor, cells: Cells, targets: Targets) -> Tensor:
    """`logits` (B, N, categories) are for each species, or with one category for any."""
    wanted, weights = torch.zeros_like(logits), torch.ones_like(logits[..., :1])
    box_loss = 0 * boxes.sum()
    for index, target in enumerate(targets):
        weights[index, _inside(cells.centres_px, target["ignored"]).any(dim=-1)] = 0
        if not len(target["boxes"]):
            continue
        heat, owner = _bells(cells, target["boxes"]).max(dim=0)
        wanted[index].scatter_(1, target["classes"][owner, None].clamp(max=logits.shape[-1] - 1), heat[:, None])
        weights[index, heat > 0.1] = 1
        near = heat > 0.25
        # Every animal weighs the same, however many cells it covers.
        shares = heat[near] / torch.bincount(owner[near], heat[near])[owner[near]]
        misfit = generalised_iou_loss(boxes[index, near], target["boxes"][owner[near]])
        box_loss = box_loss + (shares * misfit).sum()
    animals = max(sum(len(target["boxes"]) for target in targets), len(targets))
    return (0.5 * (_quality_focal(logits, wanted) * weights).sum() + 2 * box_loss) / animals


def refinement_loss(refined: Refined, proposed: Tensor, targets: Targets) -> Tensor:
    """The fit is learned only where there is an animal, so that it does not say whether there is one."""
    true_boxes = _padded(targets, "boxes")
    overlap, owner = box_iou(proposed, true_boxes).nan_to_num().max(dim=-1)
    matched = overlap > MATCH_OVERLAP
    truth = true_boxes.take_along_dim(owner[..., None], dim=1)
    fit = box_iou(refined.boxes.detach(), true_boxes).nan_to_num().take_along_dim(owner[..., None], dim=2)[..., 0]
    absent, present = PRESENT_OVERLAPS
    presence = ((fit - absent) / (present - absent)).clamp(0, 1)
    middles = (proposed[..., :2] + proposed[..., 2:]) / 2
    counted = matched | ~_inside(middles, _padded(targets, "ignored")).any(dim=-1)
    cross_entropy = functional.binary_cross_entropy_with_logits
    of_matched = {
        "fit": cross_entropy(refined.fit[matched], fit[matched], reduction="sum"),
        "box": generalised_iou_loss(refined.boxes[matched], truth[matched]).sum(),
    }
    losses = {name: total / matched.sum().clamp(min=1) for name, total in of_matched.items()}
    losses["presence"] = cross_entropy(refined.presence, presence, weight=counted.float())
    return torch.stack([REFINEMENT_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()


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


def _padded(targets: Targets, key: str) -> Tensor:
    """With at least one row for each image."""
    rows = [target[key] for target in targets]
    return pad_sequence([*rows, rows[0].new_zeros(1, *rows[0].shape[1:])], True, FAR_AWAY)[:-1]
