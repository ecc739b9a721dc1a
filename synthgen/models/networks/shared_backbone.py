"""A frozen backbone is the same for every task, so a process holds it once, and so does a run's folder."""

import threading
from collections.abc import Callable

import torch
from torch import Tensor

from synthgen.models.card import ModelCard
from synthgen.models.networks.backbone import Backbone, OwnBackbone, tapped_blocks
from synthgen.models.networks.int8_vit import Int8Vit
from synthgen.models.networks.pretrained import DINOV2, fetch_weights


class Pretrained:
    """A backbone's weights, and what runs them on each device."""

    def __init__(self, name: str, weights: dict[str, Tensor]) -> None:
        self.name, self.weights = name, weights
        self._runners: dict[torch.device, Int8Vit | OwnBackbone] = {}
        self._lock = threading.Lock()

    def on(self, device: torch.device) -> Int8Vit | OwnBackbone:
        with self._lock:
            if device not in self._runners:
                self._runners[device] = self._runner(device)
            return self._runners[device]

    def _runner(self, device: torch.device) -> Int8Vit | OwnBackbone:
        if device.type == "cpu" and self.name in DINOV2:
            depth = sum(name.endswith(".attn.qkv.weight") for name in self.weights)
            return Int8Vit(self.weights, tapped_blocks(depth))
        return OwnBackbone(self.name, self.weights).eval().to(device)


_held: dict[str, Pretrained] = {}


def pretrained(name: str, read: Callable[[], dict[str, Tensor]] | None = None) -> Pretrained:
    """The first call for a name gets its weights: with `read`, or else from Hugging Face."""
    if name not in _held:
        _held[name] = Pretrained(name, read() if read else fetch_weights(name))
    return _held[name]


class SharedBackbone(Backbone):
    """Of a model's state it holds only the means and spreads of the features."""

    def __init__(self, name: str) -> None:
        source = pretrained(name)
        runner = source.on(torch.device("cpu"))
        super().__init__(runner.stride_px, runner.channels)
        self.source = source

    def raw_features(self, pixels: Tensor) -> Tensor:
        return self.source.on(pixels.device).raw_features(pixels)

    def raw_fingerprint(self) -> str:
        return self.source.name

    def as_own(self) -> OwnBackbone:
        """The same features in full precision, from torch."""
        own = OwnBackbone(self.source.name, self.source.weights).eval()
        own.load_state_dict(self.state_dict(), strict=False)
        return own


def backbone_of(card: ModelCard, is_pretrained: bool) -> Backbone:
    name = str(card.backbone)
    if card.shares_backbone:
        return SharedBackbone(name)
    return OwnBackbone(name, pretrained(name).weights if is_pretrained else None)
