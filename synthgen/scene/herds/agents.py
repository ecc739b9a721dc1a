"""Herd behaviour: social forces, goals, and states that spread from neighbour to neighbour.

Animals move only along their heading and turn only while moving, so that hooves need not slide. A step that would
make two bodies overlap is not taken, so a herd that starts clear stays clear.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from synthgen.config import State
from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.draws import unit
from synthgen.scene.herds.clearance import Clearance

STATES: tuple[State, ...] = ("graze", "idle", "walk", "run")
GRAZE, IDLE, WALK, RUN = range(4)
NEIGHBOURS = 6  # an animal attends to its nearest few, however dense the herd
OWN_CHANGES_PER_S = np.array([0.02, 0.05, 0.02, 0.12])  # out of each state
COPIES_PER_S = np.array([0.12, 0.05, 0.3, 0.5])  # into each state, from a neighbour
ALARMS_PER_S = 3.0
CALM_AFTER_S = 4.0
BACKING_S = 1.5
TIGHTEST_TURN = 1.6  # a radius, in heights
SIDEWAYS_M_S2 = 4.0
STEERING_PER_M_S = 0.6  # how fast the path's curvature can change


@dataclass(frozen=True)
class AgentTraits:
    """A row per animal."""

    group: Ints
    height_m: Floats
    speeds_m_s: Floats  # (N, 4), in each state
    acceleration_m_s2: Floats
    perception_m: Floats
    flees_within_m: Floats
    state_shares: Floats  # (N, 4)
    disc_offsets_m: Floats  # (N, D): the body as discs along its spine
    disc_radius_m: Floats


class Agents:
    def __init__(
        self, traits: AgentTraits, positions_m: Floats, headings_rad: Floats, clearance: Clearance, rng: Generator
    ) -> None:
        self.positions_m, self.headings_rad = positions_m, headings_rad
        self._traits, self._clearance, self._rng = traits, clearance, rng
        _, first = np.unique(traits.group, return_index=True)
        self.states = self._drawn_states()[first][traits.group]
        self.speeds_m_s = traits.speeds_m_s[np.arange(len(positions_m)), self.states]
        self.curvatures_per_m = np.zeros(len(positions_m))
        self._goals_m = positions_m[first] + 40 * unit(headings_rad[first]).T
        self._alarm_s, self._backing_s = np.zeros((2, len(positions_m)))

    def step(self, step_s: float, drone_m: Floats, heights_m: Floats) -> None:
        """`heights_m` is the ground under each animal."""
        traits = self._traits
        distances_m, nearest = KDTree(self.positions_m).query(self.positions_m, range(2, NEIGHBOURS + 2))
        noticed = distances_m < traits.perception_m[:, None]
        nearest = np.where(noticed, nearest, np.arange(len(nearest))[:, None])
        from_drone_m = np.column_stack([self.positions_m, heights_m]) - drone_m
        self._change_states(step_s, nearest, np.linalg.norm(from_drone_m, axis=1) < traits.flees_within_m)
        pull, free_m = self._pull(nearest, noticed, from_drone_m[:, :2])
        self._steer(step_s, pull, free_m)
        self._move(step_s)

    def _drawn_states(self) -> Ints:
        shares = self._traits.state_shares.cumsum(axis=1)
        return (self._rng.uniform(size=(len(shares), 1)) * shares[:, -1:] > shares).sum(axis=1)

    def _change_states(self, step_s: float, nearest: Ints, threatened: Bools) -> None:
        count = len(nearest)
        model = nearest[np.arange(count), self._rng.integers(NEIGHBOURS, size=count)]
        own, copied, warned = self._rng.uniform(size=(3, count)) / step_s
        kin = self._traits.group[model] == self._traits.group
        states = np.where(kin & (copied < COPIES_PER_S[self.states[model]]), self.states[model], self.states)
        states = np.where(own < OWN_CHANGES_PER_S[self.states], self._drawn_states(), states)
        # Alarm weakens each time it is passed on, so it crosses a herd and then dies out.
        passed_s = np.where(warned < ALARMS_PER_S, 0.85 * self._alarm_s[model], 0)
        alarm_s = np.where(threatened, CALM_AFTER_S, np.maximum(self._alarm_s, passed_s) - step_s)
        self.states = np.where(alarm_s > 0, RUN, np.where(self._alarm_s > 0, WALK, states))
        self._alarm_s = alarm_s.clip(0)

    def _pull(self, nearest: Ints, noticed: Bools, from_drone_m: Floats) -> tuple[Floats, Floats]:
        """Where each animal wants to go, and how far its way ahead is free."""
        traits, group, positions_m = self._traits, self._traits.group, self.positions_m
        forward = unit(self.headings_rad).T
        sizes = np.bincount(group)[:, None]
        centres_m = np.column_stack([np.bincount(group, axis) for axis in positions_m.T]) / sizes
        spent = (np.linalg.norm(self._goals_m - centres_m, axis=1) < 8) | (self._clearance.at(self._goals_m) < 1)
        self._goals_m[spent] = 0.8 * centres_m[spent] + self._rng.normal(0, 35, (spent.sum(), 2))

        offsets_m = positions_m[nearest] - positions_m[:, None]
        distances_m = np.linalg.norm(offsets_m, axis=-1)
        reach_m = np.abs(traits.disc_offsets_m).max(axis=1) + traits.disc_radius_m
        comfort_m = reach_m[:, None] + reach_m[nearest] + 0.25 * np.abs(self.speeds_m_s[:, None])
        crowding = noticed * (1.5 - distances_m / comfort_m).clip(0)
        separation = -(crowding[..., None] * _directions(offsets_m)).sum(axis=1)
        alignment = (forward[nearest] * (group[nearest] == group[:, None])[..., None]).mean(axis=1)
        cohesion = (centres_m[group] - positions_m) / (4 * reach_m[:, None] * np.sqrt(sizes[group]))
        cohesion /= np.maximum(np.linalg.norm(cohesion, axis=1, keepdims=True), 1)
        fleeing = self._alarm_s[:, None] > 0
        aim = np.where(fleeing, 2 * _directions(from_drone_m), _directions(self._goals_m[group] - positions_m))

        look_m = reach_m + 1 + np.abs(self.speeds_m_s)
        probes_m = positions_m + np.array([0.4, 0.7, 1.0])[:, None, None] * look_m[:, None] * forward
        room_m = self._clearance.at(probes_m) - traits.disc_radius_m
        tightest = room_m.argmin(axis=0), np.arange(len(forward))
        away = _directions(self._clearance.away(probes_m[tightest]))
        # Head on, "away" points straight back, so the side that it leans to is taken instead.
        left = forward[:, ::-1] * (-1, 1)
        side = np.where((away * left).sum(axis=1) < 0, -1, 1)[:, None]
        detour = (1 - room_m[tightest]).clip(0, 2)[:, None] * (side * left + 0.5 * away)

        ahead_m = (offsets_m * forward[:, None]).sum(axis=-1)
        aside_m = (offsets_m * left[:, None]).sum(axis=-1)
        in_lane = noticed & (ahead_m > 0) & (np.abs(aside_m) < 1.8 * traits.disc_radius_m[:, None])
        moving_on_m = 1.2 * self.speeds_m_s[nearest] * (forward[nearest] * forward[:, None]).sum(axis=-1)
        free_m = np.where(in_lane, ahead_m + moving_on_m - reach_m[:, None] - reach_m[nearest], np.inf).min(axis=1)
        # A slower animal ahead is passed on the side that has more room.
        slower = in_lane & (moving_on_m < self.speeds_m_s[:, None]) & (ahead_m < 2 * comfort_m)
        detour -= 0.5 * (slower * np.sign(aside_m)).sum(axis=1, keepdims=True).clip(-1, 1) * left
        free_m = np.where(room_m[tightest] < 0, np.minimum(free_m, 0.5 * look_m - reach_m), free_m)
        return aim + 2 * alignment + 0.5 * cohesion + 5 * separation + 4 * detour, free_m

    def _steer(self, step_s: float, pull: Floats, free_m: Floats) -> None:
        traits, backing = self._traits, self._backing_s > 0
        walk_m_s = traits.speeds_m_s[:, WALK]
        wanted_m_s = traits.speeds_m_s[np.arange(len(pull)), self.states]
        wanted_m_s = np.where(backing, -0.5 * walk_m_s, np.minimum(wanted_m_s, np.maximum(free_m, 0.5 * walk_m_s)))
        change_m_s = step_s * traits.acceleration_m_s2
        self.speeds_m_s = self.speeds_m_s + (wanted_m_s - self.speeds_m_s).clip(-2 * change_m_s, change_m_s)

        error_rad = (np.arctan2(pull[:, 1], pull[:, 0]) - self.headings_rad + np.pi) % (2 * np.pi) - np.pi
        limit = np.minimum(1 / (TIGHTEST_TURN * traits.height_m), SIDEWAYS_M_S2 / (self.speeds_m_s**2 + 1e-6))
        wanted = np.where(backing, -1, 1) * (error_rad / (2 + np.abs(self.speeds_m_s))).clip(-limit, limit)
        change = step_s * STEERING_PER_M_S * np.minimum(np.abs(self.speeds_m_s), 1.5)
        self.curvatures_per_m = self.curvatures_per_m + (wanted - self.curvatures_per_m).clip(-change, change)
        self._backing_s = (self._backing_s - step_s).clip(0)

    def _discs_m(self, positions_m: Floats, headings_rad: Floats) -> Floats:
        return positions_m[:, None] + self._traits.disc_offsets_m[..., None] * unit(headings_rad).T[:, None]

    def _move(self, step_s: float) -> None:
        radii_m = self._traits.disc_radius_m
        advance_m = step_s * self.speeds_m_s
        headings_rad = self.headings_rad + advance_m * self.curvatures_per_m
        positions_m = self.positions_m + advance_m[:, None] * unit((headings_rad + self.headings_rad) / 2).T
        before_m, after_m = self._discs_m(self.positions_m, self.headings_rad), self._discs_m(positions_m, headings_rad)
        room_m = self._clearance.at(after_m).min(axis=1)
        blocked = (room_m < radii_m) & (room_m < self._clearance.at(before_m).min(axis=1))

        span_m = np.abs(self._traits.disc_offsets_m).max() + radii_m.max() + np.abs(advance_m).max()
        first, second = KDTree(self.positions_m).query_pairs(2 * span_m, output_type="ndarray").T
        while True:
            discs_m = np.where(blocked[:, None, None], before_m, after_m)
            touching = _gaps_m(discs_m[first], discs_m[second]) < radii_m[first] + radii_m[second]
            touching &= ~(blocked[first] & blocked[second])
            if not touching.any():
                break
            # Only the one that closes in stops: were the one in front to stop too, the herd would jam.
            one, other = first[touching], second[touching]
            closes_in = _gaps_m(after_m[one], before_m[other]) < _gaps_m(before_m[one], after_m[other])
            one_stops = blocked[other] | (closes_in & ~blocked[one])
            blocked[np.where(one_stops, one, other)] = True

        self.positions_m = np.where(blocked[:, None], self.positions_m, positions_m)
        self.headings_rad = np.where(blocked, self.headings_rad, headings_rad)
        # One that is stuck backs off for a moment; by chance, so that two do not mirror each other.
        retreats = (advance_m > 0) & (self._rng.uniform(size=len(blocked)) < step_s)
        self._backing_s = np.where(blocked, retreats * BACKING_S, self._backing_s)
        self.speeds_m_s = np.where(blocked, 0.0, self.speeds_m_s)


def _gaps_m(discs_m: Floats, others_m: Floats) -> Floats:
    """Between the nearest disc centres of each pair of animals."""
    return np.linalg.norm(discs_m[:, :, None] - others_m[:, None], axis=-1).min(axis=(1, 2))


def _directions(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
