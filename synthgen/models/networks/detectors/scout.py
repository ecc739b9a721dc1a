"""The default detector's first stage: a network so light that it can read every pixel of a large frame.

It only says where an animal may be, and how large. It knows one octave of sizes and a little more, and is shown the
picture at each half of its size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.detectors.loss import Cells, proposal_loss
from synthgen.models.networks.detectors.survey import ConvStep
from synthgen.models.networks.layers import Network, Targets, cell_boxes, score_layer, with_coarser

PATCH_PX, CELL_PX = 4, 8
# At 4, 8 and 16 pixels a cell.
WIDTHS = (24, 32, 48)
# The longer sides of the animals that it answers for.
SIZES_PX = (9.0, 40.0)
# Contrast is measured against the mean of this many blocks each way, each of this many patches.
SURROUNDING_BLOCKS, BLOCK_PATCHES = 5, 4
# Plain ground is not amplified beyond this contrast, or its every speck would stand out.
FLAT_CONTRAST = 0.15
PIXEL_SPREAD = 64


class Scout(Network):
    backbone = None
    stride_px = 16
    output_names = ("boxes", "scores")

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = WIDTHS
        self.patches = nn.Linear(3 * PATCH_PX**2, fine, bias=False)
        self.middle = nn.Sequential(ConvStep(fine, middle, 2), ConvStep(middle, middle))
        self.coarse = nn.Sequential(ConvStep(middle, coarse, 2), ConvStep(coarse, coarse), nn.Linear(coarse, middle))
        self.merged = ConvStep(middle, middle)
        self.score_head, self.box_head = score_layer(middle, 1), nn.Linear(middle, 4)

    def _dense(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits (B, rows, columns, 1), and every cell's box (B, N, 4) and centre (N, 2)."""
        patches = pixels.unflatten(1, (-1, PATCH_PX)).flatten(3).unflatten(3, (-1, 3 * PATCH_PX)).transpose(2, 3)
        maps = functional.linear(patches.flatten(3).float(), self.patches.weight / PIXEL_SPREAD)
        middle = self.middle(_contrast(maps))
        maps = self.merged(with_coarser(middle, self.coarse(middle)))
        return self.score_head(maps).float(), *cell_boxes(0.25 * self.box_head(maps).float(), CELL_PX, usual_cells=1)

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Every cell's corner box (B, N, 4), and its score (B, N) if it is a peak, or else 0."""
        logits, boxes, _ = self._dense(encoded)
        heat = logits[..., 0]
        is_peak = heat >= functional.max_pool2d(heat[:, None], 3, 1, 1)[:, 0]
        return boxes, torch.where(is_peak, heat.sigmoid(), 0).flatten(1)

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        logits, boxes, centres_px = self._dense(encoded)
        facts = centres_px.new_tensor([CELL_PX, *SIZES_PX]).expand(len(centres_px), 3)
        return proposal_loss(logits.flatten(1, 2), boxes, Cells(centres_px, *facts.unbind(dim=1)), targets)


def _contrast(maps: Tensor) -> Tensor:
    """How each patch stands out from its surroundings, which light, haze and the ground's colour hardly change."""
    rows, columns = (side // BLOCK_PATCHES for side in maps.shape[1:3])

    def around(blocks: Tensor) -> Tensor:
        means = blocks.mean(dim=(2, 4)).permute(0, 3, 1, 2)
        means = functional.avg_pool2d(means, SURROUNDING_BLOCKS, 1, SURROUNDING_BLOCKS // 2, count_include_pad=False)
        return means.permute(0, 2, 3, 1)[:, :, None, :, None]

    blocks = maps.reshape(len(maps), rows, BLOCK_PATCHES, columns, BLOCK_PATCHES, -1)
    detail = blocks - around(blocks)
    gain = 1 / (around(detail.abs().mean(dim=-1, keepdim=True)) + FLAT_CONTRAST)
    return (detail * gain).reshape(maps.shape)
