"""The part of `synthgen eval` that is for sequences: detections are linked as `synthgen track` links them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from synthgen.dataset.labelled import Labelled, Row
from synthgen.evaluation.scores import Scores
from synthgen.evaluation.tracks import Frames, track_scores
from synthgen.media.photos import read_photo
from synthgen.models.tracking.camera_motion import CameraMotion
from synthgen.models.tracking.follow import look_at
from synthgen.models.tracking.linking import link


def flight_scores(data: Labelled, detected: Sequence[Row], threshold: float) -> Scores:
    """Nothing unless the data has flights. The camera's motion comes from the pictures, not from the labels."""
    found: dict[Any, list[Row]] = defaultdict(list)
    for one in detected:
        found[one["image_id"]].append({"category": one["category_id"], "bbox": one["bbox"], "score": one["score"]})
    sequences: list[tuple[Frames, Frames]] = []
    for images in _flights(data):
        camera = CameraMotion()
        looks = [look_at(read_photo(data.path_of(image)), found[image["id"]], camera, threshold) for image in images]
        frames_per_s = 1 / float(np.median(np.diff([image["time_s"] for image in images])))
        tracked = link(looks, frames_per_s, threshold, (images[0]["width"], images[0]["height"]))
        sequences.append(([data.by_image[image["id"]] for image in images], tracked))
    return track_scores(sequences) if sequences else {}


def _flights(data: Labelled) -> Iterator[list[Row]]:
    scenes: dict[Any, dict[float, Row]] = defaultdict(dict)
    if data.rendered and all("track_id" in one for one in data.annotations):
        for image in data.images:
            if image.get("camera_kind") == "flight" and "time_s" in image:
                scenes[image["scene"]][image["time_s"]] = image
    return ([frames[time_s] for time_s in sorted(frames)] for frames in scenes.values() if len(frames) > 1)
