"""Array aliases, unit vectors, and saving nested frozen dataclasses of arrays without pickle."""

import dataclasses
import json
import typing
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from synthgen.core.files import atomic_write

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

T = TypeVar("T")


def normalised(vectors: Floats) -> Floats:
    """Of unit length along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def to_plain(value: Any, arrays: dict[str, Any] | None = None) -> Any:
    """JSON-ready data. Arrays become lists or, given `arrays`, names of entries added to it."""
    if type(value) in (float, int, str):  # nearly all of a plan, and the other tests are slow
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: to_plain(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item, arrays) for item in value]
    if isinstance(value, np.ndarray) and arrays is not None:
        name = f"array{len(arrays)}"
        arrays[name] = value
        return name
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def from_plain(kind: Any, plain: Any, arrays: dict[str, Any] | None = None) -> Any:
    """The inverse of `to_plain`, guided by the type annotations of `kind`."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if plain is None:
        return None
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(**{name: from_plain(hints[name], item, arrays) for name, item in plain.items()})
    if origin in (UnionType, typing.Union):
        return from_plain(arguments[0], plain, arrays)
    if origin is dict:
        return {key: from_plain(arguments[1], item, arrays) for key, item in plain.items()}
    if origin in (list, tuple):
        return origin(from_plain(arguments[0], item, arrays) for item in plain)
    if "ndarray" in str(kind).lower():
        return np.array(plain) if arrays is None else arrays[plain]
    return plain


def save_arrays(path: Path, value: Any) -> None:
    """Write a dataclass to an .npz file. Its tuples hold one type, and its unions are `X | None`."""
    arrays: dict[str, Any] = {}
    tree = json.dumps(to_plain(value, arrays))
    with atomic_write(path) as partial:
        np.savez(partial, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)


def load_arrays(path: Path, kind: type[T]) -> T:
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    return from_plain(kind, json.loads(arrays["tree"].tobytes()), arrays)
