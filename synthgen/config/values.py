"""The kinds of value that a config's keys take."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field


def _pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ordered(pair: tuple[Any, Any]) -> tuple[Any, Any]:
    if pair[0] > pair[1]:
        raise ValueError(f"a range is [lowest, highest], found {list(pair)}.")
    return pair


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def as_weights(value: Any) -> Any:
    names = _listed(value)
    return {str(name): 1 for name in names} if isinstance(names, list) else value


T = TypeVar("T")
Range = Annotated[tuple[T, T], BeforeValidator(_pair), AfterValidator(_ordered)]
Several = Annotated[list[T], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, le=100_000)]
Amount = Annotated[float, Field(ge=0, le=100)]
Count = Annotated[int, Field(ge=0, le=20_000)]
