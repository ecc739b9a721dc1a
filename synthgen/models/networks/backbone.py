"""A pretrained network as a source of features on one grid."""

import hashlib
from collections.abc import Iterable
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.device import fuses_attention
from synthgen.models.networks.pretrained import create_net

# Which of a transformer's blocks are read, as shares of its depth.
TAPS = (2 / 3, 5 / 6, 1)
CNN_STRIDE_PX, CNN_TAPS = 16, 3
CALIBRATION_BATCH = 4
# No channel is amplified by more than this beyond the mean one.
LEAST_SPREAD_SHARE = 0.1


class Backbone(nn.Module):
    """RGB bytes (B, H, W, 3) to features (B, H / stride, W / stride, C), each channel standardised."""

    feature_mean: Tensor
    feature_std: Tensor

    def __init__(self, stride_px: int, channels: int) -> None:
        super().__init__()
        self.stride_px, self.channels = stride_px, channels
        self.register_buffer("feature_mean", torch.zeros(channels))
        self.register_buffer("feature_std", torch.ones(channels))

    def raw_features(self, pixels: Tensor) -> Tensor:
        raise NotImplementedError

    def raw_fingerprint(self) -> str:
        """Equal for backbones that give equal raw features."""
        raise NotImplementedError

    def forward(self, pixels: Tensor) -> Tensor:
        return self.standardised(self.raw_features(pixels))

    def standardised(self, raw_features: Tensor) -> Tensor:
        return (raw_features - self.feature_mean) / self.feature_std

    def fingerprint(self) -> str:
        """Equal for backbones that give equal features."""
        return self.raw_fingerprint() + _hash_of_sums([self.feature_mean, self.feature_std])

    @property
    def learns(self) -> bool:
        return any(weight.requires_grad for weight in self.parameters())

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        """A few channels are far larger than the rest, which would slow the head and spoil 8-bit caching."""
        batches = pixels.split(CALIBRATION_BATCH)
        features = torch.cat([self.raw_features(batch).flatten(0, 2).float() for batch in batches])
        spread = features.std(dim=0)
        self.feature_mean.copy_(features.mean(dim=0))
        self.feature_std.copy_(spread.clamp(min=LEAST_SPREAD_SHARE * spread.mean() + 1e-6))


class OwnBackbone(Backbone):
    """A timm model whose weights are one model's own, and may learn. They are random unless `weights` are given."""

    pixel_mean: Tensor
    pixel_std: Tensor

    def __init__(self, name: str, weights: dict[str, Tensor] | None = None) -> None:
        net = create_net(name).requires_grad_(False)
        if weights:
            net.load_state_dict(weights)
        stages = net.feature_info
        is_transformer = hasattr(net, "patch_embed")
        taps = tapped_blocks(len(stages)) if is_transformer else list(range(len(stages)))[-CNN_TAPS:]
        stride_px = int(stages[-1]["reduction"]) if is_transformer else CNN_STRIDE_PX
        super().__init__(stride_px, sum(stages[tap]["num_chs"] for tap in taps))
        self.net, self.taps, self.is_transformer = net, taps, is_transformer
        self.register_buffer("pixel_mean", torch.tensor(net.pretrained_cfg["mean"]) * 255)
        self.register_buffer("pixel_std", torch.tensor(net.pretrained_cfg["std"]) * 255)

    def raw_features(self, pixels: Tensor) -> Tensor:
        images = ((pixels.float() - self.pixel_mean) / self.pixel_std).permute(0, 3, 1, 2)
        if self.is_transformer:
            for block in self.net.blocks:
                block.attn.fused_attn = fuses_attention(pixels.device)
        maps = self.net.forward_intermediates(images, indices=self.taps, norm=True, intermediates_only=True)
        if not self.is_transformer:
            grid = [side // self.stride_px for side in images.shape[2:]]
            maps = [functional.interpolate(stage, grid, mode="bilinear") for stage in maps]
        return torch.cat([stage.permute(0, 2, 3, 1) for stage in maps], dim=-1)

    def raw_fingerprint(self) -> str:
        return _hash_of_sums(self.net.state_dict().values())

    def unfreeze(self, blocks: int) -> None:
        stages = list(getattr(self.net, "blocks", None) or self.net.children())
        stages = [stage for stage in stages if list(stage.parameters())]
        for stage in [self.net] if blocks >= len(stages) else stages[len(stages) - blocks :]:
            stage.requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        """Batch statistics stay as they are unless the whole network learns."""
        return super().train(mode and all(weight.requires_grad for weight in self.parameters()))


def tapped_blocks(depth: int) -> list[int]:
    return sorted({round(share * depth) - 1 for share in TAPS})


def _hash_of_sums(tensors: Iterable[Tensor]) -> str:
    sums = torch.stack([tensor.cpu().double().sum() for tensor in tensors])
    return hashlib.sha256(sums.float().numpy().tobytes()).hexdigest()
