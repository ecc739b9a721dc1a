"""A timm model as a source of features on one grid."""

import hashlib
import re
from typing import Any

import timm
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from synthgen.core.errors import UserError
from synthgen.models.device import fuses_attention
from synthgen.models.settings import BACKBONES
from synthgen.schema import suggestion

# Which of a transformer's blocks are read, as shares of its depth.
TAPS = (2 / 3, 5 / 6, 1)
CNN_STRIDE_PX = 16
MAE_REPOSITORIES = {"vit-base-mae": "facebook/vit-mae-base", "vit-large-mae": "facebook/vit-mae-large"}
TIMM_NAME_OF_MAE = {
    r"embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"embeddings\.position_embeddings": "pos_embed",
    r"embeddings\.": "",
    r"encoder\.layer": "blocks",
    r"attention\.output\.dense": "attn.proj",
    r"attention\.attention": "attn",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "layernorm": "norm",
}


class Backbone(nn.Module):
    """RGB bytes (B, H, W, 3) to features (B, H / stride, W / stride, C), each channel standardised."""

    pixel_mean: Tensor
    pixel_std: Tensor
    feature_mean: Tensor
    feature_std: Tensor

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        self.net = _create(name, pretrained).requires_grad_(False)
        stages = self.net.feature_info
        self.is_transformer = hasattr(self.net, "patch_embed")
        if self.is_transformer:
            self.stride_px = int(stages[-1]["reduction"])
            self.taps = sorted({round(share * len(stages)) - 1 for share in TAPS})
        else:
            self.stride_px, self.taps = CNN_STRIDE_PX, list(range(len(stages)))[-3:]
        self.channels = sum(stages[tap]["num_chs"] for tap in self.taps)
        self.register_buffer("pixel_mean", torch.tensor(self.net.pretrained_cfg["mean"]) * 255)
        self.register_buffer("pixel_std", torch.tensor(self.net.pretrained_cfg["std"]) * 255)
        self.register_buffer("feature_mean", torch.zeros(self.channels))
        self.register_buffer("feature_std", torch.ones(self.channels))

    def forward(self, pixels: Tensor) -> Tensor:
        images = ((pixels.float() - self.pixel_mean) / self.pixel_std).permute(0, 3, 1, 2)
        if self.is_transformer:
            for block in self.net.blocks:
                block.attn.fused_attn = fuses_attention(pixels.device)
        maps = self.net.forward_intermediates(images, indices=self.taps, norm=True, intermediates_only=True)
        if not self.is_transformer:
            grid = [side // self.stride_px for side in images.shape[2:]]
            maps = [functional.interpolate(one, grid, mode="bilinear") for one in maps]
        return (torch.cat([one.permute(0, 2, 3, 1) for one in maps], dim=-1) - self.feature_mean) / self.feature_std

    @property
    def learns(self) -> bool:
        return any(weight.requires_grad for weight in self.parameters())

    def unfreeze(self, blocks: int) -> None:
        stages = list(getattr(self.net, "blocks", None) or self.net.children())
        stages = [stage for stage in stages if list(stage.parameters())]
        for stage in [self.net] if blocks >= len(stages) else stages[len(stages) - blocks :]:
            stage.requires_grad_(True)

    def train(self, mode: bool = True) -> "Backbone":
        """Batch statistics stay as they are unless the whole network learns."""
        return super().train(mode and all(weight.requires_grad for weight in self.parameters()))

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        """A few channels are far larger than the rest, which would slow the head and spoil 8-bit caching."""
        features = torch.cat([self(some).flatten(0, 2).float() for some in pixels.split(4)])
        spread = features.std(dim=0)
        self.feature_mean.copy_(features.mean(dim=0))
        self.feature_std.copy_(spread.clamp(min=0.1 * spread.mean() + 1e-6))

    def fingerprint(self) -> str:
        """Equal for backbones that give equal features."""
        sums = torch.stack([tensor.cpu().double().sum() for tensor in self.state_dict().values()])
        return hashlib.sha256(sums.float().numpy().tobytes()).hexdigest()


def check_backbone(name: str) -> None:
    # A name with a source in front, such as hf-hub:, would let a run's card choose what is fetched.
    if not re.fullmatch(r"[\w.-]+", name) or not timm.is_model(BACKBONES.get(name, name)):
        raise UserError(f'"{name}" is not a backbone of ours or a timm model. {suggestion(name, BACKBONES)}')


def _create(name: str, pretrained: bool) -> Any:
    check_backbone(name)
    timm_name = BACKBONES.get(name, name)
    any_size: dict[str, Any] = {"dynamic_img_size": True} if timm_name.startswith(("vit_", "deit")) else {}
    try:
        net = timm.create_model(timm_name, pretrained and name not in MAE_REPOSITORIES, num_classes=0, **any_size)
        if pretrained and name in MAE_REPOSITORIES:
            net.load_state_dict(_from_mae(load_file(hf_hub_download(MAE_REPOSITORIES[name], "model.safetensors"))))
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UserError(f"The weights of {name} could not be fetched from Hugging Face: {cause}") from None
    if not hasattr(net, "forward_intermediates") or (hasattr(net, "patch_embed") and not any_size):
        raise UserError(f"{name} cannot serve as a backbone. Choose a plain ViT or a convolutional network.")
    return net


def _from_mae(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The encoder of the authors' own release, under timm's names."""
    renamed = {}
    for name, tensor in weights.items():
        if name.startswith("vit."):
            for theirs, ours in TIMM_NAME_OF_MAE.items():
                name = re.sub(theirs, ours, name)
            renamed[name.removeprefix("vit.")] = tensor
    for name in [name for name in renamed if ".query." in name]:
        parts = [renamed.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        renamed[name.replace("query", "qkv")] = torch.cat(parts)
    return renamed
