"""Turns a rig file's keypoints into groups of vertices."""

from pathlib import Path

import numpy as np
from scipy.optimize import nnls
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from synthgen.animals.rig_file import KeypointEntry, RigFile
from synthgen.animals.scenery import LEFT_OUT
from synthgen.blender.model import Model
from synthgen.core.arrays import Floats, Ints
from synthgen.core.errors import UserError
from synthgen.core.mesh import Mesh

# A vertex is listed once for each of these shares that it holds, so a plain mean reaches between coarse vertices.
SHARES = 48
MAX_CANDIDATES = 3000


def keypoint_groups(rig: RigFile, model: Model, rig_path: Path) -> tuple[Ints, ...]:
    edges = edge_graph(model.mesh.vertices_m, model.mesh.triangles)
    groups = []
    for name in rig.skeleton.names:
        try:
            groups.append(_group(rig.keypoints[name], model, edges, rig.model.name))
        except UserError as error:
            raise UserError(f"{rig_path}, keypoints.{name}: {error}") from None
    return tuple(groups)


def edge_graph(vertices: Floats, triangles: Ints) -> csr_array:
    """Edge lengths, each edge once."""
    pairs = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
    first, second = np.divmod(np.unique(pairs[:, 0] * len(vertices) + pairs[:, 1]), len(vertices))
    lengths = np.linalg.norm(vertices[first] - vertices[second], axis=1) + 1e-12
    return csr_array((lengths, (first.astype(np.int32), second.astype(np.int32))), shape=(len(vertices),) * 2)


def _group(entry: KeypointEntry, model: Model, edges: csr_array, model_name: str) -> Ints:
    def check(name: str, kind: str, known: list[str]) -> None:
        if name not in known:
            raise UserError(f'"{name}" is not a {kind} of {model_name}. It has: {", ".join(known) or "none"}.')

    if entry.group:
        check(entry.group, "vertex group", list(model.groups))
        return model.groups[entry.group]
    if entry.indices:
        if entry.mesh is None and len(model.parts) > 1:
            raise UserError(f'{model_name} has several meshes. Add "mesh", as one of: {", ".join(model.parts)}.')
        name = entry.mesh or next(iter(model.parts))
        check(name, "mesh", list(model.parts))
        if max(entry.indices) >= len(model.parts[name]):
            raise UserError(f'"{name}" has no vertex {max(entry.indices)}. Its last is {len(model.parts[name]) - 1}.')
        vertices = np.unique(model.parts[name][list(entry.indices)])
        if vertices.min() == LEFT_OUT:
            raise UserError(f'these vertices were left out as scenery. To keep them, add: meshes: ["{name}"]')
        return vertices
    if entry.vertices:
        return np.unique(KDTree(model.mesh.vertices_m).query(entry.vertices)[1])
    if entry.bone:
        check(entry.bone, "deforming bone", list(model.motion.bone_names))
        position = model.motion.world_from_bone[model.motion.bone_names.index(entry.bone), :3, 3]
    else:
        position = np.array(entry.near)
    low, high = model.mesh.vertices_m.min(axis=0), model.mesh.vertices_m.max(axis=0)
    if np.linalg.norm(position - position.clip(low, high)) > 0.1 * (high - low).max():
        raise UserError(
            f"{position.round(3).tolist()} is far from {model_name}. Use Blender's axes and the model's units."
        )
    if entry.count:
        return np.argsort(np.linalg.norm(model.mesh.vertices_m - position, axis=1), kind="stable")[: entry.count]
    return group_around(position, model.mesh, edges)


def group_around(position: Floats, mesh: Mesh, edges: csr_array) -> Ints:
    """The closest vertices whose mean is the position. Closeness runs along the skin, which keeps to one limb."""
    from trimesh.triangles import closest_point  # slow to import, and bakes are cached

    offsets = mesh.vertices_m - position
    distances = np.linalg.norm(offsets, axis=1)
    nearby = mesh.triangles[np.argsort(distances[mesh.triangles].min(axis=1), kind="stable")[:200]]
    with np.errstate(invalid="ignore", divide="ignore"):
        gaps = np.linalg.norm(closest_point(offsets[nearby], np.zeros((len(nearby), 3))), axis=1)
    corners = nearby[np.nanargmin(gaps)]
    along_skin = dijkstra(edges, directed=False, indices=corners, min_only=True)
    costs = np.clip(along_skin / 2, distances, 3 * distances)
    reach = max(distances[corners].max(), 0.04 * np.ptp(offsets, axis=0).max())
    candidates = np.flatnonzero(costs <= 4 * reach)
    candidates = np.union1d(candidates[:: 1 + len(candidates) // MAX_CANDIDATES], corners)
    # Least squares over shares: the mean's miss, a sum of 1, and a light pull towards close vertices.
    rows = [*(offsets[candidates].T / reach), np.full(len(candidates), 10.0), 0.03 * (costs[candidates] / reach) ** 2]
    shares = nnls(np.array(rows), np.array([0, 0, 0, 10.0, 0]))[0]
    counts = np.diff(np.round(np.cumsum(shares) / shares.sum() * SHARES), prepend=0).astype(int)
    return np.repeat(candidates, counts // np.gcd.reduce(counts))
