"""Reads model files into arrays. Each function empties Blender's scene, and returns the other files that it read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthgen.blender.model import Model, Motion
from synthgen.blender.open_gltf import stated_rights
from synthgen.blender.open_model import open_model
from synthgen.blender.read_material import missing_textures, texture_files, texture_folders
from synthgen.blender.read_mesh import MeshObject, join, read_parts
from synthgen.blender.read_objects import armature_of, lineage, select_animal, visible_meshes
from synthgen.blender.read_takes import find_takes, sample_take, stop_animation
from synthgen.core.arrays import Floats, save_arrays
from synthgen.core.errors import UserError

Node = tuple[Any, str]  # an armature and a bone's name, or any object and ""


def read_prop(path: str, output: str) -> list[str]:
    """Saves a Mesh."""
    files = open_model(Path(path))
    parts = read_parts(visible_meshes(list(bpy.context.scene.objects)), Path(path))
    if missing := missing_textures():
        raise UserError(f"{path}: its texture {next(iter(missing))} is missing. Put that file beside the model.")
    save_arrays(Path(output), join(parts, Path(path)))
    return _names(files)


def read_motion(path: str, output: str) -> list[str]:
    """Saves the Motion of a file that may hold no mesh."""
    files = open_model(Path(path))
    objects = select_animal(Path(path)).objects
    sample = _prepare_sampling(objects, Path(path))
    nodes = _with_ancestors([(item, bone.name) for item in objects if item.pose for bone in item.pose.bones])
    save_arrays(Path(output), sample(nodes))
    return _names(files)


def read_model(path: str, output: str, armature: str | None = None, meshes: list[str] | None = None) -> list[str]:
    """Saves a Model."""
    files = open_model(Path(path))
    selection = select_animal(Path(path), armature, meshes)
    sample = _prepare_sampling(selection.objects, Path(path))
    parts = read_parts(selection.meshes, Path(path))
    mesh = join(parts, Path(path))
    skins = [_skin(item, part, selection.copies) for item, part in zip(selection.meshes, parts, strict=True)]
    if not any(bone for skin in skins for _, bone in skin):
        raise UserError(
            f'{path}: no mesh follows the armature "{selection.objects[0].name}". '
            "In Blender, parent the mesh to it With Automatic Weights."
        )
    nodes = _with_ancestors([node for skin in skins for node in skin])
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    weights = np.zeros((starts[-1], len(nodes)), np.float32)
    members: dict[str, list[int]] = {}
    indices = {}
    for item, part, skin, start in zip(selection.meshes, parts, skins, starts, strict=False):
        indices[item.name] = part.vertex_of_index + start
        for node, column in skin.items():
            weights[start : start + len(column), nodes.index(node)] = column
        for name, column in part.groups.items():
            members.setdefault(name, []).extend(start + np.flatnonzero(column >= column.max() / 2))
    weights /= weights.sum(axis=1, keepdims=True)
    groups = {name: np.array(vertices) for name, vertices in members.items()}
    rights = stated_rights(Path(path)) if Path(path).suffix.lower() in (".glb", ".gltf") else (None, None)
    missing = missing_textures()
    about_file = selection.left_out, selection.joined, tuple(missing), *rights
    model = Model(mesh, sample(nodes), weights, indices, groups, *about_file)
    save_arrays(Path(output), model)
    # The reading is out of date once a missing texture turns up.
    awaited = [folder / name for name in missing for folder in texture_folders(Path(path))]
    return _names(files + list(missing.values()) + awaited)


def _names(files: list[Path]) -> list[str]:
    return sorted({str(file) for file in files + texture_files()})


def _skin(item: Any, part: MeshObject, copies: dict[Any, Any]) -> dict[Node, Floats]:
    armature = copies.get(armature_of(item), armature_of(item))  # clips may leave a copy standing
    bones = [bone.name for bone in armature.data.bones if bone.use_deform] if armature else []
    skin = {(armature, bone): part.groups[bone] for bone in bones if bone in part.groups}
    unweighted = sum(skin.values(), np.zeros(len(part.vertices))) <= 1e-4  # Blender's own threshold
    if unweighted.any():
        carrier = _carrier(item)
        skin[carrier] = skin.get(carrier, 0) + unweighted.astype(np.float32)
    return skin


def _carrier(item: Any) -> Node:
    """The bone or object that an object moves rigidly with."""
    if item.parent is None or item.animation_data or len(item.constraints):
        return item, ""
    return (item.parent, item.parent_bone) if _hangs_from_bone(item) else _carrier(item.parent)


def _hangs_from_bone(item: Any) -> bool:
    return item.parent_type == "BONE" and item.parent_bone in item.parent.pose.bones


def _parent(node: Node) -> Node | None:
    item, bone = node
    if bone and (parent := item.pose.bones[bone].parent):
        return item, parent.name
    return next(((link.parent, link.parent_bone) for link in lineage(item) if _hangs_from_bone(link)), None)


def _with_ancestors(nodes: list[Node]) -> list[Node]:
    def line(node: Node | None) -> list[Node]:
        return [*line(_parent(node)), node] if node else []

    return list(dict.fromkeys(ancestor for node in nodes for ancestor in line(node)))


def _prepare_sampling(objects: list[Any], path: Path) -> Callable[[list[Node]], Motion]:
    """Put the model at rest. The function that this returns samples its takes, once the meshes have been read."""
    takes = find_takes(objects, path.suffix.lower())
    for item in {item for actions in takes.values() for item in actions}:
        item.animation_data_create()
    reset = stop_animation(objects, takes, path.suffix.lower())
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"

    def sample(nodes: list[Node]) -> Motion:
        for item in bpy.context.scene.objects:  # bones alone are far quicker to evaluate
            for modifier in item.modifiers:
                modifier.show_viewport = False
        bpy.context.view_layer.update()
        read_bones = _bone_reader(nodes)
        rest = read_bones()
        for armature in bpy.data.armatures:
            armature.pose_position = "POSE"
        sampled = []
        for name, actions in takes.items():
            reset()
            sampled.append(sample_take(name, actions, read_bones))
        parents = [nodes.index(parent) if (parent := _parent(node)) else -1 for node in nodes]
        return Motion(tuple(bone or item.name for item, bone in nodes), np.array(parents), rest, tuple(sampled))

    return sample


def _bone_reader(nodes: list[Node]) -> Callable[[], Floats]:
    places: dict[Any, list[tuple[int, int]]] = {}
    for row, (item, bone) in enumerate(nodes):
        places.setdefault(item, []).append((row, item.pose.bones.find(bone) if bone else -1))

    # The last matrix of each buffer stays the identity, for the object itself.
    buffers = {
        item: np.tile(np.eye(4, dtype=np.float32), (len(item.pose.bones) + 1 if item.pose else 1, 1, 1))
        for item in places
    }
    indices = {item: np.transpose(pairs) for item, pairs in places.items()}

    def read() -> Floats:
        world_from_bone = np.empty((len(nodes), 4, 4))
        for item, (rows, bones) in indices.items():
            local = buffers[item]
            if item.pose:
                item.pose.bones.foreach_get("matrix", local[:-1].ravel())
            world_from_bone[rows] = np.array(item.matrix_world) @ local[bones].transpose(0, 2, 1)
        return world_from_bone

    return read
