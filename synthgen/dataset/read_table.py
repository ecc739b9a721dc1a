"""Reading a CSV file as spreadsheets save it."""

import csv
import io
from pathlib import Path

from synthgen.core.errors import UserError


def read_table(path: Path) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line number. Cells are trimmed."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as CSV UTF-8.") from None
    lines = text.splitlines()[:50]
    # Commas come last, because files with semicolons may have decimal commas on every line.
    delimiter = max(";\t|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: this is not valid CSV: {error}.") from None
    return [(line, row) for line, row in rows if any(row)]
