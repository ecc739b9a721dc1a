"""From each frame's detections to tracks: ByteTrack with camera motion, then what hindsight adds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from trackforge import BOTSORT

from synthgen.core.arrays import Floats
from synthgen.dataset.labelled import Row

# Of the threshold: the score from which a track starts, and down to which it goes on. Hindsight decides if it is kept.
START_SHARE, WEAK_SHARE = 0.8, 0.3
# A deer seen from the air can move by its own width between frames. Boxes are matched with this share of their longer
# side added all round, so that they still overlap.
MARGIN = 0.4
MIN_OVERLAP, MIN_WEAK_OVERLAP = 0.15, 0.4
LOST_S = 3.0  # how long a hidden animal keeps its id
FILLED_S = 0.6  # gaps up to this long get boxes
SURE_S = 0.25  # a track needs detections at the threshold for this long
SURE_AMONG_WEAK_S = 1.0  # or for this long, if most of its detections are weak
SMOOTHING_S = 0.2
SMOOTHED_BELOW_PX = 48  # a larger box follows real changes of pose more than it jitters

# The frames in which one animal was detected, in order, with the detection in each.
Track = dict[int, Row]


@dataclass(frozen=True)
class Look:
    """What one frame showed."""

    animals: list[Row]  # `category`, `bbox` and `score`, down to WEAK_SHARE of the threshold
    motion: Floats  # (3, 3), from the pixels of the frame before to this one's


def link(looks: Sequence[Look], frames_per_s: float, threshold: float, size_px: tuple[int, int]) -> list[list[Row]]:
    """Each frame's animals, with a `track_id` from 1. Those that bridge a short gap are `filled`, and score 0."""
    tracks = [
        _steadied(track, looks, SMOOTHING_S * frames_per_s, size_px)
        for track in _associated(looks, frames_per_s, threshold)
        if _is_sure(track, frames_per_s, threshold, len(looks))
    ]
    frames: list[list[Row]] = [[] for _ in looks]
    for track_id, track in enumerate(tracks, 1):
        shared = {"track_id": track_id, "category": _species(track)}
        for frame, one in track.items():
            frames[frame].append(one | shared | {"filled": False})
        for frame, box in _gap_boxes(track, looks, round(FILLED_S * frames_per_s)).items():
            low, high = np.clip([box[:2], box[:2] + box[2:]], 0, size_px)
            if (high - low).prod() > box[2:].prod() / 2:  # or else it was out of the picture
                bbox = np.round([*low, *(high - low)], 2).tolist()
                frames[frame].append(shared | {"bbox": bbox, "score": 0.0, "filled": True})
    return frames


def by_track(frames: Sequence[Sequence[Row]]) -> dict[int, Track]:
    tracks: dict[int, Track] = defaultdict(dict)
    for frame, animals in enumerate(frames):
        for one in animals:
            tracks[one["track_id"]][frame] = one
    return dict(sorted(tracks.items()))


def _associated(looks: Sequence[Look], frames_per_s: float, threshold: float) -> list[Track]:
    # Given no appearance features, BoT-SORT is ByteTrack whose predictions move with the camera.
    tracker = BOTSORT(
        track_thresh=START_SHARE * threshold,
        det_thresh=START_SHARE * threshold,
        track_buffer=max(2, round(LOST_S * frames_per_s)),
        match_thresh=1 - MIN_OVERLAP,
        second_match_thresh=1 - MIN_WEAK_OVERLAP,
    )
    tracks: dict[int, Track] = defaultdict(dict)
    for frame, look in enumerate(looks):
        # One class for all: the species that the detector names flickers more than the box does.
        boxes = [(_with_margin(one["bbox"]), one["score"], 0) for one in look.animals]
        for track_id, *_, index in tracker.update(boxes, [], look.motion[:2].ravel().tolist()):
            if index is not None:
                tracks[track_id][frame] = look.animals[index]
    return list(tracks.values())


def _is_sure(track: Track, frames_per_s: float, threshold: float, frames: int) -> bool:
    """A log is in view for long enough to pass the threshold now and then."""
    sure = sum(one["score"] >= threshold for one in track.values())
    least_s = SURE_S if 2 * sure >= len(track) else SURE_AMONG_WEAK_S
    return sure >= min(max(2, round(least_s * frames_per_s + 1e-3)), frames)  # a half rounds up, always


def _steadied(track: Track, looks: Sequence[Look], spread: float, size_px: tuple[int, int]) -> Track:
    """Each small box, fitted to its neighbours in time as if the animal crossed the ground at a steady pace."""
    reach, steadied = math.ceil(2 * spread), {}
    for frame, one in track.items():
        steps, middles, sizes, weights = [], [], [], []
        for step, here_from_there in _motions_round(looks, frame, reach if _is_small(one) else 0):
            if other := track.get(frame + step):
                corner, size = np.reshape(other["bbox"], (2, 2))
                steps.append(step)
                middles.append(here_from_there[:2] @ np.append(corner + size / 2, 1))
                sizes.append(size)
                weights.append(other["score"] * math.exp(-0.25 * (step / spread) ** 2))
        if len(steps) > 2:
            middle = np.polyfit(steps, middles, 1, w=weights)[1]
            half = np.average(sizes, axis=0, weights=np.square(weights)) / 2
            low, high = np.clip([middle - half, middle + half], 0, size_px)
            one = one | {"bbox": np.round([*low, *(high - low)], 2).tolist()}
        steadied[frame] = one
    return steadied


def _is_small(animal: Row) -> bool:
    return bool(max(animal["bbox"][2:]) < SMOOTHED_BELOW_PX)


def _motions_round(looks: Sequence[Look], frame: int, reach: int) -> Iterator[tuple[int, Floats]]:
    """Steps to the frames nearby, each with the transform from that frame's pixels to this one's."""
    earlier = later = np.eye(3)
    yield 0, earlier
    for step in range(1, reach + 1):
        if frame - step >= 0:
            earlier = earlier @ looks[frame - step + 1].motion
            yield -step, earlier
        if frame + step < len(looks):
            later = later @ np.linalg.inv(looks[frame + step].motion)
            yield step, later


def _with_margin(box_xywh: Sequence[float]) -> list[float]:
    x, y, width, height = box_xywh
    margin = MARGIN * max(width, height, 1)
    return [x - margin, y - margin, width + 2 * margin, height + 2 * margin]


def _species(track: Track) -> str:
    votes: Counter[str] = Counter()
    for one in track.values():
        votes[one["category"]] += one["score"]
    return votes.most_common(1)[0][0]


def _gap_boxes(track: Track, looks: Sequence[Look], longest: int) -> dict[int, Floats]:
    """The animal is taken to cross the ground at a steady pace, however the camera moves meanwhile."""
    boxes = {}
    for start, end in pairwise(track):
        if 1 < end - start <= longest + 1:
            first, last = np.array(track[start]["bbox"]), np.array(track[end]["bbox"])
            carried = [np.append(first[:2] + first[2:] / 2, 1)]
            for look in looks[start + 1 : end + 1]:
                carried.append(look.motion @ carried[-1])
            walked = last[:2] + last[2:] / 2 - carried[-1][:2]
            for step in range(1, end - start):
                share = step / (end - start)
                size = first[2:] + share * (last[2:] - first[2:])
                boxes[start + step] = np.concatenate([carried[step][:2] + share * walked - size / 2, size])
    return boxes
