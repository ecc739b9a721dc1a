"""Ultralytics' detectors: their networks and losses, trained and run like ours."""

import os
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torchvision.ops import box_convert

from synthgen.core.files import cache_dir
from synthgen.models.inference.warping import FILL
from synthgen.models.networks.layers import Network, Targets

# Read when Ultralytics is first imported. Offline, it sends no usage events and looks for no updates.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
os.environ.setdefault("YOLO_CONFIG_DIR", str(cache_dir("ultralytics")))

# The import replaces Image.open with one that answers a damaged photo by trying to install a HEIF decoder.
_pillow_open = Image.open
try:
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel, RTDETRDetectionModel
finally:
    Image.open = _pillow_open

MAX_BOXES = 1000


class UltralyticsNetwork(Network):
    backbone = None
    stride_px = 32
    output_names = ("boxes", "scores")

    def __init__(self, model: str, categories: int) -> None:
        super().__init__()
        self.is_detr = model.startswith("rtdetr")
        kind = RTDETRDetectionModel if self.is_detr else DetectionModel
        net: Any = kind(f"{model}.yaml", nc=categories, verbose=False)
        net.args, net.nc = get_cfg(), categories
        self.net: Any = net

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        # Its boxes are decoded inside the network, and 16 bits would round them by whole pixels.
        with torch.autocast(encoded.device.type, enabled=False):
            output, raw = self.net(_images(encoded))
        if self.is_detr:
            boxes, scores = raw[0][-1] * _size(encoded), raw[1][-1].sigmoid()
        else:
            boxes, scores = output[:, :4].transpose(1, 2), output[:, 4:].transpose(1, 2)
        best = scores.amax(dim=-1).topk(min(MAX_BOXES, scores.shape[1]), dim=1).indices[..., None]
        return box_convert(boxes.take_along_dim(best, dim=1), "cxcywh", "xyxy"), scores.take_along_dim(best, dim=1)

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        batch = {
            "img": _images(_without_ignored(encoded, targets)),
            "batch_idx": torch.cat([torch.full_like(target["classes"], index) for index, target in enumerate(targets)]),
            "cls": torch.cat([target["classes"] for target in targets])[:, None],
            "bboxes": box_convert(torch.cat([target["boxes"] for target in targets]), "xyxy", "cxcywh")
            / _size(encoded),
        }
        return self.net.loss(batch)[0].sum() / (1 if self.is_detr else len(targets))


def _without_ignored(pixels: Tensor, targets: Targets) -> Tensor:
    """Ultralytics' losses take all that has no box for background, so crowds are painted out, but for their boxes."""
    is_ignored = torch.zeros(*pixels.shape[:3], 1, dtype=torch.bool, device=pixels.device)
    for mask, target in zip(is_ignored, targets, strict=True):
        for key, value in (("ignored", True), ("boxes", False)):
            for left, top, right, bottom in target[key].round().int().tolist():
                mask[top:bottom, left:right] = value
    return torch.where(is_ignored, pixels.new_tensor(FILL), pixels)


def _images(pixels: Tensor) -> Tensor:
    return pixels.permute(0, 3, 1, 2) / 255


def _size(pixels: Tensor) -> Tensor:
    return torch.tensor([pixels.shape[2], pixels.shape[1]] * 2, device=pixels.device)
