import errno
from pathlib import Path

import pytest

from synthgen.core import files
from synthgen.core.files import atomic_write


def held_open(monkeypatch, times):
    """Windows' answer to replacing a file that is open."""
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * times, Path.replace

    def refusing(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "HOLDS_OPEN_FILES", True)
    monkeypatch.setattr(files, "WAITS_FOR_OPEN_FILE_S", (0, 0, 0))


def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    held_open(monkeypatch, times=3)
    with atomic_write(tmp_path / "counts.csv") as partial:
        partial.write_text("new")
    assert (tmp_path / "counts.csv").read_text() == "new"


def test_a_file_that_stays_open_is_named_and_kept(tmp_path, monkeypatch):
    path = tmp_path / "counts.csv"
    path.write_text("old")
    held_open(monkeypatch, times=4)
    with pytest.raises(PermissionError, match=r"open in another program.*counts\.csv"), atomic_write(path) as partial:
        partial.write_text("new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
