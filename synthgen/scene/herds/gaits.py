"""Turns an animal's speed and state into clips, which fade into each other. A gait advances with the ground covered."""

from dataclasses import astuple, fields

import numpy as np
from numpy.random import Generator

from synthgen.animals.bank import Body
from synthgen.animals.posing import sample_bends
from synthgen.animals.strides import travelling_roles
from synthgen.core.animal import BASIC_ROLES, basic_role
from synthgen.core.draws import pick
from synthgen.core.plan import Animal, Bends, Fade, Moment, Pose
from synthgen.scene.herds.behaviours import Activity, ways_to

GRAVITY_M_S2 = 9.81
# Froude speeds: over the root of gravity times height.
GAIT_SPEEDS = {"walk": 0.33, "amble": 0.65, "trot": 0.9, "pace": 0.9, "gallop": 2.0, "bound": 2.0}
STANDS_BELOW_M_S = 0.08
FADE_S, GRAZING_FADE_S = 0.25, 0.8
BEND_SHARE = 0.3  # moving animals stay within their discs only if they bend little


def bend_values(bends: Bends) -> list[float]:
    *angles, ears = astuple(bends)
    return [*angles, *ears]


def bends_from(values: list[float]) -> Bends:
    *angles, left, right = values
    names = (field.name for field in fields(Bends))
    return Bends(**dict(zip(names, angles, strict=False)), ears=(left, right))


class Player:
    """Plays one animal's clips."""

    def __init__(self, body: Body, animal: Animal, variation: float, rng: Generator) -> None:
        self._clips = body.baked.clips
        self._strides_m = [animal.scale[0] * length_m for length_m in body.strides.lengths_m]
        self.unit_speed_m_s = float(np.sqrt(GRAVITY_M_S2 * animal.scale[2] * body.anatomy.height_m))
        usable = [
            [way for way in ways_to(body, role) if self._strides_m[way.clip]] for role in travelling_roles(body.baked)
        ]
        self._gaits = [pick(rng, ways) for ways in usable if ways]
        idle = pick(rng, ways_to(body, "idle") or ways_to(body, "alert") or [Activity("idle", 0, 1, Bends())])
        grazing = [way for way in ways_to(body, body.habits.feeding) if not self._strides_m[way.clip]]
        self._standing = {"idle": idle, "graze": pick(rng, grazing or [idle])}
        bending = BEND_SHARE * min(variation, 1) * body.habits.suppleness
        self._own_bends = np.array(bend_values(sample_bends(rng, "walk", bending, Bends())))
        drawn = rng.uniform(size=max(sum(clip.role in BASIC_ROLES for clip in self._clips), 1))
        self._phases = np.resize(drawn, len(self._clips)).tolist()
        self._now: Activity | None = None
        self._before, self._share = idle, 0.0
        self._bends = Bends()

    @property
    def top_speed(self) -> float:
        """As a Froude speed. An animal with no gait stays where it is."""
        return 1.3 * max((GAIT_SPEEDS[gait.behaviour] for gait in self._gaits), default=0)

    def advance(self, step_s: float, covered_m: float, speed_m_s: float, state: str) -> None:
        wanted = self._standing.get(state, self._standing["idle"])
        if abs(speed_m_s) > STANDS_BELOW_M_S:
            froude = abs(speed_m_s) / self.unit_speed_m_s
            # The gait in use is favoured, so that a speed between two does not flicker.
            wanted = min(
                self._gaits, key=lambda g: abs(np.log(froude / GAIT_SPEEDS[g.behaviour])) - 0.2 * (g is self._now)
            )
        changed = self._share > 0 or wanted is not self._now
        if self._now is None:
            self._now = wanted
        elif self._share > 0:
            slow = "graze" in (basic_role(self._now.behaviour), basic_role(self._before.behaviour))
            self._share = max(self._share - step_s / (GRAZING_FADE_S if slow else FADE_S), 0)
        elif wanted is not self._now:
            self._before, self._now, self._share = self._now, wanted, 1 - 1e-3
        for clip in {way.clip for way in (self._now, self._before, *self._gaits[:1])}:
            stride_m = self._strides_m[clip]
            self._phases[clip] += covered_m / stride_m if stride_m else step_s / max(self._clips[clip].duration_s, 1e-3)
        if changed:
            now, before = np.array(bend_values(self._now.bends)), np.array(bend_values(self._before.bends))
            self._bends = bends_from((self._own_bends + now + self._share * (before - now)).round(4).tolist())

    def pose(self, position_m: tuple[float, float], heading_rad: float, speed_m_s: float, curvature: float) -> Pose:
        assert self._now
        clip, fading = self._now.clip, self._before.clip
        fade = Fade(fading, self._phases[fading] % 1, self._share) if self._share else None
        stands = not self._strides_m[clip] or (fade and not self._strides_m[fading])
        footing = Moment(self._gaits[0].clip, self._phases[self._gaits[0].clip] % 1) if stands and self._gaits else None
        return Pose(
            position_m,
            heading_rad,
            self._now.behaviour,
            clip,
            self._phases[clip] % 1,
            self._bends,
            fade,
            footing,
            speed_m_s,
            curvature,
        )
