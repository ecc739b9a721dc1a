"""Tracked frames turned the other way: each animal's sightings in a row, with the camera's motion between them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.core.stick_figure import in_our_order
from synthgen.dataset.track_tables import TrackedFrame

# After a longer gap, what an animal did before says little about what it does next.
LONGEST_GAP_S = 1.5
# A point with less confidence is taken not to be seen.
MIN_CONFIDENCE = 0.1


@dataclass(frozen=True)
class Trail:
    """One track, or a stretch of it."""

    places: Ints  # (T,) among the frames that it was taken from
    times_s: Floats  # (T,)
    animals: Detections  # a row for each
    motions: Floats  # (T, 3, 3) from the pixels of the sighting before to this one's

    @property
    def track_id(self) -> int:
        return int(self.animals.track_ids[0])

    @property
    def lengths_px(self) -> Floats:
        return self.animals.lengths_px.clip(1)

    def even_times_s(self, frames_per_s: float) -> Floats:
        return self.times_s[0] + np.arange(round(np.ptp(self.times_s) * frames_per_s) + 1) / frames_per_s

    def at(self, times_s: Floats, values: Floats, known: Bools | slice = slice(None)) -> Floats:
        """Values (T, N) that belong to the sightings, at other times."""
        return at_times(times_s, self.times_s[known], values[known])

    def points_at(self, times_s: Floats, skeleton: Skeleton) -> Floats:
        """Our 27 points (F, 27, 3). Where one was not seen, it lies between its sightings with no confidence."""
        points_px = in_our_order(self.animals.keypoints, skeleton)
        seen = points_px[..., 2] >= MIN_CONFIDENCE
        found = np.zeros((len(times_s), *points_px.shape[1:]))
        for point in np.flatnonzero(seen.any(axis=0)):
            found[:, point, :2] = self.at(times_s, points_px[:, point, :2], seen[:, point])
        found[..., 2] = self.at(times_s, np.where(seen, points_px[..., 2], 0))
        return found

    def travel_px(self, times_s: Floats, places_px: Floats) -> Floats:
        """How far something that is at `places_px` (F, 2) at those times has gone over the ground (F, 2)."""
        here_px = at_times(self.times_s, times_s, places_px)
        carried_px = np.einsum("tij,tj->ti", self.motions[1:, :2, :2], here_px[:-1]) + self.motions[1:, :2, 2]
        return self.at(times_s, np.vstack([[0, 0], (here_px[1:] - carried_px).cumsum(axis=0)]))


def trails_of(frames: Sequence[TrackedFrame], longest_gap_s: float = LONGEST_GAP_S) -> Iterator[Trail]:
    return (trail for _, trail in _trails_with_rows(frames, longest_gap_s))


def along_trails(frames: Sequence[TrackedFrame], change: Callable[[Trail], Detections]) -> list[TrackedFrame]:
    """The frames, with each trail's animals replaced by what `change` makes of them."""
    changed = [(rows, change(trail)) for rows, trail in _trails_with_rows(frames, LONGEST_GAP_S)]
    if not changed:
        return list(frames)
    rows, parts = zip(*changed, strict=True)
    animals = Detections.concatenate(parts)[np.argsort(np.concatenate(rows))]
    ends = np.cumsum([0, *(len(frame.animals) for frame in frames)]).tolist()
    return [replace(frame, animals=animals[a:b]) for frame, (a, b) in zip(frames, pairwise(ends), strict=True)]


def _trails_with_rows(frames: Sequence[TrackedFrame], longest_gap_s: float) -> Iterator[tuple[Ints, Trail]]:
    animals = Detections.concatenate([frame.animals for frame in frames])
    places = np.repeat(np.arange(len(frames)), [len(frame.animals) for frame in frames])
    times_s = np.array([frame.time_s for frame in frames])
    rows_of_track = defaultdict(list)
    for row, track_id in enumerate(animals.track_ids.tolist()):
        rows_of_track[track_id].append(row)
    for track_rows in rows_of_track.values():
        breaks = np.flatnonzero(np.diff(times_s[places[track_rows]]) > longest_gap_s) + 1
        for rows in np.split(np.array(track_rows), breaks):
            motions = np.tile(np.eye(3), (len(rows), 1, 1))
            for index, (before, after) in enumerate(pairwise(places[rows].tolist()), 1):
                for frame in frames[before + 1 : after + 1]:
                    motions[index] = frame.motion @ motions[index]
            yield rows, Trail(places[rows], times_s[places[rows]], animals[rows], motions)


def at_times(times_s: Floats, known_s: Floats, values: Floats) -> Floats:
    """Values (T, N) that are known at some times, at others. Beyond the ends they stay as they are."""
    return np.column_stack([np.interp(times_s, known_s, column) for column in values.T])


def smoothed(values: Floats, sigma_frames: float, weights: Floats | None = None) -> Floats:
    """Along the first axis. Near the ends, and where the weights are low, it is the mean of what there is."""
    weights = np.broadcast_to(1.0 if weights is None else weights + 1e-6, values.shape)
    sums, totals = (
        gaussian_filter1d(series, max(sigma_frames, 0.01), axis=0, mode="constant")
        for series in (values * weights, weights)
    )
    return sums / totals


def rates(values: Floats, frames_per_s: float) -> Floats:
    """The change per second along the first axis, which may be one frame long."""
    return np.gradient(values, axis=0) * frames_per_s if len(values) > 1 else np.zeros_like(values)
