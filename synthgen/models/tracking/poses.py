"""Poses along a track, decoded together: which of its likely places each point is at, and which leg is the left one.

One frame often cannot tell the near leg from the far one, nor its own animal's head from a neighbour's. Lengths here
are shares of the box's longer side.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.detections import PEAKS, Detections
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.models.tracking.footprints import drift, hidden_feet_moves
from synthgen.models.tracking.sides import side_swaps
from synthgen.models.tracking.stream import blocks_of_time
from synthgen.models.tracking.trails import Trail, along_trails, smoothed
from synthgen.models.tracking.viterbi import cheapest_path

# Costs are negative log probabilities.
SHARED_PEAK_COST = 2.0  # for left and right at one place
# How far a point usually moves on its body between frames: by jitter, and in a second.
JITTER, PACE_PER_S = 0.03, 1.0
OUTSIDE = 0.04  # how far beyond its box a point may well lie
# A link between two points is seldom longer than this many times its usual length, by more than the margin.
STRETCH, STRETCH_MARGIN = 1.3, 0.05
SAME_PLACE = 0.05
TAKEN_CONFIDENCE = 0.05  # the share of its probability that is left to a peak which another animal has taken
# The pose model repeats its mistakes for about this long, so frames within it count as one opinion on sides.
OPINION_S, MAX_LOG_ODDS = 0.4, 4.0
LINK_SPREAD = 0.07


def decoded_poses(frames: Iterable[TrackedFrame], skeleton: Skeleton, frames_per_s: float) -> Iterator[TrackedFrame]:
    done: list[TrackedFrame] = []
    for block, own in blocks_of_time(frames, frames_per_s):
        if any(frame.animals.keypoint_peaks.size for frame in block):
            fresh = [
                replace(frame, animals=_without_others_peaks(frame.animals, skeleton)) for frame in block[own.start :]
            ]
            # The frames before are given as they were settled, so that the legs go on from there.
            block = along_trails([*done[len(done) - own.start :], *fresh], partial(_decoded, skeleton))
        done = block[own]
        yield from done


def in_the_runs_order(found: Detections) -> Detections:
    """Detections that are being scored have their keypoints in the order of the data, and their peaks in the run's."""
    return found.with_columns(keypoints=found.keypoint_peaks[:, :, 0]) if found.keypoint_peaks.size else found


def _without_others_peaks(animals: Detections, skeleton: Skeleton) -> Detections:
    """Where two animals' crops show one point, it is that of the animal whose crop is surer of it."""
    if len(animals) < 2 or not animals.keypoint_peaks.size:
        return animals
    peaks = animals.keypoint_peaks.copy()
    sureness = (peaks[..., 2] + peaks[:, skeleton.flip_order][..., 2]) * (animals.scores[:, None, None] + 0.1)
    places = peaks[..., 0] + 1j * peaks[..., 1]
    for row, length_px in enumerate(animals.lengths_px.tolist()):
        others = np.flatnonzero(np.abs(animals.centres_px - animals.centres_px[row]).max(axis=1) < length_px)
        is_same = np.abs(places[others][..., None, :] - places[row][..., None]) < SAME_PLACE * length_px
        is_taken = (is_same & (sureness[others][..., None, :] > sureness[row][..., None])).any(axis=(0, 3))
        peaks[row, is_taken, 2] *= TAKEN_CONFIDENCE
    return animals.with_columns(keypoint_peaks=peaks)


def _decoded(skeleton: Skeleton, trail: Trail) -> Detections:
    rows = np.flatnonzero(trail.animals.keypoint_peaks[..., 2].any(axis=(1, 2)))
    if len(rows) < 2:
        return trail.animals
    animals, times_s, twins = trail.animals[rows], trail.times_s[rows], np.array(skeleton.flip_order)
    peaks, lengths_px = animals.keypoint_peaks, smoothed(trail.lengths_px[rows], 5)[:, None, None]
    offsets = (peaks[..., :2] - animals.centres_px[:, None, None]) / lengths_px[..., None]
    beyond = (np.abs(offsets) - animals.boxes_xywh[:, None, None, 2:] / 2 / lengths_px[..., None]).max(axis=-1)
    either = peaks[..., 2] + peaks[:, twins][..., 2]
    costs = -np.log(either.clip(1e-6)) + _robust(beyond.clip(0) / OUTSIDE)
    places = offsets @ [1, 1j]

    chosen = _chosen_peaks(places, costs, times_s, skeleton)
    paws = [point for point, name in enumerate(skeleton.names) if name.endswith("paw") and twins[point] != point]
    places += _travel(trail, times_s, animals, lengths_px.ravel())[:, None, None]
    places -= drift(_taken(places, chosen)[:, paws], times_s)[:, None, None]

    chosen = _with_sides(chosen, places, peaks[..., 2], times_s, skeleton, paws)
    keypoints = np.take_along_axis(peaks, chosen[..., None, None], axis=2)[:, :, 0]
    for pair in ([paw, twins[paw]] for paw in paws if paw < twins[paw]):
        moves = hidden_feet_moves(_taken(places, chosen)[:, pair], np.equal(*chosen[:, pair].T), times_s)
        keypoints[:, pair, :2] += (np.stack([moves.real, moves.imag], axis=-1) * lengths_px).round(3)
    # The track has settled the side, so a point is as sure as its twin would have been at that place.
    keypoints[..., 2] = np.maximum(keypoints[..., 2], _taken(peaks[:, twins][..., 2], chosen)).round(3)
    settled = peaks.copy()
    settled[..., 2] = np.where(chosen[..., None] == np.arange(PEAKS), keypoints[..., 2:], 0)
    return trail.animals.with_rows(rows, animals.with_columns(keypoints=keypoints, keypoint_peaks=settled))


def _travel(trail: Trail, times_s: Floats, animals: Detections, lengths_px: Floats) -> Floats:
    """How far (T,) the box has gone. The camera's motion is that of the ground, so it is followed at the box's foot."""
    below_px = animals.boxes_xywh[:, 2:] * [0, 0.5]
    travel_px = (trail.travel_px(times_s, animals.centres_px + below_px) - below_px) @ [1, 1j]
    return (np.diff(travel_px, prepend=travel_px[0]) / lengths_px).cumsum()


def _chosen_peaks(places: Floats, costs: Floats, times_s: Floats, skeleton: Skeleton) -> Ints:
    """Each point's peak in each frame (T, K), with left and right in either order. The surest points go first."""
    twins, chosen, is_done = skeleton.flip_order, np.zeros(costs.shape[:2], int), np.zeros(costs.shape[1], bool)
    spreads = (JITTER + PACE_PER_S * np.diff(times_s))[:, None, None]
    for point in np.argsort(costs.min(axis=2).mean(axis=0)).tolist():
        if is_done[point]:
            continue
        own, stays = places[:, point], costs[:, point].copy()
        for other in _linked(point, is_done, skeleton):
            ends = _taken(places, chosen)[:, [other, twins[other]], None]
            lengths = np.abs(own[:, None] - ends).min(axis=1)
            stays += _robust((lengths - STRETCH * np.median(lengths[:, 0])).clip(0) / STRETCH_MARGIN)
        moves = _robust(np.abs(own[:-1, :, None] - own[1:, None]) / spreads)
        if twins[point] == point:
            chosen[:, point] = cheapest_path(stays, moves)
        else:
            first, second = np.array(list(product(range(PEAKS), repeat=2))).T
            path = cheapest_path(
                stays[:, first] + stays[:, second] + SHARED_PEAK_COST * (first == second),
                moves[:, first[:, None], first] + moves[:, second[:, None], second],
            )
            chosen[:, point], chosen[:, twins[point]] = first[path], second[path]
        is_done[[point, twins[point]]] = True
    return chosen


def _with_sides(
    chosen: Ints, places: Floats, probabilities: Floats, times_s: Floats, skeleton: Skeleton, paws: list[int]
) -> Ints:
    """Paws go first, and then the pairs that lie furthest apart, so that paws decide for knees and knees for thighs."""
    twins, is_done = np.array(skeleton.flip_order), np.zeros(chosen.shape[1], bool)
    chosen, middles = chosen.copy(), (places + places[:, twins]) / 2
    gaps = _taken(middles, chosen) - _taken(middles, chosen[:, twins])
    log_odds = np.log(_taken(probabilities, chosen).clip(1e-6) / _taken(probabilities, chosen[:, twins]).clip(1e-6))
    opinions = (np.gradient(times_s) / OPINION_S).clip(0, 1)
    for point in [*paws, *np.argsort(-np.abs(gaps).mean(axis=0)).tolist()]:
        if is_done[point] or twins[point] == point:
            continue
        pair = np.array([point, twins[point]])
        evidence = log_odds[:, pair].sum(axis=1).clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
        for other in _linked(point, is_done, skeleton):
            evidence += (gaps[:, point] * gaps[:, other].conj()).real / LINK_SPREAD**2
        feet = _taken(middles, chosen)[:, pair] if point in paws else None
        swaps = side_swaps(gaps[:, point], opinions * evidence, times_s, feet)
        chosen[np.ix_(swaps, pair)] = chosen[np.ix_(swaps, pair[::-1])]
        gaps[np.ix_(swaps, pair)] *= -1
        is_done[pair] = True
    return chosen


def _linked(point: int, among: Bools, skeleton: Skeleton) -> list[int]:
    others = [
        second if first == point else first for first, second in skeleton.edge_indices if point in (first, second)
    ]
    return [other for other in others if among[other]]


def _taken(values: Floats, chosen: Ints) -> Floats:
    """From (T, K, PEAKS), those of the chosen peaks (T, K)."""
    return np.take_along_axis(values, chosen[..., None], axis=2)[..., 0]


def _robust(deviations: Floats) -> Floats:
    """Student's t, whose long tails let a point leave a wrong place."""
    return 2 * np.log1p(deviations**2 / 2)
