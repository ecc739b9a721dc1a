"""What the panel keeps in the .blend file, and the base of its operators."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy import props

from .program import Problem

SETTING_PATH = {"options": {"PATH_SUPPORTS_BLEND_RELATIVE"}} if bpy.app.version >= (4, 5) else {}


def _choices(self: Any, context: bpy.types.Context, text: str) -> list[str]:
    return json.loads(self.choices or "[]")


class Field(bpy.types.PropertyGroup):
    """One key of the config, which is its `name`. `kind` names the property that holds its value."""

    kind: props.StringProperty()
    help: props.StringProperty()
    choices: props.StringProperty()
    unedited: props.StringProperty()
    switch: props.BoolProperty(name="On")
    whole: props.IntProperty(name="Value")
    number: props.FloatProperty(name="Value", precision=3, step=5)
    wholes: props.IntVectorProperty(name="Values", size=2)
    numbers: props.FloatVectorProperty(name="Lowest and Highest", size=2, step=10)
    word: props.StringProperty(name="Value", description="Pick a name or type a path", search=_choices)
    yaml: props.StringProperty(name="Value", description="As in the YAML file, such as 4, [1, 5] or [walk, graze]")


class Clip(bpy.types.PropertyGroup):
    use: props.BoolProperty(name="Use", description="Pose animals with this clip", default=True)
    role: props.StringProperty(name="Role", description="What the clip shows", search=_choices, search_options=set())
    choices: props.StringProperty()
    lender: props.StringProperty(name="From", description="The built-in species or rig file that it is borrowed from")


class Keypoint(bpy.types.PropertyGroup):
    marker: props.PointerProperty(type=bpy.types.Object)
    doubt: props.StringProperty()
    guessed: props.FloatVectorProperty(size=3)
    vertices: props.StringProperty()  # JSON positions, which count while the marker stays at their mean

    @property
    def unsure(self) -> bool:
        """Until its marker is moved."""
        return bool(self.doubt and self.marker) and self.marker.location[:] == self.guessed[:]


def _select_marker(self: Any, context: bpy.types.Context) -> None:
    marker = self.keypoints[self.keypoint].marker if 0 <= self.keypoint < len(self.keypoints) else None
    if marker and context.mode == "OBJECT" and marker.name in context.view_layer.objects:
        for item in context.selected_objects:
            item.select_set(False)
        marker.select_set(True)
        context.view_layer.objects.active = marker


class Settings(bpy.types.PropertyGroup):
    home: props.PointerProperty(type=bpy.types.Scene)  # in our own scenes: the artist's, which holds the settings
    keypoint_scene: props.PointerProperty(type=bpy.types.Scene)
    preview_scene: props.PointerProperty(type=bpy.types.Scene)

    armature: props.PointerProperty(
        name="Armature",
        description="The animal to render",
        type=bpy.types.Object,
        poll=lambda self, item: item.type == "ARMATURE",
    )
    species: props.StringProperty(name="Species", description="The category that its labels get", default="animal")
    height: props.FloatProperty(
        name="Height (m)",
        description="Of the real animal, from the ground to the withers",
        default=1.3,
        min=0.01,
        max=10,
    )
    guessed_for: props.PointerProperty(type=bpy.types.Object)
    axes: props.StringProperty()  # JSON: facing and up
    placing: props.FloatVectorProperty(size=(4, 4), subtype="MATRIX")  # of the armature, when markers were made
    rig_path: props.StringProperty()  # as the config names it
    keypoints: props.CollectionProperty(type=Keypoint)
    keypoint: props.IntProperty(name="Keypoint", description="Click one to select its marker", update=_select_marker)
    clips: props.CollectionProperty(type=Clip)
    clip: props.IntProperty(name="Clip")

    form: props.StringProperty()  # JSON from `synthgen config`, without its fields
    fields: props.CollectionProperty(type=Field)
    scene_number: props.IntProperty(name="Scene", description="Which of the dataset's scenes to preview", min=0)
    folder: props.StringProperty(
        name="Folder",
        description="For the dataset and the files that it is made from. // is the folder of this .blend file",
        subtype="DIR_PATH",
        default="//synthgen",
        **SETTING_PATH,
    )
    dataset: props.StringProperty(name="Dataset", description="Its name inside the folder", default="dataset")


def home_of(context: bpy.types.Context) -> bpy.types.Scene:
    return context.scene.synthgen.home or context.scene


def folder_of(settings: Settings) -> Path:
    if not settings.folder.strip() or (settings.folder.startswith("//") and not bpy.data.filepath):
        raise Problem("Save this .blend file first, or choose a folder under Render.")
    return Path(bpy.path.abspath(settings.folder)).expanduser().resolve()


def work_dir(settings: Settings) -> Path:
    """Everything in it is rewritten by the add-on."""
    folder = folder_of(settings) / "synthgen-inputs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass
class Notice:
    """Outside the .blend file, because a failed operator makes no undo step."""

    error: str = ""


notice = Notice()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


class Action:
    """An operator whose problems appear in the panel."""

    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        notice.error = ""
        try:
            self.act(context, home_of(context).synthgen)
        except (Problem, OSError) as problem:
            notice.error = str(problem)
            self.report({"WARNING"}, notice.error)
            return {"CANCELLED"}
        finally:
            redraw()
        return {"FINISHED"}


CLASSES = (Field, Clip, Keypoint, Settings)
