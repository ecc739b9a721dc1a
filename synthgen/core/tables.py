"""Writing CSV files in which users' text stays text."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

WriteRow = Callable[[Iterable[object]], object]


@contextmanager
def csv_writer(path: Path) -> Iterator[WriteRow]:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        yield lambda row: writer.writerow(map(escape_formula, row))


def escape_formula(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
