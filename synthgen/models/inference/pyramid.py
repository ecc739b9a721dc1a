"""Searching every pixel of an image at every zoom, for a detector that has no scout."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.errors import UserError
from synthgen.models.card import ModelCard
from synthgen.models.inference.boxes import FULL_SAY, LEAST_TRUST, LOWEST_SCORE, clusters, lengths_px, trust
from synthgen.models.inference.warping import resized

# Over the side of a training view: the whole image at its smallest, a tile, and a tile's overlap with the next.
WHOLE_SHARE, TILE_SHARE, OVERLAP_SHARE = 4 / 3, 2.0, 0.4
# A box this near to a tile's inner edge may be part of an animal, which the next tile sees whole.
SEAM_PX = 4
# Detectors whose typical animal is smaller than this were trained for surveys from the air.
SURVEY_ANIMAL_PX = 64
# A detector that knows one size of animal takes a second look at this zoom.
SECOND_ZOOM = 1.2
MAX_ZOOM = 8.0
CONFIDENT_SCORE = 0.6
# The search ends early only after this many zooms, if every animal fills this share of a training view.
CLOSE_UP_LEVELS, CLOSE_UP_SHARE = 3, 0.4
# Of an overlap between tiles: the longest animal that fits in it however it is turned, and the part next to a seam
# in which the other tile has the better view.
FITTING_SHARE, SEAM_SHARE = 0.6, 0.4
# A zoom with more pixels than this is made one tile at a time.
MAX_ENLARGED_PIXELS = 100_000_000
CUBIC_REACH_PX = 2

# Corner boxes (N, 4) and scores (N, categories) in one tile.
Find = Callable[[Pixels], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Level:
    """The image at one zoom."""

    size_px: tuple[int, int]
    zoom: Floats  # x, y
    spans: tuple[Floats, Floats]  # where the tiles start and end (n, 2), across and down

    def tiles(self) -> Iterator[tuple[int, ...]]:
        for (top, bottom), (left, right) in product(self.spans[1].tolist(), self.spans[0].tolist()):
            yield left, top, right, bottom

    def cut(self, image: Pixels) -> Iterator[tuple[tuple[int, ...], Pixels]]:
        """Each tile's corners and pixels."""
        fits = math.prod(self.size_px) <= max(MAX_ENLARGED_PIXELS, math.prod(image.shape[:2]))
        zoomed = resized(image, *self.size_px) if fits else None
        for corners in self.tiles():
            left, top, right, bottom = corners
            yield corners, self._enlarged(image, corners) if zoomed is None else zoomed[top:bottom, left:right]

    def _enlarged(self, image: Pixels, corners: tuple[int, ...]) -> Pixels:
        starts_px = (np.array(corners[:2]) + 0.5) / self.zoom - 0.5  # OpenCV's pixel centres are whole numbers
        left, top = (starts_px - CUBIC_REACH_PX).clip(0).astype(int)
        right, bottom = np.ceil(corners[2:] / self.zoom + CUBIC_REACH_PX).astype(int)
        part_from_tile = np.column_stack([np.diag(1 / self.zoom), starts_px - (left, top)])
        size_px, flags = (corners[2] - corners[0], corners[3] - corners[1]), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        part = image[top:bottom, left:right]
        return np.asarray(cv2.warpAffine(part, part_from_tile, size_px, flags=flags, borderMode=cv2.BORDER_REPLICATE))

    def sees_whole(self, boxes: Floats) -> np.ndarray:
        """Whether some tile holds each box of the image clear of its seams."""
        fits = []
        for axis, spans in enumerate(self.spans):
            starts, ends = _clear_of_seams(spans, self.size_px[axis]).T
            low, high = (boxes[:, [axis + end]] * self.zoom[axis] for end in (0, 2))
            fits.append(((starts <= low) & (high <= ends)).any(axis=1))
        return fits[0] & fits[1]


def levels_for(size_px: tuple[int, int], card: ModelCard, stride_px: int, animal_px: float | None) -> list[Level]:
    """Coarsest first: from the whole image in one view, by steps of at most 2, to its own pixels or a little more."""
    whole = WHOLE_SHARE * card.input_px / max(size_px)
    view_px = max(card.input_px, card.traits.least_view_px)
    zoom = 1.0
    if animal_px:
        zoom = min(card.animal_px[1], FITTING_SHARE * OVERLAP_SHARE * view_px) / animal_px
        if zoom > MAX_ZOOM:
            raise UserError(
                f"--animal-px is {animal_px:g}; this detector needs {animal_px * zoom / MAX_ZOOM:.0f} or more."
            )
    if card.traits.only_zooms:
        zooms = [zoom, SECOND_ZOOM * zoom]
    elif animal_px:
        zooms = [max(zoom / 2, min(whole, zoom)), max(zoom, whole)]
    else:
        finest = max(1.0, TILE_SHARE / WHOLE_SHARE * whole)
        zooms = np.geomspace(whole, finest, math.ceil(math.log2(finest / whole) - 1e-6) + 1).tolist()
    levels = {}
    for zoom in zooms:
        width, height = (max(round(side * zoom / stride_px), 4) * stride_px for side in size_px)
        spans = _spans(width, view_px, stride_px), _spans(height, view_px, stride_px)
        levels[width, height] = Level((width, height), np.divide((width, height), size_px), spans)
    return list(levels.values())


def search(
    image: Pixels, find: Find, card: ModelCard, stride_px: int, animal_px: float | None = None
) -> tuple[Floats, Floats]:
    """Each animal once: corner boxes (N, 4) and scores (N, categories), the best first."""
    levels = levels_for((image.shape[1], image.shape[0]), card, stride_px, animal_px)
    found: list[tuple[Floats, Floats]] = []
    for index, level in enumerate(levels):
        # Every other zoom is seen in a mirror. That costs nothing, and their errors then cancel more.
        found.append(_search_level(image, level, find if (len(levels) - index) % 2 else _in_mirror(find)))
        if animal_px is None and len(found) >= CLOSE_UP_LEVELS and _is_close_up(found, levels, card):
            break
    boxes, scores = _merged(found, levels, card)
    return boxes.clip(0, image.shape[1::-1] * 2), scores


def _in_mirror(find: Find) -> Find:
    def mirrored(tile: Pixels) -> tuple[Floats, Floats]:
        boxes, scores = find(np.ascontiguousarray(tile[:, ::-1]))
        return boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + np.array([tile.shape[1], 0] * 2), scores

    return mirrored


def _spans(length_px: int, input_px: int, stride_px: int) -> Floats:
    overlap_px = OVERLAP_SHARE * input_px
    count = max(1, math.ceil((length_px - overlap_px) / (TILE_SHARE * input_px - overlap_px) - 1e-6))
    tile_px = math.ceil((length_px + (count - 1) * overlap_px) / count / stride_px) * stride_px
    starts = np.linspace(0, length_px - tile_px, count).round().astype(int)
    return np.column_stack([starts, starts + tile_px])


def _clear_of_seams(spans: Floats, length_px: int) -> Floats:
    return np.where(spans == (0, length_px), (-np.inf, np.inf), spans + np.array([SEAM_PX, -SEAM_PX]))


def _search_level(image: Pixels, level: Level, find: Find) -> tuple[Floats, Floats]:
    all_boxes, all_scores = [], []
    for (left, top, right, bottom), tile in level.cut(image):
        boxes, scores = find(tile)
        boxes = boxes.clip(0, (right - left, bottom - top) * 2) + np.array([left, top] * 2)
        kept = (scores.max(axis=1) >= LOWEST_SCORE) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
        for axis, span in enumerate(((left, right), (top, bottom))):
            start, end = _clear_of_seams(np.array(span), level.size_px[axis])
            # Near a seam, the next tile has the better view. Only an animal too large for that one is kept here.
            middles = (boxes[:, axis] + boxes[:, axis + 2]) / 2
            share = _overlap_px(level.spans[axis]) * SEAM_SHARE
            kept &= (start <= boxes[:, axis]) & (boxes[:, axis + 2] <= end)
            kept &= (start + share <= middles) & (middles <= end - share)
        all_boxes.append(boxes[kept] / np.tile(level.zoom, 2))
        all_scores.append(scores[kept])
    return np.concatenate(all_boxes), np.concatenate(all_scores)


def _overlap_px(spans: Floats) -> float:
    return float(spans[0, 1] - spans[1, 0]) if len(spans) > 1 else 0.0


def _is_close_up(found: list[tuple[Floats, Floats]], levels: list[Level], card: ModelCard) -> bool:
    """Whether there are animals, and the last zoom showed none that the one before could have missed."""
    confident = [boxes[scores.max(axis=1) >= max(card.threshold, CONFIDENT_SCORE)] for boxes, scores in found]
    last_px = lengths_px(confident[-1]) * levels[len(found) - 1].zoom.mean()
    is_survey = card.animal_px[1] < SURVEY_ANIMAL_PX
    return (
        not is_survey
        and len(confident[0]) > 0
        and len(confident[1]) > 0
        and bool((last_px > CLOSE_UP_SHARE * card.input_px).all())
    )


def _merged(found: list[tuple[Floats, Floats]], levels: list[Level], card: ModelCard) -> tuple[Floats, Floats]:
    """Boxes of one animal are averaged. Its score is the mean over the levels that were placed to see it."""
    levels = levels[: len(found)]
    zooms = np.array([level.zoom.mean() for level in levels])
    boxes, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    if not len(boxes):
        return boxes, scores
    level_of = np.repeat(np.arange(len(found)), [len(level_boxes) for level_boxes, _ in found])
    merged, votes = [], []
    for members, shares in clusters(boxes, scores.max(axis=1) * trust(lengths_px(boxes) * zooms[level_of], card)):
        merged.append(shares @ boxes[members])
        votes.append(np.zeros((len(levels), scores.shape[1])))
        np.maximum.at(votes[-1], level_of[members], scores[members])
    boxes, votes_of = np.array(merged), np.array(votes)
    is_placed = np.column_stack([level.sees_whole(boxes) for level in levels])
    says = np.where(is_placed, trust(np.outer(lengths_px(boxes), zooms), card), 0)
    says = np.where(votes_of.any(axis=2), np.maximum(says, LEAST_TRUST), says)
    scores = (says[..., None] * votes_of).sum(axis=1) / np.maximum(says.sum(axis=1), FULL_SAY)[:, None]
    order = np.argsort(-scores.max(axis=1), kind="stable")
    order = order[scores[order].max(axis=1) >= LOWEST_SCORE]
    return boxes[order], scores[order]
