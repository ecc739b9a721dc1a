"""The part of a species file that describes its gaits."""

from typing import Annotated

from pydantic import Field

from synthgen.animals.builtin.fields import Share
from synthgen.schema import Schema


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


class Gaits(Schema):
    walk: Gait
    trot: Gait
    gallop: Gait
