"""The kinds of text that label files are, with errors that name the file, the place and the cause."""

import csv
import io
import json
import mmap
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic_core import from_json

from synthgen.core.errors import UserError
from synthgen.core.spelling import normalise_name

MAX_FILE_BYTES = 2_000_000_000
DELIMITERS = ";\t|,"  # commas come last, because a file with semicolons may have decimal commas on every line
DECIMAL_COMMA, DECIMAL_POINT = re.compile(r"-?\d+,\d+"), re.compile(r"-?\d+\.\d+")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: a label file may hold at most {MAX_FILE_BYTES:,} bytes. Split it.")
    return path.read_bytes()


def read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return from_json(read_text(path))  # which, unlike `json`, limits nesting
    except (ValueError, TypeError) as error:
        cause = str(error).replace("recursion limit exceeded", "it is nested too deeply")
        raise UserError(f"{path}: this is not valid JSON: {cause}.") from None


def read_xml(path: Path) -> Element:
    try:
        return ElementTree.fromstring(read_bytes(path))
    except DefusedXmlException:
        raise UserError(f"{path}: XML that declares entities is not read. Remove its DOCTYPE.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise UserError(f"{path}: this is not valid XML: {error}.") from None


def read_table(path: Path) -> list[tuple[int, list[str]]]:
    """The rows of a CSV file that hold anything, each with its line number. Cells are trimmed."""
    text = read_text(path)
    lines = text[:1_000_000].splitlines()[:50]
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: this is not valid CSV: {error}.") from None
    _refuse_thousands(rows, delimiter, path)
    return [(line, row) for line, row in rows if any(row)]


def _refuse_thousands(rows: list[tuple[int, list[str]]], delimiter: str, path: Path) -> None:
    """`1,200` is a fraction only in a table that writes all of its fractions so."""
    if not any(DECIMAL_COMMA.fullmatch(cell) for _, row in rows for cell in row if "," in cell):
        return
    if delimiter == "," or any(DECIMAL_POINT.fullmatch(cell) for _, row in rows for cell in row):
        for line, cell in ((line, cell) for line, row in rows for cell in row if THOUSANDS.fullmatch(cell)):
            if "," in cell or delimiter != ",":
                raise UserError(f"{path}, line {line}: {cell} may have a thousands separator. Save it without them.")


def read_records(path: Path, columns: Sequence[str], hint: str = "") -> list[tuple[int, dict[str, str]]]:
    """The cells of each row under the one that names these columns, by their plain names."""
    rows = iter(read_table(path))
    header = next((names for _, row in rows if {*columns} <= {*(names := [*map(normalise_name, row)])}), None)
    if header is None:
        raise UserError(f"{path}: expected a row that names the columns {' and '.join(columns)}{hint}.")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UserError(f"{path}: two columns are called {repeated[0]}. Keep one.")
    records = []
    for line, row in rows:
        if any(row[len(header) :]):
            raise UserError(f"{path}, line {line}: expected {len(header)} cells, found {len(row)}.")
        cells = dict(zip_longest(header, row, fillvalue=""))
        if normalise_name(cells[columns[0]]) != columns[0]:  # the header again, where two files were joined
            records.append((line, cells))
    return records


def number(text: str | None, what: str = "a number") -> float:
    try:
        if abs(value := float((text or "").replace(",", "."))) < 1e15:  # larger ones overflow in geometry
            return value
    except ValueError:
        pass
    raise ValueError(f"expected {what}, found {(text or '')[:60]!r}")


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Makes a ValueError into the user's one line. Its message has no full stop."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{place}: {str(error).rstrip('.')}.") from None


def holds(path: Path, *words: bytes) -> bool:
    """Whether a file has all of these words, which tells its format without parsing it."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return all(
                content.find(word) >= 0 or content.find(word.decode().encode("utf-16-le")) >= 0 for word in words
            )
    except (OSError, ValueError):
        return False
