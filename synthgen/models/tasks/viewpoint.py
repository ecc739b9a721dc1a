"""The viewpoint model: which side of an animal faces the camera."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.labels import LabelledData
from synthgen.models.card import ModelCard
from synthgen.models.networks.shared_backbone import backbone_of
from synthgen.models.networks.viewpoint import (
    FIVE_LABELS,
    MIRRORED_CLASSES,
    MIRRORED_LABELS,
    ViewpointNetwork,
    true_azimuths_deg,
)
from synthgen.models.run import Run
from synthgen.models.tasks.task import PICTURE_OPTIONS, CropTask
from synthgen.models.training.data.crops import Crop, crop_card, crop_sampling
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.selection import select_pictures
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.pictures import train_on_pictures
from synthgen.models.training.pseudo_labels import MIN_CONFIDENCE, from_two_crops


def _card(job: TrainingJob, datasets: Sequence[LabelledData], card: ModelCard) -> ModelCard:
    return crop_card(datasets, card).updated(five_labels=card.five_labels or job.settings.five_labels)


def _is_labelled(photo: Photo) -> Bools:
    return photo.from_above | np.isfinite(photo.apparent_azimuths_deg)


def _targets(crop: Crop, card: ModelCard) -> dict[str, np.ndarray]:
    azimuth_deg, from_above = crop.photo.apparent_azimuths_deg[crop.row], crop.photo.from_above[crop.row]
    return {"view": np.array([-azimuth_deg if crop.mirrored else azimuth_deg, from_above], np.float32)}


def _decode(
    animals: Detections,
    outputs: Sequence[Tensor],
    card: ModelCard,
    transforms: Sequence[Floats],
    picture_px: tuple[int, int],
) -> Detections:
    probabilities = _with_mirror_image(outputs[0], MIRRORED_CLASSES)
    if card.five_labels:
        labels = [
            dict(zip(FIVE_LABELS, row, strict=True)) for row in _with_mirror_image(outputs[1], MIRRORED_LABELS).tolist()
        ]
        pairs = zip(animals.attributes, labels, strict=True)
        animals = animals.with_columns(attributes=[(old or {}) | {"viewpoint_labels": new} for old, new in pairs])
    return animals.with_columns(
        viewpoints=np.array(VIEWPOINTS)[probabilities.argmax(axis=1)],
        viewpoint_scores=probabilities.max(axis=1),
        viewpoint_probabilities=probabilities,
        azimuths_deg=true_azimuths_deg(probabilities).round(1) % 360,
    )


def _with_mirror_image(output: Tensor, mirrored_order: list[int]) -> Floats:
    unmirrored, mirrored = output.chunk(2)
    return ((unmirrored + mirrored[:, mirrored_order]) / 2).cpu().double().numpy().round(4)


def _pseudo_label(run: Run, image: Pixels, animals: Detections) -> Detections:
    first, second = from_two_crops(run, "viewpoint", image, animals)
    return first[(first.viewpoints == second.viewpoints) & (first.viewpoint_scores >= MIN_CONFIDENCE)]


TASK = CropTask(
    name="viewpoint",
    labels="viewpoints",
    options=PICTURE_OPTIONS | {"five_labels"},
    time_share=0.15,  # it needs little, and reuses the pose model's features
    is_default=False,
    network=lambda card, pretrained: ViewpointNetwork(backbone_of(card, pretrained), card.five_labels),
    has_labels=lambda data: any((image.animals.viewpoints != "").any() for image in data.images),
    select=select_pictures,
    card=_card,
    sampling=lambda photos, card: crop_sampling(photos, _is_labelled),
    targets=_targets,
    train=train_on_pictures,
    decode=_decode,
    scores=("view", "view_within_one", "azimuth_error_deg"),
    pseudo_label=_pseudo_label,
)
