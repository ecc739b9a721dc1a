"""The kinds of value that species files are made of."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field


def _both_ends(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


T = TypeVar("T")
Length = Annotated[float, Field(ge=-2, le=2)]
Size = Annotated[float, Field(gt=0, le=2)]
Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0.3, le=3)]
Point = tuple[Length, Length]
Point3 = tuple[Length, Length, Length]
Span = Annotated[tuple[T, T], BeforeValidator(_both_ends)]
Colour = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]
Line = Annotated[tuple[Point, ...], Field(min_length=2, max_length=16)]


def added(default: Any, **limits: Any) -> Any:
    """A key that format version 1 lacked. Datasets know a species by a hash of its data, which unused keys leave be."""
    return Field(default, exclude_if=lambda value: value == default, **limits)
