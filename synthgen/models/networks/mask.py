"""The mask model: which pixels of a crop belong to the animal in its middle."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.layers import ConvBlock, CropNeck, Network, PixelShuffle, Targets

WIDTH, DEPTH, FINE_WIDTH = 64, 2, 32
# A mask's side, over that of the crop. The network's own cells are of about this size.
TARGET_SHARE = 2 / 7
# A target holds each cell's cover as a byte, up to the first of these. The second says that there is no label.
COVERED, UNLABELLED = 254, 255


class MaskNetwork(Network):
    backbone: Backbone
    output_names = ("mask_logits",)

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone, self.stride_px = backbone, backbone.stride_px
        self.neck = CropNeck(backbone.channels, WIDTH, DEPTH)
        self.fine = nn.Sequential(
            PixelShuffle(WIDTH, FINE_WIDTH), ConvBlock(FINE_WIDTH), nn.GELU(), PixelShuffle(FINE_WIDTH, 1)
        )

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """Logits (B, H, W), four to a side of the backbone's cell."""
        return (self.fine(self.neck(encoded))[..., 0].float(),)

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        cover = torch.stack([target["mask"] for target in targets])
        logits = functional.interpolate(self.decode(encoded)[0][:, None], cover.shape[1:], mode="bilinear")[:, 0]
        is_labelled, wanted, found = cover[:, 0, 0] != UNLABELLED, cover / COVERED, logits.sigmoid()
        misplaced = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").mean(dim=(1, 2))
        # The overlap makes a slender animal count as much as one that fills the crop.
        overlap = 2 * (found * wanted).sum(dim=(1, 2)) / (found**2 + wanted**2).sum(dim=(1, 2)).clamp(min=1)
        return (2 * misplaced + 1 - overlap).where(is_labelled, 0).mean()
