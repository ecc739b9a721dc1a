"""Chooses which of a scene's objects are the animal."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthgen.blender.read_material import is_clear
from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError

STAND_IN_NAME = re.compile(r"(?i)lod[ _.]?0*[1-9]|^(ucx|ubx|wgt)[_-]|collision|collider")
MIN_ANIMAL_BONES = 10  # two for each leg, a trunk and a head


@dataclass(frozen=True)
class Selection:
    objects: list[Any]  # the armature, then all that may move with it
    meshes: list[Any]
    copies: dict[Any, Any]  # the armature, for each second copy of it
    left_out: dict[str, str]  # the reason, by a mesh's name
    joined: tuple[str, ...]  # the meshes that are on other armatures


def visible_meshes(objects: list[Any]) -> list[Any]:
    shapes = {bone.custom_shape for item in bpy.data.objects if item.pose for bone in item.pose.bones}
    meshes = [item for item in objects if item.type == "MESH" and not item.hide_render and item not in shapes]
    return sorted(meshes, key=lambda item: item.name)


def armature_of(item: Any) -> Any:
    skins = [modifier.object for modifier in item.modifiers if modifier.type == "ARMATURE" and modifier.show_render]
    return next(filter(None, skins), item.parent if item.parent_type == "ARMATURE" else None)


def lineage(item: Any) -> list[Any]:
    return [item, *lineage(item.parent)] if item else []


def select_animal(path: Path, armature_name: str | None = None, mesh_names: list[str] | None = None) -> Selection:
    """Given `mesh_names`, exactly those meshes are used."""
    everything = list(bpy.context.scene.objects)
    armatures = {item.name: item for item in everything if item.type == "ARMATURE"}
    if not armatures:
        raise UserError(f"{path}: it has no armature. Rig the animal, or export it again with its armature and skin.")
    if armature_name is not None and armature_name not in armatures:
        raise UserError(f'{path}: "{armature_name}" is not one of its armatures. It has: {", ".join(armatures)}.')
    offered = _named_meshes(path, mesh_names, everything) if mesh_names else visible_meshes(everything)
    owned = {armature: [item for item in offered if _owner(item) == armature] for armature in armatures.values()}
    bpy.context.view_layer.update()
    if armature_name:
        main = armatures[armature_name]
    else:
        main = max(owned, key=lambda armature: (_vertex_count(owned[armature]), len(armature.data.bones)))
    others = [] if armature_name else [other for other in owned if other != main]
    joined = [main, *(other for other in others if _is_part_of(other, main, owned))]
    joined += [other for other in owned if other != main and main in lineage(other)]
    top = main if armature_name else lineage(main)[-1]

    def reason_against(item: Any) -> str | None:
        if _owner(item) not in (None, *joined):
            return f'it belongs to another armature, "{_owner(item).name}"'
        if _owner(item) is None and top not in lineage(item):
            return "it is not attached to the armature"
        return None

    left_out = {} if mesh_names else {item: reason for item in offered if (reason := reason_against(item))}
    meshes = [item for item in offered if item not in left_out]
    if not mesh_names:
        left_out |= _unseen(meshes, path)
    meshes = [item for item in meshes if item not in left_out]
    moving = [*joined, *meshes, *filter(None, map(armature_of, meshes))]
    family = [item for item in everything if top in lineage(item) and item not in left_out]
    return Selection(
        list(dict.fromkeys([*lineage(main), *family, *(link for item in moving for link in lineage(item))])),
        meshes,
        {other: main for other in owned if other != main and _is_copy(other, main, owned[main])},
        {item.name: reason for item, reason in left_out.items()},
        tuple(item.name for item in meshes if _owner(item) not in (None, main)),
    )


def _named_meshes(path: Path, names: list[str], everything: list[Any]) -> list[Any]:
    known = {item.name: item for item in everything if item.type == "MESH"}
    for name in names:
        if name not in known:
            raise UserError(f'{path}: "{name}" is not one of its meshes. It has: {", ".join(known)}.')
    return [known[name] for name in sorted(set(names))]


def _owner(item: Any) -> Any:
    """The armature that it is skinned to, or else the nearest that it hangs from."""
    links = (link if link.type == "ARMATURE" else armature_of(link) for link in lineage(item))
    return next(filter(None, links), None)


def _vertex_count(meshes: list[Any]) -> int:
    return sum(len(item.data.vertices) for item in meshes)


def _bounds(meshes: list[Any]) -> Floats:
    corners = [np.c_[np.array(item.bound_box), np.ones(8)] @ np.array(item.matrix_world)[:3].T for item in meshes]
    return np.array([np.vstack(corners).min(axis=0), np.vstack(corners).max(axis=0)])


def _is_part_of(other: Any, main: Any, owned: dict[Any, list[Any]]) -> bool:
    """A tail or a head on an armature of its own touches the body, and is less than a second animal."""
    if not owned[other] or not owned[main]:
        return False
    skinned = [item for item in owned[main] if armature_of(item)]  # and so not a floor that hangs from the armature
    part, body = _bounds(owned[other]), _bounds(skinned or owned[main])
    part_size, size = np.linalg.norm([part[1] - part[0], body[1] - body[0]], axis=1)
    gap = np.maximum(part[0] - body[1], body[0] - part[1]).max()
    if _is_copy(other, main, owned[main]):
        return part_size < 0.8 * size or _vertex_count(owned[other]) < 0.6 * _vertex_count(owned[main])
    stands = part[0, 2] < body[0, 2] + 0.02 * size and len(other.data.bones) >= MIN_ANIMAL_BONES  # a foal at her side
    return gap < 0.01 * size and part_size < 0.5 * size and not stands


def _is_copy(other: Any, main: Any, body: list[Any]) -> bool:
    if not body or not set(other.data.bones.keys()) <= set(main.data.bones.keys()):
        return False
    tolerance = 0.01 * np.ptp(_bounds(body), axis=0).max()
    return all(
        (other.matrix_world @ bone.head_local - main.matrix_world @ main.data.bones[bone.name].head_local).length
        < tolerance
        for bone in other.data.bones
    )


def _unseen(meshes: list[Any], path: Path) -> dict[Any, str]:
    """Those that a game or a viewer would not show, unless that is most of the animal."""
    reasons = {}
    for item in meshes:
        materials = [slot.material for slot in item.material_slots]
        if STAND_IN_NAME.search(item.name):
            reasons[item] = "by its name, it is a collision shape or a coarser copy"
        elif materials and all(map(is_clear, materials)) and path.suffix.lower() != ".fbx":  # whose alpha is often 0
            reasons[item] = "it is transparent"
    shown = [item for item in meshes if item not in reasons]
    largest = max(meshes, key=lambda item: len(item.data.vertices), default=None)
    return reasons if shown and largest not in reasons else {}
