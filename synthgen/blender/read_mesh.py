"""Joins Blender's mesh objects, modifiers applied, into one mesh of arrays."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from synthgen.blender.bake_materials import bake_procedural
from synthgen.blender.model import with_main_material_first
from synthgen.blender.read_material import MaterialSource, read_surface
from synthgen.core.arrays import Floats, Ints
from synthgen.core.errors import UserError
from synthgen.core.mesh import Mesh, face_areas

MAX_VERTICES = 1_000_000
MAX_SUBDIVISIONS = 2


@dataclass(frozen=True)
class MeshObject:
    """One mesh object in the world. Vertices that only a seam or a hard edge split are merged."""

    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    surfaces: list[MaterialSource]
    surface_indices: Ints  # (T,)
    uvs: Floats  # (T, 3, 2)
    colours: Floats  # (T, 3, 3)
    flat: Floats  # (T,) whether the triangle is shaded by its own normal
    groups: dict[str, Floats]  # (V,) weights of each vertex group in use
    vertex_of_index: Ints  # for each vertex before modifiers


def read_parts(objects: list[Any], path: Path) -> list[MeshObject]:
    for item in objects:
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render and modifier.type not in ("ARMATURE", "PARTICLE_SYSTEM")
            if modifier.type == "SUBSURF":
                modifier.levels = min(modifier.render_levels, MAX_SUBDIVISIONS)
    graph = bpy.context.evaluated_depsgraph_get()
    count = sum(len(item.evaluated_get(graph).data.vertices) for item in objects)
    if count > MAX_VERTICES:
        raise UserError(f"{path}: it has {count:,} vertices, and the limit is {MAX_VERTICES:,}. Decimate it.")
    bake_procedural(objects, path)
    graph = bpy.context.evaluated_depsgraph_get()
    surfaces: dict[Any, MaterialSource] = {}
    return [_read_part(item, graph, surfaces, path) for item in objects]


def join(parts: list[MeshObject], path: Path) -> Mesh:
    """The material that covers most comes first."""
    if not any(len(part.triangles) for part in parts):
        raise UserError(f"{path}: it holds no visible mesh.")
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    vertices = np.concatenate([part.vertices for part in parts])
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    areas = face_areas(vertices, triangles)
    materials = list({id(s.material): s.material for part in parts for s in part.surfaces}.values())
    numbers = {id(material): number for number, material in enumerate(materials)}
    indices = np.concatenate(
        [np.array([numbers[id(s.material)] for s in part.surfaces], int)[part.surface_indices] for part in parts]
    )
    colours = np.concatenate([part.colours for part in parts])
    mesh = Mesh(
        vertices,
        triangles.astype(np.int32),
        tuple(materials),
        indices,
        np.concatenate([part.uvs for part in parts]),
        None if (colours == 1).all() else colours,
        smooth=bool(areas @ np.concatenate([part.flat for part in parts]) < 0.7 * areas.sum()),
    )
    return with_main_material_first(mesh)


def _array(items: Any, attribute: str, width: int, dtype: type = np.float32) -> Any:
    values: Any = np.empty(len(items) * width, dtype)
    items.foreach_get(attribute, values)
    return values.reshape(-1, width)


def _read_part(item: Any, graph: Any, known: dict[Any, MaterialSource], path: Path) -> MeshObject:
    evaluated = item.evaluated_get(graph)
    mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=graph)
    local = _array(mesh.vertices, "co", 3)
    if not np.isfinite(local).all():
        raise UserError(f'{path}: the mesh "{item.name}" has vertices with no position. Export it again.')
    world_from_mesh = np.array(evaluated.matrix_world)
    loops = _array(mesh.loop_triangles, "loops", 3, np.int32)
    if np.linalg.det(world_from_mesh) < 0:
        loops = loops[:, ::-1]
    triangles = _array(mesh.loops, "vertex_index", 1, np.int32)[loops, 0]
    face_normals = _array(mesh.polygon_normals, "vector", 3)[_array(mesh.loop_triangles, "polygon_index", 1, np.int32)]
    flat = (np.abs(_array(mesh.corner_normals, "vector", 3)[loops] - face_normals) < 0.01).all(axis=(1, 2))

    slots = [slot.material.original if slot.material else None for slot in evaluated.material_slots] or [None]
    slot_of_triangle = _array(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0].clip(0, len(slots) - 1)
    used_slots, surface_indices = np.unique(slot_of_triangle, return_inverse=True)
    uvs, colours = np.zeros((len(loops), 3, 2), np.float32), np.ones((len(loops), 3, 3), np.float32)
    surfaces = []
    for slot in used_slots:
        if slots[slot] not in known:
            known[slots[slot]] = read_surface(slots[slot], path)
        surface, own = known[slots[slot]], slot_of_triangle == slot
        surfaces.append(surface)
        default_layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        if layer := mesh.uv_layers.get(surface.uv_map, default_layer):
            uvs[own] = _array(layer.uv, "vector", 2)[loops[own]]
        if surface.uv_transform is not None:
            uvs[own] = uvs[own] @ surface.uv_transform[:, :2].T + surface.uv_transform[:, 2]
        if surface.colour_attribute is not None and len(mesh.color_attributes):
            default_paint = mesh.color_attributes[max(mesh.color_attributes.render_color_index, 0)]
            paint = mesh.color_attributes.get(surface.colour_attribute, default_paint)
            colours[own] = _array(paint.data, "color", 4)[(loops if paint.domain == "CORNER" else triangles)[own], :3]

    memberships = [tuple(sorted((g.group, g.weight) for g in vertex.groups if g.weight)) for vertex in mesh.vertices]
    grid = (local / (1e-6 * np.abs(local).max(initial=1e-9))).round().astype(int).tolist()
    numbers: dict[Any, int] = {}
    keys = ((*cell, *((g, round(w, 4)) for g, w in held)) for cell, held in zip(grid, memberships, strict=True))
    merged = np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
    firsts = np.unique(merged, return_index=True)[1]
    names = [group.name for group in item.vertex_groups]
    groups: dict[str, Floats] = {}
    for vertex, first in enumerate(firsts):
        for group, weight in memberships[first]:
            if group < len(names):
                if names[group] not in groups:
                    groups[names[group]] = np.zeros(len(firsts), np.float32)
                groups[names[group]][vertex] = weight
    part = MeshObject(
        local[firsts] @ world_from_mesh[:3, :3].T + world_from_mesh[:3, 3],
        merged[triangles],
        surfaces,
        surface_indices,
        uvs,
        colours,
        flat.astype(float),
        groups,
        merged[_after_modifiers(item, local)],
    )
    evaluated.to_mesh_clear()
    return _without_doubled_faces(part)


def _after_modifiers(item: Any, positions: Floats) -> Ints:
    """The vertex that each of the artist's own has become."""
    if len(item.data.vertices) == len(positions) or not len(positions):
        return np.arange(len(positions))
    tree = KDTree(len(positions))
    for index, position in enumerate(positions.tolist()):
        tree.insert(position, index)
    tree.balance()
    return np.array([tree.find(vertex.co)[1] for vertex in item.data.vertices], int)


def _without_doubled_faces(part: MeshObject) -> MeshObject:
    """Game models back a card with a second face, which shades black in a path tracer."""
    ordered = np.sort(part.triangles, axis=1)
    keep = np.sort(np.unique(ordered, axis=0, return_index=True)[1])
    keep = keep[(np.diff(ordered[keep], axis=1) > 0).all(axis=1)]
    fields = ("triangles", "surface_indices", "uvs", "colours", "flat")
    return replace(part, **{field: getattr(part, field)[keep] for field in fields})
