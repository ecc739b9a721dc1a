"""What the panel keeps in the .blend file."""

import json
from pathlib import Path
from typing import Any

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


def _lenders(self: Any, context: bpy.types.Context, text: str) -> list[str]:
    return json.loads(self.id_data.synthgen.lenders or "[]")


def _plans(self: Any, context: bpy.types.Context, text: str) -> list[str]:
    return json.loads(self.plans or "[]")


class Clip(bpy.types.PropertyGroup):
    use: props.BoolProperty(name="Use", description="Pose animals with this clip", default=True)
    role: props.StringProperty(name="Role", description="What the clip shows", search=_choices, search_options=set())
    choices: props.StringProperty()
    lender: props.StringProperty(
        name="From",
        description="The built-in species or rig file that it is borrowed from. Choose one of a like build",
        search=_lenders,
    )
    entry: props.StringProperty()  # JSON: its other keys in the rig file
    doubt: props.StringProperty()  # why it was left out


class Keypoint(bpy.types.PropertyGroup):
    marker: props.PointerProperty(type=bpy.types.Object)
    doubt: props.StringProperty()
    place: props.StringProperty()  # where it belongs, in words
    twin: props.StringProperty()  # the name of the point on the other side
    guessed: props.FloatVectorProperty(size=3)
    seen: props.FloatVectorProperty(size=3)  # where the marker was at the last look, to tell which twin has moved
    # These two count while the marker stays where it was guessed.
    vertices: props.StringProperty()  # JSON positions
    entry: props.StringProperty()  # JSON, from a rig file that names a bone, a group or indices

    @property
    def unmoved(self) -> bool:
        return bool(self.marker) and self.marker.location[:] == self.guessed[:]

    @property
    def unsure(self) -> bool:
        return bool(self.doubt) and self.unmoved


class Mesh(bpy.types.PropertyGroup):
    use: props.BoolProperty(name="Use", description="This mesh is part of the animal")
    reason: props.StringProperty()  # why it was left out
    withheld: props.BoolProperty()  # it is exported only if ticked


def _select_marker(self: Any, context: bpy.types.Context) -> None:
    marker = self.keypoints[self.keypoint].marker if 0 <= self.keypoint < len(self.keypoints) else None
    if not marker or context.mode != "OBJECT" or marker.name not in context.view_layer.objects:
        return
    if marker != context.view_layer.objects.active or not marker.select_get():
        for item in context.selected_objects:
            item.select_set(False)
        marker.select_set(True)
        context.view_layer.objects.active = marker


def _axis(name: str, description: str) -> Any:
    axes = [(axis, axis.upper(), "") for axis in ("+x", "-x", "+y", "-y", "+z", "-z")]
    return props.EnumProperty(name=name, description=description, items=[("find", "Find It", ""), *axes])


class Settings(bpy.types.PropertyGroup):
    home: props.PointerProperty(type=bpy.types.Scene)  # in our own scenes: the artist's, which holds the settings
    keypoint_scene: props.PointerProperty(type=bpy.types.Scene)
    clip_scene: props.PointerProperty(type=bpy.types.Scene)
    preview_scene: props.PointerProperty(type=bpy.types.Scene)

    source: props.EnumProperty(
        name="Source",
        items=[
            ("ARMATURE", "In This Scene", "An armature in this scene, and the meshes that follow it"),
            ("FILE", "From a File", "A model file, which is read where it is"),
        ],
    )
    armature: props.PointerProperty(
        name="Armature",
        description="The animal to render",
        type=bpy.types.Object,
        poll=lambda self, item: item.type == "ARMATURE",
    )
    model: props.StringProperty(
        name="Model", description="A rigged .glb, .gltf, .fbx or .blend file", subtype="FILE_PATH", **SETTING_PATH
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
    rig: props.StringProperty()  # JSON: the rig file's keys that the panel does not edit
    notes: props.StringProperty()  # what the guess did, and its doubts about the whole animal
    # These two are in the keypoint scene's frame.
    axes: props.StringProperty()  # JSON: facing and up
    placing: props.FloatVectorProperty(size=(4, 4), subtype="MATRIX")  # of the armature, or of the model file
    rig_path: props.StringProperty()  # as the config names it
    facing: _axis("Nose Points To", "Where the copy in the Keypoints scene really looks. It should be -Y")
    up: _axis("Back Points To", "Where the back of the copy in the Keypoints scene really is. It should be +Z")
    plan: props.StringProperty(
        name="Body Plan",
        description="The kind of animal that it is built and behaves like",
        search=_plans,
        search_options=set(),
    )
    plans: props.StringProperty()  # JSON
    unchecked: props.BoolProperty()  # the guess failed, and the artist has not yet vouched for the markers
    meshes: props.CollectionProperty(type=Mesh)
    mesh: props.IntProperty(name="Mesh")
    keypoints: props.CollectionProperty(type=Keypoint)
    keypoint: props.IntProperty(name="Keypoint", description="Click one to select its marker", update=_select_marker)
    mirror: props.BoolProperty(name="X-Mirror", description="Moving a marker moves its twin on the other side too")
    clips: props.CollectionProperty(type=Clip)
    clip: props.IntProperty(name="Clip")
    lenders: props.StringProperty()  # JSON: the built-in species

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


CLASSES = (Field, Clip, Keypoint, Mesh, Settings)
