"""Prop meshes as files that workers keep loaded, and the room that placed props take up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Bools, Floats, load_arrays, save_arrays
from synthgen.core.cache import cached, cached_arrays
from synthgen.core.files import code_hash, fingerprint
from synthgen.core.mesh import Mesh
from synthgen.core.plan import Prop
from synthgen.scene.world.shapes import SHAPES
from synthgen.scene.world.terrain import Terrain

VARIANTS = 3
LAYERS = 16
SHAPE_CODE = ("core/draws.py", *(f"scene/world/{name}.py" for name in ("parts", "plants", "shapes", "structures")))


@dataclass(frozen=True)
class PropShape:
    mesh_file: Path
    height_m: float
    radii_m: Floats  # (LAYERS,) its reach from its own axis, layer by layer from the ground up


def _measured(mesh: Mesh, mesh_file: Path) -> PropShape:
    corners_m = mesh.vertices_m[mesh.triangles]
    height_m = max(float(corners_m[..., 2].max()), 0.01)
    layers = (corners_m[..., 2] / height_m * LAYERS).clip(0, LAYERS - 1).astype(int)
    spanned = (layers.min(axis=1)[:, None] <= np.arange(LAYERS)) & (np.arange(LAYERS) <= layers.max(axis=1)[:, None])
    reach_m = np.linalg.norm(corners_m[..., :2], axis=-1).max(axis=1)
    return PropShape(mesh_file, height_m, (spanned * reach_m[:, None]).max(axis=0))


def own_shape(mesh: Mesh) -> PropShape:
    return _measured(mesh, cached_arrays(mesh))


@cache
def generated_shape(key: str) -> PropShape:
    """For a key such as "acacia/2"."""
    name, variant = key.split("/")

    def make(path: Path) -> None:
        save_arrays(path, SHAPES[name](np.random.default_rng(int(variant))))

    path = cached("props", f"{fingerprint(code_hash(SHAPE_CODE), key)}.npz", make)
    return _measured(load_arrays(path, Mesh), path)


def placed_prop(shape: str, position_m: Floats, yaw_rad: float, scale: float) -> Prop:
    """Rounded, since a plan holds thousands."""
    x_m, y_m = position_m[:2].round(2).tolist()
    return Prop(shape, (x_m, y_m), round(float(yaw_rad), 2), round(float(scale), 2))


def shape_of(key: str, own: Mapping[str, PropShape]) -> PropShape:
    return own[key] if key in own else generated_shape(key)


@dataclass(frozen=True)
class Obstacles:
    """Placed props, each as a stack of discs."""

    bases_m: Floats  # (N, 3)
    heights_m: Floats  # (N,)
    radii_m: Floats  # (N, LAYERS)

    def footprints_m(self, up_to_m: float) -> Floats:
        """The radius that something of this height must keep clear of."""
        return (self.radii_m * (self.heights_m[:, None] * np.arange(LAYERS) / LAYERS < up_to_m)).max(axis=1)

    def contain(self, points_m: Floats, margin_m: float = 0.0) -> Bools:
        """For each of (P, 3) points, whether it is in a prop."""
        distances_m = np.linalg.norm(points_m[:, None, :2] - self.bases_m[:, :2], axis=-1)
        point, prop = np.nonzero(distances_m < self.radii_m.max(axis=1) + margin_m)
        above_m = (points_m[point, 2] - self.bases_m[prop, 2])[:, None]
        layer_m = self.heights_m[prop, None] / LAYERS
        level = np.abs(above_m - (np.arange(LAYERS) + 0.5) * layer_m) <= layer_m / 2 + margin_m
        inside = (level & (distances_m[point, prop, None] < self.radii_m[prop] + margin_m)).any(axis=1)
        return np.isin(np.arange(len(points_m)), point[inside])


def obstacles_of(props: Sequence[Prop], own: Mapping[str, PropShape], terrain: Terrain) -> Obstacles:
    found = [shape_of(prop.shape, own) for prop in props]
    scales = np.array([prop.scale for prop in props])
    return Obstacles(
        terrain.surface(np.reshape([prop.position_m for prop in props], (-1, 2))),
        scales * [shape.height_m for shape in found],
        scales[:, None] * np.reshape([shape.radii_m for shape in found], (-1, LAYERS)),
    )
