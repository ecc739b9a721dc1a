"""Following animals through footage in one call, with the result in memory. `synthgen track` streams it instead."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from synthgen.core.arrays import Pixels
from synthgen.core.detections import MIN_POSED_PX, AnimalDict, Detections
from synthgen.dataset.footage import Footage
from synthgen.models.tracking.camera_motion import CameraMotion
from synthgen.models.tracking.linking import Observation, link
from synthgen.models.tracking.viewpoints import smoothed_viewpoints

if TYPE_CHECKING:  # `recount` links tracks without torch
    from synthgen.models.run import Run


def track_frames(
    frames: Iterable[tuple[Pixels, Detections]], frames_per_s: float, threshold: float
) -> list[Detections]:
    """Each frame's tracked animals, from its picture and its detections down to low scores."""
    camera, observations, size_px = CameraMotion(), [], (0, 0)
    for pixels, animals in frames:
        observations.append(Observation(animals, camera(pixels, animals.boxes_xywh[animals.scores >= threshold])))
        size_px = pixels.shape[1], pixels.shape[0]
    return list(link(lambda: observations, frames_per_s, threshold, size_px))


def track_footage(
    run: Run,
    footage: Footage,
    animal_px: float | None = None,
    threshold: float | None = None,
    on_frame: Callable[[], None] = lambda: None,
) -> list[Detections]:
    def pictures() -> Iterator[Pixels]:
        for frame in footage.frames():
            on_frame()
            yield frame.pixels

    threshold = run.threshold if threshold is None else threshold
    return track_frames(run.detect_in_frames(pictures(), animal_px), footage.frames_per_s, threshold)


def predict_tracked_crops(
    run: Run,
    footage: Footage,
    frames: Sequence[Detections],
    tasks: Sequence[str],
    on_frame: Callable[[], None] = lambda: None,
) -> list[Detections]:
    """The same animals with keypoints and smoothed viewpoints, where they are large enough."""
    if not any(task in run.models for task in tasks):
        return list(frames)
    posed = []
    for animals, frame in zip(frames, footage.frames(), strict=False):
        large = animals.lengths_px >= MIN_POSED_PX
        posed.append(animals.with_rows(large, run.predict_crops(frame.pixels, animals[large], tasks)))
        on_frame()
    return list(smoothed_viewpoints(posed, footage.frames_per_s))


def track_animals(
    run: Run,
    footage: Footage,
    tasks: Sequence[str] | None = None,
    animal_px: float | None = None,
    threshold: float | None = None,
) -> list[list[AnimalDict]]:
    """Each frame's animals as `Run.predict` gives them, with `track_id` and `filled` besides."""
    tasks = run.crop_tasks if tasks is None else tasks
    frames = predict_tracked_crops(run, footage, track_footage(run, footage, animal_px, threshold), tasks)
    return [animals.to_dicts() for animals in frames]
