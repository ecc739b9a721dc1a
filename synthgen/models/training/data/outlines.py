"""Following an animal's extent through a view that stretches it, turns it or cuts it off."""

import numpy as np
from numpy.random import Generator
from pycocotools import mask as rle

from synthgen.core.arrays import Bools, Floats
from synthgen.core.draws import log_uniform
from synthgen.models.training.data.samples import Photo

BOX_GRID_POINTS = 33


def random_stretch(rng: Generator, most: float) -> Floats:
    """Zooms in x and y whose product is 1."""
    return np.sqrt(log_uniform(rng, 1 / most, most)) ** np.array([1.0, -1.0])


def covering_points(photo: Photo, row: int) -> Floats:
    """Points all over an animal's mask, or else its box, from which a tight box can be taken again."""
    box, mask = photo.animals.corners_px[row], photo.exact_mask(row)
    if mask is None:
        steps = np.linspace(box[:2], box[2:], BOX_GRID_POINTS)
        return np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, 2)
    left, top, right, bottom = box.astype(int)
    rows, columns = np.nonzero(rle.decode(mask)[top:bottom, left:right])
    return np.column_stack([columns + left, rows + top]) + 0.5


def bounds(points: Floats, grown_px: float = 0.0) -> Floats:
    x, y = points.T
    return np.array([x.min() - grown_px, y.min() - grown_px, x.max() + grown_px, y.max() + grown_px])


def within(points: Floats, box: Floats) -> Bools:
    x, y = points.T
    return (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3])
