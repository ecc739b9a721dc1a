"""Where a trained detector sees animals in renders that have none. Such places are too rare to be met by chance."""

import math
import time
from collections.abc import Sequence

import numpy as np

from synthgen.evaluation.matching import box_overlaps
from synthgen.media.photos import UnreadablePhoto
from synthgen.models.device import process_count, rank
from synthgen.models.run import Run
from synthgen.models.training.data.samples import FalseAlarm, Photo

MAX_PHOTOS = 2000
# Of the detector's threshold.
MIN_SCORE_SHARE = 0.7
MAX_OVERLAP = 0.05


def false_alarms(run: Run, photos: Sequence[Photo], seconds: float | None) -> list[FalseAlarm]:
    """Photos are left out, since people miss animals. Each process searches renders of its own."""
    detector, deadline = run.only("detector"), time.monotonic() + (seconds or math.inf)
    renders, found = [photo for photo in photos if photo.rendered], []
    for index in np.random.default_rng(0).permutation(len(renders))[rank() : MAX_PHOTOS : process_count()]:
        if time.monotonic() > deadline:
            break
        photo = renders[index]
        try:
            seen = detector.predict(photo.path, min_score=MIN_SCORE_SHARE * run.threshold)
        except UnreadablePhoto:
            continue  # training names it
        truth = np.reshape([[*one.box[:2], *(one.box[2:] - one.box[:2])] for one in photo.animals], (-1, 4))
        overlaps = box_overlaps(truth, np.reshape([one["bbox"] for one in seen], (-1, 4)))
        for one, overlap in zip(seen, overlaps.max(axis=0, initial=0), strict=True):
            if overlap < MAX_OVERLAP:
                box = np.array(one["bbox"])
                found.append(FalseAlarm(photo, box[:2] + box[2:] / 2, one["score"]))
    return found
