"""The mesh that all bodies of a species share, with its UV atlas and what each vertex belongs to."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version

import numpy as np
import xatlas
from scipy.special import softmax

from synthgen.animals.builtin import shape
from synthgen.animals.builtin.description import Outline, Proportions
from synthgen.animals.builtin.trimmings import trimmings
from synthgen.animals.builtin.tubes import KINDS
from synthgen.core.arrays import Floats, Ints, load_arrays, save_arrays
from synthgen.core.cache import cached
from synthgen.core.errors import UserError
from synthgen.core.files import code_hash, fingerprint
from synthgen.core.mesh import face_normals

MAX_TRIANGLES = 8000
MIN_SKIN_TRIANGLES = 1500
SURFACE_MODULES = ("surface", "shape", "trimmings", "hair", "tubes")


@dataclass(frozen=True)
class Surface:
    points: Floats  # (V, 3) in withers heights; the skin comes first, then the trimmings
    normals: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    kinds: Ints  # (V,) into KINDS
    parts: Floats  # (V, 5): shares of shape.PARTS
    along: Floats  # (V,), as in Trimming
    across: Floats  # (V,), as in Trimming
    roots: Floats  # (V, 3): the skin that each vertex moves with
    openness: Floats  # (V,): 1 in the open, less in creases and between the legs
    uv_vertices: Ints  # (U,): the vertex of each corner of the atlas
    uv_triangles: Ints  # (T, 3) into the corners
    uvs: Floats  # (U, 2), with v running down the image
    landmarks: Floats  # (2, 3): the left eye and nostril, on the skin

    def of_kind(self, *kinds: str) -> Floats:
        return np.isin(self.kinds, [KINDS.index(kind) for kind in kinds]).astype(np.float32)


def vertex_normals(points: Floats, triangles: Ints) -> Floats:
    sums = np.zeros_like(points)
    np.add.at(sums, triangles, face_normals(points, triangles)[:, None])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-30)


def _openness(volume: shape.Volume, points: Floats, normals: Floats) -> Floats:
    steps = (0.015, 0.035, 0.07)
    clear = [np.clip(volume.at(points + normals * step) / step, 0, 1) for step in steps]
    return np.mean(clear, axis=0)


@cache
def generator_key(modules: tuple[str, ...] = ("*",)) -> str:
    """Changes with the code that makes bodies, and with the libraries that decide their triangles and atlas."""
    libraries = (f"{name} {version(name)}" for name in ("fast-simplification", "scikit-image", "xatlas"))
    return fingerprint(code_hash(tuple(f"animals/builtin/{module}.py" for module in modules)), *libraries)


@lru_cache(maxsize=16)
def surface_of(outline: Outline) -> Surface:
    """Kept on disk, because every render worker paints coats for it."""
    name = f"{fingerprint(outline.model_dump_json(), generator_key(SURFACE_MODULES))}.npz"
    return load_arrays(cached("surfaces", name, lambda path: save_arrays(path, build_surface(outline))), Surface)


def build_surface(outline: Outline) -> Surface:
    pieces = trimmings(outline, Proportions())
    skin_budget = MAX_TRIANGLES - sum(len(piece.triangles) for piece in pieces)
    if skin_budget < MIN_SKIN_TRIANGLES:
        raise UserError(
            f"outline: horns and hair take {MAX_TRIANGLES - skin_budget:,} of the {MAX_TRIANGLES:,} triangles, and "
            "leave too few for the skin. Give fewer horns, or fewer rows for each."
        )
    volume = shape.sculpt(outline)
    skin, skin_triangles = shape.mesh_skin(outline, volume, skin_budget)
    blank = np.zeros(len(skin))
    columns: list[tuple[np.ndarray, ...]] = [(skin, skin_triangles, blank, blank, blank, skin)]
    count = len(skin)
    for piece in pieces:
        grid = piece.rings.shape[:2]
        labels = (
            np.broadcast_to(value, grid).ravel() for value in (KINDS.index(piece.kind), piece.along, piece.across)
        )
        columns.append((piece.rings.reshape(-1, 3), piece.triangles + count, *labels, piece.moves_with))
        count += grid[0] * grid[1]
    points, triangles, kinds, along, across, roots = (np.concatenate(column) for column in zip(*columns, strict=True))
    normals = vertex_normals(points, triangles)

    distances = [
        shape.part_distance(outline, part, roots[:, 0], np.abs(roots[:, 1]), roots[:, 2]) for part in shape.PARTS
    ]
    parts = softmax(-np.stack(distances, axis=1) / 0.012, axis=1)
    for kind, part in (("ear", "head"), ("horn", "head"), ("tusk", "head"), ("forelock", "head"), ("tail", "trunk")):
        parts[kinds == KINDS.index(kind)] = np.eye(5)[shape.PARTS.index(part)]

    atlas = xatlas.Atlas()
    atlas.add_mesh(shape.magnified(outline, points, 1.7, 1.15).astype(np.float32), triangles.astype(np.uint32))
    packing = xatlas.PackOptions()
    packing.resolution, packing.padding = 256, 1
    atlas.generate(pack_options=packing)
    uv_vertices, uv_triangles, uvs = atlas[0]

    head = outline.head
    return Surface(
        points=points,
        normals=normals,
        triangles=triangles,
        kinds=kinds.astype(int),
        parts=parts,
        along=along,
        across=across,
        roots=roots,
        openness=np.where(kinds == 0, _openness(volume, points, normals), 1),
        uv_vertices=uv_vertices.astype(int),
        uv_triangles=uv_triangles.astype(int),
        uvs=uvs,
        landmarks=volume.nearest_skin(np.array([shape.from_head(head, at) for at in (head.eye, head.nostril)])),
    )
