"""From each frame's detections to tracks: ByteTrack with camera motion, then what hindsight adds.

Frames pass through as a stream, twice, so memory does not grow with the length of the footage.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from trackforge import BOTSORT

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections, xywh_from_corners
from synthgen.models.tracking.stream import with_neighbours
from synthgen.models.tracking.stretches import Stretch, Stretches, joined, species_of

# Of the threshold: the score from which a track starts, and down to which it goes on. Hindsight decides if it is kept.
START_SHARE, WEAK_SHARE = 0.8, 0.3
# A deer seen from the air can move by its own width between frames. Boxes are matched with this share of their longer
# side added all round, so that they still overlap.
MARGIN = 0.4
MIN_OVERLAP, MIN_WEAK_OVERLAP = 0.15, 0.4
LOST_S = 3.0  # how long a hidden animal is looked for by its motion alone
FILLED_S = 0.6  # gaps up to this long get boxes
CONFIDENT_S = 0.25  # a track needs detections at the threshold for this long
CONFIDENT_AMONG_WEAK_S = 1.0  # or for this long, if most of its detections are weak
SMOOTHING_S = 0.2
SMOOTHED_BELOW_PX = 48  # a larger box follows real changes of pose more than it jitters


@dataclass(frozen=True)
class Observation:
    """What one frame showed."""

    animals: Detections
    motion: Floats  # (3, 3), from the pixels of the frame before to this one's


# The frames round one, by their offset from it.
Neighbours = Mapping[int, Observation]


def link(
    observations: Callable[[], Iterable[Observation]], frames_per_s: float, threshold: float, size_px: tuple[int, int]
) -> Iterator[Detections]:
    """Each frame's animals, in the order of their track ids, which count from 1. Those that bridge a gap score 0."""
    longest_gap = round(FILLED_S * frames_per_s)
    first_pass, second_pass = (Stretches(frames_per_s, longest_gap, threshold) for _ in range(2))
    for seen in _associated(observations(), frames_per_s, threshold):
        first_pass.add(seen.animals, seen.motion)
    finals = _final_tracks(first_pass, frames_per_s)
    named = (
        _with_final_ids(seen, [finals[stretch] for stretch in second_pass.add(seen.animals, seen.motion)])
        for seen in _associated(observations(), frames_per_s, threshold)
    )
    spread = SMOOTHING_S * frames_per_s
    steadied = (_steadied(near, spread, size_px) for near in with_neighbours(named, math.ceil(2 * spread)))
    for near in with_neighbours(steadied, longest_gap):
        animals = Detections.concatenate([near[0].animals, *_gap_boxes(near, longest_gap, size_px)])
        yield animals[np.argsort(animals.track_ids)]


def _associated(observations: Iterable[Observation], frames_per_s: float, threshold: float) -> Iterator[Observation]:
    """The detections that belong to a track, with ids in the order in which the tracks began."""
    # Given no appearance features, BoT-SORT is ByteTrack whose predictions move with the camera.
    tracker = BOTSORT(
        track_thresh=START_SHARE * threshold,
        det_thresh=START_SHARE * threshold,
        track_buffer=max(2, round(LOST_S * frames_per_s)),
        match_thresh=1 - MIN_OVERLAP,
        second_match_thresh=1 - MIN_WEAK_OVERLAP,
    )
    numbers: dict[int, int] = {}
    for seen in observations:
        animals = seen.animals[seen.animals.scores >= WEAK_SHARE * threshold]
        margins_px = MARGIN * np.maximum(animals.lengths_px, 1)[:, None]
        widened = animals.boxes_xywh + margins_px * [-1, -1, 2, 2]
        # One class for all: the species that the detector names flickers more than the box does.
        boxes = [(box, score, 0) for box, score in zip(widened.tolist(), animals.scores.tolist(), strict=True)]
        matches = {
            index: numbers.setdefault(track_id, len(numbers) + 1)
            for track_id, *_, index in tracker.update(boxes, [], seen.motion[:2].ravel().tolist())
            if index is not None
        }
        yield replace(seen, animals=animals[list(matches)].with_columns(track_ids=list(matches.values())))


def _final_tracks(stretches: Stretches, frames_per_s: float) -> list[tuple[int, str] | None]:
    """The final id and species of each stretch, if it is an animal's."""
    finals: dict[Stretch, tuple[int, str]] = {}
    for number, chain in enumerate(joined(stretches.all, partial(_is_animal, frames_per_s, stretches.frames)), 1):
        finals |= dict.fromkeys(chain, (number, species_of(chain)))
    return [finals.get(stretch) for stretch in stretches.all]


def _is_animal(frames_per_s: float, frame_count: int, chain: Sequence[Stretch]) -> bool:
    """A log is in view for long enough to pass the threshold now and then."""
    confident, detections = sum(part.confident for part in chain), sum(part.detections for part in chain)
    least_s = CONFIDENT_S if 2 * confident >= detections else CONFIDENT_AMONG_WEAK_S
    return confident >= min(max(2, round(least_s * frames_per_s + 1e-3)), frame_count)  # a half always rounds up


def _with_final_ids(seen: Observation, finals: Sequence[tuple[int, str] | None]) -> Observation:
    animals, kept = seen.animals[[final is not None for final in finals]], list(filter(None, finals))
    ids, species = [number for number, _ in kept], [name for _, name in kept]
    return replace(seen, animals=animals.with_columns(track_ids=ids, species=species))


def _here_from_there(near: Neighbours) -> dict[int, Floats]:
    """For each frame nearby, the transform from its pixels to the middle frame's."""
    transforms: dict[int, Floats] = {0: np.eye(3)}
    for offset in range(-1, min(near) - 1, -1):
        transforms[offset] = transforms[offset + 1] @ near[offset + 1].motion
    for offset in range(1, max(near) + 1):
        transforms[offset] = transforms[offset - 1] @ np.linalg.inv(near[offset].motion)
    return transforms


def _steadied(near: Neighbours, spread: float, size_px: tuple[int, int]) -> Observation:
    """Each small box, fitted to its neighbours in time as if the animal crossed the ground at a steady pace."""
    animals = near[0].animals
    small = np.flatnonzero(animals.lengths_px < SMOOTHED_BELOW_PX)
    if not len(small):
        return near[0]
    offsets, transforms = np.array(list(near)), _here_from_there(near)
    middles, sizes = np.zeros((2, len(small), len(near), 2))
    weights = np.zeros((len(small), len(near)))
    for column, (offset, seen) in enumerate(near.items()):
        _, rows, theirs = np.intersect1d(animals.track_ids[small], seen.animals.track_ids, return_indices=True)
        middles[rows, column] = (
            seen.animals.centres_px[theirs] @ transforms[offset][:2, :2].T + transforms[offset][:2, 2]
        )
        sizes[rows, column] = seen.animals.boxes_xywh[theirs, 2:]
        weights[rows, column] = seen.animals.scores[theirs] ** 2 * math.exp(-0.5 * (offset / spread) ** 2)
    fitted = np.count_nonzero(weights, axis=1) > 2
    # A weighted straight line through the middles, read at offset 0.
    terms = np.column_stack([np.ones(len(near)), offsets])
    weighted = terms.T * weights[fitted, None]
    middle = np.linalg.solve(weighted @ terms, weighted @ middles[fitted])[:, 0]
    half = (weights[fitted, None] @ sizes[fitted])[:, 0] / weights[fitted].sum(axis=1, keepdims=True) / 2
    boxes = animals.boxes_xywh.copy()
    boxes[small[fitted]] = _clipped_box(middle, half, size_px).round(2)
    return replace(near[0], animals=animals.with_columns(boxes_xywh=boxes))


def _clipped_box(middle_px: Floats, half_px: Floats, size_px: tuple[int, int]) -> Floats:
    corners = np.concatenate([middle_px - half_px, middle_px + half_px], axis=-1)
    return xywh_from_corners(corners.clip(0, size_px * 2))


def _gap_boxes(near: Neighbours, longest_gap: int, size_px: tuple[int, int]) -> Iterator[Detections]:
    """An animal that the middle frame lacks is taken to cross the ground at a steady pace, however the camera moves."""
    present = set(near[0].animals.track_ids.tolist())
    before = _nearest_sightings(near, range(-1, min(near) - 1, -1), present)
    after = _nearest_sightings(near, range(1, max(near) + 1), present)
    bridged = [key for key in before.keys() & after.keys() if after[key][0] - before[key][0] <= longest_gap + 1]
    transforms = _here_from_there(near) if bridged else {}
    for track_id in bridged:
        (start, first_row), (end, last_row) = before[track_id], after[track_id]
        first, last = near[start].animals[first_row], near[end].animals[last_row]
        carried = transforms[start] @ np.append(first.centres_px[0], 1)
        walked = last.centres_px[0] - np.linalg.solve(transforms[end], carried)[:2]
        share = -start / (end - start)
        size = (1 - share) * first.boxes_xywh[0, 2:] + share * last.boxes_xywh[0, 2:]
        box = _clipped_box(carried[:2] + share * walked, size / 2, size_px)
        if box[2:].prod() > size.prod() / 2:  # or else it was out of the picture
            yield Detections.of(box.round(2), species=first.species, track_ids=track_id, scores=0.0)


def _nearest_sightings(near: Neighbours, offsets: range, present: set[int]) -> dict[int, tuple[int, int]]:
    """The offset and row at which each track that is not `present` is first met."""
    sightings: dict[int, tuple[int, int]] = {}
    for offset in offsets:
        for row, track_id in enumerate(near[offset].animals.track_ids.tolist()):
            if track_id not in present:
                sightings.setdefault(track_id, (offset, row))
    return sightings
