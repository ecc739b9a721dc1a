"""Saving one built-in individual for other programs."""

from dataclasses import replace
from pathlib import Path

from synthgen.animals import builtin
from synthgen.animals.bake import bake
from synthgen.animals.builtin.description import Body, Species
from synthgen.animals.model_writer import WRITTEN_SUFFIXES, write_animal
from synthgen.blender.process import BlenderProcess
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.schema import suggestion

COAT_PX = 1024


def save_animal(name: str, output: Path, body: str | None = None, seed: int = 0, overwrite: bool = False) -> Body:
    """Write a built-in species, or a species file's, as .glb or .fbx. Returns the body that was written."""
    species = builtin.load_species(_species_file(name))
    names = [one.name.lower() for one in species.bodies]
    wanted = names[0] if body is None else body.strip().lower()
    if wanted not in names:
        raise UserError(f'--body: {name} has no body "{body}". {suggestion(wanted, names)}')
    if output.suffix.lower() not in WRITTEN_SUFFIXES:
        raise UserError(f"{output}: the name must end in {' or '.join(WRITTEN_SUFFIXES)}.")
    if output.exists() and not overwrite:
        raise UserError(f"{output} exists, and was left as it is. Choose another name, or add --overwrite.")

    index = names.index(wanted)
    output.parent.mkdir(parents=True, exist_ok=True)
    if output.suffix.lower() == ".glb":
        with atomic_write(output) as partial:
            partial.write_bytes(builtin.model_bytes(species, index, seed, COAT_PX))
    else:
        _write_through_blender(species, index, seed, output)
    return species.bodies[index]


def _species_file(name: str) -> Path:
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        return Path(name)
    known = builtin.builtin_species()
    if name.lower() not in known:
        raise UserError(f'"{name}" is not a built-in species or a .yaml file. {suggestion(name.lower(), known)}')
    return known[name.lower()]


def _write_through_blender(species: Species, body: int, seed: int, output: Path) -> None:
    with BlenderProcess() as blender:
        animal = bake(builtin.write_model(species, body, blender.scratch_dir), blender)
        coat = replace(animal.mesh.materials[0], texture=builtin.paint_coat(species, body, seed, COAT_PX))
        write_animal(replace(animal, mesh=replace(animal.mesh, materials=(coat,))), output, blender)
