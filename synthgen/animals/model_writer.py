"""Saves a baked animal for other programs."""

from pathlib import Path

from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import save_arrays
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write

WRITTEN_SUFFIXES = (".glb", ".fbx")


def write_animal(animal: BakedAnimal, path: Path, blender: BlenderProcess, fps: float = 30) -> None:
    """A skinned model with every clip, keyed at `fps`, in metres and facing -Y. It empties Blender's scene."""
    if path.suffix.lower() not in WRITTEN_SUFFIXES:
        raise UserError(f"{path}: the name must end in {' or '.join(WRITTEN_SUFFIXES)}.")
    animal_file = blender.scratch_dir / "animal.npz"
    save_arrays(animal_file, animal)
    path.parent.mkdir(parents=True, exist_ok=True)
    written = animal_file.with_suffix(path.suffix.lower())
    blender.call("write_model.write_model", animal_file=animal_file, output=written, fps=fps)
    with atomic_write(path) as partial:
        partial.write_bytes(written.read_bytes())
