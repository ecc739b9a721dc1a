"""Telling species apart by how near an animal's features lie to prototypes of each.

A trained head would lean on details that only renders have. Prototypes carry over to photos, and a new species is
added from a few dozen animals, without disturbing the others.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.models.networks.backbone import TAPS

# An animal's features are averaged under a bell whose spread is this share of its box.
BELL_SHARE = 0.25
# A prototype is e times as likely for each such step in the cosine.
TEMPERATURE = 0.035
# In photos the cosines are less telling than in renders, so how common a species is weighs more than its share.
PRIOR_POWER = 1.5
ABSENT = -1e4  # the logit of a species that has no prototype


class SpeciesBook(nn.Module):
    """Holds no weights that learn by gradients: `training/prototypes.py` fills it."""

    centre: Tensor  # (D,)
    whitening: Tensor  # (D, D): it shrinks the directions in which animals of one kind differ
    prototypes: Tensor  # (P, D), whitened and of length 1
    owners: Tensor  # (P,) the species of each
    log_shares: Tensor  # (P,) how common each is

    def __init__(self, channels: int, stride_px: int, species: int, prototypes: int) -> None:
        super().__init__()
        self.width, self.stride_px, self.species = channels // len(TAPS), stride_px, species
        self.register_buffer("centre", torch.zeros(self.width))
        self.register_buffer("whitening", torch.eye(self.width))
        self.register_buffer("prototypes", torch.zeros(prototypes, self.width))
        self.register_buffer("owners", torch.zeros(prototypes, dtype=torch.int64))
        self.register_buffer("log_shares", torch.zeros(prototypes))

    def describe(self, features: Tensor, boxes: Tensor) -> Tensor:
        """(B, N, D), from the last of the backbone's taps, which says most about what a thing is."""
        cells = boxes.float() / self.stride_px
        middles, spreads = (cells[..., :2] + cells[..., 2:]) / 2, BELL_SHARE * (cells[..., 2:] - cells[..., :2])
        across, down = (
            (torch.arange(count, device=boxes.device) + 0.5 - middles[..., axis, None])
            / spreads[..., axis, None].clamp(min=0.5)
            for axis, count in ((0, features.shape[2]), (1, features.shape[1]))
        )
        weights = (-0.5 * (down[..., None] ** 2 + across[..., None, :] ** 2)).flatten(2).softmax(dim=-1)
        return functional.normalize(weights @ features[..., -self.width :].flatten(1, 2).float(), dim=-1)

    def whitened(self, descriptions: Tensor) -> Tensor:
        return functional.normalize((descriptions - self.centre) @ self.whitening, dim=-1)

    def forward(self, features: Tensor, boxes: Tensor) -> Tensor:
        """The probability of each species (B, N, species)."""
        with torch.autocast(features.device.type, enabled=False):  # cosines differ in their second decimal
            cosines = self.whitened(self.describe(features, boxes)) @ self.prototypes.T
            logits = cosines / TEMPERATURE + PRIOR_POWER * self.log_shares
            is_own = self.owners == torch.arange(self.species, device=boxes.device)[:, None]
            by_species = functional.pad(logits[..., None, :].where(is_own, ABSENT), (0, 1), value=ABSENT)
            return by_species.logsumexp(dim=-1).softmax(dim=-1)
