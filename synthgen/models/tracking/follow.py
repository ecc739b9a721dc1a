"""Following animals through footage in one call, with the result in memory. `synthgen track` streams it instead."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import TYPE_CHECKING

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, AnimalDict, Detections
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.footage import Footage
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.media.video import VideoFrame
from synthgen.models.tracking.appearance import with_appearances
from synthgen.models.tracking.camera_motion import CameraMotion
from synthgen.models.tracking.linking import Observation, link
from synthgen.models.tracking.poses import decoded_poses
from synthgen.models.tracking.viewpoints import smoothed_viewpoints

if TYPE_CHECKING:  # `recount` links tracks without torch
    from synthgen.models.run import Run


def track_frames(
    frames: Iterable[tuple[VideoFrame, Detections]], frames_per_s: float, threshold: float
) -> list[TrackedFrame]:
    """Each frame's tracked animals, from its picture and its detections down to low scores."""
    camera, detected, size_px = CameraMotion(), [], (0, 0)
    for frame, animals in frames:
        motion = camera(frame.pixels, animals.boxes_xywh[animals.scores >= threshold])
        detected.append(TrackedFrame(frame.index + 1, frame.time_s, with_appearances(frame.pixels, animals), motion))
        size_px = frame.pixels.shape[1], frame.pixels.shape[0]
    linked = link(
        lambda: (Observation(seen.animals, seen.motion) for seen in detected), frames_per_s, threshold, size_px
    )
    return [replace(seen, animals=animals) for seen, animals in zip(detected, linked, strict=True)]


def track_footage(
    run: Run,
    footage: Footage,
    animal_px: float | None = None,
    threshold: float | None = None,
    on_frame: Callable[[], None] = lambda: None,
) -> list[TrackedFrame]:
    waiting: deque[VideoFrame] = deque()  # `tee` would hold on to dozens of pictures

    def pictures() -> Iterator[Pixels]:
        for frame in footage.frames():
            waiting.append(frame)
            yield frame.pixels

    def detected() -> Iterator[tuple[VideoFrame, Detections]]:
        for _, animals in run.detect_in_frames(pictures(), animal_px):
            on_frame()
            yield waiting.popleft(), animals

    return track_frames(detected(), footage.frames_per_s, run.threshold if threshold is None else threshold)


def predict_tracked_crops(
    run: Run,
    footage: Footage,
    frames: Sequence[TrackedFrame],
    tasks: Sequence[str],
    on_frame: Callable[[], None] = lambda: None,
) -> list[TrackedFrame]:
    """The same animals with keypoints and viewpoints, where they are large enough."""
    if not (frames and any(task in run.crop_tasks for task in tasks)):
        return list(frames)
    posed = []
    for tracked, frame in zip(frames, footage.frames(frames[0].number - 1), strict=False):
        large = tracked.animals.lengths_px >= MIN_POSED_PX
        crops = run.predict_crops(frame.pixels, tracked.animals[large], tasks)
        posed.append(replace(tracked, animals=tracked.animals.with_rows(large, crops)))
        on_frame()
    return list(decoded_together(posed, run.skeleton, footage.frames_per_s))


def decoded_together(
    frames: Iterable[TrackedFrame], skeleton: Skeleton | None, frames_per_s: float
) -> Iterator[TrackedFrame]:
    """With the poses and the viewpoints that are likeliest along each track."""
    posed, same = tee(decoded_poses(frames, skeleton, frames_per_s) if skeleton else frames)
    for frame, animals in zip(posed, smoothed_viewpoints((seen.animals for seen in same), frames_per_s), strict=True):
        yield replace(frame, animals=animals)


def track_animals(
    run: Run,
    footage: Footage,
    tasks: Sequence[str] | None = None,
    animal_px: float | None = None,
    threshold: float | None = None,
) -> list[list[AnimalDict]]:
    """Each frame's animals as `Run.predict` gives them, with `track_id`, `filled` and any `behaviour` besides.

    A frame that cannot be read has none, and keeps its place.
    """
    tasks = tuple(run.models) if tasks is None else tasks
    frames = predict_tracked_crops(run, footage, track_footage(run, footage, animal_px, threshold), tasks)
    if {"pose", "behaviour"} <= set(tasks) & set(run.models):
        from synthgen.models.behaviour.network import with_behaviours

        frames = list(with_behaviours(run, frames, footage.frames_per_s))
    by_place = {(frame.number - 1) // footage.every: frame.animals.to_dicts() for frame in frames}
    return [by_place.get(place, []) for place in range(max(by_place, default=-1) + 1)]
