"""Saving one built-in individual for other programs, and drawing it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from synthgen.animals import builtin
from synthgen.animals.bake import bake
from synthgen.animals.builtin.description import BodyType, Species
from synthgen.animals.builtin.preview import preview_sheet
from synthgen.animals.model_writer import write_animal
from synthgen.blender.process import BlenderProcess
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.output import refuse_existing
from synthgen.schema import suggestion

COAT_PX = 1024


def save_animal(
    name: str, outputs: Sequence[Path], body: str | None = None, seed: int = 0, overwrite: bool = False
) -> BodyType:
    """Write a built-in species, or a species file's, as models and preview sheets. Returns the chosen body."""
    species = builtin.load_species(_species_file(name))
    names = [member.name.lower() for member in species.bodies]
    wanted = names[0] if body is None else body.strip().lower()
    if wanted not in names:
        raise UserError(f'--body: {name} has no body "{body}". {suggestion(wanted, names)}')
    for output in outputs:
        if output.suffix.lower() not in WRITERS:
            raise UserError(f"{output}: the name must end in .glb or .fbx for a model, or .png or .jpg for a preview.")
    refuse_existing(outputs, overwrite)

    index = names.index(wanted)
    for output in outputs:
        output.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[output.suffix.lower()](species, index, seed, output)
    return species.bodies[index]


def _species_file(name: str) -> Path:
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        return Path(name)
    known = builtin.builtin_species()
    if name.lower() not in known:
        raise UserError(f'"{name}" is not a built-in species or a .yaml file. {suggestion(name.lower(), known)}')
    return known[name.lower()]


def _write_sheet(species: Species, body: int, seed: int, output: Path) -> None:
    sheet = preview_sheet(species, body, seed)
    with atomic_write(output) as partial:
        sheet.save(partial)


def _write_glb(species: Species, body: int, seed: int, output: Path) -> None:
    with atomic_write(output) as partial:
        partial.write_bytes(builtin.model_bytes(species, body, seed, COAT_PX))


def _write_through_blender(species: Species, body: int, seed: int, output: Path) -> None:
    with BlenderProcess() as blender:
        animal = bake(builtin.write_model(species, body, blender.scratch_dir), blender)
        coat = replace(animal.mesh.materials[0], texture=builtin.paint_coat(species, body, seed, COAT_PX))
        write_animal(replace(animal, mesh=replace(animal.mesh, materials=(coat,))), output, blender)


WRITERS = {".glb": _write_glb, ".fbx": _write_through_blender, ".png": _write_sheet, ".jpg": _write_sheet}
