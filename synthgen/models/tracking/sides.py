"""Which of two legs is the left one, from frame to frame.

Seen from the side, legs meet twice in each stride. The gap between them goes smoothly through zero if they pass each
other, and has a kink if they are taken to turn back. So the gap is modelled as a Gaussian process.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from synthgen.core.arrays import Bools, Floats
from synthgen.models.tracking.footprints import same_sides_log_odds
from synthgen.models.tracking.viterbi import cheapest_path

TIME_SCALES_S = (0.07, 0.15, 0.3)  # from a galloping fox to a walking elephant
# In lengths of the animal. Two points that share a peak may be some way apart.
NOISE, SHARED_PEAK_NOISE = 0.025, 0.06
# Longer stretches are cut into pieces of this many frames, since the work grows with the cube of their length.
PIECE, OVERLAP = 100, 30


def side_swaps(gaps: Floats, evidence: Floats, times_s: Floats, feet: Floats | None = None) -> Bools:
    """The frames in which the two should change places.

    `gaps` (T,) are from one to the other, as complex numbers, and `evidence` is the log odds that they are right as
    they are. If the two are feet, `feet` (T, 2) are their places on the ground.
    """
    signs, firmness = np.ones(len(gaps)), np.zeros(len(gaps) - 1)
    for start in range(0, len(gaps) - 1, PIECE):
        first, stop = max(start - OVERLAP, 0), min(start + PIECE + 1, len(gaps))
        around = slice(first, stop + OVERLAP)
        alike = 0.0 if feet is None else same_sides_log_odds(feet[around], times_s[around])
        found, costs = _smoothest(gaps[around], times_s[around], alike)
        signs[start:stop] = found[start - first : stop - first] * found[start - first] * signs[start]
        firmness[start : stop - 1] = costs[start - first : stop - first - 1]
    stays = np.outer(signs * evidence, [-0.5, 0.5])
    return (cheapest_path(stays, firmness[:, None, None] * (1 - np.eye(2))) == 1) != (signs < 0)


def _smoothest(gaps: Floats, times_s: Floats, alike: Floats | float) -> tuple[Floats, Floats]:
    """The signs (T,) that make the gaps likeliest, and the cost (T - 1,) of changing all that come after a frame."""
    products = np.outer(gaps, gaps.conj()).real
    noise = np.diag(np.where(gaps == 0, SHARED_PEAK_NOISE, NOISE) ** 2)
    answers = []
    for scale_s in TIME_SCALES_S:
        likeness = np.exp(-0.5 * ((times_s[:, None] - times_s) / scale_s) ** 2)
        factor = cho_factor(np.mean(np.abs(gaps) ** 2) / 2 * likeness + noise, check_finite=False)
        terms = cho_solve(factor, np.eye(len(gaps)), check_finite=False) * products - alike / 2
        signs = np.ones(len(gaps))
        while True:
            signed = terms * np.outer(signs, signs)
            later = np.triu(signed, 1)
            costs = -2 * (later.sum(axis=1) - later.sum(axis=0)).cumsum()[:-1]
            if costs.min() > -1e-6:
                break
            signs[costs.argmin() + 1 :] *= -1
        answers.append((signed.sum() / 2 + 2 * np.log(factor[0].diagonal()).sum(), signs, costs))
    return min(answers, key=lambda answer: answer[0])[1:]
