"""Other tools' formats, each with its reader and its writer."""

from pathlib import Path

from synthgen.dataset.bridge import typed
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.read_data import load_data


def read_data(path: Path, keypoint_map: Path | None = None, split: str | None = None) -> LabelledData:
    """Whatever a command takes as DATA. Where it has the split that is asked for, only that; otherwise all of it."""
    return typed(load_data(path, keypoint_map, split))
