"""A species file: the plan, outline, bodies and coats of one kind of animal.

Lengths are shares of the height at the withers, with x forward, y to the animal's left and z up.
"""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from synthgen import schema
from synthgen.animals.builtin.coat_description import Coat, Fur, Layers, Stripes
from synthgen.animals.builtin.fields import Colour, Factor, Length, Line, Point, Point3, Share, Size, T, added
from synthgen.animals.builtin.gait_description import Gaits, PlanName, over_plan_gaits
from synthgen.animals.builtin.part_description import EarPose, FaceMark, Hump, Measurements, Pelt, Ruff, SidePath, Tuft
from synthgen.schema import AnyCase, Schema

YOUNG_NAMES = ("calf", "foal", "lamb", "cub", "fawn", "kid", "piglet", "pup", "kitten")


def _ordered(rows: Any) -> Any:
    if any(after[0] <= before[0] for before, after in pairwise(rows)):
        raise ValueError("the first number must rise from each row to the next.")
    return rows


def _solid(rows: Any) -> Any:
    if any(row[1] <= row[2] for row in rows):
        raise ValueError("in each row the second number (top or front) must exceed the third (bottom or back).")
    return rows


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w -]{0,39}", name):
        raise ValueError(f'"{name}" becomes a file name. Use up to 40 letters, digits, spaces, "_" and "-".')
    return name


Rows = Annotated[tuple[T, ...], Field(min_length=2, max_length=64), AfterValidator(_ordered)]
# Along the part, top, bottom, half-width, and how much wider the top is than the bottom.
Sections = Annotated[
    Rows[tuple[Length, Length, Length, Size, Annotated[float, Field(gt=-1, lt=1)]]], AfterValidator(_solid)
]
# Height, front, back, half-width, and distance from the midline.
LegSections = Annotated[Rows[tuple[Length, Length, Length, Size, Size]], AfterValidator(_solid)]


class Mass(Schema):
    """An ellipsoid of muscle or bone, on both sides."""

    at: Point3
    radii: tuple[Size, Size, Size]
    blend: Size = 0.03
    hollow: bool = False


class Groove(Schema):
    """A crease between muscles, as seen from the side. It is carved and shaded."""

    line: Line
    width: Annotated[float, Field(gt=0, le=0.2)]
    depth: Annotated[float, Field(ge=-0.05, le=0.05)]


class Neck(Schema):
    start: Point
    end: Point
    sections: Sections
    sag: Annotated[float, Field(ge=-0.5, le=0.5)] = added(0.0)
    """How far the middle of the axis dips."""

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end[0] <= self.start[0]:
            raise ValueError("`end` must be ahead of `start`.")
        return self


class Head(Schema):
    """All but `poll` and `length` is in head lengths: x down the face, z out of the forehead."""

    poll: Point
    length: Annotated[float, Field(ge=0.1, le=1)]
    pitch_deg: float
    sections: Sections
    masses: tuple[Mass, ...] = ()
    grooves: tuple[Groove, ...] = ()
    eye: Point3
    eye_size: Size
    iris: Colour = "#24140c"
    nostril: Point3
    nostril_size: Size
    mouth: Line
    marks: Annotated[tuple[FaceMark, ...], Field(max_length=24)] = added(())


class LegOutline(Schema):
    sections: LegSections
    joints: tuple[Point, ...]


class Ears(Schema):
    """In head lengths, but pointing and opening in the body's axes."""

    at: Point3
    length: Size
    width: Size
    pointing: Point3
    opening: Point3
    roundness: Share = 0.3
    flat: bool = added(False)
    """A fan like an elephant's, whose `width` runs from its top to its lobe."""

    @model_validator(mode="after")
    def _has_a_frame(self) -> Self:
        EarPose.check(self.pointing, self.opening)
        return self


class Fringe(Schema):
    length: Size
    hanging: bool = False
    forelock: Share = 0.0


class Tail(Schema):
    path: SidePath
    hair_from: Share = 1.0
    bush: Annotated[float, Field(ge=0, le=0.3)] = added(0.0)
    """The depth of the fur round a bushy tail."""


Reach = Annotated[float, Field(ge=-6, le=6)]
Tine = Annotated[tuple[tuple[Reach, Reach, Reach, Size], ...], Field(min_length=2, max_length=16)]


class Outline(Schema):
    trunk: Sections
    neck: Neck
    head: Head
    front_leg: LegOutline
    back_leg: LegOutline
    withers_x: Length
    croup_x: Length
    hoof_height: Share
    feet: Annotated[Literal["hooves", "cloven", "paws"], AnyCase] = "hooves"
    masses: tuple[Mass, ...] = ()
    grooves: tuple[Groove, ...] = ()
    ears: Ears
    tail: Tail
    mane: Fringe | None = None
    skirt: Share = 0.0
    """The length of the hair that hangs from the flanks."""
    horns: Annotated[tuple[Tine, ...], Field(max_length=12)] = ()
    """Each beam or tine as x, y, z and radius: head lengths from the poll, in the body's axes."""
    nose_horns: Annotated[tuple[Tine, ...], Field(max_length=3)] = added(())
    """On the midline. These and `tusks` are in the head's axes, so they turn with its pitch."""
    tusks: Annotated[tuple[Tine, ...], Field(max_length=2)] = added(())
    proboscis: SidePath | None = added(None)
    """An elephant's trunk, from inside the head."""
    humps: Annotated[tuple[Hump, ...], Field(max_length=3)] = added(())
    ruff: Ruff | None = added(None)
    tufts: Annotated[tuple[Tuft, ...], Field(max_length=4)] = added(())
    pelt: Pelt | None = added(None)
    folds: Annotated[float, Field(ge=0, le=0.03)] = added(0.0)
    """The depth of the folds of skin at the neck, shoulder, flank and elbow."""

    @model_validator(mode="after")
    def _legs_have_their_joints(self) -> Self:
        if (len(self.front_leg.joints), len(self.back_leg.joints)) != (6, 5):
            raise ValueError("front_leg needs 6 joints, from the shoulder blade down, and back_leg 5, from the hip.")
        if any((np.diff(np.array(leg.joints)[:, 1], append=0) >= 0).any() for leg in (self.front_leg, self.back_leg)):
            raise ValueError("each joint of a leg must be lower than the one before, and above the ground.")
        return self


FactorOrNone = Annotated[float, Field(ge=0, le=3)]


class Proportions(Schema):
    """Factors on the outline."""

    length: Factor = 1.0
    width: Factor = 1.0
    belly: Factor = 1.0
    leg_length: Factor = 1.0
    leg_thickness: Factor = 1.0
    neck_length: Factor = 1.0
    neck_thickness: Factor = 1.0
    head: Factor = 1.0
    muzzle: Factor = 1.0
    ears: Factor = 1.0
    tail: Factor = 1.0
    mane: Factor = 1.0
    horns: FactorOrNone = 1.0
    tusks: FactorOrNone = added(1.0)
    ruff: FactorOrNone = added(1.0)
    tufts: FactorOrNone = added(1.0)

    def times(self, other: "Proportions") -> "Proportions":
        return Proportions.model_construct(**{name: value * getattr(other, name) for name, value in self})


class BodyType(Schema):
    name: Annotated[str, AfterValidator(_file_name)]
    share: Annotated[float, Field(gt=0)] = 1.0
    height: Annotated[float, Field(ge=0.05, le=6)]
    """Metres to the withers."""
    proportions: Proportions = Proportions()
    mane_side: Annotated[Literal["left", "right"], AnyCase] = "left"
    coats: tuple[str, ...] = ()
    """The coats that this body wears; by default, all with a share above 0."""
    kind: Annotated[Literal["female", "male", "young"], AnyCase] = added("female")
    ears: EarPose | None = added(None)
    tail: SidePath | None = added(None)
    """This and `ears` replace the outline's, for a breed that carries them differently."""

    @property
    def is_young(self) -> bool:
        return self.kind == "young" or self.name.lower() in YOUNG_NAMES


class Species(Schema):
    species: Annotated[str, Field(min_length=1)]
    outline: Outline
    proportions: Proportions = Proportions()
    measurements: Measurements | None = added(None)
    males: Proportions | None = added(None)
    young: Proportions | None = added(None)
    """This and `males` are further factors for the bodies of that `kind`."""
    bodies: Annotated[tuple[BodyType, ...], Field(min_length=1, max_length=12)]
    coats: Annotated[tuple[Coat, ...], Field(min_length=1)]
    markings: Layers = ()
    """Painted over every coat."""
    stripes: Stripes | None = None
    fur: Fur = Fur()
    plan: PlanName | None = added(None)
    gaits: Gaits | None = added(None)
    """Those that differ from the plan's."""

    @field_validator("gaits", mode="before")
    @classmethod
    def _over_the_plans(cls, gaits: Any, info: ValidationInfo) -> Any:
        return over_plan_gaits(gaits, info.data.get("plan"))

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len({body.name.lower() for body in self.bodies}) < len(self.bodies):
            raise ValueError("two bodies share a name. Rename one.")
        names = [coat.name for coat in self.coats]
        for body in self.bodies:
            for name in body.coats:
                if name not in names:
                    raise ValueError(
                        f'the body "{body.name}" wears no known coat "{name}". {schema.suggestion(name, names)}'
                    )
            if not body.coats and not any(coat.share for coat in self.coats):
                raise ValueError(f'the body "{body.name}" has no coat. Give one a share above 0.')
        layers = [*self.markings, *(layer for coat in self.coats for layer in coat.layers)]
        if self.stripes is None and any(layer.where.endswith("stripes") for layer in layers):
            raise ValueError("a coat paints stripes, but `stripes` is missing.")
        return self
