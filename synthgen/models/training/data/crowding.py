"""Copies of a render's animals, pasted against the others. Real animals touch and overlap far more than ours."""

from dataclasses import replace

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.random import Generator
from numpy.typing import NDArray
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.draws import log_uniform
from synthgen.dataset.masks import mask_area, mask_pixels
from synthgen.models.inference.warping import view_from_image
from synthgen.models.training.data.samples import Photo

# Only animals that show this much are copied.
WHOLE_VISIBLE = 0.8
# The copies' lengths add up to at most this share of the picture's width.
COPIED_LENGTH_SHARE, MAX_COPIES = 1.3, 6
# A larger herd is crowded already, and would be slow to go through.
MAX_ANIMALS = 60
EDGE_BLUR_PX = 0.6


def crowded(image: Pixels, photo: Photo, rng: Generator) -> tuple[Pixels, Photo]:
    """Each copy stands before or behind an animal that is already there, and may itself get a neighbour."""
    animals = photo.animals
    whole = np.flatnonzero(photo.visible_fractions >= WHOLE_VISIBLE)
    if not (photo.rendered and len(whole) and len(animals) <= MAX_ANIMALS and all(animals.masks)):
        return image, photo
    owners = np.full(image.shape[:2], -1, np.int16)
    for row, mask in enumerate(animals.masks):
        owners[mask_pixels(mask) > 0] = row
    model = int(rng.choice(whole, p=animals.lengths_px[whole] / animals.lengths_px[whole].sum()))
    alike = whole[np.abs(np.log(animals.lengths_px[whole] / animals.lengths_px[model])) < 0.4]
    most = int(np.clip(COPIED_LENGTH_SHARE * photo.size_px[0] / animals.lengths_px[model], 1, MAX_COPIES))

    canvas, before, hosts = image.copy(), owners.copy(), [animals.boxes_xywh[model]]
    rows, areas = list(range(len(animals))), [float(mask_area(mask)) for mask in animals.masks]
    for row in rng.choice(alike, rng.integers(most) + 1).tolist():
        zoom, in_front = log_uniform(rng, 0.7, 1.15), rng.random() < 0.5
        size_px = zoom * animals.boxes_xywh[row, 2:]
        middle_px = _beside(hosts[rng.integers(len(hosts))], size_px, in_front, photo.from_above[row], rng)
        angle_rad = rng.normal(0, 0.6) if photo.from_above[row] else 0.0
        transform = view_from_image(animals.centres_px[row], zoom, 0, angle_rad, mirrored=rng.random() < 0.5)
        matrix = transform[:2] + np.column_stack([np.zeros((2, 2)), middle_px])
        cover = cv2.warpAffine((before == row).astype(np.float32), matrix, photo.size_px)
        if not in_front:
            cover[owners >= 0] = 0
        owners[cover > 0.5] = len(rows)
        _paste(canvas, cv2.warpAffine(image, matrix, photo.size_px), cover, log_uniform(rng, 0.8, 1.25))
        rows.append(row)
        areas.append(zoom**2 * areas[row])
        hosts.append(np.concatenate([middle_px - size_px / 2, size_px]))
    return canvas, _relabelled(photo, owners, rows, np.array(areas))


def _beside(host_xywh: Floats, size_px: Floats, in_front: bool, from_above: bool, rng: Generator) -> Floats:
    """The middle of a copy. Seen from the side, the nearer animal's feet are lower in the picture."""
    middle_px, reach_px = host_xywh[:2] + host_xywh[2:] / 2, (host_xywh[2:] + size_px) / 2
    if from_above:
        angle_rad = rng.uniform(0, 2 * np.pi)
        return middle_px + rng.uniform(0.8, 1.3) * reach_px * [np.cos(angle_rad), np.sin(angle_rad)]
    feet_px = host_xywh[1] + host_xywh[3] + (1 if in_front else -1) * abs(rng.normal(0, 0.25)) * host_xywh[3]
    return np.array(
        [middle_px[0] + rng.choice([-1, 1]) * rng.uniform(0.3, 1.05) * reach_px[0], feet_px - size_px[1] / 2]
    )


def _paste(canvas: Pixels, source: MatLike, cover: MatLike, gain: float) -> None:
    alpha = cv2.GaussianBlur(cover, (0, 0), EDGE_BLUR_PX)
    canvas[:] = cv2.blendLinear(cv2.convertScaleAbs(source, alpha=gain), canvas, alpha, 1 - alpha)


def _relabelled(photo: Photo, owners: NDArray[np.int16], rows: list[int], uncovered_areas: Floats) -> Photo:
    """`rows` says which of the photo's animals each owner is, or is a copy of."""
    by_column = np.asfortranarray(owners)
    masks = [rle.encode((by_column == owner).view(np.uint8)) for owner in range(len(rows))]
    shown = np.minimum(rle.area(masks) / np.maximum(uncovered_areas, 1), 1) * photo.visible_fractions[rows]
    attributes = [
        (own or {}) | {"visible_fraction": share}
        for own, share in zip(photo.animals.attributes[rows], shown.tolist(), strict=True)
    ]
    animals = photo.animals[rows].with_columns(boxes_xywh=rle.toBbox(masks), masks=masks, attributes=attributes)
    return replace(photo, animals=animals[shown > 0])
