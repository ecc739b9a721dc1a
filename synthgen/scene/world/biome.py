"""Biome files: what the ground looks like and what grows on it."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import ImageColor
from pydantic import AfterValidator, Field

from synthgen import schema
from synthgen.config.values import Amount, Range, Several, Share
from synthgen.core.arrays import Floats
from synthgen.core.colour import linear_from_srgb
from synthgen.core.errors import UserError
from synthgen.scene.world import BIOMES_DIR
from synthgen.scene.world.shapes import SHAPES
from synthgen.schema import AnyCase, Schema


def linear_colour(name: str) -> Floats:
    return linear_from_srgb(np.array(ImageColor.getrgb(name)[:3]) / 255)


def _colour(name: str) -> str:
    linear_colour(name)
    return name


def _shape(name: str) -> str:
    if name not in SHAPES:
        raise ValueError(f'"{name}" is not a shape. {schema.suggestion(name, SHAPES)}')
    return name


Palette = Annotated[Several[Annotated[str, AfterValidator(_colour)]], Field(min_length=1)]
Pattern = Annotated[Literal["grass", "stones", "furrows", "litter", "snow"], AnyCase]


class Growth(Schema):
    shapes: Annotated[Several[Annotated[str, AnyCase, AfterValidator(_shape)]], Field(min_length=1)]
    per_hectare: Range[Annotated[float, Field(ge=0, le=1000)]]
    scale: Range[Annotated[float, Field(gt=0, le=20)]] = (0.7, 1.3)
    patchiness: Share = 0.3
    """0 is evenly strewn; 1 is dense stands with sharp edges and empty clearings."""


class Biome(Schema):
    patterns: Annotated[Several[Pattern], Field(min_length=1)]
    soil: Palette
    green: Palette
    """The ground's cover in the green season."""
    dry: Palette
    cover: Range[Share]
    foliage: Palette = Field(["#3f5527", "#4f6030", "#35482a"])
    dry_foliage: Palette = Field(["#5c6238", "#6b6444"])
    relief_m: Range[Annotated[float, Field(ge=0, le=10)]] = (0.2, 1.0)
    hills_m: Range[Annotated[float, Field(ge=0, le=1000)]] = (0.0, 60.0)
    grass_height_m: Range[Amount] = (0.0, 0.0)
    pond_share: Share = 0.0
    tracks: Range[Annotated[int, Field(ge=0, le=100)]] = (0, 4)
    trees: Growth
    bushes: Growth
    rocks: Growth
    clutter: Growth


def find_biome(name_or_path: str) -> Path:
    if Path(name_or_path).is_absolute():
        return Path(name_or_path)
    shipped = {path.stem: path for path in sorted(BIOMES_DIR.glob("*.yaml"))}
    name = name_or_path.lower().replace(" ", "_")
    if name not in shipped:
        raise UserError(f'"{name_or_path}" is not a biome. {schema.suggestion(name, shipped)}')
    return shipped[name]
