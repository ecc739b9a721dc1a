"""Scores of keypoints: PCK and OKS."""

from collections.abc import Collection, Sequence

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.dataset.labels import Category, joint_skeleton
from synthgen.evaluation.average_precision import pose_precision
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.resampling import Scores

PCK_LIMITS = {"pck05": 0.05, "pck10": 0.1}


def check_keypoint_names(names: Collection[str], categories: Sequence[Category]) -> None:
    known = joint_skeleton(categories).names
    if unknown := sorted(set(names) - set(known)):
        raise UserError(f'"{unknown[0]}" is not a keypoint of the labels. They have: {", ".join(known) or "none"}.')


def point_errors(comparison: Comparison, without: Collection[str] = ()) -> Floats:
    """(true animals, keypoints): distances as a share of the true box's longer side.

    They are NaN where a point is unlabelled or left out, and infinite where it is not predicted.
    """
    check_keypoint_names(without, comparison.categories)
    truth, names = comparison.truth, comparison.data.skeleton.names
    if not truth.keypoints.size:
        return np.full((len(truth), len(names)), np.nan)
    errors = np.full(truth.keypoints.shape[:2], np.inf)
    guessed = comparison.partners.keypoints[:, : len(names)]
    if guessed.size:
        distances = np.linalg.norm((guessed - truth.keypoints)[..., :2], axis=2) / truth.lengths_px.clip(1e-9)[:, None]
        errors = np.where(guessed.any(axis=2) & ~np.isnan(distances), distances, np.inf)
    is_scored = (truth.keypoints[..., 2] > 0) & ~truth.is_crowd[:, None] & ~np.isin(names, list(without))
    return np.where(is_scored, errors, np.nan)


def errors_by_keypoint(comparison: Comparison, without: Collection[str] = ()) -> dict[str, Floats]:
    """The errors of every labelled point, under its name."""
    columns = zip(comparison.data.skeleton.names, point_errors(comparison, without).T, strict=True)
    return {name: errors[~np.isnan(errors)] for name, errors in columns if not np.isnan(errors).all()}


def pck(errors: Floats) -> Scores:
    labelled = errors[~np.isnan(errors)]
    return {name: float(np.mean(labelled < limit)) for name, limit in PCK_LIMITS.items()} if labelled.size else {}


def oks_scores(comparison: Comparison, without: Collection[str] = ()) -> Scores:
    precision = pose_precision(comparison, without)
    return {"oks_ap50": precision[0].mean(), "oks_ap": precision.mean()} if precision.size else {}
