"""A few clear animals of each species, as a search would show them to the detector, to take prototypes from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from synthgen.core.arrays import Floats, Pixels
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.card import ModelCard
from synthgen.models.device import mixed_precision
from synthgen.models.inference.detect import as_batch
from synthgen.models.inference.leads import SMALLEST_ANIMAL_PX
from synthgen.models.inference.looks import FIRST_LOOK, CloseLook, mosaic_of
from synthgen.models.inference.warping import is_colourless, moved, view_from_image, warped
from synthgen.models.networks.detectors.vit import DetectorNetwork
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.views import Subject

# A species looks unlike itself from afar, and by infrared. Animals from this length on are near.
NEAR_PX, NEAR_LOOK = 70, CloseLook(196, 164)
MAX_NEAR, MAX_FAR, CLEAR_VISIBLE = 48, 160, 0.5
TURNED_AWAY_DEG, TURNED_AWAY_WORTH = 100, 0.1
# Without this blur, the grain of a render makes the backbone see a carving.
RENDER_BLUR_PX = 1.5


@dataclass(frozen=True)
class Exemplars:
    """Of one species, in one kind of view."""

    species: str
    descriptions: Tensor  # (N, D)
    animals: float  # how many the training pictures hold
    is_near: bool = True


class _Shown(NamedTuple):
    pixels: Pixels
    box: Floats  # the animal's corners in them


def exemplars(network: DetectorNetwork, card: ModelCard, photos: Sequence[Photo]) -> Iterator[Exemplars]:
    rng = np.random.default_rng(0)
    for (species, is_near), subjects in _by_species_and_size(photos, card).items():
        kind, most = (NEAR_LOOK, MAX_NEAR) if is_near else (FIRST_LOOK, MAX_FAR)
        weights, by_colour = np.array([_worth(subject) if is_near else 1 for subject in subjects]), defaultdict(list)
        chosen = rng.choice(len(subjects), min(most, len(subjects)), replace=False, p=weights / weights.sum())
        for subject in (subjects[index] for index in chosen):
            try:
                image = read_labelled_photo(subject.photo.path, subject.photo.size_px)
            except UnreadablePhoto:
                continue  # training names it
            pixels, box = _look_at(image, subject, kind, network.stride_px)
            if is_near and subject.photo.rendered:
                pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), RENDER_BLUR_PX))
            by_colour[is_colourless(image)].append(_Shown(pixels, box))
        per_mosaic = max(card.input_px // kind.side_px, 1) ** 2
        for looks in by_colour.values():
            parts = [looks[first : first + per_mosaic] for first in range(0, len(looks), per_mosaic)]
            descriptions = torch.cat([_described(network, card, part) for part in parts])
            yield Exemplars(species, descriptions, len(subjects) * len(looks) / len(chosen), is_near)


@torch.no_grad()
def _described(network: DetectorNetwork, card: ModelCard, looks: Sequence[_Shown]) -> Tensor:
    """Side by side, since a look's features depend on its neighbours."""
    pixels, corners = mosaic_of([look.pixels for look in looks])
    boxes = torch.tensor(np.array([look.box for look in looks]) + np.tile(corners, 2), device=network.device)
    with mixed_precision(network.device):
        features = network.encode(as_batch([pixels], card, network.device))
    return network.species.describe(features, boxes[None])[0]


def _by_species_and_size(photos: Sequence[Photo], card: ModelCard) -> dict[tuple[str, bool], list[Subject]]:
    groups = defaultdict(list)
    for photo in photos:
        animals = photo.animals
        is_clear = photo.clear_animals(CLEAR_VISIBLE, SMALLEST_ANIMAL_PX)
        for row in np.flatnonzero(is_clear & np.isin(animals.species, card.categories)).tolist():
            groups[str(animals.species[row]), bool(animals.lengths_px[row] >= NEAR_PX)].append(Subject(photo, row))
    return groups


def _worth(subject: Subject) -> float:
    """An animal is known best by its face, and from close by."""
    photo, row = subject.photo, subject.row
    is_turned_away = abs(photo.apparent_azimuths_deg[row]) > TURNED_AWAY_DEG
    return (TURNED_AWAY_WORTH if is_turned_away else 1) * min(photo.animals.lengths_px[row] / NEAR_LOOK.animal_px, 1)


def _look_at(image: Pixels, subject: Subject, kind: CloseLook, stride_px: int) -> tuple[Pixels, Floats]:
    """With the animal's corner box in it."""
    animal, side_px = subject.photo.animals[subject.row], round(kind.side_px / stride_px) * stride_px
    transform = view_from_image(animal.centres_px[0], kind.zoom(animal.lengths_px[0]), side_px)
    return warped(image, transform, side_px), moved(animal.corners_px.reshape(2, 2), transform).ravel()
