"""The scout's views: small squares in which animals are a few dozen pixels long, on ground that is made patchy."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.draws import log_uniform
from synthgen.models.card import ModelCard
from synthgen.models.training.data.outlines import random_stretch
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.scenes import draw_anchor, has_large_animal, placed_view
from synthgen.models.training.data.views import Sampling, Subject, View

VIEW_PX = 128
ANIMAL_PX = (11, 36)
MAX_ZOOM = 1.5
# Of the views, those that show any place, at one of these zooms.
ANYWHERE_SHARE, ANYWHERE_ZOOMS = 0.3, (0.3, 1.3)
# Photos of distant animals are what it is needed for.
NEAR_PHOTO_WEIGHT = 0.3
CLUTTERED_SHARE = 0.65
PATCH_PX = (3, 16)
# A photo is decoded for a view of every so many of its pixels.
PIXELS_PER_VIEW, MAX_VIEWS_IN_A_ROW = 150_000, 8


def scout_sampling(photos: Sequence[Photo]) -> Sampling:
    pixels = np.median([np.prod(photo.size_px) for photo in photos])
    views_in_a_row = int(np.clip(pixels // PIXELS_PER_VIEW, 1, MAX_VIEWS_IN_A_ROW))
    weights = np.array([photo.weight * (NEAR_PHOTO_WEIGHT if has_large_animal(photo) else 1) for photo in photos])
    return Sampling([Subject(photo) for photo in photos], weights, cut_for_scout, views_in_a_row)


def cut_for_scout(image: Pixels, subject: Subject, card: ModelCard, rng: Generator) -> View:
    photo, anchor = subject.photo, draw_anchor(subject.photo, rng)
    if anchor is None or rng.random() < ANYWHERE_SHARE:
        zoom, centre_px = log_uniform(rng, *ANYWHERE_ZOOMS), rng.uniform(0, photo.size_px)
    else:
        zoom = min(log_uniform(rng, *ANIMAL_PX) / photo.animals.lengths_px[anchor], MAX_ZOOM)
        centre_px = photo.animals.centres_px[anchor] + rng.uniform(-0.35, 0.35, 2) * card.input_px / zoom
    angle_rad = rng.uniform(0, 2 * np.pi) if photo.rendered and photo.from_above.any() else 0.0
    view, transform = placed_view(image, photo, card, rng, centre_px, zoom * random_stretch(rng, 1.25), angle_rad)
    if photo.rendered and rng.random() < CLUTTERED_SHARE:
        view["pixels"] = _cluttered(view["pixels"], _ground(photo, transform, card.input_px), rng)
    return view


def _ground(photo: Photo, transform: Floats, side_px: int) -> Floats:
    """1 where the view shows no animal."""
    masks = [mask for mask in photo.animals.masks if mask is not None]
    if not masks:
        return np.ones((side_px, side_px), np.float32)
    # The decoded mask lies in memory column by column.
    animals = cv2.warpAffine(rle.decode(rle.merge(masks)).T, transform[:2, [1, 0, 2]], (side_px, side_px))
    return 1 - animals.astype(np.float32)


def _cluttered(pixels: Pixels, ground: Floats, rng: Generator) -> Pixels:
    """Real ground has far more tufts, stones and bare patches than renders do. Shadows show through these."""

    def noise(grain_px: float) -> Floats:
        coarse = rng.standard_normal((round(len(pixels) / grain_px) + 2,) * 2, dtype=np.float32)
        return np.asarray(cv2.resize(coarse, pixels.shape[:2], interpolation=cv2.INTER_CUBIC))

    log_gain = np.repeat(rng.uniform(0, 0.2) * noise(rng.uniform(1, 3))[..., None], 3, axis=2)
    for _ in range(rng.integers(1, 3)):
        grain_px = log_uniform(rng, *PATCH_PX)
        relief = noise(grain_px) + rng.uniform(0.2, 0.7) * noise(max(grain_px / 3, 1.5))
        patches = ((relief - rng.uniform(0, 2.2)) * rng.uniform(2, 8)).clip(0, 1)
        colour = rng.choice([-1, 1]) * rng.uniform(0.2, 0.9) + rng.normal(0, 0.12, 3)
        log_gain += patches[..., None] * colour.astype(np.float32)
    return (pixels * np.exp(log_gain * ground[..., None])).clip(0, 255).astype(np.uint8)
