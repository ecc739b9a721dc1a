"""A pandas table in an HDF5 file. pandas itself would unpickle parts of it, and so run whatever code they hold."""

import io
import pickle
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError

MAX_ARRAY_BYTES = 500_000_000

Keys = list[tuple[str, ...]]


class _PlainUnpickler(pickle.Unpickler):
    """Lists, tuples and text only: whatever could run code has to be looked up here."""

    def find_class(self, module: str, name: str) -> Any:
        raise ValueError("it holds Python objects, which are never loaded")


def read_frame(path: Path) -> tuple[Keys, Keys, Floats]:
    """The row keys, the column keys and the numbers of the file's first table, in either of pandas' layouts."""
    try:
        with h5py.File(path, "r") as file:
            group = _member(file, next(iter(file)))
            rows, columns, blocks = _appendable(group) if "table" in group else _fixed(group)
            by_column = {key: values for keys, block in blocks for key, values in zip(keys, block.T, strict=True)}
            return (
                rows,
                columns,
                np.array([by_column[key] for key in columns], float).reshape(len(columns), len(rows)).T,
            )
    except Exception as error:  # h5py and pickle raise every kind for a damaged file
        cause = f": {error}" if type(error) is ValueError else ""
        raise UserError(f"{path}: this cannot be read as a table of labels{cause}.") from None


def _fixed(group: h5py.Group) -> tuple[Keys, Keys, list[tuple[Keys, Floats]]]:
    blocks = [
        (_keys(group, f"block{number}_items"), _array(group, f"block{number}_values"))
        for number in range(int(group.attrs["nblocks"]))
    ]
    return _keys(group, "axis1"), _keys(group, "axis0"), blocks


def _appendable(group: h5py.Group) -> tuple[Keys, Keys, list[tuple[Keys, Floats]]]:
    table = _array(group, "table")
    blocks = [
        (_unpickled(group["table"].attrs[f"{name}_kind"]), table[name])
        for name in table.dtype.names
        if name.startswith("values_block")
    ]
    rows: Keys = [(_text(name),) for name in table["index"]]
    return rows, _unpickled(group.attrs["non_index_axes"])[0][1], blocks


def _keys(group: h5py.Group, axis: str) -> Keys:
    if axis in group:
        return [(_text(name),) for name in _array(group, axis)]
    levels = [
        _array(group, f"{axis}_level{level}")[_array(group, f"{axis}_label{level}")]
        for level in range(int(group.attrs[f"{axis}_nlevels"]))
    ]
    return [tuple(map(_text, key)) for key in zip(*levels, strict=True)]


def _member(group: h5py.Group, name: str) -> Any:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"{name} is missing, or is a link")
    return group[name]


def _array(group: h5py.Group, name: str) -> Any:
    array = _member(group, name)
    if array.dtype.hasobject:
        raise ValueError("it holds Python objects, which are never loaded")
    if array.external or array.is_virtual or array.nbytes > MAX_ARRAY_BYTES:
        raise ValueError(f"{name} lies in another file, or has over {MAX_ARRAY_BYTES:,} bytes")
    return array[()]


def _unpickled(content: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(content), encoding="utf-8").load()


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
