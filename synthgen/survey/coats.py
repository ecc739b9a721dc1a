"""Coat colours, which help to tell whether an animal is one that was seen a strip before."""

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Ints, Pixels
from synthgen.core.detections import Detections

COAT = "coat_lab"
PATCH_LENGTHS = 0.12  # from a box's middle; further out is ground, if the animal stands aslant
RELIGHTING_LAB = np.array([4.0, 1.5, 2.0])  # the least by which a coat differs when it is seen from another strip
MISLEADING = 0.1  # the chance that a coat says nothing, as in shade
COMPARED = 200


def with_coats(pixels: Pixels, animals: Detections) -> Detections:
    """Each gets the CIELAB colour of its back as an attribute."""
    reach_px = PATCH_LENGTHS * animals.lengths_px[:, None]
    starts_px = (animals.centres_px - reach_px).clip(0, np.array(pixels.shape[1::-1]) - 1).astype(int)
    stops_px = np.maximum(np.ceil(animals.centres_px + reach_px).astype(int), starts_px + 1)
    attributes = []
    for (left, top), (right, bottom) in zip(starts_px.tolist(), stops_px.tolist(), strict=True):
        colour = pixels[top:bottom, left:right].mean(axis=(0, 1), keepdims=True, dtype=np.float32) / 255
        attributes.append({COAT: cv2.cvtColor(colour, cv2.COLOR_RGB2Lab).ravel().astype(float).round(1).tolist()})
    return animals.with_columns(attributes=attributes)


class CoatLikeness:
    """Judged against the flight's other animals, so that a likeness counts for nothing in a herd of one colour."""

    def __init__(self, animals: Detections, passes: Ints) -> None:
        """`passes` numbers the sightings that are known to be of one animal. The others count by their mean."""
        colours = np.reshape(animals.attribute(COAT, [np.nan] * 3), (-1, 3))
        known = np.isfinite(colours[:, 0])
        counts = np.bincount(passes, known)
        sums = np.column_stack([np.bincount(passes, np.nan_to_num(axis)) for axis in colours.T])
        means = sums / np.where(counts > 0, counts, np.nan)[:, None]
        repeats = np.abs(colours - means[passes])[known & (counts[passes] > 1)]
        self._spreads = np.hypot(RELIGHTING_LAB, 2 * np.median(repeats, axis=0) if len(repeats) else 0)
        others = means[counts > 0][:: len(means) // COMPARED + 1]
        commonness = (
            (1 + sum(self._likeness(means - other) for other in others)) / (1 + len(others)) * np.ones(len(means))
        )
        self._colours, self._commonness = means[passes], commonness[passes]

    def odds(self, first: Ints, second: Ints) -> Floats:
        """How much likelier the coats of these sightings are for one animal than for two."""
        likeness = self._likeness(self._colours[first] - self._colours[second])
        odds = np.nan_to_num(likeness / np.sqrt(self._commonness[first] * self._commonness[second]), nan=1)
        return MISLEADING + (1 - MISLEADING) * odds

    def _likeness(self, differences: Floats) -> Floats:
        return (1 + ((differences / self._spreads) ** 2).sum(axis=-1) / 5) ** -4  # Student's t, for its long tails
