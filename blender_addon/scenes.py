"""The scenes that the add-on makes, so that the artist's own stays as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy import props
from mathutils import Euler

from .action import Action
from .program import Problem
from .settings import Settings

OURS = "synthgen_scene"
KINDS_OF_DATA = ("objects", "meshes", "armatures", "actions", "materials", "images", "cameras", "collections")
TITLES = {"keypoint_scene": "Keypoints", "clip_scene": "Clip", "preview_scene": "Preview"}
LEFT_FLANK = Euler(np.radians([82, 0, 72])).to_quaternion()  # a little from the front, so that twins lie apart


def show(context: bpy.types.Context, scene: bpy.types.Scene) -> None:
    if context.screen and context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)  # or it would move the artist's own frame
    context.window.scene = scene


def require_object_mode(context: bpy.types.Context) -> None:
    if context.mode != "OBJECT":
        raise Problem("Go back to Object Mode first.")


def remove_scene(context: bpy.types.Context, home: bpy.types.Scene, slot: str, heir: bpy.types.Scene) -> None:
    """With what we made in it. What the artist has added goes to the heir."""
    old = getattr(home.synthgen, slot)
    if not old:
        return
    if context.scene == old:
        show(context, heir)
    for item in old.objects:
        if OURS not in item and item.name not in heir.objects:
            heir.collection.objects.link(item)
    stale = old.get(OURS)
    bpy.data.scenes.remove(old)
    for kind in KINDS_OF_DATA:  # in order, so that each loses its users before it is looked at
        blocks = [block for block in getattr(bpy.data, kind) if block.get(OURS) == stale]
        unused = [block for block in blocks if not (block.users_scene if kind == "objects" else block.users)]
        bpy.data.batch_remove(unused)


@contextmanager
def renewed_scene(context: bpy.types.Context, home: bpy.types.Scene, slot: str) -> Iterator[bpy.types.Scene]:
    """Replace one of our scenes. What is made inside the block goes with it next time."""
    scene, mark = bpy.data.scenes.new(""), f"{home.name}/{slot}"
    scene.synthgen.home = home
    show(context, scene)
    remove_scene(context, home, slot, scene)
    setattr(home.synthgen, slot, scene)
    scene.name, scene[OURS] = f"synthgen {TITLES[slot].lower()}", mark
    before = {block for kind in KINDS_OF_DATA for block in getattr(bpy.data, kind)}
    try:
        yield scene
    finally:
        for block in {block for kind in KINDS_OF_DATA for block in getattr(bpy.data, kind)} - before:
            block[OURS] = mark


def import_model(scene: bpy.types.Scene, path: Path) -> None:
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    for item in scene.objects:
        item.select_set(False)
        if item.type == "ARMATURE":
            item.hide_set(True)


def add_empty(scene: bpy.types.Scene, name: str, shape: str, size_m: float) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size, empty.show_in_front = shape, size_m, True
    scene.collection.objects.link(empty)
    return empty


def frame(context: bpy.types.Context, objects: list[bpy.types.Object], camera: bool = False) -> None:
    """Through the camera, or else at the left flank."""
    context.view_layer.update()
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            view, shading = area.spaces.active.region_3d, area.spaces.active.shading
            view.view_perspective, view.view_rotation = "CAMERA" if camera else "PERSP", LEFT_FLANK
            if shading.type == "SOLID":
                shading.color_type = "TEXTURE"  # eyes are often only painted on
            if objects:
                places = np.array([item.matrix_world.translation for item in objects])
                view.view_location = (places.min(axis=0) + places.max(axis=0)) / 2
                view.view_distance = 1.7 * np.ptp(places, axis=0).max() or 10


class ShowScene(Action, bpy.types.Operator):
    """Switch to this scene"""

    bl_idname = "synthgen.show_scene"
    bl_label = "Show"

    slot: props.StringProperty(name="Scene", description="Such as keypoint_scene; if empty, the artist's own")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        show(context, getattr(settings, self.slot, None) or settings.id_data)


CLASSES = (ShowScene,)
