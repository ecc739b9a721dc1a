"""The model and rig file of a built-in body, written once into the cache."""

from functools import partial
from pathlib import Path

from synthgen.animals import builtin
from synthgen.core.cache import cached
from synthgen.core.files import cache_dir

SECTION = "bodies"


def generated_rig(species_path: Path, body: int) -> Path:
    return rig_of(builtin.load_species(species_path), body)


def rig_of(species: builtin.Species, body: int) -> Path:
    folder = cached(SECTION, builtin.model_key(species, body), partial(builtin.write_model, species, body))
    return next(folder.glob("*.yaml"))


def is_written(species: builtin.Species, body: int) -> bool:
    return (cache_dir(SECTION) / builtin.model_key(species, body)).exists()
