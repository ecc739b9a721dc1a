"""A light detector for animals of a few dozen pixels seen from the air, which are too small for a backbone's patches.

It reads the pixels, learns from random weights, and answers with a peak of heat and a box for each animal.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.detectors.loss import Cells, proposal_loss
from synthgen.models.networks.layers import Conv, Network, Targets, cell_boxes, score_layer, with_coarser

CELL_PX = 4
# At 2, 4, 8 and 16 pixels a cell.
WIDTHS = (24, 48, 80, 112)
CELLS_PER_BOX = 64


class ConvStep(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv, self.norm = Conv(inputs, outputs, stride), nn.BatchNorm2d(outputs)

    def forward(self, maps: Tensor) -> Tensor:
        found = self.norm(self.conv(maps).permute(0, 3, 1, 2)).permute(0, 2, 3, 1).relu()
        return found + maps if found.shape == maps.shape else found


class SurveyNetwork(Network):
    backbone = None
    stride_px = 16
    output_names = ("boxes", "scores")

    def __init__(self, categories: int) -> None:
        super().__init__()
        first, fine, middle, coarse = WIDTHS
        self.fine = nn.Sequential(ConvStep(6, first, 2), ConvStep(first, fine, 2), ConvStep(fine, fine))
        self.middle = nn.Sequential(ConvStep(fine, middle, 2), ConvStep(middle, middle))
        self.coarse = nn.Sequential(ConvStep(middle, coarse, 2), ConvStep(coarse, coarse), nn.Linear(coarse, middle))
        self.middle_again = nn.Sequential(ConvStep(middle, middle), nn.Linear(middle, fine))
        self.fine_again = nn.Sequential(ConvStep(fine, fine), ConvStep(fine, fine))
        self.named_scores, self.reaches = score_layer(fine, categories), nn.Linear(fine, 4)

    def _dense(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits (B, rows, columns, categories), and every cell's box (B, N, 4) and centre (N, 2)."""
        fine = self.fine(_with_local_contrast(pixels))
        middle = self.middle(fine)
        middle = self.middle_again(with_coarser(middle, self.coarse(middle)))
        maps = self.fine_again(with_coarser(fine, middle))
        return self.named_scores(maps).float(), *cell_boxes(0.25 * self.reaches(maps).float(), CELL_PX, usual_cells=2)

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Corner boxes (B, N, 4) and scores (B, N, categories), at the highest peaks."""
        logits, boxes, _ = self._dense(encoded)
        scores = logits.sigmoid()
        heat = scores.amax(dim=-1)
        is_peak = heat >= functional.max_pool2d(heat[:, None], 3, 1, 1)[:, 0]
        best = (heat * is_peak).flatten(1).topk(boxes.shape[1] // CELLS_PER_BOX, dim=1).indices[..., None]
        scores = (scores * is_peak[..., None]).flatten(1, 2)
        return boxes.take_along_dim(best, dim=1), scores.take_along_dim(best, dim=1)

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        logits, boxes, centres_px = self._dense(encoded)
        facts = centres_px.new_tensor([CELL_PX, 0, torch.inf]).expand(len(centres_px), 3)
        return proposal_loss(logits.flatten(1, 2), boxes, Cells(centres_px, *facts.unbind(dim=1)), targets)


def _with_local_contrast(pixels: Tensor) -> Tensor:
    """The colours, and how each stands out from its surroundings, which haze and shade hardly change."""

    def around(images: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(functional.avg_pool2d(images, 16), 3, 1, 1, count_include_pad=False)
        return functional.interpolate(coarse, scale_factor=16.0, mode="bilinear")

    images = (pixels.float().permute(0, 3, 1, 2) - 118) / 58
    detail = images - around(images)
    detail = detail / (around(detail.abs().mean(dim=1, keepdim=True)) + 0.04)
    return torch.cat([images.permute(0, 2, 3, 1), 0.5 * detail.permute(0, 2, 3, 1)], dim=-1)
