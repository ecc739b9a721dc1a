"""The sidebar."""

import json
import textwrap
from typing import Any, ClassVar

import bpy

from . import config
from .program import Problem
from .render import dataset_of, job
from .settings import Field, Settings, home_of, notice

UNITS = {"m": "(m)", "px": "(px)", "deg": "(°)", "s": "(s)", "mps": "(m/s)"}


def _paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    letters = int(context.region.width / (7.2 * context.preferences.system.ui_scale)) - 4
    column = layout.column(align=True)
    for line in text.splitlines():
        for piece in textwrap.wrap(line, max(letters, 20)):
            column.label(text=piece)


def _field(layout: bpy.types.UILayout, field: Field, prefix: str) -> None:
    words = field.name.removeprefix(prefix).replace(".", "_").split("_")
    halves = layout.split(factor=0.42, align=True)
    label, values = halves.row(), halves.column(align=True)
    label.alignment = "RIGHT"
    text = " ".join(UNITS.get(word, word.capitalize()) for word in words)
    label.operator("synthgen.explain", text=text, emboss=False).text = field.help
    if field.kind == "yaml" and (choices := json.loads(field.choices)):
        grid = values.grid_flow(columns=2, align=True)
        for name in choices:
            button = grid.operator("synthgen.toggle", text=name, depress=name in config.ticked(field))
            button.key, button.name = field.name, name
    values.row(align=True).prop(field, field.kind, text="")


def _fields(layout: bpy.types.UILayout, settings: Settings, prefix: str) -> None:
    column = layout.column()
    for field in settings.fields:
        if field.name.startswith(prefix) and field.name != f"{prefix}kind":
            _field(column, field, prefix)


def _items(layout: bpy.types.UILayout, settings: Settings, section: str, title_key: str, menu: str) -> None:
    for index, prefix in enumerate(config.items_of(settings, section)):
        header, body = layout.panel(prefix, default_closed=section == "cameras" or index > 0)
        header.label(text=bpy.path.display_name_from_filepath(settings.fields[prefix + title_key].word))
        button = header.operator("synthgen.remove_item", text="", icon="X", emboss=False)
        button.section, button.index = section, index
        if body:
            _fields(body, settings, prefix)
    layout.menu(menu, icon="ADD")


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "synthgen"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_decorate = False
        self.fill(context, self.layout, home_of(context).synthgen)


class Section(Sidebar):
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(home_of(context).synthgen.form)


class SYNTHGEN_PT_main(Sidebar, bpy.types.Panel):
    bl_label = "synthgen"

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        if notice.error:
            box = layout.box()
            box.alert = True
            _paragraph(box, context, notice.error)
        row = layout.row(align=True)
        row.operator("synthgen.load_config", icon="FILE_FOLDER")
        row.operator(*(("synthgen.save_config",) if settings.form else ("synthgen.start",)))
        if settings.keypoint_scene or settings.preview_scene:
            row = layout.row(align=True)
            for slot, text in (("", "My Scene"), ("keypoint_scene", "Keypoints"), ("preview_scene", "Preview")):
                if scene := getattr(settings, slot) if slot else home_of(context):
                    row.operator("synthgen.show_scene", text=text, depress=scene == context.scene).slot = slot


class SYNTHGEN_PT_animal(Section, bpy.types.Panel):
    bl_label = "Animal"
    bl_options: ClassVar = set()

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        layout.menu("SYNTHGEN_MT_species")
        column = layout.column()
        column.use_property_split = True
        for name in ("armature", "species", "height"):
            column.prop(settings, name)
        layout.operator("synthgen.guess_keypoints", icon="OUTLINER_OB_EMPTY")
        if not len(settings.keypoints):
            return
        if not any(field.word == settings.rig_path for field in settings.fields if field.name.endswith(".animal")):
            layout.operator("synthgen.use_armature")
        layout.template_list("SYNTHGEN_UL_keypoints", "", settings, "keypoints", settings, "keypoint", rows=4)
        if 0 <= settings.keypoint < len(settings.keypoints) and settings.keypoints[settings.keypoint].unsure:
            _paragraph(layout, context, f"Unsure: {settings.keypoints[settings.keypoint].doubt}.")
        layout.operator("synthgen.assign_vertices", icon="VERTEXSEL")
        layout.template_list("SYNTHGEN_UL_clips", "", settings, "clips", settings, "clip", rows=4)


class SYNTHGEN_UL_keypoints(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:
        layout.label(text=item.name, icon="ERROR" if item.unsure else "VERTEXSEL" if item.vertices else "DOT")


class SYNTHGEN_UL_clips(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:
        halves = layout.split(factor=0.6)
        halves.prop(item, "use", text=f"{item.name} (from {item.lender})" if item.lender else item.name)
        halves.prop(item, "role", text="")


class SYNTHGEN_MT_species(bpy.types.Menu):
    bl_label = "Use Built-in Species"

    def draw(self, context: bpy.types.Context) -> None:
        for name in config.form_of(home_of(context).synthgen)["animals"]:
            self.layout.operator("synthgen.use_species", text=name).name = name


def _additions(layout: bpy.types.UILayout, context: bpy.types.Context, section: str, key: str) -> None:
    for name in config.form_of(home_of(context).synthgen)[key]:
        button = layout.operator("synthgen.add_item", text=name)
        button.section, button.name = section, name


class SYNTHGEN_MT_herds(bpy.types.Menu):
    bl_label = "Add Herd"

    def draw(self, context: bpy.types.Context) -> None:
        _additions(self.layout, context, "herds", "animals")


class SYNTHGEN_MT_cameras(bpy.types.Menu):
    bl_label = "Add Camera"

    def draw(self, context: bpy.types.Context) -> None:
        _additions(self.layout, context, "cameras", "camera_kinds")


class SYNTHGEN_PT_scenes(Section, bpy.types.Panel):
    bl_label = "Scenes"

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        first = ("herds", "cameras", "world", "light")
        found = [field.name.partition(".")[0] for field in settings.fields if "." in field.name]
        for section in dict.fromkeys([*first, *found]):
            header, body = layout.panel(section, default_closed=section != "herds")
            header.label(text=section.capitalize())
            if body and section in ("herds", "cameras"):
                _items(body, settings, section, "animal" if section == "herds" else "kind", f"SYNTHGEN_MT_{section}")
            elif body:
                _fields(body, settings, f"{section}.")


class SYNTHGEN_PT_render(Section, bpy.types.Panel):
    bl_label = "Preview and Render"
    bl_options: ClassVar = set()

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        row = layout.row(align=True)
        row.prop(settings, "scene_number")
        row.operator("synthgen.preview")
        row.operator("synthgen.preview", text="Another").another = True
        row.operator("synthgen.next_camera", text="", icon="VIEW_CAMERA")
        column = layout.column()
        for field in settings.fields:
            if "." not in field.name:
                _field(column, field, "")
        column.use_property_split = True
        column.prop(settings, "folder")
        column.prop(settings, "dataset")
        done, scenes = job.progress.get("done", 0), job.progress.get("scenes")
        if job.process or scenes:
            text = f"{done} of {scenes} scenes" if scenes else "Getting ready"
            layout.progress(factor=done / (scenes or 1), text="Stopping" if job.process and job.cancelled else text)
        row = layout.row(align=True)
        if job.process:
            row.operator("synthgen.cancel", icon="CANCEL")
        else:
            row.operator("synthgen.render", text="Resume" if _begun(settings) else "Render", icon="RENDER_ANIMATION")
        row.operator("synthgen.open_report", icon="URL")


def _begun(settings: Settings) -> bool:
    try:
        return (dataset_of(settings) / "dataset.json").exists()
    except (Problem, OSError):
        return False


CLASSES = (
    SYNTHGEN_UL_keypoints,
    SYNTHGEN_UL_clips,
    SYNTHGEN_MT_species,
    SYNTHGEN_MT_herds,
    SYNTHGEN_MT_cameras,
    SYNTHGEN_PT_main,
    SYNTHGEN_PT_animal,
    SYNTHGEN_PT_scenes,
    SYNTHGEN_PT_render,
)
