"""Showing the detector chosen windows of a picture, alone or packed side by side, and what it saw in them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.models.inference.warping import FILL, resized

# A box this near to a look's edge, in the network's pixels, may be only a part of an animal.
EDGE_PX = 2.5
MAX_ZOOM = 2.5


class CloseLook(NamedTuple):
    """A square round one animal, in the network's pixels."""

    side_px: int
    animal_px: int

    def zoom(self, length_px: float) -> float:
        return min(self.animal_px / length_px, MAX_ZOOM)


FIRST_LOOK, SECOND_LOOK = CloseLook(84, 42), CloseLook(112, 63)


class Candidates(NamedTuple):
    boxes: Floats  # (N, 4) corners
    presence: Floats  # (N,) the probability that there is an animal
    species: Floats  # (N, S) the probability of each known species, if there is one
    fit: Floats  # (N,) the expected overlap of the box with the true one

    @property
    def scores(self) -> Floats:
        """What animals are ranked and counted by. Boxes that fit badly are more often on no animal, too."""
        return self.presence * self.fit

    def rows(self, chosen: Any) -> Self:
        return type(self)(*(column[chosen] for column in self))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


Find = Callable[[Pixels], Candidates]


@dataclass(frozen=True)
class Look:
    """A window of the picture, and the size at which a network is shown it."""

    window: tuple[int, int, int, int]  # corners. It starts inside the picture, and may end beyond it
    size_px: tuple[int, int]
    mirrored: bool = False

    @classmethod
    def centred(
        cls, centre_px: Floats, zoom: float, side_px: int, picture_px: tuple[int, int], mirrored: bool = False
    ) -> Self:
        """A square, moved into the picture as far as it will go."""
        side = max(round(side_px / zoom), 1)
        left, top = np.minimum(np.round(centre_px - side / 2), np.subtract(picture_px, side)).clip(0).astype(int)
        return cls((int(left), int(top), int(left + side), int(top + side)), (side_px, side_px), mirrored)

    @classmethod
    def of(cls, window: Sequence[int], zoom: float, stride_px: int, mirrored: bool = False) -> Self:
        """Stretched a little, to whole strides."""
        left, top, right, bottom = map(int, window)
        width, height = (max(round(side * zoom / stride_px), 4) * stride_px for side in (right - left, bottom - top))
        return cls((left, top, right, bottom), (width, height), mirrored)

    @property
    def zoom(self) -> Floats:
        """In x and y."""
        return np.divide(self.size_px, np.subtract(self.window[2:], self.window[:2]))

    def pixels(self, picture: Pixels) -> Pixels:
        left, top, right, bottom = self.window
        part = picture[top:bottom, left:right]
        if part.shape[:2] != (bottom - top, right - left):
            below, beyond = bottom - top - part.shape[0], right - left - part.shape[1]
            part = np.asarray(cv2.copyMakeBorder(part, 0, below, 0, beyond, cv2.BORDER_CONSTANT, value=FILL))
        part = resized(part, *self.size_px)
        return part[:, ::-1] if self.mirrored else part

    def in_picture(self, boxes: Floats) -> Floats:
        if self.mirrored:
            boxes = boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + np.array([self.size_px[0], 0] * 2)
        return boxes / np.tile(self.zoom, 2) + np.tile(self.window[:2], 2)

    def clear_window(self, picture_px: tuple[int, int]) -> Floats:
        """The corners within which an animal is seen whole. Where the picture ends, nothing is cut off."""
        window, margin = np.array(self.window), EDGE_PX / self.zoom
        starts = np.where(window[:2] > 0, window[:2] + margin, -np.inf)
        return np.concatenate([starts, np.where(window[2:] < picture_px, window[2:] - margin, np.inf)])


def holds(windows: Floats, boxes: Floats) -> Bools:
    """Whether a box lies within a window. Either may be many."""
    return np.asarray(((windows[..., :2] <= boxes[..., :2]) & (boxes[..., 2:] <= windows[..., 2:])).all(axis=-1))


def tiles(picture_px: tuple[int, int], zoom: float, tile_px: int, overlap_px: int, stride_px: int) -> Iterator[Look]:
    """Looks of about `tile_px` at most, which cover the picture."""

    def spans(length_px: int) -> list[tuple[int, int]]:
        count = max(math.ceil((length_px * zoom - overlap_px) / (tile_px - overlap_px)), 1)
        shown_px = math.ceil((length_px * zoom + (count - 1) * overlap_px) / count / stride_px) * stride_px
        side = min(round(shown_px / zoom), length_px)
        return [(start, start + side) for start in np.linspace(0, length_px - side, count).round().astype(int)]

    for (top, bottom), (left, right) in product(spans(picture_px[1]), spans(picture_px[0])):
        yield Look.of((left, top, right, bottom), zoom, stride_px)


def seen_in(looks: Sequence[Look], picture: Pixels, find: Find) -> list[Candidates]:
    """What each look shows, in the picture's pixels, from one pass over a mosaic of them. They are equally large."""
    width, height = looks[0].size_px
    columns, rows = mosaic_shape(len(looks))
    mosaic, corners = mosaic_of([look.pixels(picture) for look in looks])
    found = find(mosaic)
    column, row = ((found.boxes[:, :2] + found.boxes[:, 2:]) / 2 // (width, height)).T
    owners = row.clip(0, rows - 1) * columns + column.clip(0, columns - 1)
    parts = []
    for index, (look, corner) in enumerate(zip(looks, corners, strict=True)):
        own = found.rows(owners == index)
        boxes = look.in_picture((own.boxes - np.tile(corner, 2)).clip(0, look.size_px * 2))
        boxes = boxes.clip(0, picture.shape[1::-1] * 2)
        parts.append(own._replace(boxes=boxes).rows((boxes[:, 2:] > boxes[:, :2]).all(axis=1)))
    return parts


def mosaic_of(parts: Sequence[Pixels]) -> tuple[Pixels, list[tuple[int, int]]]:
    """Equally large pictures side by side, and the top left corner of each."""
    (height, width), (columns, rows) = parts[0].shape[:2], mosaic_shape(len(parts))
    mosaic = np.full((rows * height, columns * width, 3), FILL, np.uint8)
    corners = [(index % columns * width, index // columns * height) for index in range(len(parts))]
    for part, (left, top) in zip(parts, corners, strict=True):
        mosaic[top : top + height, left : left + width] = part
    return mosaic, corners


def mosaic_shape(count: int) -> tuple[int, int]:
    """Columns and rows: near to a square, with few places to spare."""
    columns = math.ceil(math.sqrt(count))
    shapes = [(across, math.ceil(count / across)) for across in (columns, columns + 1)]
    return min(shapes, key=math.prod)
