"""Following animals through footage with a trained run."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.dataset.footage import Footage
from synthgen.dataset.labelled import Row
from synthgen.models.classifier import smoothed_viewpoints
from synthgen.models.run import CROP_TASKS, SMALLEST_POSED_PX, Run
from synthgen.models.tracking.camera_motion import CameraMotion
from synthgen.models.tracking.linking import WEAK_SHARE, Look, by_track, link

VIEWPOINT_SMOOTHING_S = 0.3


def track_animals(
    run: Run,
    footage: Footage,
    tasks: Sequence[str] = CROP_TASKS,
    animal_px: float | None = None,
    threshold: float | None = None,
    on_frame: Callable[[], None] = lambda: None,
) -> list[list[Row]]:
    """Each frame's animals: `track_id`, `category`, `bbox`, `score`, `filled`, and what `describe_tracks` adds."""
    threshold = run.threshold if threshold is None else threshold
    looks = []
    for look in watch(run, footage, threshold, animal_px):
        looks.append(look)
        on_frame()
    frames = link(looks, footage.frames_per_s, threshold, footage.size_px)
    describe_tracks(run, footage, frames, tasks, on_frame)
    return frames


def watch(run: Run, footage: Footage, threshold: float, animal_px: float | None = None) -> Iterator[Look]:
    detector, camera = run.only("detector"), CameraMotion()
    for pixels in (frame.pixels for frame in footage.frames()):
        yield look_at(pixels, detector.predict(pixels, animal_px=animal_px, min_score=0), camera, threshold)


def look_at(pixels: Pixels, detected: Sequence[Row], camera: CameraMotion, threshold: float) -> Look:
    animals = [one for one in detected if one["score"] >= WEAK_SHARE * threshold]
    return Look(animals, camera(pixels, [one["bbox"] for one in animals if one["score"] >= threshold]))


def describe_tracks(
    run: Run,
    footage: Footage,
    frames: Sequence[Sequence[Row]],
    tasks: Sequence[str] = CROP_TASKS,
    on_frame: Callable[[], None] = lambda: None,
) -> None:
    """Give animals of 30 px or more what `Run.describe` finds, with `viewpoint` smoothed along each track."""
    if not any(task in run.models for task in tasks):
        return
    for animals, pixels in zip(frames, (frame.pixels for frame in footage.frames()), strict=False):
        large = [one for one in animals if max(one["bbox"][2:]) >= SMALLEST_POSED_PX]
        for one, details in zip(large, run.describe([(pixels, one["bbox"]) for one in large], tasks), strict=True):
            one |= details
        on_frame()
    smooth_viewpoints(frames, footage.frames_per_s)


def smooth_viewpoints(frames: Sequence[Sequence[Row]], frames_per_s: float) -> None:
    """`viewpoint_chances` stay each frame's own, so that the best frame can still be picked."""
    for track in by_track(frames).values():
        seen = {frame: one for frame, one in track.items() if "viewpoint_chances" in one}
        if seen:
            chances = np.array([one["viewpoint_chances"] for one in seen.values()])
            smoothed = smoothed_viewpoints(list(seen), chances, VIEWPOINT_SMOOTHING_S * frames_per_s)
            for one, view in zip(seen.values(), smoothed, strict=True):
                one |= {"viewpoint": view.name, "viewpoint_score": round(view.confidence, 4)}
