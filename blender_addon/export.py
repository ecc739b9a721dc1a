"""Exports the artist's animal as a .glb, and leaves their scene as it was."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from mathutils import Matrix

from .program import Problem
from .scenes import show

CHANNELS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
GLTF_OPTIONS = {
    "use_active_scene": True,
    "use_active_collection": True,  # or the children that we withhold would go with their parents
    "export_current_frame": True,
    "export_apply": True,
    "export_all_influences": True,
    "export_morph": False,
}


def _lineage(item: bpy.types.Object | None) -> list[bpy.types.Object]:
    return [item, *_lineage(item.parent)] if item else []


def _meshes_of(home: bpy.types.Scene) -> list[bpy.types.Object]:
    """All that could be part of the animal: what shares its top parent, or follows any armature."""
    top = _lineage(home.synthgen.armature)[-1]
    shapes = {bone.custom_shape for item in home.objects if item.pose for bone in item.pose.bones}
    return [
        item
        for item in home.objects
        if item.type == "MESH"
        and item not in shapes
        and any(link == top or link.find_armature() for link in _lineage(item))
    ]


def meshes_to_withhold(home: bpy.types.Scene) -> dict[str, str]:
    """The reason, by name."""
    top, reasons = _lineage(home.synthgen.armature)[-1], {}
    for item in _meshes_of(home):
        carriers = [*_lineage(item), *(link.find_armature() for link in _lineage(item))]
        if item.hide_render or not item.visible_get(view_layer=home.view_layers[0]):
            reasons[item.name] = "it is hidden"
        elif not any(top in _lineage(carrier) for carrier in carriers):
            reasons[item.name] = "it follows another armature"
    return reasons


@contextmanager
def _visiting(home: bpy.types.Scene, scene: bpy.types.Scene, meshes: list[bpy.types.Object]) -> Iterator[None]:
    """Lend the animal to another scene, and put back whatever evaluating it there changes."""
    ends = [home.synthgen.armature, *meshes, *(item.find_armature() for item in meshes)]
    members = dict.fromkeys(link for item in ends for link in _lineage(item))
    armatures = [item for item in members if item.type == "ARMATURE"]
    holders = [*members, *(bone for armature in armatures for bone in armature.pose.bones)]
    before = [(holder, name, getattr(holder, name)[:]) for holder in holders for name in CHANNELS]
    before += [(armature.data, "pose_position", armature.data.pose_position) for armature in armatures]
    before += [(item, "hide_viewport", True) for item in members if item.hide_viewport]
    scene.render.fps, scene.render.fps_base = home.render.fps, home.render.fps_base
    scene.frame_current = home.frame_current
    for item in members:
        scene.collection.objects.link(item)
    try:
        for armature in armatures:
            armature.data.pose_position = "POSE"  # at rest, every clip would stand still
        for item in members:
            item.hide_viewport = False  # Blender does not evaluate a hidden object
        yield
    finally:
        for item in members:
            scene.collection.objects.unlink(item)
        for holder, name, value in before:
            setattr(holder, name, value)


def export_animal(context: bpy.types.Context, home: bpy.types.Scene, path: Path, withheld: Collection[str]) -> Matrix:
    """Returns where the armature stands in the file."""
    armature = home.synthgen.armature
    meshes = [item for item in _meshes_of(home) if item.name not in withheld]
    if not meshes:
        raise Problem(f'No visible mesh follows "{armature.name}". Parent the animal to it With Automatic Weights.')
    shown, scene = context.scene, bpy.data.scenes.new("synthgen export")
    try:
        with _visiting(home, scene, meshes):
            show(context, scene)
            graph = context.evaluated_depsgraph_get()
            for item in scene.objects:  # the exporter reads matrices that only this brings up to date
                item.update_tag(refresh={"OBJECT"})
            graph.update()
            placing = armature.matrix_world.copy()
            bpy.ops.export_scene.gltf(filepath=str(path), **GLTF_OPTIONS)
            return placing
    except RuntimeError as error:
        raise Problem(f"Blender could not export the animal: {str(error).strip()[-300:]}") from None
    finally:
        show(context, shown)
        bpy.data.scenes.remove(scene)
