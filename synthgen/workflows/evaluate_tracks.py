"""The part of `synthgen eval` that is for sequences: detections are linked as `synthgen track` links them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from synthgen.core.detections import Detections
from synthgen.evaluation.matching import Comparison, rows_by
from synthgen.evaluation.resampling import Scores
from synthgen.evaluation.tracks import Frames, track_scores
from synthgen.media.photos import read_photo
from synthgen.models.tracking import track_frames


def flight_scores(comparison: Comparison, threshold: float) -> Scores:
    """Nothing unless the data has flights. The camera's motion comes from the pictures, not from the labels."""
    images = comparison.data.images
    truth_rows, found_rows = (rows_by(places.tolist()) for places in (comparison.truth_images, comparison.found_images))
    sequences: list[tuple[Frames, Frames]] = []
    for places in _flights(comparison):
        frames = ((read_photo(images[place].path), comparison.found[found_rows.get(place, [])]) for place in places)
        frames_per_s = 1 / float(np.median(np.diff([images[place].attributes["time_s"] for place in places])))
        truth: list[Detections] = [comparison.truth[truth_rows.get(place, [])] for place in places]
        sequences.append((truth, track_frames(frames, frames_per_s, threshold)))
    return track_scores(sequences) if sequences else {}


def _flights(comparison: Comparison) -> Iterator[list[int]]:
    """The places of each flight's images, in order of time."""
    scenes: dict[int, dict[float, int]] = defaultdict(dict)
    if comparison.data.rendered and comparison.truth.track_ids.all():
        for place, image in enumerate(comparison.data.images):
            if image.attributes.get("camera_kind") == "flight" and "time_s" in image.attributes:
                scenes[image.attributes["scene"]][image.attributes["time_s"]] = place
    return ([frames[time_s] for time_s in sorted(frames)] for frames in scenes.values() if len(frames) > 1)
