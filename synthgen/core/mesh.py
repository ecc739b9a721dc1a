"""Triangle meshes and their materials, as arrays."""

from dataclasses import dataclass

from synthgen.core.arrays import Floats, Ints, Pixels


@dataclass(frozen=True)
class Material:
    """The surface colour is `colour` x `texture` x the mesh's corner colours."""

    name: str
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear
    texture: Pixels | None = None  # (H, W, 4) sRGB and alpha; row 0 is the top, where v = 1
    cutout: bool = False  # whether the texture's alpha cuts holes, as in leaves and manes
    roughness: float = 0.8


@dataclass(frozen=True)
class Mesh:
    vertices_m: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    materials: tuple[Material, ...]
    material_indices: Ints | None = None  # (T,); all 0 if absent
    uvs: Floats | None = None  # (T, 3, 2)
    colours: Floats | None = None  # (T, 3, 3) linear, per corner
    smooth: bool = True
