"""Where feet stand on the ground. A foot that is planted stays there, whichever side the pose model gives it.

Places are complex numbers, in lengths of the animal.
"""

import numpy as np
from scipy.ndimage import find_objects, label

from synthgen.core.arrays import Bools, Floats
from synthgen.models.tracking.trails import at_times, smoothed

# The ground's drift is measured over the first time, and voted on within the second.
LAG_S, VOTING_S = 0.16, 0.5
JITTER, DRIFT_PER_S = 0.015, 0.03  # how far a planted foot seems to move
LONGEST_STANCE_S, LONGEST_HIDDEN_S = 1.6, 1.0
# The log odds that two feet at one place are one foot, and the time for which the pose model repeats a mistake.
SAME_PLACE_LOG_ODDS, OPINION_S = 3.0, 0.2


def drift(feet: Floats, times_s: Floats) -> Floats:
    """How far (T,) the planted ones of some feet (T, F) seem to have gone, as on a treadmill or by parallax."""
    ends = np.searchsorted(times_s, times_s + LAG_S)
    starts = np.flatnonzero(ends < len(times_s))
    if not feet[starts].size:
        return np.zeros(len(feet))
    steps = feet[ends[starts], :, None] - feet[starts, None]
    shortest = np.take_along_axis(steps, np.abs(steps).argmin(axis=2)[..., None], axis=2)[..., 0]
    velocities = shortest / (times_s[ends[starts]] - times_s[starts])[:, None]
    drifts = np.array([_mode(velocities[np.abs(times_s[starts] - time_s) <= VOTING_S]) for time_s in times_s[starts]])
    lag_frames = LAG_S / float(np.median(np.diff(times_s)))
    drifts = np.interp(times_s, times_s[starts] + LAG_S / 2, smoothed(drifts, lag_frames))
    return (drifts * np.gradient(times_s)).cumsum()


def _mode(velocities: Floats) -> complex:
    votes = velocities.ravel()
    agreement = np.exp(-0.5 * (np.abs(votes[:, None] - votes) * LAG_S / JITTER) ** 2)
    return complex(np.average(votes, weights=agreement[agreement.sum(axis=1).argmax()]))


def same_sides_log_odds(pair: Floats, times_s: Floats) -> Floats:
    """For two feet (T, 2) and each two frames (T, T): that they have their sides alike in both, by where they stand."""
    apart_s = np.abs(times_s[:, None] - times_s)
    spreads = (JITTER + DRIFT_PER_S * apart_s)[..., None]
    kept, exchanged = (
        np.logaddexp(0, SAME_PLACE_LOG_ODDS - 0.5 * (np.abs(pair[:, None] - later) / spreads) ** 2).sum(axis=-1)
        for later in (pair, pair[:, ::-1])
    )
    opinions = (np.gradient(times_s) / OPINION_S).clip(0, 1)
    return (kept - exchanged) * np.outer(opinions, opinions) * (1 - apart_s / LONGEST_STANCE_S).clip(0)


def hidden_feet_moves(pair: Floats, is_shared: Bools, times_s: Floats) -> Floats:
    """How far to move each of two feet (T, 2). In the frames in which they share a peak, one of them was not found.

    That one is on the way between its places before and after, if those are near in time.
    """
    moves = np.zeros_like(pair)
    for (shared,) in find_objects(label(is_shared)[0]):
        ends = [shared.start - 1, shared.stop]
        if ends[0] >= 0 and ends[1] < len(pair) and np.ptp(times_s[ends]) <= LONGEST_HIDDEN_S:
            misses = at_times(times_s[shared], times_s[ends], pair[ends]) - pair[shared]
            moves[shared] = np.where(np.abs(misses) > np.abs(misses[:, ::-1]), misses, 0)
    return moves
