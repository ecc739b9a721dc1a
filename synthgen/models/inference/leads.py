"""The places in a picture that are worth a close look: the scout's, in one queue for each size of animal."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.models.inference.boxes import centres_px, lengths_px
from synthgen.models.inference.looks import holds, tiles
from synthgen.models.inference.warping import resized
from synthgen.models.networks.detectors.scout import Scout

SMALLEST_ANIMAL_PX = 12
# The lengths at which the scout sees an animal well, in its own pixels.
CLEAR_SIZES_PX = (10, 36)
LEAST_LEAD_SCORE = 0.1
TILE_PX, OVERLAP_PX = 704, 48
# A queue is given up after a run of false leads: this many for a megapixel, and twice as many for 16.
PATIENCE, PATIENCE_POWER, LEAST_PATIENCE = 7, 0.25, 4
# Where there are animals, there are likely to be more.
PATIENCE_PER_ANIMAL = 0.25
# A lead points to an animal if their middles are within this share of the animal's length, at a like size.
NEAR_SHARE, LIKE_SIZE = 0.5, 2.5

# Corner boxes (N, 4) and scores (N,) in one tile.
Propose = Callable[[Pixels], tuple[Floats, Floats]]


@dataclass
class Queue:
    """Leads of about one size, the likeliest first.

    Sizes are kept apart since specks outnumber animals a thousand times, and would bury the larger leads.
    """

    boxes: Floats
    patience: float
    paid: list[bool] = field(default_factory=list)  # of each lead so far, whether it took a look of its own

    def owed(self, animals: Floats) -> int:
        """How many more looks it gets, given the animals that are known by now."""
        hits = np.flatnonzero(_point_to(self.boxes[: len(self.paid)], animals) & np.array(self.paid, bool))
        misses = sum(self.paid[hits.max(initial=-1) + 1 :])
        left = len(self.boxes) - len(self.paid)
        return min(max(round(self.patience + PATIENCE_PER_ANIMAL * len(hits)) - misses, 0), left)

    def true_leads(self, animals: Floats) -> Bools:
        """Which of the leads so far point to one of these animals, down to the last that does."""
        return np.trim_zeros(_point_to(self.boxes[: len(self.paid)], animals), "b")

    def take(self, count: int, needs_look: Callable[[Floats], bool]) -> Iterator[Floats]:
        while count and len(self.paid) < len(self.boxes):
            box = self.boxes[len(self.paid)]
            self.paid.append(needs_look(box))
            if self.paid[-1]:
                count -= 1
                yield box


def reached(leads: Sequence[Queue], animals: Floats) -> Bools:
    """Which of these animals the queues lead to before they are given up."""
    for queue in leads:
        while list(queue.take(queue.owed(animals), lambda lead: True)):
            pass
    return led_to(animals, leads)


def led_to(animals: Floats, leads: Sequence[Queue]) -> Bools:
    """Whether a lead that has been taken points to each animal."""
    taken = np.concatenate([queue.boxes[: len(queue.paid)] for queue in leads])
    return np.array([bool(near) for near in _leads_of(animals, taken)], bool)


def _point_to(leads: Floats, animals: Floats) -> Bools:
    """Whether each lead points to one of the animals."""
    hits = np.zeros(len(leads), bool)
    hits[[lead for near in _leads_of(animals, leads) for lead in near]] = True
    return hits


def _leads_of(animals: Floats, leads: Floats) -> list[list[int]]:
    """For each animal, the leads that point to it."""
    sizes, lead_sizes = lengths_px(animals), lengths_px(leads)
    nearby = KDTree(centres_px(leads)).query_ball_point(centres_px(animals), NEAR_SHARE * sizes)
    return [
        [lead for lead in near if size / LIKE_SIZE < lead_sizes[lead] < size * LIKE_SIZE]
        for near, size in zip(nearby, sizes, strict=True)
    ]


def scout_zooms(smallest_px: float, largest_px: float) -> list[float]:
    """Halvings, the finest first, at which the scout sees the animals between two lengths."""
    finest = math.ceil(math.log2(CLEAR_SIZES_PX[0] / smallest_px))
    coarsest = math.floor(math.log2(CLEAR_SIZES_PX[1] / largest_px))
    return [2.0**power for power in range(finest, min(coarsest, finest) - 1, -1)]


def queues(picture: Pixels, propose: Propose, zooms: list[float]) -> list[Queue]:
    """One for each of `scout_zooms`, the coarsest first."""
    found, shrunk, shrunk_zoom = [], picture, 1.0
    for zoom in zooms:
        while shrunk_zoom > zoom and min(shrunk.shape[:2]) >= 2:
            height, width = (side // 2 for side in shrunk.shape[:2])
            shrunk, shrunk_zoom = resized(shrunk[: 2 * height, : 2 * width], width, height), shrunk_zoom / 2
        megapixels = picture.shape[0] * picture.shape[1] * zoom**2 / 1e6
        patience = max(PATIENCE * megapixels**PATIENCE_POWER, LEAST_PATIENCE)
        found.append(Queue(_leads(shrunk, propose, zoom / shrunk_zoom) / shrunk_zoom, patience))
    return found[::-1]


def _leads(picture: Pixels, propose: Propose, zoom: float) -> Floats:
    """What two tiles both see is in twice, and takes one look."""
    size_px, all_boxes, all_scores = (picture.shape[1], picture.shape[0]), [], []
    for look in tiles(size_px, zoom, TILE_PX, OVERLAP_PX, Scout.stride_px):
        boxes, scores = propose(look.pixels(picture))
        boxes, scores = look.in_picture(boxes[scores >= LEAST_LEAD_SCORE]), scores[scores >= LEAST_LEAD_SCORE]
        whole = holds(look.clear_window(size_px), boxes)
        all_boxes.append(boxes[whole])
        all_scores.append(scores[whole])
    return np.concatenate(all_boxes)[np.argsort(-np.concatenate(all_scores), kind="stable")]
