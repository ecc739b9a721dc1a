"""The bodies that a herd is drawn from, ready to pose, whether built in or an artist's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from synthgen import schema
from synthgen.animals import builtin
from synthgen.animals.anatomy import Anatomy, find_anatomy
from synthgen.animals.bake import bake, rig_inputs
from synthgen.animals.builtin.gait_description import plan_repertoire
from synthgen.animals.builtin_bakes import bake_ahead
from synthgen.animals.generated_rig import rig_of
from synthgen.animals.habits import Habits
from synthgen.animals.plausibility import checked
from synthgen.animals.posing import grazing_bends
from synthgen.animals.rig_file import load_rig
from synthgen.animals.strides import Strides, measure_strides
from synthgen.blender.process import BlenderProcess
from synthgen.core.animal import BakedAnimal
from synthgen.core.arrays import Pixels
from synthgen.core.cache import cached_arrays
from synthgen.core.errors import UserError
from synthgen.core.files import fingerprint
from synthgen.core.plan import Bends


@dataclass(frozen=True, eq=False)
class Body:
    name: str
    baked: BakedAnimal
    source_sha256: str  # of the species, or of the rig file with its model, clips and coats
    share: float  # how common it is in its herd
    paint: Callable[[int, int], Pixels | None]  # a coat from a seed and a size in pixels
    habits: Habits = field(default_factory=Habits)
    young: bool = False
    rejected: dict[str, str] = field(default_factory=dict)  # the fault of each clip that was left out

    @cached_property
    def anatomy(self) -> Anatomy:
        return find_anatomy(self.baked)

    @cached_property
    def mesh_file(self) -> Path:
        return cached_arrays(self.baked.mesh)

    @cached_property
    def strides(self) -> Strides:
        return measure_strides(self.baked, self.anatomy, self.grazing, self.habits.feeding)

    @cached_property
    def grazing(self) -> tuple[Bends, ...]:
        """For each clip that stands or walks, the bends that turn it into grazing."""
        baked = self.baked
        return tuple(
            grazing_bends(baked, self.anatomy, baked.chain(clip.at(0))) if clip.role in ("idle", "walk") else Bends()
            for clip in baked.clips
        )


def _keys_of(path: Path) -> set[str]:
    content = schema.read_yaml(path)
    return {str(key).strip().lower() for key in content} if isinstance(content, dict) else set()


def is_species_file(path: Path) -> bool:
    keys = _keys_of(path)
    return "model" not in keys and bool(keys & {"bodies", "like", "plan", "random_bodies"})


def load_bodies(path: Path, blender: BlenderProcess) -> tuple[Body, ...]:
    """From a rig file or a species file. Blender starts only for what is not in the cache yet."""
    return load_all_bodies([path], blender)[path]


def load_all_bodies(paths: Sequence[Path], blender: BlenderProcess) -> dict[Path, tuple[Body, ...]]:
    """Users' files come first, since they may be wrong."""
    shipped = builtin.builtin_species().values()
    distinct = sorted(dict.fromkeys(paths), key=lambda path: path in shipped)
    kinds_in = {path: _kinds_in(path) for path in distinct if is_species_file(path)}
    rigged = {path: (_rigged_body(path, blender),) for path in distinct if path not in kinds_in}
    bake_ahead(chain(*kinds_in.values()))
    return rigged | {path: _built_bodies(path.stem, kinds, blender) for path, kinds in kinds_in.items()}


def _kinds_in(path: Path) -> tuple[builtin.Species, ...]:
    return builtin.load_random_species(path) if "random_bodies" in _keys_of(path) else (builtin.load_species(path),)


def _rigged_body(path: Path, blender: BlenderProcess) -> Body:
    rig = load_rig(path)
    baked, rejected = checked(bake(path, blender), rig, path)
    habits = plan_repertoire(rig.plan).behaviour if rig.plan else Habits()
    coats = [read_coat(coat) for coat in rig.coats]
    texture = baked.mesh.materials[0].texture
    paint = partial(_one_of, coats if texture is None else [texture, *coats], {})
    return Body(path.stem, baked, fingerprint(*rig_inputs(path, blender)), 1.0, paint, habits, rejected=rejected)


def _built_bodies(name: str, kinds: Sequence[builtin.Species], blender: BlenderProcess) -> tuple[Body, ...]:
    # The hash is of the species and not of the file, which may be `like` another.
    source, bodies = fingerprint(*(species.model_dump_json() for species in kinds)), []
    for species in kinds:
        habits = builtin.repertoire_of(species).behaviour
        for index, body in enumerate(species.bodies):
            baked, paint = bake(rig_of(species, index), blender), partial(builtin.paint_coat, species, index)
            bodies.append(Body(f"{name}/{body.name}", baked, source, body.share, paint, habits, body.is_young))
    return tuple(bodies)


def read_coat(path: Path) -> Pixels:
    try:
        with Image.open(path) as image:
            return np.asarray(image.convert("RGBA"))
    except (UnidentifiedImageError, OSError) as error:
        raise UserError(f"{path}: this coat cannot be read as an image ({error}).") from None


def _one_of(coats: list[Pixels], resized: dict[tuple[int, int], Pixels], seed: int, size_px: int) -> Pixels | None:
    """One of an artist's coats, filtered down to the size at which it is seen."""
    if not coats:
        return None
    index = seed % len(coats)
    if (index, size_px) not in resized:
        coat = coats[index]
        size = min(coat.shape[1], 2 * size_px), min(coat.shape[0], 2 * size_px)
        resized[index, size_px] = np.asarray(cv2.resize(coat, size, interpolation=cv2.INTER_AREA), np.uint8)
    return resized[index, size_px]
