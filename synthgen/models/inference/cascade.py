"""Searching a picture at a cost that follows its animals: one view of the whole, then close looks at leads."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.models.card import ModelCard
from synthgen.models.inference.boxes import LOWEST_SCORE, areas, centres_px, grown, lengths_px, shared_areas
from synthgen.models.inference.comb import Comb
from synthgen.models.inference.leads import Propose, Queue, led_to, queues, scout_zooms
from synthgen.models.inference.looks import (
    FIRST_LOOK,
    SECOND_LOOK,
    Candidates,
    CloseLook,
    Find,
    Look,
    holds,
    seen_in,
    tiles,
)
from synthgen.models.inference.scale import Hints
from synthgen.models.inference.verdict import verdict

# Over the area of a training view: the whole picture, and the second view of its large animals.
WHOLE_AREA, SECOND_AREA = 1.0, 0.7
# Without colour, as by infrared, animals are faint and the scout misses them, so the whole is seen in more detail.
COLOURLESS_WHOLE_AREA = 2.2
# Animals that hide each other take a larger second view to tell apart. Two boxes that reach this share of the
# threshold, and of which one holds this share of the other, are a sign of that.
CROWD_AREA, CROWD_SCORE_SHARE, CROWD_OVERLAP = 2.2, 0.4, 0.2
# The second view's margin, as a share of the longest animal, and its zoom at most, over the whole picture's.
SECOND_MARGIN, MAX_SECOND_ZOOM = 0.12, 2.0
# Over the side of a training view: a tile of a sweep, and its overlap with the next.
TILE_SHARE, OVERLAP_SHARE = 2.0, 0.4
# A look serves a lead if it holds it with this margin, at between these shares of the zoom of a look of its own.
LEAD_MARGIN, SERVED_ZOOMS = 0.15, (0.7, 1.6)
# A lead is a part of a counted animal if it is shorter, and has its middle within this share of its box.
BODY_SHARE = 0.8
# Of the threshold: a lead is borne out from this score, and an animal gets a second look from this one.
BORNE_OUT_SHARE, SECOND_LOOK_SHARE = 0.8, 0.65
# A small animal needs no second look if its score is this far from the threshold towards 1.
CERTAIN_SHARE = 0.17
# A scout is not relied on if it led to fewer of its training animals than this, nor in a picture where this many
# animals, and most of them, were found without its help.
LEAST_SCOUT_RECALL, LEAST_SURPRISES = 0.5, 3
# A herd of this many is combed for more if under this share of the leads, down to the last true one, were true.
LEAST_HERD, LEAST_TRUE_SHARE = 3, 1 / 3


def search(picture: Pixels, find: Find, propose: Propose, card: ModelCard, stride_px: int, hints: Hints) -> Candidates:
    """Each animal once, the surest first."""
    state = _Search(picture, find, card, stride_px, COLOURLESS_WHOLE_AREA if hints.is_colourless else WHOLE_AREA)
    smallest_px, largest_px = hints.lengths_px(state.size_px)
    if largest_px >= state.small_px:
        state.plan(Look.of((0, 0, *state.size_px), state.whole_zoom, stride_px))
        state.look()
    is_guided = len(hints.boxes_before) > 0
    if is_guided:  # first, so that the scout's leads need only find newcomers
        state.follow([Queue(hints.boxes_before, patience=len(hints.boxes_before))])
    if smallest_px < state.small_px:
        zooms = scout_zooms(smallest_px, min(largest_px, state.small_px))
        if card.scout_recall < LEAST_SCOUT_RECALL:
            state.sweep(zooms)
        else:
            leads = queues(picture, propose, zooms)
            state.follow(leads)
            if not is_guided and state.is_surprised(leads):
                state.sweep(zooms)
            elif state.is_misled(leads):
                state.comb()
    state.look_again()
    return state.animals


class _Search:
    """The looks at one picture so far, and the animals that they show."""

    def __init__(self, picture: Pixels, find: Find, card: ModelCard, stride_px: int, whole_area: float) -> None:
        self.picture, self.find, self.card, self.stride_px = picture, find, card, stride_px
        self.size_px = picture.shape[1], picture.shape[0]
        self.whole_zoom = self._zoom_to_fill(whole_area, self.size_px)
        self.small_px = FIRST_LOOK.animal_px / self.whole_zoom  # longer ones need no closer look than the whole view
        self.animals = Candidates(np.zeros((0, 4)), np.zeros(0), np.zeros((0, len(card.known_species))), np.zeros(0))
        self._looks: list[Look] = []  # those beyond the sightings are only planned
        self._sightings: list[Candidates] = []
        self._clear_windows, self._zooms = np.zeros((0, 4)), np.zeros(0)
        self._bodies = np.zeros((0, 4))  # counted animals that were seen well: from afar, a huddle looks like one
        self._cut_off: list[Floats] = []  # animals on the edges of looks

    def plan(self, look: Look) -> None:
        self._looks.append(look)
        self._clear_windows = np.vstack([self._clear_windows, look.clear_window(self.size_px)])
        self._zooms = np.append(self._zooms, look.zoom.mean())

    def look(self) -> None:
        """Take the planned looks, as many to a pass as fill a training view."""
        planned = self._looks[len(self._sightings) :]
        for size_px, group in groupby(planned, lambda look: look.size_px):
            looks = list(group)
            passes = math.ceil(len(looks) / max(self.card.input_px // max(size_px), 1) ** 2)
            for index in range(passes):
                self._take(looks[index * len(looks) // passes : (index + 1) * len(looks) // passes])
        if planned:
            self.animals = verdict(self._looks, self._sightings, self.size_px, self.card)
            self._bodies = np.reshape([box for box in self._scoring(1).boxes if self._is_seen_well(box)], (-1, 4))

    def follow(self, leads: Sequence[Queue]) -> None:
        """Until every queue is given up. An animal that a look cut off is a lead too."""
        while True:
            known = self._scoring(BORNE_OUT_SHARE).boxes
            for queue in leads:
                for lead in queue.take(queue.owed(known), self._needs_look):
                    self._plan_close(lead, FIRST_LOOK)
            while self._cut_off:
                lead = grown(self._cut_off.pop(), LEAD_MARGIN)
                if not holds(lead, np.tile(centres_px(known), 2)).any() and self._needs_look(lead):
                    self._plan_close(lead, FIRST_LOOK)
            if len(self._looks) == len(self._sightings):
                return
            self.look()

    def is_surprised(self, leads: Sequence[Queue]) -> bool:
        is_led_to = led_to(self._small_animals, leads)
        return (~is_led_to).sum() >= max(LEAST_SURPRISES, is_led_to.sum() + 1)

    def is_misled(self, leads: Sequence[Queue]) -> bool:
        """Whether there is a herd, but most of the scout's best leads are false."""
        known = self._scoring(BORNE_OUT_SHARE).boxes
        is_true = np.concatenate([queue.true_leads(known) for queue in leads])
        return len(self._small_animals) >= LEAST_HERD and int(is_true.sum()) < LEAST_TRUE_SHARE * len(is_true)

    def comb(self) -> None:
        comb = Comb(self._small_animals, self.size_px, self.card.input_px, self.stride_px)
        while look := comb.next_look(self._small_animals):
            self.plan(look)
            self.look()
        self.follow([])  # the animals that its tiles cut off

    def sweep(self, zooms: Sequence[float]) -> None:
        """Look at every pixel."""
        tile_px, overlap_px = (round(share * self.card.input_px) for share in (TILE_SHARE, OVERLAP_SHARE))
        for zoom in zooms:
            if zoom > self.whole_zoom:
                for look in tiles(self.size_px, zoom, tile_px, overlap_px, self.stride_px):
                    self.plan(look)
        self.look()

    def look_again(self) -> None:
        """In a mirror and at another zoom, so that the errors of the two looks cancel more."""
        animals, threshold = self._scoring(SECOND_LOOK_SHARE), self.card.threshold
        is_large = lengths_px(animals.boxes) * self.whole_zoom >= SECOND_LOOK.animal_px
        if is_large.any():
            self.plan(self._second_view(animals.boxes[is_large]))
        is_doubtful = animals.scores < threshold + CERTAIN_SHARE * (1 - threshold)
        for box in animals.boxes[is_doubtful & ~is_large]:
            self._plan_close(box, SECOND_LOOK, mirrored=True)
        self.look()

    def _second_view(self, boxes: Floats) -> Look:
        longest_px, area = lengths_px(boxes).max(), CROWD_AREA if self._is_crowded(boxes) else SECOND_AREA
        starts, ends = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        window = np.concatenate([starts - SECOND_MARGIN * longest_px, ends + SECOND_MARGIN * longest_px])
        window = window.clip(0, self.size_px * 2).round()
        zoom = min(self._zoom_to_fill(area, window[2:] - window[:2]), MAX_SECOND_ZOOM * self.whole_zoom)
        return Look.of(window.tolist(), min(zoom, self.card.animal_px[2] / longest_px), self.stride_px, mirrored=True)

    def _is_crowded(self, boxes: Floats) -> bool:
        others = self._scoring(CROWD_SCORE_SHARE).boxes
        return any((shared_areas(others, box) >= CROWD_OVERLAP * areas(others)).sum() > 1 for box in boxes)

    def _zoom_to_fill(self, area_share: float, size_px: Sequence[float] | Floats) -> float:
        zoom = self.card.input_px * math.sqrt(area_share / math.prod(size_px))
        return min(zoom, TILE_SHARE * self.card.input_px / max(size_px))

    def _scoring(self, share_of_threshold: float) -> Candidates:
        return self.animals.rows(self.animals.scores >= share_of_threshold * self.card.threshold)

    @property
    def _small_animals(self) -> Floats:
        counted = self._scoring(1).boxes
        return counted[lengths_px(counted) < self.small_px]

    def _plan_close(self, box: Floats, kind: CloseLook, mirrored: bool = False) -> None:
        side_px = round(kind.side_px / self.stride_px) * self.stride_px
        self.plan(Look.centred(centres_px(box), kind.zoom(float(lengths_px(box))), side_px, self.size_px, mirrored))

    def _needs_look(self, lead: Floats) -> bool:
        shares = self._zoom_shares(lead)
        serves = (shares >= SERVED_ZOOMS[0]) & ((shares <= SERVED_ZOOMS[1]) | self._is_whole_view)
        if (serves & holds(self._clear_windows, grown(lead, LEAD_MARGIN))).any():
            return False
        bodies = self._bodies
        in_body = np.abs(centres_px(lead) - centres_px(bodies)) < BODY_SHARE * (bodies[:, 2:] - bodies[:, :2]) / 2
        return not (in_body.all(axis=1) & (lengths_px(lead) < lengths_px(bodies))).any()

    def _is_seen_well(self, box: Floats) -> bool:
        close_enough = (self._zoom_shares(box) >= SERVED_ZOOMS[0]) & ~self._is_whole_view
        is_large = lengths_px(box) * self.whole_zoom >= SECOND_LOOK.animal_px
        return bool(is_large or (close_enough & holds(self._clear_windows, box)).any())

    @property
    def _is_whole_view(self) -> Bools:
        return np.asarray(np.isinf(self._clear_windows).all(axis=1))

    def _zoom_shares(self, box: Floats) -> Floats:
        """Each look's zoom, over that of a first look at this box."""
        return self._zooms / FIRST_LOOK.zoom(float(lengths_px(box)))

    def _take(self, looks: Sequence[Look]) -> None:
        for look, seen in zip(looks, seen_in(looks, self.picture, self.find), strict=True):
            is_whole = holds(look.clear_window(self.size_px), seen.boxes)
            self._sightings.append(seen.rows(is_whole & (seen.scores >= LOWEST_SCORE)))
            self._cut_off.extend(seen.boxes[~is_whole & (seen.scores >= self.card.threshold)])
