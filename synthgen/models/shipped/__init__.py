"""The run that comes with synthgen, which `tools/make_quadruped.py` makes. This imports no torch."""

from pathlib import Path

from synthgen.models.card import CARD_FILE

SHIPPED_NAME = "quadruped"
SHIPPED_FOLDER = Path(__file__).parent / SHIPPED_NAME


def run_folder(name: Path | str) -> Path:
    """A run of the user's own that has the shipped run's name comes first."""
    folder = Path(name)
    return SHIPPED_FOLDER if str(folder).lower() == SHIPPED_NAME and not (folder / CARD_FILE).exists() else folder
