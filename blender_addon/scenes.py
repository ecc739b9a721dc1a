"""The scenes that the add-on makes, so that the artist's own stays as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from mathutils import Matrix

from .program import Problem

OURS = "synthgen_scene"
KINDS_OF_DATA = ("objects", "meshes", "materials", "images", "cameras", "collections")


def show(context: bpy.types.Context, scene: bpy.types.Scene) -> None:
    context.window.scene = scene


def require_object_mode(context: bpy.types.Context) -> None:
    if context.mode != "OBJECT":
        raise Problem("Go back to Object Mode first.")


@contextmanager
def renewed_scene(context: bpy.types.Context, home: bpy.types.Scene, slot: str, name: str) -> Iterator[bpy.types.Scene]:
    """Replace one of our scenes. What is made inside the block goes with it next time; what the artist adds stays."""
    old, scene = getattr(home.synthgen, slot), bpy.data.scenes.new(name)
    scene.synthgen.home = home
    setattr(home.synthgen, slot, scene)
    show(context, scene)
    mark = f"{home.name}/{slot}"
    if old:
        for item in old.objects:
            if OURS not in item:
                scene.collection.objects.link(item)
        stale = old.get(OURS)
        bpy.data.scenes.remove(old)
        for kind in KINDS_OF_DATA:  # in order, so that each loses its users before it is looked at
            blocks = [block for block in getattr(bpy.data, kind) if block.get(OURS) == stale]
            unused = [b for b in blocks if not (b.users_scene if kind == "objects" else b.users)]
            bpy.data.batch_remove(unused)
    scene.name, scene[OURS] = name, mark
    before = {block for kind in KINDS_OF_DATA for block in getattr(bpy.data, kind)}
    try:
        yield scene
    finally:
        for block in {block for kind in KINDS_OF_DATA for block in getattr(bpy.data, kind)} - before:
            block[OURS] = mark


def frame(context: bpy.types.Context, objects: list[bpy.types.Object], camera: bool = False) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            view = area.spaces.active.region_3d
            view.view_perspective = "CAMERA" if camera else "PERSP"
            if objects:
                places = [item.matrix_world.translation for item in objects]
                view.view_location = sum(places[1:], places[0].copy()) / len(places)
                view.view_distance = 3 * max((place - view.view_location).length for place in places) or 10


def meshes_of(armature: bpy.types.Object, home: bpy.types.Scene) -> list[bpy.types.Object]:
    roots = [armature, *(item for item in home.objects if item.find_armature() == armature)]
    family = dict.fromkeys(item for root in roots for item in (root, *root.children_recursive))
    shapes = {bone.custom_shape for bone in armature.pose.bones}
    return [item for item in family if item.type == "MESH" and not item.hide_render and item not in shapes]


@contextmanager
def _visiting(home: bpy.types.Scene, scene: bpy.types.Scene) -> Iterator[list[bpy.types.Object]]:
    """Lend the animal to another scene, and put back whatever evaluating it there changes. Yields its meshes."""
    armature = home.synthgen.armature
    meshes, members = meshes_of(armature, home), {}
    if not meshes:
        raise Problem(f'No mesh follows "{armature.name}". Parent the animal to it With Automatic Weights.')
    for item in (armature, *meshes):
        while item:
            members[item.name] = item
            item = item.parent
    channels = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
    holders = [*members.values(), *armature.pose.bones]
    pose = [(holder, name, getattr(holder, name)[:]) for holder in holders for name in channels]
    position = armature.data.pose_position
    scene.render.fps, scene.render.fps_base = home.render.fps, home.render.fps_base
    scene.frame_current = home.frame_current
    for item in members.values():
        scene.collection.objects.link(item)
    try:
        yield meshes
    finally:
        for item in members.values():
            scene.collection.objects.unlink(item)
        armature.data.pose_position = position
        for holder, name, value in pose:
            setattr(holder, name, value)


def export_animal(context: bpy.types.Context, home: bpy.types.Scene, path: Path) -> Matrix:
    """Returns where the armature stands in the file."""
    shown, scene = context.scene, bpy.data.scenes.new("synthgen export")
    try:
        with _visiting(home, scene):
            home.synthgen.armature.data.pose_position = "POSE"  # at rest, every clip would stand still
            show(context, scene)
            placing = home.synthgen.armature.evaluated_get(context.evaluated_depsgraph_get()).matrix_world.copy()
            options = {"export_apply": True, "export_all_influences": True, "export_morph": False}
            bpy.ops.export_scene.gltf(filepath=str(path), use_active_scene=True, export_current_frame=True, **options)
            return placing
    except RuntimeError as error:
        raise Problem(f"Blender could not export the animal: {str(error).strip()[-300:]}") from None
    finally:
        show(context, shown)
        bpy.data.scenes.remove(scene)


def rest_copies(context: bpy.types.Context, home: bpy.types.Scene, scene: bpy.types.Scene) -> None:
    """The animal's meshes at rest and unrigged, for markers to sit on."""
    with _visiting(home, scene) as meshes:
        home.synthgen.armature.data.pose_position = "REST"
        graph = context.evaluated_depsgraph_get()
        for item in meshes:
            evaluated = item.evaluated_get(graph)
            copy = bpy.data.objects.new(f"{item.name} at rest", bpy.data.meshes.new_from_object(evaluated))
            copy.data.transform(evaluated.matrix_world)
            scene.collection.objects.link(copy)
