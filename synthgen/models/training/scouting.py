"""Training a detector's scout, and measuring whether a search can rely on it."""

from dataclasses import replace

import numpy as np

from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.inference.detect import proposer
from synthgen.models.inference.leads import SMALLEST_ANIMAL_PX, queues, reached, scout_zooms
from synthgen.models.networks.detectors.scout import Scout
from synthgen.models.training.data.feeds import view_feed
from synthgen.models.training.data.scout_views import VIEW_PX, scout_sampling
from synthgen.models.training.data.views import Views
from synthgen.models.training.job import TrainingJob
from synthgen.models.training.loop import fit

# Of the detector's time. Its views are so cheap that this is three for each of the detector's.
SCOUT_TIME_SHARE, VIEWS_PER_SAMPLE = 0.14, 3
LEARNING_RATE = 6e-3
# It is tried on the clearly visible animals of this many pixels of training pictures.
TRIED_PIXELS, MAX_TRIED_PHOTOS, CLEAR_FRACTION = 10_000_000, 30, 0.7


def train_scout(job: TrainingJob, scout: Scout, detector_views: Views) -> float:
    """Returns its recall."""
    card = detector_views.card.updated(input_px=VIEW_PX)
    views = Views(scout_sampling(detector_views.photos), card, detector_views.seed, detector_views.warn)
    rate = job.rate_share * LEARNING_RATE
    schedule = job.schedule(SCOUT_TIME_SHARE * job.seconds, rate)
    schedule = replace(schedule, epochs=VIEWS_PER_SAMPLE * schedule.epochs, learning_rate=rate)
    # A job's two stages learn from different photos.
    checkpoint = job.folder.work / f"{job.task}-scout-{views.fingerprint()[:8]}.checkpoint"
    feed = view_feed(job, scout.requires_grad_(True), views, None)
    fit(scout, feed, schedule, checkpoint, lambda done, note: job.report(0.0, f"first stage {done:.0%}"))
    return _recall(scout.requires_grad_(False), views)


def _recall(scout: Scout, views: Views) -> float:
    """The share of the animals that a search would come to, if the transformer recognised each that it was shown."""
    found, pixels = [np.zeros(0, bool)], 0
    for index in np.random.default_rng(0).permutation(len(views.photos))[:MAX_TRIED_PHOTOS]:
        photo = views.photos[index]
        animals = photo.animals[photo.clear_animals(CLEAR_FRACTION, SMALLEST_ANIMAL_PX)]
        if not len(animals) or pixels > TRIED_PIXELS:
            continue
        try:
            image = read_labelled_photo(photo.path, photo.size_px)
        except UnreadablePhoto:
            continue  # training names it
        leads = queues(image, proposer(scout, views.card), scout_zooms(SMALLEST_ANIMAL_PX, animals.lengths_px.max()))
        found.append(reached(leads, animals.corners_px))
        pixels += image.shape[0] * image.shape[1]
    hits = np.concatenate(found)
    return round(float(hits.mean()), 3) if len(hits) else 0.0
