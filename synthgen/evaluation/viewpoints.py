"""Scores of which side of an animal faces the camera."""

import numpy as np

from synthgen.core.arrays import Floats, Ints
from synthgen.core.detections import Names
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores

NO_VIEWPOINT = len(VIEWPOINTS)
SECTOR_DEG = 360 / len(VIEWPOINTS)
VIEW_LIMITS = {"view": 0, "view_within_one": 1}  # by how many classes a prediction may be off


def viewpoint_classes(comparison: Comparison) -> tuple[Ints, Ints]:
    """For each row of the truth, the true and the predicted place in VIEWPOINTS, or NO_VIEWPOINT.

    People call a wide range of azimuths `left`, and the model names views as they do. Labels that have an azimuth use
    equal sectors, so against those it is the predicted azimuth's sector that counts.
    """
    truth, partners = comparison.truth, comparison.partners
    predicted, by_azimuth = _places(partners.viewpoints), ~np.isnan(azimuth_errors_deg(comparison))
    predicted[by_azimuth] = np.round(partners.azimuths_deg[by_azimuth] / SECTOR_DEG) % len(VIEWPOINTS)
    return np.where(truth.is_crowd, NO_VIEWPOINT, _places(truth.viewpoints)), predicted


def viewpoint_steps(comparison: Comparison) -> Floats:
    """For each row of the truth, by how many classes the prediction is off: NaN if unlabelled, infinite if missed."""
    true, predicted = viewpoint_classes(comparison)
    steps = np.abs(true - predicted)
    steps = np.where(predicted == NO_VIEWPOINT, np.inf, np.minimum(steps, len(VIEWPOINTS) - steps))
    return np.where(true == NO_VIEWPOINT, np.nan, steps)


def azimuth_errors_deg(comparison: Comparison) -> Floats:
    """For each row of the truth, from 0 to 180; NaN unless both sides have an azimuth."""
    return np.abs((comparison.partners.azimuths_deg - comparison.truth.azimuths_deg + 180) % 360 - 180)


def viewpoint_confusion(comparison: Comparison) -> Ints:
    """Counts of (true, predicted) in the order of VIEWPOINTS. A last column holds animals given no viewpoint."""
    counts = np.zeros((NO_VIEWPOINT + 1, NO_VIEWPOINT + 1), int)
    np.add.at(counts, viewpoint_classes(comparison), 1)
    return counts[:NO_VIEWPOINT]


def viewpoint_scores(comparison: Comparison) -> Scores:
    steps, errors_deg = viewpoint_steps(comparison), azimuth_errors_deg(comparison)
    steps = steps[~np.isnan(steps)]
    if not steps.size:
        return {}
    scores = {name: float(np.mean(steps <= limit)) for name, limit in VIEW_LIMITS.items()}
    return scores if np.isnan(errors_deg).all() else scores | {"azimuth_error_deg": float(np.nanmean(errors_deg))}


def _places(viewpoints: Names) -> Ints:
    place_of = {name: place for place, name in enumerate(VIEWPOINTS)}
    return np.array([place_of.get(name, NO_VIEWPOINT) for name in viewpoints.tolist()], int)
