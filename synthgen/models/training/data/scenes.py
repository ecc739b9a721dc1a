"""A detector's views: any part of a photo, at any zoom, with the boxes of its animals."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.draws import log_uniform
from synthgen.models.card import ModelCard
from synthgen.models.inference.boxes import lengths_px
from synthgen.models.inference.looks import FIRST_LOOK, SECOND_LOOK
from synthgen.models.inference.warping import FILL, corners_of, moved, view_from_image, warped
from synthgen.models.training.data.augment import occluded
from synthgen.models.training.data.crowding import crowded
from synthgen.models.training.data.outlines import bounds, covering_points, random_stretch, within
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.views import Sampling, Subject, View, Views

SMALLEST_ANIMAL_PX = 9
MAX_VIEWS_IN_A_ROW = 8
# The share of the views that are mosaics of close looks: of photos with no animal longer than this, and of others.
SMALL_ANIMAL_PX, MOSAIC_SHARES = 100, (0.55, 0.1)
# Of those looks, the share that follow a false lead.
EMPTY_LOOK_SHARE = 0.5
CROWDED_SHARE = 0.4
FALSE_LEAD_PX = (12, 80)
# An animal with less than this share in sight is neither a target nor background, unless it fills much of the view.
SCRAP_SHARE, LARGE_SCRAP_SHARE = 0.2, 0.25


def scene_sampling(photos: Sequence[Photo], card: ModelCard) -> Sampling:
    """A photo with unmarked animals would teach that they are background."""
    photos = [photo for photo in photos if not photo.has_unmarked_animals]
    pixels = np.median([np.prod(photo.size_px) for photo in photos] or 0)
    views_in_a_row = int(np.clip(pixels // card.traits.pixels_per_view, 1, MAX_VIEWS_IN_A_ROW))
    weights = np.array([photo.weight for photo in photos])
    return Sampling([Subject(photo) for photo in photos], weights, cut_scene, views_in_a_row)


def animal_px(views: Views) -> tuple[float, float, float]:
    """The small, typical and large animal in the views."""
    rng, sizes = np.random.default_rng(views.seed), []
    for quantile in rng.random(1000):
        photo = views.subject_at(quantile).photo
        if (anchor := draw_anchor(photo, rng)) is not None:
            sizes.append(photo.animals.lengths_px[anchor] * _zoom(photo, anchor, views.card, rng))
    small, typical, large = np.percentile(sizes or views.card.animal_px, [2, 50, 98]).round(1).tolist()
    return small, typical, large


def cut_scene(image: Pixels, subject: Subject, card: ModelCard, rng: Generator) -> View:
    photo, side_px = subject.photo, card.input_px
    if card.has_scout and rng.random() < CROWDED_SHARE:
        image, photo = crowded(image, photo, rng)
    of_small, of_others = MOSAIC_SHARES
    if card.has_scout and rng.random() < (of_others if has_large_animal(photo) else of_small):
        return _mosaic(image, photo, card, rng)
    anchor = draw_anchor(photo, rng)
    zoom = _zoom(photo, anchor, card, rng) * random_stretch(rng, 1.4)
    half_px = side_px / 2 / zoom
    if subject.centre_px is not None:
        centre_px = subject.centre_px + rng.uniform(-0.5, 0.5, 2) * half_px
    elif anchor is None or rng.random() < card.traits.random_place_share:
        centre_px = rng.uniform(0, photo.size_px)
    else:
        centre_px = photo.animals.centres_px[anchor] + rng.uniform(-0.7, 0.7, 2) * half_px
    # Without a mask, a turned box is no longer tight.
    angle_rad = rng.normal(0, 0.08) if photo.rendered and rng.random() < 0.3 else 0.0
    if card.traits.turns_freely:
        angle_rad = rng.uniform(0, 2 * np.pi) if photo.rendered else np.pi / 2 * rng.integers(4)
    view, _ = placed_view(image, photo, card, rng, centre_px, zoom, angle_rad)
    boxes = view["boxes"]
    if len(boxes) and rng.random() < card.traits.occluded_share:
        view["pixels"] = occluded(view["pixels"], rng, 0.4 * float(np.median(lengths_px(boxes))))
    return view


def placed_view(
    image: Pixels,
    photo: Photo,
    card: ModelCard,
    rng: Generator,
    centre_px: Floats,
    zoom: Floats,
    angle_rad: float = 0.0,
) -> tuple[View, Floats]:
    """Moved into the photo as far as it will go, and perhaps mirrored. Returns its transform too."""
    half_px, size_px = card.input_px / 2 / zoom, np.array(photo.size_px)
    centre_px = centre_px.clip(np.minimum(half_px, size_px - half_px), np.maximum(half_px, size_px - half_px))
    transform = view_from_image(centre_px, zoom, card.input_px, angle_rad, mirrored=rng.random() < 0.5)
    targets = _targets(photo, card, transform, zoom.mean(), is_turned=angle_rad != 0)
    return {"pixels": warped(image, transform, card.input_px)} | targets, transform


def _mosaic(image: Pixels, photo: Photo, card: ModelCard, rng: Generator) -> View:
    """Close looks side by side, as a search packs them."""
    kind = FIRST_LOOK if rng.random() < 0.5 else SECOND_LOOK
    across = max(card.input_px // kind.side_px, 1)
    cell = card.updated(input_px=card.input_px // across)
    pixels, targets = np.full((card.input_px, card.input_px, 3), FILL, np.uint8), []
    for top, left in product(cell.input_px * np.arange(across), repeat=2):
        anchor = draw_anchor(photo, rng)
        if anchor is None or rng.random() < EMPTY_LOOK_SHARE:
            centre_px, length_px = rng.uniform(0, photo.size_px), log_uniform(rng, *FALSE_LEAD_PX)
        else:
            length_px = photo.animals.lengths_px[anchor]
            centre_px = photo.animals.centres_px[anchor] + rng.normal(0, 0.15, 2) * length_px
        zoom = kind.zoom(length_px) * log_uniform(rng, 0.7, 1.4) * random_stretch(rng, 1.25)
        view, _ = placed_view(image, photo, cell, rng, centre_px, zoom)
        pixels[top : top + cell.input_px, left : left + cell.input_px] = view.pop("pixels")
        targets.append(view | {key: view[key] + np.array([left, top] * 2, np.float32) for key in ("boxes", "ignored")})
    return {"pixels": pixels} | {key: np.concatenate([part[key] for part in targets]) for key in targets[0]}


def _targets(photo: Photo, card: ModelCard, transform: Floats, zoom: float, is_turned: bool) -> View:
    animals, side_px = photo.animals, card.input_px
    boxes, classes, ignored = [], [], []
    for row, corners in enumerate(animals.corners_px):
        box, share = bounds(moved(corners_of(corners), transform)), photo.visible_fractions[row]
        if (box[2:] <= 0).any() or (box[:2] >= side_px).any() or animals.species[row] not in card.categories:
            continue
        if is_turned or box.min() < 0 or box.max() > side_px:
            points = moved(covering_points(photo, row), transform)
            inside = within(points, np.array([0, 0, side_px, side_px]))
            if not inside.any():
                continue
            share *= inside.mean()
            box = (box if photo.exact_mask(row) is None else bounds(points[inside], zoom / 2)).clip(0, side_px)
        sides = box[2:] - box[:2]
        is_scrap = share < SCRAP_SHARE and sides.min() < LARGE_SCRAP_SHARE * side_px
        if animals.is_crowd[row] or is_scrap or sides.max() < SMALLEST_ANIMAL_PX or sides.min() < 2:
            ignored.append(box)
        else:
            boxes.append(box)
            classes.append(card.categories.index(animals.species[row]))
    return {
        "boxes": np.array(boxes, np.float32).reshape(-1, 4),
        "classes": np.array(classes, np.int64),
        "ignored": np.array(ignored, np.float32).reshape(-1, 4),
    }


def has_large_animal(photo: Photo) -> bool:
    return bool((photo.animals.lengths_px > SMALL_ANIMAL_PX).any())


def draw_anchor(photo: Photo, rng: Generator) -> int | None:
    """The row of the animal that a view is made for. Large ones are fewer, so they are favoured."""
    weights = np.where(photo.animals.is_crowd, 0, photo.animals.lengths_px * photo.visible_fractions)
    return int(rng.choice(len(weights), p=weights / weights.sum())) if weights.sum() else None


def _zoom(photo: Photo, anchor: int | None, card: ModelCard, rng: Generator) -> float:
    if card.traits.only_zooms:
        return log_uniform(rng, *card.traits.only_zooms)
    side_px = card.input_px
    whole = 0.9 * side_px / min(photo.size_px)  # any less, and the backbone would be spent on padding
    if anchor is None:
        return log_uniform(rng, *sorted((whole, 1.5)))
    length_px = photo.animals.lengths_px[anchor]
    most = min(2.0, side_px / length_px)
    least = min(max(0.5, 16 / length_px), most / 2.5)
    return max(log_uniform(rng, least, most), whole)
