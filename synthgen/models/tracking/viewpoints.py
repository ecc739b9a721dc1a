"""Viewpoints along tracks: smoothing them, and judging which frame best shows a flank."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.models.tracking.stream import with_neighbours

SMOOTHING_S = 0.3
REACH_SIGMAS = 4
FLANK_AZIMUTHS_DEG = {"left": 90.0, "right": 270.0}
MAX_FLANK_ANGLE_DEG = 22.5  # from square on: the sector that datasets call `left` or `right`


def smoothed_viewpoints(frames: Iterable[Detections], frames_per_s: float) -> Iterator[Detections]:
    """Each animal gets the viewpoint that is likeliest over nearby frames. Its probabilities stay the frame's own."""
    sigma = SMOOTHING_S * frames_per_s
    for near in with_neighbours(frames, int(REACH_SIGMAS * sigma + 0.5)):
        rows = _with_viewpoint(near[0])
        if not len(rows):
            yield near[0]
            continue
        animals, sums = near[0][rows], np.zeros((len(rows), len(VIEWPOINTS)))
        for offset, others in near.items():
            if len(known := _with_viewpoint(others)):
                _, ours, theirs = np.intersect1d(animals.track_ids, others.track_ids[known], return_indices=True)
                sums[ours] += math.exp(-0.5 * (offset / sigma) ** 2) * others.viewpoint_probabilities[known[theirs]]
        names, scores = np.array(VIEWPOINTS)[sums.argmax(axis=1)], (sums.max(axis=1) / sums.sum(axis=1)).round(4)
        yield near[0].with_rows(rows, animals.with_columns(viewpoints=names, viewpoint_scores=scores))


def flank_worth(animals: Detections, side: str) -> Floats:
    """How well each shows that flank: confident, square on, and large. 0 where it does not face the camera."""
    worth, rows = np.zeros(len(animals)), _with_viewpoint(animals)
    if len(rows):
        seen = animals[rows]
        angles_deg = np.abs((seen.azimuths_deg - FLANK_AZIMUTHS_DEG[side] + 180) % 360 - 180)
        # One frame that takes left for right must not pass for the other flank, so the smoothed viewpoint has a say.
        faces = (angles_deg <= MAX_FLANK_ANGLE_DEG) & np.char.endswith(seen.viewpoints, side)
        confidence = seen.scores * seen.viewpoint_probabilities[:, VIEWPOINTS.index(side)]
        size_px = np.sqrt(seen.boxes_xywh[:, 2:].prod(axis=1))
        worth[rows] = np.where(faces, confidence * size_px * np.cos(np.radians(angles_deg)), 0)
    return worth


def _with_viewpoint(animals: Detections) -> np.ndarray:
    return np.flatnonzero(animals.viewpoints != "")
