"""Where an animal may be some seconds after it was seen, or before: it stays, goes on, wanders or runs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from synthgen.core.arrays import Floats, Ints

WALK_M_S, GRAZE_M_S, RUN_M_S = 0.9, 0.07, 4.0  # each along one axis
WALKING_SHARE, RUNNING_SHARE = 0.3, 0.02
REST_S, WALK_S = 120.0, 60.0  # how long an animal keeps to either
VEERING = 0.3  # of the way that it walks
CLOCK_STEP_S = 0.5  # photos state whole seconds


@dataclass(frozen=True)
class Ways:
    """A mixture of round Gaussians. The last axis of the shares and variances has one for each way of moving."""

    shares: Floats
    means_m: Floats
    variances_m2: Floats

    def density_per_m2(self, steps_m: Floats, noise_m2: Floats) -> Floats:
        variances_m2 = self.variances_m2 + noise_m2[..., None]
        misses_m2 = ((steps_m[..., None, :] - self.means_m) ** 2).sum(axis=-1)
        return (self.shares * np.exp(-misses_m2 / variances_m2 / 2) / (2 * np.pi * variances_m2)).sum(axis=-1)


@dataclass(frozen=True)
class Paces:
    """What is known of how each animal moves."""

    walking: Floats  # the chance that it does
    velocities_m_s: Floats  # if so
    variances_m2_s2: Floats

    @classmethod
    def measured(cls, steps_m: Floats, durations_s: Floats, noise_m2: Floats) -> Self:
        """From a step between two sightings. One that took no time says nothing."""
        still_m2 = noise_m2 + (GRAZE_M_S * durations_s) ** 2
        walk_m2 = noise_m2 + (WALK_M_S * durations_s) ** 2
        log_odds = np.log(still_m2 / walk_m2) + (steps_m**2).sum(axis=-1) / 2 * (1 / still_m2 - 1 / walk_m2)
        gains_per_s = WALK_M_S**2 * durations_s / walk_m2
        return cls(
            expit(logit(WALKING_SHARE) + log_odds), gains_per_s[..., None] * steps_m, WALK_M_S**2 * noise_m2 / walk_m2
        )

    def __getitem__(self, rows: Ints | int) -> Self:
        return type(self)(self.walking[rows], self.velocities_m_s[rows], self.variances_m2_s2[rows])

    def after(self, durations_s: Floats) -> Ways:
        spans_s = np.hypot(durations_s, CLOCK_STEP_S)
        straight_s = spans_s / np.sqrt(1 + spans_s / WALK_S)  # in the long run, a walk is a random one
        stays = (1 - self.walking) * np.exp(-spans_s / REST_S)
        goes_on = self.walking * np.exp(-spans_s / WALK_S)
        calm = (1 - RUNNING_SHARE) * np.stack([stays, goes_on, 1 - stays - goes_on], axis=-1)
        speeds_m2_s2 = (self.velocities_m_s**2).sum(axis=-1)
        onward_m2_s2 = self.variances_m2_s2 + speeds_m2_s2 * (VEERING**2 + (CLOCK_STEP_S / spans_s) ** 2)
        rates_m2_s2 = np.stack(np.broadcast_arrays(GRAZE_M_S**2, onward_m2_s2, WALK_M_S**2 / 2, RUN_M_S**2), axis=-1)
        means_m = np.zeros((*rates_m2_s2.shape, 2))
        means_m[..., 1, :] = self.velocities_m_s * straight_s[..., None]
        shares = np.concatenate([calm, np.full_like(calm[..., :1], RUNNING_SHARE)], axis=-1)
        return Ways(shares, means_m, rates_m2_s2 * straight_s[..., None] ** 2)
