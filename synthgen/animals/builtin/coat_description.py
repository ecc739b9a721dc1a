"""The part of a species file that describes its coats."""

from typing import Annotated, Literal

from pydantic import Field

from synthgen.animals.builtin.fields import Colour, Factor, Line, Share, Span, added
from synthgen.schema import AnyCase, Schema

# fmt: off
Region = Literal[
    "all", "stripes", "shadow_stripes", "patches", "spots", "dapples", "belly", "top", "spine", "rump", "front",
    "legs", "socks", "hooves", "head", "muzzle", "nose", "chin", "blaze", "star", "eye_rings", "ears", "ear_tips",
    "inner_ears", "mane", "mane_tips", "tail", "horns", "halter", "tear_marks", "eye_band", "cheeks", "throat",
    "saddle", "flank_band", "rosettes", "network", "bars", "streaks", "wrinkles", "grizzle", "tusks", "ruff", "tufts",
]
# fmt: on
Part = Annotated[Literal["body", "neck", "head", "legs", "tail", "ears"], AnyCase]


class Layer(Schema):
    """Paint on a region. Each pair is a range that an individual draws from."""

    where: Annotated[Region, AnyCase]
    colour: Span[Colour]
    chance: Share = 1.0
    reach: Span[float] = (0.0, 0.0)
    soft: Annotated[float, Field(gt=0)] = 0.01
    ragged: Annotated[float, Field(ge=0)] = 0.0
    opacity: Span[Share] = (1.0, 1.0)
    spacing: Annotated[float, Field(ge=0.004, le=0.5)] | None = added(None)
    """Between the marks of a pattern, on the trunk."""
    parts: tuple[Part, ...] = added(())
    """The parts that the layer keeps to; by default, all."""


Layers = Annotated[tuple[Layer, ...], Field(max_length=40)]


class Coat(Schema):
    name: str
    share: Annotated[float, Field(ge=0)] = 1.0
    layers: Layers


class Guide(Schema):
    """The course of one stripe, seen from the side. Those between guides are interpolated."""

    number: float
    line: Line


class Stripes(Schema):
    guides: Annotated[tuple[Guide, ...], Field(min_length=2, max_length=40)]
    density: Span[Factor] = (0.9, 1.1)
    leg_rings: float = 26
    cheek: float = 13
    forehead: float = 5
    forking: Annotated[float, Field(ge=0)] = 0.5
    belly_fade: Span[float] = (0.0, 0.0)
    leg_fade: Span[float] = (0.0, 0.0)


class Fur(Schema):
    grain: Share = 0.06
    mottle: Share = 0.08
    dirt: Span[Share] = (0.0, 0.5)
    roughness: Share = 0.7
