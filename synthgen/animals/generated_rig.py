"""The model and rig file of a built-in body, written once into the cache."""

import tempfile
from contextlib import suppress
from pathlib import Path

from synthgen.animals import builtin
from synthgen.core.files import cache_dir


def generated_rig(species_path: Path, body: int) -> Path:
    species = builtin.load_species(species_path)
    folder = cache_dir("bodies") / builtin.model_key(species, body)
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            made = Path(scratch, "body")
            builtin.write_model(species, body, made)
            with suppress(OSError):  # another process got there first
                made.rename(folder)
    return next(folder.glob("*.yaml"))
