"""One parametric quadruped: a species file becomes rigged, animated models, and a coat for each individual."""

from synthgen.animals.builtin.coat import paint_coat
from synthgen.animals.builtin.description import Species
from synthgen.animals.builtin.model import model_bytes, model_key, write_model
from synthgen.animals.builtin.random_species import load_random_species
from synthgen.animals.builtin.repertoire import repertoire_of
from synthgen.animals.builtin.species_file import builtin_species, load_species

__all__ = [
    "Species",
    "builtin_species",
    "load_random_species",
    "load_species",
    "model_bytes",
    "model_key",
    "paint_coat",
    "repertoire_of",
    "write_model",
]
