"""The viewpoint model: which side of the animal in a crop faces the camera."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.models.networks.backbone import Backbone
from synthgen.models.networks.layers import CropNeck, Network, Targets

WIDTH, DEPTH = 64, 1
FIVE_LABELS = ("up", "front", "back", "right", "left")
SIDES = FIVE_LABELS[1:]
LABEL_SMOOTHING = 0.1
# Renders know the exact azimuth, so an animal between two classes teaches both.
AZIMUTH_SIGMA_DEG = 14.0
MIRRORED_CLASSES = [-index % len(VIEWPOINTS) for index in range(len(VIEWPOINTS))]
MIRRORED_LABELS = [0, 1, 2, 4, 3]
CLASS_WIDTH_DEG = 360 / len(VIEWPOINTS)
# A body is longer than it is wide, so its flank fills the picture over more than its share of the circle.
# These azimuths look like the edges between the classes, from the front round to the back.
TRUE_EDGES_DEG = (0, 16, 49, 131, 164, 180)
APPARENT_EDGES_DEG = (0, 22.5, 67.5, 112.5, 157.5, 180)


class ViewpointNetwork(Network):
    """Gives the probability of each of VIEWPOINTS; with five labels, also that of each of FIVE_LABELS."""

    backbone: Backbone
    sides_of_class: Tensor

    def __init__(self, backbone: Backbone, five_labels: bool) -> None:
        super().__init__()
        self.backbone, self.stride_px, self.five_labels = backbone, backbone.stride_px, five_labels
        self.output_names = ("viewpoints", "labels") if five_labels else ("viewpoints",)
        # Pooled features alone are nearly the same for an animal and its mirror image, so the layout is read first.
        self.neck = CropNeck(backbone.channels, WIDTH, DEPTH)
        self.attention = nn.Linear(WIDTH, 4)
        self.classify = nn.Sequential(
            nn.LayerNorm(4 * WIDTH),
            *(nn.Linear(4 * WIDTH, 256), nn.GELU(), nn.Dropout(0.3)),
            *(nn.Linear(256, 128), nn.GELU(), nn.Dropout(0.3)),
            nn.Linear(128, len(FIVE_LABELS) if five_labels else len(VIEWPOINTS)),
        )
        shown = [[float(side in name) for side in SIDES] for name in VIEWPOINTS]
        self.register_buffer("sides_of_class", torch.tensor(shown), persistent=False)

    def _logits(self, features: Tensor) -> Tensor:
        tokens = self.neck(features).flatten(1, 2)
        return self.classify((self.attention(tokens).softmax(dim=1).transpose(1, 2) @ tokens).flatten(1)).float()

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        logits = self._logits(encoded)
        if not self.five_labels:
            return (logits.softmax(dim=-1),)
        return (logits[:, None, 1:] * self.sides_of_class).sum(dim=-1).softmax(dim=-1), logits.sigmoid()

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        logits = self._logits(encoded)
        azimuth_deg, from_above = torch.stack([target["view"] for target in targets]).unbind(dim=1)
        has_side = azimuth_deg.isfinite()
        centres_deg = CLASS_WIDTH_DEG * torch.arange(len(VIEWPOINTS), device=logits.device)
        off_deg = (azimuth_deg.nan_to_num()[:, None] - centres_deg + 180) % 360 - 180
        wanted = (-0.5 * (off_deg / AZIMUTH_SIGMA_DEG) ** 2).softmax(dim=-1)
        if not self.five_labels:
            losses = functional.cross_entropy(logits, wanted, label_smoothing=LABEL_SMOOTHING, reduction="none")
            return losses.where(has_side, 0).mean()
        sides = (wanted[..., None] * self.sides_of_class).sum(dim=1).where(has_side[:, None], 0)
        labels = torch.cat([from_above[:, None], sides], dim=1)
        return functional.binary_cross_entropy_with_logits(logits, labels + LABEL_SMOOTHING * (0.5 - labels))


def apparent_azimuths_deg(true_deg: Floats) -> Floats:
    """How far round animals look to be turned, from -180 to 180. Photos are labelled by it, so the model learns it."""
    return _warped_deg(true_deg, TRUE_EDGES_DEG, APPARENT_EDGES_DEG)


def true_azimuths_deg(probabilities: Floats) -> Floats:
    """From 0 to 360, for rows of VIEWPOINTS' probabilities: the mean of the likeliest class and its two neighbours.

    The others are left out, because the mean of a doubt between left and right would be the front.
    """
    near = probabilities.argmax(axis=1)[:, None] + [-1, 0, 1]
    weights = np.take_along_axis(probabilities, near % len(VIEWPOINTS), axis=1)
    apparent_deg = CLASS_WIDTH_DEG * (weights * near).sum(axis=1) / weights.sum(axis=1)
    return _warped_deg(apparent_deg, APPARENT_EDGES_DEG, TRUE_EDGES_DEG) % 360


def _warped_deg(angles_deg: Floats, edges_deg: tuple[float, ...], new_edges_deg: tuple[float, ...]) -> Floats:
    signed_deg = (angles_deg + 180) % 360 - 180
    return np.sign(signed_deg) * np.interp(np.abs(signed_deg), edges_deg, new_edges_deg)
