"""When each foot is on the ground, and how fast the animal goes, from how far forward its feet are under its body."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import binary_dilation

from synthgen.core.arrays import Bools, Floats
from synthgen.models.tracking.trails import rates, smoothed

MIN_SWING = 0.09  # of the animal's length; less may be the pose model's jitter
JITTER_S, SPEED_SMOOTHING_S = 0.02, 0.2
# A foot begins and ends its backward sweep in the air, so this share of each end says nothing of the ground.
SWEEP_MARGIN = 0.15
# A swing is timed where it has gone these shares of its way, which is sharper than its start and its end. If it eases
# in and out, it lasts this much longer at either end.
TIMED_SHARES, EASING = (0.1, 0.9), 0.32
OVERSHOOT = 0.3  # of the time in which a foot goes forward: the most that it is in the air before and after
STEPPING_S = 0.5  # an animal with no foot swinging within this time stands, whatever the picture does
# If the picture shows less than this share of what the feet cover, the camera's motion was missed.
MIN_SEEN_SHARE = 0.6


@dataclass(frozen=True)
class Footing:
    swings: tuple[Floats, ...]  # for each foot (N, 2): the frames, with fractions, at which it lifts and lands
    speeds: Floats  # (T,) as the planted feet tell it, in lengths a second
    frames_per_s: float

    def planted(self, frames: Floats) -> Bools:
        """(F, 4)"""
        return np.column_stack([np.searchsorted(swings.ravel(), frames) % 2 == 0 for swings in self.swings])

    def ground_speeds(self, seen_speeds: Floats, trust: Floats) -> Floats:
        """The speed in the picture where that can be trusted (from 0 to 1), and otherwise that of the feet."""
        swinging = ~self.planted(np.arange(len(self.speeds), dtype=float)).all(axis=1)
        stepping = binary_dilation(swinging, iterations=max(round(STEPPING_S * self.frames_per_s), 1))
        weights = trust * stepping
        if weights @ seen_speeds < MIN_SEEN_SHARE * weights @ self.speeds:
            weights = np.zeros_like(weights)
        speeds = stepping * (weights * seen_speeds + (1 - weights) * self.speeds)
        return smoothed(speeds, SPEED_SMOOTHING_S / 2 * self.frames_per_s)


def find_footing(reaches: Floats, frames_per_s: float, seen: Bools | bool = True) -> Footing:
    """`reaches` (T, 4) are evenly spaced, and in lengths of the animal. A swing that an end cuts runs to infinity."""
    reaches = smoothed(reaches, JITTER_S * frames_per_s)
    throws = [_forward_throws(reach) for reach in reaches.T]
    sweeping = np.zeros(reaches.shape)
    for foot, own in enumerate(throws):
        sweeps = _between(own, len(reaches))
        if own:  # the first and the last may hold a part of a swing
            sweeps[0] = int(reaches[: own[0][0] + 1, foot].argmax()), own[0][0]
            sweeps[-1] = own[-1][1], own[-1][1] + int(reaches[own[-1][1] :, foot].argmin())
        for start, end in sweeps:
            margin = int(np.ceil(SWEEP_MARGIN * (end - start))) if own else 0
            sweeping[start + margin : end + 1 - margin, foot] = end > start
    sweeping *= seen
    counts = sweeping.sum(axis=1)
    backward = -(rates(reaches, frames_per_s) * sweeping).sum(axis=1) / counts.clip(1)
    speeds = smoothed(backward, SPEED_SMOOTHING_S * frames_per_s, counts)
    on_ground = reaches + (speeds.cumsum() / frames_per_s)[:, None]
    return Footing(tuple(map(_swings, on_ground.T, throws)), speeds, frames_per_s)


def _forward_throws(reach: Floats) -> list[tuple[int, int]]:
    """The frames at which a foot is furthest back, and next furthest forward."""
    throws, low, high, is_thrown = [], 0, 0, False
    for frame, value in enumerate(reach.tolist()):
        if not is_thrown and value - reach[low] > MIN_SWING:
            high, is_thrown = frame, True
        elif not is_thrown and value < reach[low]:
            low = frame
        elif is_thrown and value > reach[high]:
            high = frame
        elif is_thrown and reach[high] - value > MIN_SWING / 2:
            throws.append((low, high))
            low, is_thrown = frame, False
    return [*throws, (low, high)] if is_thrown else throws


def _between(throws: list[tuple[int, int]], count: int) -> list[tuple[int, int]]:
    """The backward sweeps before, between and after them."""
    edges = [0, *(frame for throw in throws for frame in throw), count - 1]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _swings(on_ground: Floats, throws: list[tuple[int, int]]) -> Floats:
    """Over the ground, a foot's place is a staircase. Each riser is a swing."""
    swings = []
    for (start, low), (high, end) in pairwise(_between(throws, len(on_ground))):
        before, after = float(np.median(on_ground[start : low + 1])), float(np.median(on_ground[high : end + 1]))
        first, last = (start + low) // 2, (high + end + 1) // 2
        shares = (on_ground[first : last + 1] - before) / max(after - before, 1e-6)
        # Sorted, the frames tell how long it was below each share, however it jitters.
        leaves, arrives = np.interp(TIMED_SHARES, np.sort(shares), np.arange(first, last + 1)).tolist()
        lifts, lands = leaves - EASING * (arrives - leaves), arrives + EASING * (arrives - leaves)
        is_begun, is_over = low > 0, high < len(on_ground) - 1
        margin = OVERSHOOT * (high - low)
        lifts, lands = max(lifts, first, low - margin), min(lands, last, high + margin)
        swings.append((lifts if is_begun else -np.inf, lands if is_over else np.inf))
    return np.maximum.accumulate(np.ravel(swings)).reshape(-1, 2)
