"""The views of the models that take crops: one animal, in the middle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.core.detections import ANY_SPECIES
from synthgen.core.draws import log_uniform
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.labels import LabelledData
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import CROP_MARGIN, corners_of, moved, resized, view_from_image, warped
from synthgen.models.networks.viewpoint import CLASS_WIDTH_DEG
from synthgen.models.tasks.task import crop_tasks
from synthgen.models.training.data.augment import occluded
from synthgen.models.training.data.outlines import bounds, covering_points, random_stretch, within
from synthgen.models.training.data.samples import Photo, keypoints_in
from synthgen.models.training.data.views import Sampling, Subject, View

# A render's animal makes a useful crop from this size and visible share on, and a full one from the larger size.
CLEAR_PX, CLEAR_VISIBLE, FULL_PX = 48, 0.4, 200
# With fewer clear animals than this, and under a quarter of all, the others are used too.
ENOUGH_CLEAR = 200
HEAD_POINTS = ("skull", "nose", "neck_end")


@dataclass(frozen=True)
class Crop:
    """How a view was cut, for a task to make its targets from."""

    photo: Photo
    row: int
    transform: Floats  # from the photo to the view
    edges: Floats  # the corner box outside which the photo counts as ended
    mirrored: bool


def crop_card(datasets: Sequence[LabelledData], card: ModelCard) -> ModelCard:
    """Keypoints show where portraits are cut, so every such model has them. Its species need no name."""
    named = tuple(name for name in card.categories if name != ANY_SPECIES)
    return card.updated(categories=named or card.categories, keypoints=keypoints_in(datasets, card.keypoints))


def crop_sampling(photos: Sequence[Photo], is_labelled: Callable[[Photo], Bools]) -> Sampling:
    subjects, clear = [], []
    for photo in photos:
        is_clear = photo.clear_animals(CLEAR_VISIBLE, CLEAR_PX)
        for row in np.flatnonzero(is_labelled(photo) & ~photo.animals.is_crowd).tolist():
            subjects.append(Subject(photo, row))
            if is_clear[row] or not photo.rendered:
                clear.append(subjects[-1])
    chosen = clear if len(clear) >= min(ENOUGH_CLEAR, len(subjects) / 4) else subjects
    return Sampling(chosen, _weights(chosen), cut_crop)


def _weights(subjects: Sequence[Subject]) -> Floats:
    """Renders favour the animals that have the pixels to fill a crop. Each viewpoint is drawn equally often."""
    photos = [subject.photo for subject in subjects]
    lengths_px = np.array([subject.photo.animals.boxes_xywh[subject.row, 2:].max() for subject in subjects])
    weights = np.where([photo.rendered for photo in photos], np.minimum(lengths_px / FULL_PX, 1) ** 2, 1)
    azimuths_deg = np.array([subject.photo.apparent_azimuths_deg[subject.row] for subject in subjects])
    classes = np.round(azimuths_deg / CLASS_WIDTH_DEG) % len(VIEWPOINTS)
    classes = np.nan_to_num(classes, nan=len(VIEWPOINTS)).astype(int)
    # Photos of one source have one weight, and the source keeps its share however many animals it has.
    sources = np.unique([(photo.weight, photo.rendered) for photo in photos], axis=0, return_inverse=True)[1].ravel()
    for source in np.unique(sources):
        own = sources == source
        weights[own] /= np.bincount(classes[own], weights[own])[classes[own]]
        share = sum(photo.weight for photo in {photos[index] for index in np.flatnonzero(own)})
        weights[own] *= share / weights[own].sum()
    return weights


def cut_crop(image: Pixels, subject: Subject, card: ModelCard, rng: Generator) -> View:
    """With the targets of every task that takes crops, so that they can share one bank of features."""
    animals, row = subject.photo.animals, subject.row
    side_px, mirrored = card.input_px, card.mirrors and rng.random() < 0.5
    edges = _photo_edges(subject, card, rng)
    outline = covering_points(subject.photo, row)
    outline = outline[inside] if (inside := within(outline, edges)).any() else corners_of(animals.corners_px[row])
    angle_rad = rng.normal(0, 0.2) if rng.random() < 0.5 else 0.0
    stretch = random_stretch(rng, 1.55) if rng.random() < 0.6 else np.ones(2)
    turned = view_from_image(np.zeros(2), stretch, 0, angle_rad, mirrored)
    box = bounds(moved(outline, turned), 0.5)
    longer_px = max(box[2:] - box[:2])
    middle = (box[:2] + box[2:]) / 2 + rng.normal(0, 0.03, 2) * longer_px
    zoom = side_px / (CROP_MARGIN * longer_px * log_uniform(rng, 0.9, 1.25))
    transform = view_from_image(middle, zoom, side_px) @ turned

    pixels = warped(image, transform, side_px, edges)
    if rng.random() < 0.3:
        pixels = occluded(pixels, rng, 0.3 * side_px)
    if rng.random() < 0.1:  # as far animals are seen
        few_px = round(log_uniform(rng, 0.15, 0.4) * side_px)
        pixels = resized(resized(pixels, few_px, few_px), side_px, side_px)
    view, crop = {"pixels": pixels}, Crop(subject.photo, row, transform, edges, mirrored)
    for task in crop_tasks().values():
        view |= task.targets(crop, card)
    return view


def _photo_edges(subject: Subject, card: ModelCard, rng: Generator) -> Floats:
    """Where a photographer might have ended the picture: round the head for a portrait, close by, or far off."""
    animal, size_px = subject.photo.animals[subject.row], subject.photo.size_px
    points, length_px = animal.keypoints[0], animal.lengths_px[0]
    labelled, kind = np.flatnonzero(points[:, 2]), rng.random()
    if kind < 0.25 and length_px >= 100 and len(labelled):
        head = [index for index in labelled if card.keypoints.names[index] in HEAD_POINTS]
        focus_px = points[rng.choice(head if head and kind < 0.2 else labelled), :2]
        reach_px = length_px * rng.uniform(0.3, 0.75, 4)
        edges = np.concatenate([focus_px - reach_px[:2], focus_px + reach_px[2:]])
    elif kind < 0.6:
        edges = animal.corners_px[0] + length_px * rng.uniform(0, 0.3, 4) * [-1, -1, 1, 1]
    else:
        edges = np.array([0, 0, *size_px], dtype=float)
    return edges.clip(0, np.tile(size_px, 2))
