"""The parts that only some animals have, and the measurements that a field guide gives."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from synthgen.animals.builtin.fields import Colour, Length, Line, Point, Point3, Share, Size
from synthgen.schema import AnyCase, Schema

Metres = Annotated[float, Field(gt=0, le=12)]
# x, z and radius, from the root.
SidePath = Annotated[tuple[tuple[Length, Length, Size], ...], Field(min_length=3, max_length=16)]


class Hump(Schema):
    at: Share
    """The share of the way from the croup to the withers."""
    height: Annotated[float, Field(gt=0, le=0.5)]
    length: Size


class Ruff(Schema):
    """A lion's mane, from the face to the shoulders."""

    length: Annotated[float, Field(gt=0, le=0.5)]


class Tuft(Schema):
    """A row of long hair on the midline: a beard, a throat fringe or a crest of bristles."""

    part: Annotated[Literal["head", "neck", "trunk"], AnyCase]
    edge: Annotated[Literal["top", "bottom"], AnyCase]
    along: Point
    """Its two ends, as in the first column of that part's sections."""
    length: Annotated[float, Field(gt=0, le=0.5)]


class Pelt(Schema):
    """Hair that is deep enough to change the outline."""

    kind: Annotated[Literal["wool", "shaggy"], AnyCase]
    depth: Annotated[float, Field(gt=0, le=0.06)]


class FaceMark(Schema):
    """A painted stroke on both sides of the face, as seen from the tip of the nose: y and z in head lengths."""

    line: Line
    width: Annotated[float, Field(gt=0, le=0.5)]
    colour: Colour
    opacity: Share = 1.0
    soft: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    from_x: Length = 0.5
    """Nothing nearer the poll is painted."""


class EarPose(Schema):
    at: Point3 | None = None
    pointing: Point3
    opening: Point3

    @staticmethod
    def check(pointing: Point3, opening: Point3) -> None:
        if not np.cross(pointing, opening).any():
            raise ValueError("`pointing` and `opening` must be two different directions.")

    @model_validator(mode="after")
    def _has_a_frame(self) -> Self:
        self.check(self.pointing, self.opening)
        return self


class Measurements(Schema):
    """Of the species' first body."""

    length: Metres | None = None
    """Head and body: from the nose over the crown and the back to the root of the tail."""
    tail: Metres | None = None
    ear: Metres | None = None
    horn: Metres | None = None
    """Along the curve of the first beam."""
    weight_kg: Annotated[float, Field(gt=0, le=20_000)] | None = None
