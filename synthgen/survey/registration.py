"""Moving all photos at once, so that their tie points meet and they stay as near to their tags as they can.

Each photo gets a homography of its own patch of ground, measured from under its camera in units of its height. Misses
are measured in the photos and not on the map, where shrinking the whole flight would make them all smaller.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from synthgen.core.arrays import Floats, Ints
from synthgen.survey.positions import GPS_ERROR_M, Layout, groups, transformed
from synthgen.survey.ties import Ties

# The ways in which a photo may be wrong, each as a change to its homography.
WAYS = np.array(
    [
        [[0, 0, 1], [0, 0, 0], [0, 0, 0]],  # east
        [[0, 0, 0], [0, 0, 1], [0, 0, 0]],  # north
        [[1, 0, 0], [0, 1, 0], [0, 0, 0]],  # scale: the ground is higher or lower than the take-off
        [[0, -1, 0], [1, 0, 0], [0, 0, 0]],  # turn: the compass
        [[1, 0, 0], [0, -1, 0], [0, 0, 0]],  # stretch and shear: a rolling shutter
        [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
        [[0, 0, 0], [0, 0, 0], [1, 0, 0]],  # tilt: the gimbal, or a slope
        [[0, 0, 0], [0, 0, 0], [0, 1, 0]],
    ],
    float,
)
SPREADS = 0.05, 0.1, 0.015, 0.015, 0.05, 0.05  # of one photo, in all ways but the first two, which are the GPS's
SHARED_WAYS, SHARED_SPREADS = [2, 3], [0.1, 0.15]  # the whole flight may err alike in scale and turn
TIE_ERROR = 0.01
WRONG_TIE = 0.05
ROUNDS, SETTLED = 12, 1e-3


def register(layout: Layout, ties: Ties) -> Layout:
    if not len(ties.pairs):
        return layout
    heights_m = layout.cameras_m[:, 2]
    ground_from_own = np.zeros((len(layout), 3, 3))
    ground_from_own[:, 0, 0] = ground_from_own[:, 1, 1] = heights_m
    ground_from_own[:, :, 2] = np.column_stack([layout.cameras_m[:, :2], np.ones(len(layout))])
    own_from_ground = np.linalg.inv(ground_from_own)
    points = transformed(own_from_ground[ties.pairs][:, None], ties.points_m)
    second_from_first = own_from_ground[ties.pairs[:, 1]] @ ground_from_own[ties.pairs[:, 0]]

    prior = _prior(heights_m)
    unknowns = np.zeros(prior.shape[0])
    for _ in range(ROUNDS):
        misses, slopes = _linearised(_corrections(unknowns), ties.pairs, second_from_first, points)
        # Cauchy's weights, which narrow as the photos close in, so that a wrong pair ends with no say.
        lengths = np.linalg.norm(misses, axis=-1, keepdims=True)
        weights = 1 / TIE_ERROR / np.hypot(1, lengths / (2 * max(np.median(lengths), TIE_ERROR)))
        jacobian = _sparse(slopes * weights[..., None], ties.pairs, len(unknowns))
        normal = (jacobian.T @ jacobian + prior).tocsc()
        factors = splu(normal, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        step = factors.solve(jacobian.T @ (misses * weights).ravel() + prior @ unknowns)
        unknowns -= step
        if np.abs(step).max() < SETTLED:
            break

    pair_misses = np.median(lengths, axis=(1, 2))
    holds = pair_misses < WRONG_TIE
    pairs = ties.pairs[holds]
    totals = np.bincount(pairs.ravel(), pair_misses[holds].repeat(2), len(layout))
    return replace(
        layout,
        ground_from_px=ground_from_own @ _corrections(unknowns) @ own_from_ground @ layout.ground_from_px,
        blocks=groups(pairs[:, 0], pairs[:, 1], len(layout)),
        errors_m=heights_m * totals / np.bincount(pairs.ravel(), minlength=len(layout)).clip(1),
    )


def _corrections(unknowns: Floats) -> Floats:
    """The unknowns are each photo's amount of each way, and then the shared amounts."""
    return np.eye(3) + np.tensordot(unknowns[: -len(SHARED_WAYS)].reshape(-1, len(WAYS)), WAYS, 1)


def _prior(heights_m: Floats) -> sparse.csr_array:
    """The inverse covariance of the unknowns, given the tags alone."""
    count = len(heights_m)
    spreads = np.column_stack([np.outer(GPS_ERROR_M / heights_m, (1, 1)), np.tile(SPREADS, (count, 1))])
    shared = np.tile(np.eye(len(WAYS))[:, SHARED_WAYS], (count, 1))
    departures = sparse.block_array([[sparse.eye_array(spreads.size), -shared], [None, np.eye(len(SHARED_WAYS))]])
    return departures.T @ sparse.diags_array(np.append(spreads, SHARED_SPREADS) ** -2) @ departures


def _linearised(corrections: Floats, pairs: Ints, second_from_first: Floats, points: Floats) -> tuple[Floats, Floats]:
    """How far each spot of the first photo lands from its twin in the second (P, T, 2), and that miss's derivatives
    by the unknowns of the two (P, T, 2, 16)."""
    undo_second = np.linalg.inv(corrections[pairs[:, 1]])
    onward = undo_second @ second_from_first
    start = np.concatenate([points[:, :, 0], np.ones((*points.shape[:2], 1))], axis=-1)
    end = start @ (onward @ corrections[pairs[:, 0]]).transpose(0, 2, 1)
    landed = end[..., :2] / end[..., 2:]
    by_first = onward[:, None] @ np.tensordot(start, WAYS.transpose(2, 1, 0), 1)
    by_second = -undo_second[:, None] @ np.tensordot(end, WAYS.transpose(2, 1, 0), 1)
    by_both = np.concatenate([by_first, by_second], axis=-1)
    slopes = (by_both[:, :, :2] - landed[..., None] * by_both[:, :, 2:]) / end[..., 2:, None]
    return landed - points[:, :, 1], slopes


def _sparse(slopes: Floats, pairs: Ints, unknown_count: int) -> sparse.csr_array:
    width = slopes.shape[-1]
    columns = (pairs[..., None] * len(WAYS) + np.arange(len(WAYS))).reshape(-1, 1, 1, width)
    parts = slopes.ravel(), np.broadcast_to(columns, slopes.shape).ravel(), np.arange(0, slopes.size + 1, width)
    return sparse.csr_array(parts, shape=(slopes.size // width, unknown_count))
