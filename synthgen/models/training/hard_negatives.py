"""Where a trained detector sees animals in renders that have none. Such places are too rare to be met by chance."""

import time
from collections.abc import Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.evaluation.matching import box_overlaps
from synthgen.media.photos import UnreadablePhoto
from synthgen.models.run import Run
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.views import Subject
from synthgen.models.training.distributed import process_count, rank

MAX_PHOTOS = 2000
# Of the detector's threshold.
MIN_SCORE_SHARE = 0.7
MAX_OVERLAP = 0.05
# A place's weight is its score to this power, so that the worst are seen most.
SCORE_POWER = 4


def hard_negatives(run: Run, photos: Sequence[Photo], seconds: float) -> tuple[list[Subject], Floats]:
    """Places and their weights. Real photos are left out, since people miss animals.

    Each process searches renders of its own.
    """
    renders, deadline = [photo for photo in photos if photo.rendered], time.monotonic() + seconds
    places, scores = list[Subject](), list[float]()
    for index in np.random.default_rng(0).permutation(len(renders))[rank() : MAX_PHOTOS : process_count()]:
        if time.monotonic() > deadline:
            break
        photo = renders[index]
        try:
            found = run.detect(photo.path, min_score=MIN_SCORE_SHARE * run.threshold)
        except UnreadablePhoto:
            continue  # training names it
        wrong = found[box_overlaps(photo.animals.boxes_xywh, found.boxes_xywh).max(axis=0, initial=0) < MAX_OVERLAP]
        places += [Subject(photo, centre_px=centre_px) for centre_px in wrong.centres_px]
        scores += wrong.scores.tolist()
    return places, np.array(scores) ** SCORE_POWER
