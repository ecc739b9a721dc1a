"""Edits and loads the config. `synthgen config` supplies every key, default and check."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ImportHelper

from .action import Action
from .program import run
from .settings import Field, Settings

FIRST_CONFIG = {"herds": [{"animal": "zebra"}]}


def _kind(entry: dict[str, Any]) -> str:
    value = entry["value"]
    kinds = {type(item) for item in (value if isinstance(value, list) else [value])}
    if entry["optional"] or (type(value) is int and value >= 2**31):
        return "yaml"
    if isinstance(value, list):
        pairs = {int: "wholes", float: "numbers"}
        return pairs.get(kinds.pop(), "yaml") if len(value) == 2 and len(kinds) == 1 else "yaml"
    return {bool: "switch", int: "whole", float: "number", str: "word"}.get(type(value), "yaml")


def text_of(field: Field) -> str:
    """As `--set` takes it."""
    value = getattr(field, field.kind)
    if field.kind == "yaml":
        return value or "null"
    if field.kind == "word":
        return json.dumps(bpy.path.abspath(value), ensure_ascii=False)
    if field.kind in ("number", "numbers"):  # Blender holds 0.1 as 0.10000000149
        return f"{value:.6g}" if field.kind == "number" else f"[{value[0]:.6g}, {value[1]:.6g}]"
    return json.dumps(value[:] if field.kind == "wholes" else value)


def _show(settings: Settings, form: dict[str, Any]) -> None:
    settings.fields.clear()
    for entry in form.pop("fields"):
        field = settings.fields.add()
        field.name, field.help, field.kind = entry["key"], entry["help"], _kind(entry)
        field.choices = json.dumps(entry["choices"])
        if field.kind == "yaml":
            field.yaml = json.dumps(entry["value"], ensure_ascii=False) if entry["choices"] else entry["text"]
        else:
            setattr(field, field.kind, entry["value"])
        field.unedited = text_of(field)
    # A default camera must be in the config before one of its keys can be set.
    kinds = [settings.fields[f"{camera}kind"].word for camera in items_of(settings, "cameras")]
    form["config"].setdefault("cameras", [{"kind": kind} for kind in kinds])
    settings.form = json.dumps(form)


def form_of(settings: Settings) -> dict[str, Any]:
    return json.loads(settings.form or "{}")


def _edits(settings: Settings) -> list[str]:
    return [f"--set={field.name}={text_of(field)}" for field in settings.fields if text_of(field) != field.unedited]


def check(settings: Settings, *options: str | Path) -> dict[str, Any]:
    """Take in the panel's edits, and return the config."""
    config = form_of(settings).get("config", FIRST_CONFIG)
    _show(settings, run("config", "-", "--json", *_edits(settings), *options, send=config))
    return form_of(settings)["config"]


def current(settings: Settings) -> dict[str, Any]:
    return check(settings) if _edits(settings) or not settings.form else form_of(settings)["config"]


def replace(settings: Settings, config: dict[str, Any]) -> None:
    _show(settings, run("config", "-", "--json", send=config))


def items_of(settings: Settings, section: str) -> list[str]:
    """The key prefix of each herd or camera."""
    keys = (field.name.split(".") for field in settings.fields)
    return list(dict.fromkeys(f"{key[0]}.{key[1]}." for key in keys if key[0] == section))


class Start(Action, bpy.types.Operator):
    """Ask synthgen for its settings and built-in species"""

    bl_idname = "synthgen.start"
    bl_label = "Start"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        check(settings)
        armatures = [item for item in settings.id_data.objects if item.type == "ARMATURE"]
        if armatures and not settings.armature:
            settings.armature = max(armatures, key=lambda item: (item == context.object, len(item.data.bones)))


class UseSpecies(Action, bpy.types.Operator):
    """Make the first herd of this built-in species"""

    bl_idname = "synthgen.use_species"
    bl_label = "Use Built-in Species"

    name: props.StringProperty(name="Species", description="A name from `synthgen assets list`")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        config = current(settings)
        config["herds"][0]["animal"] = self.name
        replace(settings, config)


class AddItem(Action, bpy.types.Operator):
    """Add this to every scene"""

    bl_idname = "synthgen.add_item"
    bl_label = "Add"

    section: props.StringProperty(name="Section", description="herds or cameras")
    name: props.StringProperty(name="Name", description="The animal, or the kind of camera")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        config = current(settings)
        config[self.section].append({"animal" if self.section == "herds" else "kind": self.name})
        replace(settings, config)


class RemoveItem(Action, bpy.types.Operator):
    """Take this out of the config"""

    bl_idname = "synthgen.remove_item"
    bl_label = "Remove"

    section: props.StringProperty(name="Section", description="herds or cameras")
    index: props.IntProperty(name="Index", description="Its place, from 0")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        config = current(settings)
        del config[self.section][self.index]
        replace(settings, config)


def ticked(field: Field) -> list[str]:
    try:
        names = json.loads(field.yaml)
    except ValueError:  # typed as YAML, which only synthgen reads
        return []
    return names if isinstance(names, list) else []


class Toggle(Action, bpy.types.Operator):
    """Include this or leave it out"""

    bl_idname = "synthgen.toggle"
    bl_label = "Toggle"

    key: props.StringProperty(name="Key", description="The config's list")
    name: props.StringProperty(name="Name", description="The entry")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        if not ticked(settings.fields[self.key]) and settings.fields[self.key].yaml not in ("", "[]"):
            check(settings)
        names = ticked(settings.fields[self.key])
        names = [name for name in names if name != self.name] if self.name in names else [*names, self.name]
        settings.fields[self.key].yaml = json.dumps(names, ensure_ascii=False)


class Explain(bpy.types.Operator):
    """A field's label. Only an operator can have a tooltip that is made at run time"""

    bl_idname = "synthgen.explain"
    bl_label = ""

    text: props.StringProperty()

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return properties.text.rstrip(".")

    def execute(self, context: bpy.types.Context) -> set[str]:
        self.report({"INFO"}, self.text)
        return {"FINISHED"}


class Load(Action, bpy.types.Operator, ImportHelper):
    """Load a synthgen config"""

    bl_idname = "synthgen.load_config"
    bl_label = "Load Config"

    filter_glob: props.StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        _show(settings, run("config", "--json", "--", bpy.path.abspath(self.filepath)))


CLASSES = (Start, UseSpecies, AddItem, RemoveItem, Toggle, Explain, Load)
