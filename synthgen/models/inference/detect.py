"""From a detector and a picture to detections, by the search that suits the detector."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections, xywh_from_corners
from synthgen.models.card import ModelCard
from synthgen.models.device import mixed_precision
from synthgen.models.inference import cascade, pyramid
from synthgen.models.inference.boxes import lengths_px
from synthgen.models.inference.leads import Propose
from synthgen.models.inference.looks import Candidates
from synthgen.models.inference.naming import in_company, named
from synthgen.models.inference.scale import Hints
from synthgen.models.inference.warping import greyed
from synthgen.models.networks.detectors.scout import Scout
from synthgen.models.networks.detectors.vit import DetectorNetwork, PyramidNetwork
from synthgen.models.networks.layers import Network


def as_batch(pictures: Sequence[Pixels], card: ModelCard, device: torch.device) -> Tensor:
    pixels = np.stack([greyed(picture) if card.greyscale else picture for picture in pictures])
    return torch.from_numpy(pixels).to(device)


@torch.no_grad()
def detect(picture: Pixels, network: Network, card: ModelCard, hints: Hints) -> Detections:
    """The surest first, down to very low scores."""
    with mixed_precision(network.device):
        if isinstance(network, DetectorNetwork):
            return _by_cascade(picture, network, card, hints)
        return _by_pyramid(picture, network, card, hints.animal_px)


def proposer(scout: Scout, card: ModelCard) -> Propose:
    @torch.no_grad()
    def propose(tile: Pixels) -> tuple[Floats, Floats]:
        boxes, scores = scout(as_batch([tile], card, scout.device))
        return boxes[0].cpu().numpy(), scores[0].cpu().numpy()

    return propose


def _by_cascade(picture: Pixels, network: DetectorNetwork, card: ModelCard, hints: Hints) -> Detections:
    def find(tile: Pixels) -> Candidates:
        return Candidates(*map(_as_array, network.sight(network.encode(as_batch([tile], card, network.device)))))

    found = cascade.search(picture, find, proposer(network.scout, card), card, network.stride_px, hints)
    species, species_scores = named(in_company(found.species, found.presence, lengths_px(found.boxes)), card)
    return Detections.of(
        xywh_from_corners(found.boxes).round(2),
        species=species,
        scores=found.scores.round(4),
        animal_scores=found.presence.round(4),
        species_scores=species_scores.round(4),
        box_scores=found.fit.round(4),
    )


def _by_pyramid(picture: Pixels, network: Network, card: ModelCard, animal_px: float | None) -> Detections:
    def find(tile: Pixels) -> tuple[Floats, Floats]:
        boxes, scores = network(as_batch([tile], card, network.device))
        return _as_array(boxes), _as_array(scores)

    corners, scores = pyramid.search(picture, find, card, network.stride_px, animal_px)
    species = np.array(card.categories)[scores.argmax(axis=1)]
    return Detections.of(xywh_from_corners(corners).round(2), species=species, scores=scores.max(axis=1).round(4))


def _as_array(batch_of_one: Tensor) -> Floats:
    return batch_of_one[0].cpu().double().numpy()


@torch.no_grad()
def heat_map(picture: Pixels, network: Network, card: ModelCard) -> Floats:
    size_px, heat = (picture.shape[1], picture.shape[0]), np.zeros(picture.shape[:2], np.float32)
    if not isinstance(network, PyramidNetwork):
        found = detect(picture, network, card, Hints())[::-1]  # these networks tell only their boxes
        for (x, y, width, height), score in zip(
            found.boxes_xywh.round().astype(int).tolist(), found.scores, strict=True
        ):
            cv2.ellipse(heat, (x + width // 2, y + height // 2), (width // 4, height // 4), 0, 0, 360, (score,), -1)
        return heat
    for level in pyramid.levels_for(size_px, card, network.stride_px, None):
        level_heat = np.zeros(level.size_px[::-1], np.float32)
        for (left, top, right, bottom), tile in level.cut(picture):
            with mixed_precision(network.device):
                tile_heat = network.heat(as_batch([tile], card, network.device))[0].cpu().numpy()
            level_heat[top:bottom, left:right] = np.maximum(level_heat[top:bottom, left:right], tile_heat)
        heat = np.maximum(heat, cv2.resize(level_heat, size_px))
    return heat
