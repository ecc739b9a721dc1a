"""Takes floors, plinths and helper shapes out of a model. They are known by where they lie and what moves them."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from synthgen.animals.dots import spread_dots
from synthgen.blender.model import Model, with_main_material_first
from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.mesh import Mesh, face_areas

LEFT_OUT = -1  # in Model.parts, for a vertex of scenery that shared its mesh with the animal
# As shares of the animal's size:
MAX_GAP = 0.08  # from the skin to a loose part, such as an eye or a mane
MIN_FLOOR = 0.25


def without_scenery(model: Model) -> Model:
    """`left_out` names what was taken."""
    groups = _loose_groups(model)
    if (groups < 0).all() or (groups >= 0).all():
        return model
    body = _surface_points(model, groups < 0)
    tree, low, high = KDTree(body), body.min(axis=0), body.max(axis=0)
    size = (high - low).max()
    carries_limbs = np.isin(np.arange(len(model.motion.parents)), model.motion.parents)
    scenery = np.zeros(len(groups), bool)
    for group in np.unique(groups[groups >= 0]):
        own = groups == group
        points = _surface_points(model, own)
        extent = np.ptp(points, axis=0).max() / size
        # Under the feet, or beside the animal.
        outside = (np.abs(points.mean(axis=0) - (low + high) / 2) > 0.48 * (high - low)).any()
        gaps = tree.query(points[:: len(points) // 500 + 1])[0] / size
        bone = model.weights[own][0].argmax()
        # An animal built of rigid pieces has its trunk on the root, and far from its other skin.
        trunk = carries_limbs[bone] and not outside and extent < 1.2
        appendage = not carries_limbs[bone] and model.motion.parents[bone] >= 0 and gaps.min() < 0.02 and extent < 0.6
        if not (trunk or appendage):
            scenery[own] = (outside and extent > MIN_FLOOR) or np.median(gaps) > MAX_GAP
    return _without(model, scenery) if scenery.any() else model


def _loose_groups(model: Model) -> Ints:
    """A number for the separate pieces of each mesh that one root alone carries; -1 for the vertices of others."""
    count, triangles = len(model.weights), model.mesh.triangles
    links = coo_array((np.ones(2 * len(triangles)), (triangles[:, :2].ravel(), triangles[:, 1:].ravel())), (count,) * 2)
    pieces = connected_components(links, directed=False)[1]
    bones = model.weights.argmax(axis=1)
    bone_of_piece = bones[np.unique(pieces, return_index=True)[1]]
    bending = np.bincount(pieces, model.weights[np.arange(count), bone_of_piece[pieces]] < 0.99)[pieces] > 0
    # A root is a bone with no skin above it.
    skinned, roots = np.isin(np.arange(model.weights.shape[1]), bones), model.motion.parents < 0
    for bone, parent in enumerate(model.motion.parents):
        roots[bone] |= roots[parent] and not skinned[parent]
    starts = sorted(int(vertices.min()) for vertices in model.parts.values() if len(vertices))
    meshes = np.searchsorted(starts, np.arange(count), side="right")
    return np.where(~bending & roots[bones], meshes * len(roots) + bones, -1)


def _surface_points(model: Model, vertices: Bools) -> Floats:
    """Spread evenly over the triangles of these vertices, since a floor has only four corners."""
    bare = Mesh(model.mesh.vertices_m, model.mesh.triangles[vertices[model.mesh.triangles[:, 0]]], ())
    if not face_areas(bare.vertices_m, bare.triangles).any():
        return bare.vertices_m[vertices]
    return spread_dots(bare, 4000).on(bare.vertices_m, bare.triangles)


def _without(model: Model, scenery: Bools) -> Model:
    mesh, faces = model.mesh, ~scenery[model.mesh.triangles[:, 0]]
    numbers = np.where(scenery, LEFT_OUT, np.cumsum(~scenery) - 1)
    per_face = {name: getattr(mesh, name) for name in ("material_indices", "uvs", "colours")}
    mesh = replace(
        mesh,
        vertices_m=mesh.vertices_m[~scenery],
        triangles=numbers[mesh.triangles[faces]].astype(np.int32),
        **{name: values[faces] for name, values in per_face.items() if values is not None},
    )
    reason = "a floor, a plinth or a helper, which no limb moves"
    touched = {name: scenery[vertices] for name, vertices in model.parts.items() if scenery[vertices].any()}
    left_out = {name: f"{'it' if gone.all() else 'part of it'} is {reason}" for name, gone in touched.items()}
    return replace(
        model,
        mesh=with_main_material_first(mesh),
        weights=model.weights[~scenery],
        parts={name: numbers[vertices] for name, vertices in model.parts.items() if not scenery[vertices].all()},
        groups={name: numbers[own[~scenery[own]]] for name, own in model.groups.items() if not scenery[own].all()},
        left_out=model.left_out | left_out,
    )
