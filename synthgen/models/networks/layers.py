"""The parts that the heads are built from. Feature maps are (B, H, W, C), the layout in which CPUs are fastest."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.backbone import Backbone

Targets = list[dict[str, Tensor]]
Batch = tuple[Tensor, Targets]

CHANNEL_DROPOUT = 0.2
STYLE_SHIFT = 0.3
PRIOR_LOGIT = -4.0


class Network(nn.Module):
    """A model. Its `forward` takes RGB bytes (B, H, W, 3), and is what is exported."""

    backbone: Backbone | None
    stride_px: int  # the sides of its input are multiples of this
    output_names: tuple[str, ...]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encode(self, pixels: Tensor) -> Tensor:
        return pixels if self.backbone is None else self.backbone(pixels)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.decode(self.encode(pixels))

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        raise NotImplementedError


class Conv(nn.Linear):
    """A 3 x 3 convolution whose weight is a matrix, which is what Muon optimises."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__(9 * inputs, outputs)
        self.stride = stride

    def forward(self, maps: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, 3, 3, -1).permute(0, 3, 1, 2)
        return functional.conv2d(maps.permute(0, 3, 1, 2), kernel, self.bias, self.stride, 1).permute(0, 2, 3, 1)


class Projection(nn.Linear):
    """Narrows the backbone's features.

    In training each image loses some channels and has the others shifted, because photos differ from renders in
    much that way: the head must not lean on a channel's exact level.
    """

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            like = features.new_empty(len(features), 1, 1, features.shape[-1])
            kept = (torch.rand_like(like) > CHANNEL_DROPOUT).to(like.dtype) / (1 - CHANNEL_DROPOUT)
            features = torch.addcmul(STYLE_SHIFT * torch.randn_like(like), features, kept)
        return super().forward(features)


class ConvBlock(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(nn.LayerNorm(width), Conv(width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class AttentionBlock(nn.Module):
    """Lets each place look at the whole crop: which leg is the left one depends on where the head is."""

    HEAD_WIDTH = 64

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Linear(width, width)

    def forward(self, maps: Tensor) -> Tensor:
        tokens = self.attend(maps.flatten(1, 2))
        query, key, value = tokens.unflatten(-1, (3, -1, self.HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        seen = ((query * self.HEAD_WIDTH**-0.5) @ key.transpose(-1, -2)).softmax(dim=-1) @ value
        return maps + self.mix(seen.transpose(1, 2).reshape(maps.shape))


class CropNeck(nn.Module):
    """From the features of a crop with one animal in its middle, to features that know that animal's layout."""

    def __init__(self, channels: int, width: int, depth: int) -> None:
        super().__init__()
        self.intake = Projection(channels, width)
        self.place = nn.Sequential(nn.Linear(2, width), nn.GELU(), nn.Linear(width, width))
        blocks = (kind(width) for _ in range(depth) for kind in (ConvBlock, AttentionBlock))
        self.blocks = nn.Sequential(*blocks, ConvBlock(width), nn.LayerNorm(width))

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = features.shape[1:3]
        places = 6 * cell_centres(rows, columns, features.device) / columns - 3
        return self.blocks(self.intake(features) + self.place(places))


class PixelShuffle(nn.Linear):
    """Each cell becomes 2 x 2."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, 4 * outputs)

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps).unflatten(-1, (2, 2, -1)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


class OutputLayer(nn.Linear):
    """Has rows for each species or point. They are unrelated, so Muon, which mixes a matrix's rows, leaves it alone."""


def score_layer(width: int, categories: int) -> OutputLayer:
    layer = OutputLayer(width, categories)
    nn.init.constant_(layer.bias, PRIOR_LOGIT)
    return layer


def with_coarser(maps: Tensor, coarser: Tensor) -> Tensor:
    doubled = functional.interpolate(coarser.permute(0, 3, 1, 2), scale_factor=2.0).permute(0, 2, 3, 1)
    return maps + doubled[:, : maps.shape[1], : maps.shape[2]]


def cell_centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """(rows, columns, 2) as x, y in cells."""
    ys, xs = torch.meshgrid(torch.arange(rows, device=device), torch.arange(columns, device=device), indexing="ij")
    return torch.stack([xs, ys], dim=-1) + 0.5


def cell_boxes(reaches: Tensor, cell_px: float, usual_cells: float) -> tuple[Tensor, Tensor]:
    """Corner boxes (B, N, 4) and centres (N, 2), from the log of each cell's reach to its edges (B, H, W, 4)."""
    centres_px = cell_px * cell_centres(reaches.shape[1], reaches.shape[2], reaches.device).flatten(0, 1)
    reach_px = usual_cells * cell_px * reaches.flatten(1, 2).clamp(-4, 4).exp()
    return torch.cat([centres_px - reach_px[..., :2], centres_px + reach_px[..., 2:]], dim=-1), centres_px
