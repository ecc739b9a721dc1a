"""Saves the config with its rig, and shows a planned scene in the viewport."""

from pathlib import Path

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper

from . import config, rig, scenes
from .action import Action, SlowAction, Steps
from .program import Call
from .settings import Settings, home_of, work_dir


def write_config(context: bpy.types.Context, settings: Settings, name: str) -> Path:
    rig.write_for_config(context, settings)
    path = work_dir(settings) / f"{name}.yaml"
    config.check(settings, "--overwrite", "-o", path)
    return path


class Preview(SlowAction, bpy.types.Operator):
    """Show one of the dataset's scenes with its cameras, in a scene of its own"""

    bl_idname = "synthgen.preview"
    bl_label = "Preview"
    activity = "Planning the scene"

    another: props.BoolProperty(name="Another", description="Move on to the next scene", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context, settings: Settings) -> Steps:
        scenes.require_object_mode(context)
        path = write_config(context, settings, "preview")
        number = settings.scene_number + 1 if self.another else settings.scene_number
        model = path.with_suffix(".glb")
        settings, found = yield Call("preview", path, f"--scene={number}", "--overwrite", "--json", "-o", model)
        settings.scene_number = number
        with scenes.renewed_scene(context, settings.id_data, "preview_scene") as scene:
            scenes.import_model(scene, model)
        scene.render.resolution_x, scene.render.resolution_y = found["size_px"]
        scene.camera = next(iter(_cameras(scene)), None)
        scenes.frame(context, [item for item in scene.objects if "#" in item.name], camera=True)


def _cameras(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """In the order of their views."""
    cameras = [item for item in scene.objects if item.type == "CAMERA" and scenes.OURS in item]
    return sorted(cameras, key=lambda item: item.name.rpartition(" ")[2].partition(".")[0].zfill(9))


class NextCamera(Action, bpy.types.Operator):
    """Look through the preview's next camera"""

    bl_idname = "synthgen.next_camera"
    bl_label = "Next Camera"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.scene == home_of(context).synthgen.preview_scene and bool(_cameras(context.scene))

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        cameras = _cameras(context.scene)
        shown = cameras.index(context.scene.camera) if context.scene.camera in cameras else -1
        context.scene.camera = cameras[(shown + 1) % len(cameras)]
        scenes.frame(context, [], camera=True)


class Save(Action, bpy.types.Operator, ExportHelper):
    """Save the config, for this panel or for `synthgen render`"""

    bl_idname = "synthgen.save_config"
    bl_label = "Save Config"

    filename_ext = ".yaml"
    filter_glob: props.StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        rig.write_for_config(context, settings)
        config.check(settings, "--overwrite", "-o", bpy.path.abspath(self.filepath))


CLASSES = (Save, Preview, NextCamera)
