"""The sidebar."""

import json
import textwrap
from typing import Any, ClassVar

import bpy

from . import config, rig, scenes
from .action import busy, notice
from .program import Problem
from .render import dataset_of, job
from .settings import Field, Settings, home_of

UNITS = {"m": "(m)", "px": "(px)", "deg": "(°)", "s": "(s)", "mps": "(m/s)"}


def _paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    letters = int(context.region.width / (6.4 * context.preferences.system.ui_scale)) - 4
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


class PartOfAnimal(Section):
    bl_parent_id = "SYNTHGEN_PT_animal"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(home_of(context).synthgen.keypoints)


class SYNTHGEN_PT_main(Sidebar, bpy.types.Panel):
    bl_label = "synthgen"

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        if notice.error:
            box = layout.box()
            box.alert = True
            _paragraph(box, context, notice.error)
        if notice.news:
            _paragraph(layout.box(), context, notice.news)
        if busy.call:
            row = layout.box().row()
            waits = context.mode != "OBJECT" and busy.call.process.poll() is not None
            row.label(text="Done. Go back to Object Mode" if waits else busy.text, icon="TIME")
            row.operator("synthgen.stop", text="", icon="CANCEL")
        row = layout.row(align=True)
        row.operator("synthgen.load_config", icon="FILE_FOLDER")
        row.operator("synthgen.save_config" if settings.form else "synthgen.start")
        if any(getattr(settings, slot) for slot in scenes.TITLES):
            row = layout.row(align=True)
            for slot, text in {"": "My Scene", **scenes.TITLES}.items():
                if scene := getattr(settings, slot) if slot else home_of(context):
                    row.operator("synthgen.show_scene", text=text, depress=scene == context.scene).slot = slot


class SYNTHGEN_PT_animal(Section, bpy.types.Panel):
    bl_label = "Animal"
    bl_options: ClassVar = set()

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        layout.menu("SYNTHGEN_MT_species")
        layout.row().prop(settings, "source", expand=True)
        column = layout.column()
        column.use_property_split = True
        for name in ("armature" if settings.source == "ARMATURE" else "model", "species", "height"):
            column.prop(settings, name)
        row = layout.row(align=True)
        if not settings.keypoints:
            row.operator("synthgen.guess_keypoints", icon="OUTLINER_OB_EMPTY")
            row.operator("synthgen.load_rig", icon="FILE_FOLDER")
            return
        row.operator("synthgen.start_over", icon="TRASH")
        row.operator("synthgen.save_rig", icon="FILE_TICK")
        if not any(field.word == settings.rig_path for field in settings.fields if field.name.endswith(".animal")):
            layout.operator("synthgen.use_animal")


class SYNTHGEN_PT_body(PartOfAnimal, bpy.types.Panel):
    bl_label = "Body"

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        _paragraph(layout, context, f"The copy should stand upright, and look along the arrow.\n{settings.notes}")
        column = layout.column()
        column.use_property_split = True
        column.prop(settings, "facing")
        column.prop(settings, "up")
        column.prop(settings, "plan")
        layout.template_list("SYNTHGEN_UL_meshes", "", settings, "meshes", settings, "mesh", rows=2)
        if (mesh := _chosen(settings.meshes, settings.mesh)) and mesh.reason and not mesh.use:
            _paragraph(layout, context, f"Left out: {mesh.reason}.")
        layout.operator("synthgen.guess_keypoints", text="Guess Again", icon="OUTLINER_OB_EMPTY")


class SYNTHGEN_PT_keypoints(PartOfAnimal, bpy.types.Panel):
    bl_label = "Keypoints"
    bl_options: ClassVar = set()

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        layout.template_list("SYNTHGEN_UL_keypoints", "", settings, "keypoints", settings, "keypoint", rows=4)
        if keypoint := _chosen(settings.keypoints, settings.keypoint):
            _paragraph(layout, context, keypoint.place + (f"\nUnsure: {keypoint.doubt}." if keypoint.unsure else ""))
        row = layout.split(factor=0.4, align=True)
        row.prop(settings, "mirror", toggle=True, icon="MOD_MIRROR")
        row.operator("synthgen.assign_vertices", text="Assign Vertices", icon="VERTEXSEL")
        if settings.unchecked:
            layout.operator("synthgen.vouch", icon="CHECKMARK")


class SYNTHGEN_PT_clips(PartOfAnimal, bpy.types.Panel):
    bl_label = "Clips"
    bl_options: ClassVar = set()

    def fill(self, context: bpy.types.Context, layout: bpy.types.UILayout, settings: Settings) -> None:
        layout.template_list("SYNTHGEN_UL_clips", "", settings, "clips", settings, "clip", rows=4)
        clip = _chosen(settings.clips, settings.clip)
        if clip and clip.doubt:
            _paragraph(layout, context, f"Left out: it {clip.doubt}.")
        if clip and clip.lender:
            layout.prop(clip, "lender")
        layout.menu("SYNTHGEN_MT_roles", icon="ADD")


def _chosen(items: Any, index: int) -> Any:
    return items[index] if 0 <= index < len(items) else None


class SYNTHGEN_UL_keypoints(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:
        layout.label(text=item.name, icon="ERROR" if item.unsure else "VERTEXSEL" if item.vertices else "DOT")
        if item.place:
            layout.operator("synthgen.explain", text="", icon="QUESTION", emboss=False).text = item.place


class SYNTHGEN_UL_meshes(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:
        layout.prop(item, "use", text="")
        layout.label(text=item.name)


class SYNTHGEN_UL_clips(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:
        halves = layout.split(factor=0.55)
        left, right = halves.row(), halves.row(align=True)
        left.prop(item, "use", text="")
        left.label(
            text=f"{item.name} ({item.lender})" if item.lender else item.name, icon="ERROR" if item.doubt else "NONE"
        )
        right.prop(item, "role", text="")
        right.operator("synthgen.play_clip", text="", icon="PLAY").name = item.name


class SYNTHGEN_MT_roles(bpy.types.Menu):
    bl_label = "Borrow a Clip"

    def draw(self, context: bpy.types.Context) -> None:
        for role in config.form_of(home_of(context).synthgen)["roles"]:
            if role != rig.UNUSED_ROLE:
                self.layout.operator("synthgen.borrow_clip", text=role).role = role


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
        _paragraph(layout, context, "\n".join(job.progress.get("notices", ())))
        row = layout.row(align=True)
        if job.process:
            row.operator("synthgen.cancel", icon="CANCEL")
        elif _begun(settings):
            row.operator("synthgen.render", text="Resume", icon="RENDER_ANIMATION")
            row.operator("synthgen.render", text="New Dataset").anew = True
        else:
            row.operator("synthgen.render", icon="RENDER_ANIMATION")
        layout.operator("synthgen.open_report", icon="URL")


def _begun(settings: Settings) -> bool:
    try:
        return (dataset_of(settings) / "dataset.json").exists()
    except (Problem, OSError):
        return False


CLASSES = (
    SYNTHGEN_UL_keypoints,
    SYNTHGEN_UL_meshes,
    SYNTHGEN_UL_clips,
    SYNTHGEN_MT_roles,
    SYNTHGEN_MT_species,
    SYNTHGEN_MT_herds,
    SYNTHGEN_MT_cameras,
    SYNTHGEN_PT_main,
    SYNTHGEN_PT_animal,
    SYNTHGEN_PT_body,
    SYNTHGEN_PT_keypoints,
    SYNTHGEN_PT_clips,
    SYNTHGEN_PT_scenes,
    SYNTHGEN_PT_render,
)
