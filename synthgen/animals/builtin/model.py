"""A built-in body as the files that an artist would hand over: a .glb and its rig file."""

from pathlib import Path

import numpy as np
import yaml

from synthgen.animals.builtin.coat import paint_coat
from synthgen.animals.builtin.description import Species
from synthgen.animals.builtin.figure import Figure, build_figure
from synthgen.animals.builtin.glb import MESH_NAME, encode_glb, written_corners
from synthgen.animals.builtin.repertoire import clips_of, repertoire_of
from synthgen.animals.builtin.surface import generator_key, surface_of
from synthgen.core.files import atomic_write, fingerprint


def model_key(species: Species, body: int) -> str:
    """A cache key for what `write_model` writes. It covers the files that a species file is `like`."""
    return fingerprint(species.model_dump_json(), repertoire_of(species).model_dump_json(), str(body), generator_key())


def _encoded(species: Species, body: int, figure: Figure, seed: int, coat_px: int) -> bytes:
    chosen = species.bodies[body]
    motions, coat = clips_of(species, body, figure), paint_coat(species, body, seed, coat_px)
    return encode_glb(surface_of(species.outline), figure, motions, coat, chosen.height, species.fur.roughness)


def model_bytes(species: Species, body: int, seed: int = 0, coat_px: int = 1024) -> bytes:
    """A .glb of one individual."""
    return _encoded(species, body, build_figure(species, body), seed, coat_px)


def write_model(species: Species, body: int, folder: Path) -> Path:
    """Write <body's name>.glb and a rig file for it, whose path is returned."""
    chosen, figure, surface = species.bodies[body], build_figure(species, body), surface_of(species.outline)
    vertices = surface.uv_vertices[written_corners(surface, figure)]
    rig = {
        "format_version": 1,
        "model": f"{chosen.name}.glb",
        "species": species.species,
        "height": chosen.height,
        "facing": "-y",
        "clips": {role: role for role in repertoire_of(species).roles},
        "keypoints": {
            name: {"indices": [int(np.argmax(vertices == vertex)) for vertex in group], "mesh": MESH_NAME}
            for name, group in figure.keypoints.items()
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder / f"{chosen.name}.glb") as partial:
        partial.write_bytes(_encoded(species, body, figure, 0, 512))
    rig_path = folder / f"{chosen.name}.yaml"
    with atomic_write(rig_path) as partial:
        partial.write_text(yaml.safe_dump(rig, sort_keys=False, default_flow_style=None), encoding="utf-8")
    return rig_path
