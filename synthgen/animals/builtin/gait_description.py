"""How a body plan moves: its gaits and postures, as the files in motions/ give them.

Lengths are shares of the height at the withers, and a positive angle lifts the nose.
"""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from synthgen import schema
from synthgen.animals.builtin.fields import Share, added
from synthgen.animals.habits import Habits
from synthgen.core.animal import ROLES
from synthgen.schema import AnyCase, Schema

MOTIONS_DIR = Path(__file__).parent / "motions"

PlanName = Annotated[
    Literal["horse", "ruminant", "giraffe", "camel", "pig", "elephant", "rhino", "dog", "cat", "bear"], AnyCase
]

# How far each foot stands ahead of its place at rest: left front, right front, left back, right back.
Steps = tuple[float, float, float, float]
# The direction of an elephant's trunk at even steps from root to tip, in degrees above straight ahead.
TrunkShape = tuple[float, ...]


class Gait(Schema):
    stride: Annotated[float, Field(gt=0, le=5)]
    seconds: Annotated[float, Field(ge=0.1, le=5)]
    duty: Annotated[float, Field(ge=0.1, le=0.9)]
    """The share of a stride that a hoof spends on the ground."""
    footfalls: tuple[Share, Share, Share, Share]
    """When each hoof lands: left front, right front, left back, right back."""
    lift: Share
    fold_deg: float
    crouch: Share = 0.02
    bounce: Share = 0.0
    rock_deg: float = 0.0
    neck_deg: float = 0.0
    tail_deg: float = 0.0
    arch_rad: Share = added(0.09)
    """How far the back flexes, in a gait that rocks."""
    curl: Share = added(1.0)
    """How far a swinging foot turns its sole backward, against a horse's."""


class Gaits(Schema):
    walk: Gait | None = added(None)
    trot: Gait | None = added(None)
    gallop: Gait | None = added(None)
    amble: Gait | None = added(None)
    pace: Gait | None = added(None)
    bound: Gait | None = added(None)

    def given(self) -> dict[str, Gait]:
        return {name: gait for name, gait in self if gait}


class Stoop(Schema):
    """The neck is lowered, and then the shoulders, until the nose is at `nose_height` or they can go no further."""

    nose_height: float = 0.055
    face_deg: float = -66
    neck_rad: float = 1.5
    tilt_rad: float = 0.16
    sink: float = 0.05
    sway_rad: float = 0.16
    steps: Steps = (0.11, -0.12, -0.03, 0.1)
    splay_deg: float = 0.0
    """How far the front legs are spread sideways."""
    trunk: tuple[TrunkShape, TrunkShape] | None = None
    """Two shapes between which it moves."""


class Carriage(Schema):
    """A way of holding body and head, standing or seated."""

    seated: bool = False
    hunch: Share = 0.0
    """How much more than a dog's a seated back is rounded."""
    sink: float = 0.006
    pitch_deg: float = 0.0
    neck_deg: float = 0.0
    face_deg: float = -20
    """The direction from the poll to the nose."""
    turn_deg: float = 0.0
    sway_deg: float = 15
    tail_deg: float = 0.0
    steps: Steps = (0.02, -0.02, -0.03, 0.05)
    trunk: tuple[TrunkShape, TrunkShape] | None = None


class Lying(Schema):
    outstretched: bool = False
    """Whether the front legs lie ahead of the breast, and not folded under it."""
    kneeling: bool = False
    """Whether the hind feet trail behind the knees."""
    neck_deg: float = 0.0
    leg_radius: float = 0.035


class Repertoire(Schema):
    gaits: Gaits
    stoops: dict[str, Stoop]
    carriages: dict[str, Carriage] = Field(default={})
    lie: Lying = Lying()
    behaviour: Habits

    @property
    def roles(self) -> tuple[str, ...]:
        """Of its clips, in the order of ROLES: a dataset's plans refer to a clip by its number."""
        own = {"idle", "alert", "lie", *self.gaits.given(), *self.stoops, *self.carriages}
        return tuple(sorted(own, key=ROLES.index))


@cache
def plan_repertoire(plan: str) -> Repertoire:
    return schema.load(Repertoire, MOTIONS_DIR / f"{plan}.yaml")


def over_plan_gaits(changes: Any, plan: str | None) -> Any:
    """A species file that names its plan need give only what differs in a gait."""
    if not (plan and isinstance(changes, dict)):
        return changes
    usual = plan_repertoire(plan).gaits.model_dump()
    return {
        name: usual.get(str(name).lower(), {}) | {str(key).lower(): value for key, value in gait.items()}
        if isinstance(gait, dict)
        else gait
        for name, gait in changes.items()
    }
