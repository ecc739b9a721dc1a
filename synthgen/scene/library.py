"""Everything that a config names, found, checked and loaded before any scene is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path

from synthgen import schema
from synthgen.animals.bake import read_prop
from synthgen.animals.bank import Body, load_all_bodies
from synthgen.assets.manifest import NOT_STATED, Asset, Kind, resolve
from synthgen.blender.process import BlenderProcess
from synthgen.config import Config
from synthgen.core.errors import UserError
from synthgen.core.files import sha256_of
from synthgen.core.skeleton import Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.scene.herds.behaviours import Activity, activities_of
from synthgen.scene.pictures import read_panorama, read_picture
from synthgen.scene.world import BIOMES_DIR
from synthgen.scene.world.biome import Biome, find_biome
from synthgen.scene.world.props import PropShape, own_shape


@dataclass(frozen=True)
class HerdStock:
    bodies: tuple[Body, ...]
    activities: tuple[tuple[Activity, ...], ...]  # per body

    @property
    def species(self) -> str:
        return self.bodies[0].baked.species


@dataclass(frozen=True)
class Library:
    herds: tuple[HerdStock, ...]
    biomes: tuple[tuple[str, Biome], ...]
    hdris: dict[str, Path]  # this and the next three are by hash
    textures: dict[str, Path]
    backdrops: dict[str, Path]
    props: dict[str, PropShape]
    assets: tuple[Asset, ...]

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.category_of, self.herds)))

    def category_of(self, herd: HerdStock) -> str:
        """A rig's `Zebra` and our `zebra` are one category, spelled as the first herd spells it."""
        return next(
            first.species for first in self.herds if normalise_name(first.species) == normalise_name(herd.species)
        )

    @property
    def skeleton(self) -> Skeleton:
        return reduce(Skeleton.extended, (herd.bodies[0].baked.skeleton for herd in self.herds))


def load_library(config: Config, source: str, blender: BlenderProcess) -> Library:
    """`source` names the config in errors."""
    assets: list[Asset] = []

    @contextmanager
    def at(place: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise UserError(f"{source}, {place}: {error}") from None

    def find(place: str, names: list[str], kind: Kind) -> dict[str, Path]:
        with at(place):
            found = [asset for name in names for asset in resolve(name, kind, list(map(Path, config.asset_folders)))]
        assets.extend(found)
        return {asset.sha256: asset.path for asset in found}

    # Names and files first: they are quick, and baking is not.
    with at("world.biomes"):
        biome_paths = [find_biome(name) for name in config.world.biomes]
        biomes = tuple((path.stem, schema.load(Biome, path)) for path in biome_paths)
    animal_paths = [
        next(iter(find(f"herds[{index}].animal", [herd.animal], "animal").values()))
        for index, herd in enumerate(config.herds)
    ]
    hdris = find("light.hdris", config.light.hdris if config.light.hdri_share else [], "hdri")
    textures = find("world.textures", config.world.textures, "texture")
    backdrops = find("world.backdrops", config.world.backdrops, "texture")
    prop_paths = find("world.props", config.world.props, "prop")
    for path in hdris.values():
        read_panorama(path)
    for path in (textures | backdrops).values():
        read_picture(path, 32)

    herds = []
    bodies_of = load_all_bodies(animal_paths, blender)
    for index, (herd, path) in enumerate(zip(config.herds, animal_paths, strict=True)):
        bodies = bodies_of[path]
        with at(f"herds[{index}].clips"):
            herds.append(HerdStock(bodies, activities_of(bodies, herd)))
        # A resumed run must notice a changed model or coat, and not only a changed rig file.
        assets[index] = replace(assets[index], sha256=bodies[0].source_sha256)
    props = {sha256: own_shape(read_prop(path, blender)) for sha256, path in prop_paths.items()}
    own_biomes = [path for path in biome_paths if path.parent != BIOMES_DIR]
    assets += [Asset(path.stem, "biome", path, sha256_of(path), NOT_STATED, NOT_STATED) for path in own_biomes]
    return Library(tuple(herds), biomes, hdris, textures, backdrops, props, tuple(dict.fromkeys(assets)))
