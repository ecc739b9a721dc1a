"""The pose model: a heat map for each keypoint of the animal in the middle of a crop."""

import torch
from torch import Tensor, nn

from synthgen.core.detections import PEAKS
from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.layers import (
    ConvBlock,
    CropNeck,
    Network,
    OutputLayer,
    PixelShuffle,
    Targets,
    cell_centres,
)

WIDTH, DEPTH, FINE_WIDTH = 128, 3, 64
SIGMA_CELLS = 0.9
# A point is the mean of the heat around the peak, as a share of the crop's side.
WINDOW = 0.06
# The third number of a target point.
UNLABELLED, IN_CROP, CUT_OFF = 0, 1, 2
CUT_OFF_WEIGHT = 0.3
# A point leaves the peak that it shares with its twin for a second one with this share of the heat.
SECOND_PEAK_SHARE = 0.15


class PoseNetwork(Network):
    backbone: Backbone
    output_names = ("keypoints", "heat")

    def __init__(self, backbone: Backbone, points: int) -> None:
        super().__init__()
        self.backbone, self.stride_px = backbone, backbone.stride_px
        self.neck = CropNeck(backbone.channels, WIDTH, DEPTH)
        self.fine = nn.Sequential(PixelShuffle(WIDTH, FINE_WIDTH), ConvBlock(FINE_WIDTH), nn.GELU())
        self.named_heat = OutputLayer(FINE_WIDTH, points)
        self.named_absence = OutputLayer(WIDTH, points)

    def _log_odds(self, features: Tensor) -> Tensor:
        """(B, K, cells + 1): where each point is, the last choice being "not in this crop"."""
        maps = self.neck(features)
        heat = self.named_heat(self.fine(maps)).flatten(1, 2).transpose(1, 2)
        absence = self.named_absence(maps.mean(dim=(1, 2)))[..., None]
        return torch.cat([heat, absence], dim=-1).float().log_softmax(dim=-1)

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        heat = self._log_odds(encoded)[..., :-1].exp().unflatten(-1, (2 * encoded.shape[1], -1))
        return peaks(heat, self.stride_px / 2), heat

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        log_odds = self._log_odds(encoded)
        points = torch.stack([target["keypoints"] for target in targets])
        side = 2 * encoded.shape[1]
        offsets = torch.arange(side, device=points.device) + 0.5 - points[..., :2, None] / (self.stride_px / 2)
        across, down = (-0.5 * (offsets / SIGMA_CELLS) ** 2).softmax(dim=-1).unbind(dim=2)
        wanted = (down[..., None] * across[..., None, :]).flatten(2)
        inside, cut_off = points[..., 2] == IN_CROP, points[..., 2] == CUT_OFF
        misplaced = -(wanted * log_odds[..., :-1]).sum(dim=-1)
        return (misplaced[inside].sum() - CUT_OFF_WEIGHT * log_odds[..., -1][cut_off].sum()) / inside.sum().clamp(min=1)


def peaks(heat: Tensor, cell_px: float) -> Tensor:
    """Heat maps (B, K, H, W) to x, y in pixels, finer than a cell, and the probability that the point is near there."""
    return _peaks_near(heat.flatten(2).argmax(dim=-1), heat, cell_px)


def _peaks_near(first_cells: Tensor, heat: Tensor, cell_px: float) -> Tensor:
    cells = cell_centres(heat.shape[2], heat.shape[3], heat.device).flatten(0, 1)
    window_cells = max(WINDOW * heat.shape[3], 1.5)
    heat, places = heat.flatten(2), cells[first_cells]
    for _ in range(3):  # mean shift, so that the window ends up centred on the point and not on a cell
        near = heat * torch.exp(-0.5 * (((cells - places[:, :, None]) / window_cells) ** 2).sum(dim=-1) ** 2)
        probability = near.sum(dim=-1, keepdim=True)
        places = (near[..., None] * cells).sum(dim=2) / probability.clamp(min=1e-30)
    return torch.cat([places * cell_px, probability], dim=-1)


def peaks_of_twins(heat: Tensor, cell_px: float, twins: list[int]) -> Tensor:
    """As `peaks`. Left and right are often both drawn to the clearer leg; the less sure then takes the other."""
    first, window_px = peaks(heat, cell_px), WINDOW * heat.shape[3] * cell_px
    cells_px = cell_px * cell_centres(heat.shape[2], heat.shape[3], heat.device)
    elsewhere = (cells_px - first[:, :, None, None, :2]).norm(dim=-1) > 1.5 * window_px
    second = peaks(heat.where(elsewhere, 0), cell_px)
    doubt = second[..., 2] / first[..., 2].clamp(min=1e-6)
    shared = (first - first[:, twins])[..., :2].norm(dim=-1) < window_px
    return torch.where((shared & (doubt > doubt[:, twins].clamp(min=SECOND_PEAK_SHARE)))[..., None], second, first)


def likely_peaks(heat: Tensor, cell_px: float, twins: list[int]) -> Tensor:
    """(B, K, PEAKS, 3): the places where a point or its twin may be, and the probability of the point itself there."""
    cells = cell_centres(heat.shape[2], heat.shape[3], heat.device).flatten(0, 1)
    unclaimed, found = (heat + heat[:, twins]).flatten(2), []
    for _ in range(PEAKS):
        hottest = unclaimed.argmax(dim=-1)
        found.append(_peaks_near(hottest, unclaimed.view_as(heat).sign() * heat, cell_px))
        unclaimed = unclaimed.where((cells - cells[hottest][:, :, None]).norm(dim=-1) > 1.5 * WINDOW * heat.shape[3], 0)
    return torch.stack(found, dim=2)
