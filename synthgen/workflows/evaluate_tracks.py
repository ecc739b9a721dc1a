"""The part of `synthgen eval` that is for sequences: detections are linked as `synthgen track` links them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from synthgen.core.detections import Detections
from synthgen.evaluation.behaviours import behaviour_scores
from synthgen.evaluation.matching import Comparison, rows_by
from synthgen.evaluation.resampling import Scores
from synthgen.evaluation.tracks import Frames, track_scores
from synthgen.media.photos import read_photo
from synthgen.media.video import VideoFrame
from synthgen.models.behaviour.network import with_behaviours
from synthgen.models.run import Run
from synthgen.models.tracking.follow import decoded_together, track_frames
from synthgen.models.tracking.poses import in_the_runs_order


def flight_scores(run: Run, comparison: Comparison, threshold: float) -> Scores:
    """Nothing unless the data has flights. The camera's motion comes from the pictures, not from the labels."""
    images, found = comparison.data.images, in_the_runs_order(comparison.found)
    truth_rows, found_rows = (rows_by(places.tolist()) for places in (comparison.truth_images, comparison.found_images))
    has_behaviours = {"pose", "behaviour"} <= set(run.models)
    sequences: list[tuple[Frames, Frames]] = []
    for places in _flights(comparison):
        times_s = [images[place].attributes["time_s"] for place in places]
        frames = (
            (VideoFrame(index, time_s, read_photo(images[place].path)), found[found_rows.get(place, [])])
            for index, (place, time_s) in enumerate(zip(places, times_s, strict=True))
        )
        frames_per_s = 1 / float(np.median(np.diff(times_s)))
        tracked = track_frames(frames, frames_per_s, threshold)
        if has_behaviours:
            tracked = list(with_behaviours(run, decoded_together(tracked, run.skeleton, frames_per_s), frames_per_s))
        truth: list[Detections] = [comparison.truth[truth_rows.get(place, [])] for place in places]
        sequences.append((truth, [frame.animals for frame in tracked]))
    if not sequences:
        return {}
    return track_scores(sequences) | (behaviour_scores(sequences) if has_behaviours else {})


def _flights(comparison: Comparison) -> Iterator[list[int]]:
    """The places of each flight's images, in order of time."""
    scenes: dict[int, dict[float, int]] = defaultdict(dict)
    if comparison.data.rendered and comparison.truth.track_ids.all():
        for place, image in enumerate(comparison.data.images):
            if image.attributes.get("camera_kind") == "flight" and "time_s" in image.attributes:
                scenes[image.attributes["scene"]][image.attributes["time_s"]] = place
    return ([frames[time_s] for time_s in sorted(frames)] for frames in scenes.values() if len(frames) > 1)
