"""Sets up an animal, by a guess or from a rig file, as markers on an upright copy of it."""

import json
import math
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ImportHelper
from mathutils import Matrix, Vector

from . import config, rig, scenes
from .action import Action, SlowAction, Steps, notice
from .clips import list_clips
from .export import meshes_to_withhold
from .markers import add_markers
from .program import Call
from .settings import Settings, home_of, work_dir

SHOWN_AXES = {"facing": "-y", "up": "+z"}
EDITED_KEYS = ("format_version", "species", "height", "facing", "up", "unchecked", "clips", "keypoints")
KEYS_THAT_OUTLIVE_A_GUESS = ("armature", "coats", "missing_textures", "licence", "credit")


def _vector(axis: str) -> Vector:
    return Matrix.Identity(3)["xyz".index(axis[1])] * int(f"{axis[0]}1")


def _view_of(rig_path: Path, settings: Settings) -> Call:
    return Call("preview", "--rest", "--overwrite", "--json", "-o", work_dir(settings) / "rest.glb", "--", rig_path)


def _list_meshes(settings: Settings, used: list[str], left_out: dict[str, str], withheld: dict[str, str]) -> None:
    settings.meshes.clear()
    for name, reason in (dict.fromkeys(used, "") | left_out | withheld).items():
        mesh = settings.meshes.add()
        mesh.name, mesh.use, mesh.reason, mesh.withheld = name, name in used, reason, name in withheld


def _show(
    context: bpy.types.Context, settings: Settings, view: dict[str, Any], placing: Matrix, guess: dict[str, Any]
) -> None:
    """`view` is the JSON of `synthgen preview --rest`, and `guess` that of `synthgen rig`, or empty."""
    settings.rig = json.dumps({key: value for key, value in view["rig"].items() if key not in EDITED_KEYS})
    settings.plan, settings.plans = view["rig"].get("plan", ""), json.dumps(view["plans"])
    settings.unchecked = "unchecked" in view["rig"]
    settings.axes = json.dumps({name: _vector(axis)[:] for name, axis in SHOWN_AXES.items()})
    settings.placing = Matrix(view["shown_from_model"]) @ placing
    doubts = guess["guess"]["doubts"] if guess else {}
    whole = [f"Unsure of {name}: {reason}." for name, reason in doubts.items() if name not in view["points_m"]]
    settings.notes = notice.news = "\n".join([*guess.get("notes", ()), *whole])
    list_clips(settings, view, guess)
    scenes.remove_scene(context, settings.id_data, "clip_scene", settings.id_data)
    with scenes.renewed_scene(context, settings.id_data, "keypoint_scene") as scene:
        scenes.import_model(scene, work_dir(settings) / "rest.glb")
        arrow = scenes.add_empty(scene, "facing", "SINGLE_ARROW", settings.height)
        arrow.rotation_euler.x, arrow.hide_select = math.pi / 2, True
        add_markers(settings, view, doubts)
    scenes.frame(context, [keypoint.marker for keypoint in settings.keypoints])
    rig.adopt(settings)


def _corrections(settings: Settings, placing: Matrix) -> list[str]:
    """What the artist has said about the last guess, as options for the next."""
    turn, keys = rig.model_from_shown(settings, placing), rig.other_keys(settings)
    options = [f"--mesh={name}" for name in rig.chosen_meshes(settings)]
    options += [f"--armature={keys['armature']}"] if "armature" in keys else []
    options += [f"--plan={settings.plan}"] if settings.plan not in ("", keys.get("plan")) else []
    for name in SHOWN_AXES:
        if (axis := getattr(settings, name)) != "find":
            options.append(f"--{name}={','.join(map(str, rig.direction(turn, _vector(axis))))}")
    return options


class Guess(SlowAction, bpy.types.Operator):
    """Find the 27 keypoints and each clip's role, and show them as markers in a scene of their own"""

    bl_idname = "synthgen.guess_keypoints"
    bl_label = "Guess Keypoints"
    activity = "Guessing"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if home_of(context).synthgen.keypoints:
            return context.window_manager.invoke_confirm(self, event, message="This replaces the markers and roles.")
        return self.execute(context)

    def steps(self, context: bpy.types.Context, settings: Settings) -> Steps:
        again, path = rig.is_guessed(settings), rig.work_file(settings, ".guessed.yaml")
        armature_name = settings.armature.name if rig.armature_of(settings) else ""
        withheld = meshes_to_withhold(settings.id_data) if armature_name and not again else {}
        model, placing = rig.model_of(context, settings, rig.withheld_meshes(settings) if again else withheld)
        options = [f"--species={settings.species}", f"--height={settings.height:.4f}", "--overwrite", "--json"]
        options += _corrections(settings, placing) if again else []
        left_out, kept = {}, {}
        if again:
            withheld = {mesh.name: mesh.reason for mesh in settings.meshes if mesh.withheld}
            left_out = {mesh.name: mesh.reason for mesh in settings.meshes if mesh.reason}
            kept = {key: value for key, value in rig.other_keys(settings).items() if key in KEYS_THAT_OUTLIVE_A_GUESS}
        settings, guess = yield Call("rig", model, *options, "--no-sheet", "-o", path)
        settings, view = yield _view_of(path, settings)

        config.current(settings)
        view["rig"] |= kept
        settings.guessed_for = bpy.data.objects.get(armature_name)
        for name, axis in SHOWN_AXES.items():  # what was said of the last copy holds for the new one, turned
            setattr(settings, name, axis if again and getattr(settings, name) != "find" else "find")
        _list_meshes(settings, view["meshes"], view["left_out"] | left_out, withheld)
        _show(context, settings, view, placing, guess)
        if guess["refusal"]:
            mend = "Correct Body and guess again, or move each marker to its place and press Markers Are Right."
            notice.error = f"The guess failed: {guess['refusal'].rstrip('.')}.\n{mend}"


class LoadRig(SlowAction, bpy.types.Operator, ImportHelper):
    """Correct a rig file from `synthgen rig`. The file itself stays as it is until you save over it"""

    bl_idname = "synthgen.load_rig"
    bl_label = "Load Rig File"
    activity = "Reading the model"

    filter_glob: props.StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    invoke = ImportHelper.invoke

    def steps(self, context: bpy.types.Context, settings: Settings) -> Steps:
        scenes.require_object_mode(context)
        settings, view = yield _view_of(Path(bpy.path.abspath(self.filepath)), settings)
        config.current(settings)
        settings.source, settings.model, settings.guessed_for = "FILE", view["rig"]["model"], None
        settings.species, settings.height = view["rig"]["species"], view["rig"]["height"]
        settings.facing = settings.up = "find"
        _list_meshes(settings, view["meshes"], view["left_out"], {})
        _show(context, settings, view, Matrix(), {})


class StartOver(Action, bpy.types.Operator):
    """Forget the markers, the clips and the chosen meshes. Your own scene, the config and any dataset stay"""

    bl_idname = "synthgen.start_over"
    bl_label = "Start Over"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event, message="This removes the markers and roles.")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        scenes.require_object_mode(context)
        for items in (settings.keypoints, settings.clips, settings.meshes):
            items.clear()
        settings.rig, settings.notes, settings.guessed_for = "", "", None
        for slot in scenes.TITLES:
            scenes.remove_scene(context, settings.id_data, slot, settings.id_data)


CLASSES = (Guess, LoadRig, StartOver)
