"""Turns the panel and the markers into a rig file."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper
from mathutils import Matrix, Vector

from . import config, scenes
from .action import Action
from .export import export_animal
from .program import Problem, run
from .settings import Clip, Keypoint, Settings, work_dir

UNUSED_ROLE = "other"
_last_written: dict[Path, tuple[dict[str, Any], bytes]] = {}  # Blender waits while synthgen saves one


def armature_of(settings: Settings) -> bpy.types.Object | None:
    """None for a model file."""
    if settings.source == "ARMATURE" and not settings.armature:
        raise Problem("Pick the animal's armature.")
    return settings.armature if settings.source == "ARMATURE" else None


def _model_file(settings: Settings) -> Path:
    if not settings.model.strip():
        raise Problem("Choose the model's file.")
    return Path(bpy.path.abspath(settings.model)).expanduser().resolve()


def work_file(settings: Settings, ending: str) -> Path:
    """Named after the .blend file too, since those of one folder share the work folder."""
    armature = armature_of(settings)
    name = f"{Path(bpy.data.filepath).stem}_{armature.name if armature else _model_file(settings).stem}"
    return work_dir(settings) / (bpy.path.clean_name(name.lstrip("_")) + ending)


def withheld_meshes(settings: Settings) -> list[str]:
    return [mesh.name for mesh in settings.meshes if mesh.withheld and not mesh.use]


def model_of(context: bpy.types.Context, settings: Settings, withheld: Collection[str]) -> tuple[Path, Matrix]:
    """The model's file, and where the animal stands in it."""
    scenes.require_object_mode(context)
    if not armature_of(settings):
        return _model_file(settings), Matrix()
    # The exporter takes every action in the file for the animal's, the one that we play too.
    scenes.remove_scene(context, settings.id_data, "clip_scene", settings.keypoint_scene or settings.id_data)
    path = work_file(settings, ".glb")
    return path, export_animal(context, settings.id_data, path, withheld)


def other_keys(settings: Settings) -> dict[str, Any]:
    return json.loads(settings.rig or "{}")


def is_guessed(settings: Settings) -> bool:
    """Whether the markers belong to the animal that the panel names now."""
    armature = armature_of(settings)
    if not settings.keypoints or armature != settings.guessed_for:
        return False
    return bool(armature) or Path(other_keys(settings).get("model", "")) == _model_file(settings)


def chosen_meshes(settings: Settings) -> list[str]:
    """Empty while the artist agrees with the guess, so that a mesh that is added later is found too."""
    if all(mesh.use != bool(mesh.reason) for mesh in settings.meshes):
        return []
    if not any(mesh.use for mesh in settings.meshes):
        raise Problem("Tick at least one mesh.")
    return [mesh.name for mesh in settings.meshes if mesh.use]


def model_from_shown(settings: Settings, placing: Matrix) -> Matrix:
    """The artist may have moved the armature since the guess, and the markers stayed with their copy of the mesh."""
    return placing @ settings.placing.inverted_safe()


def direction(turn: Matrix, axis: Any) -> list[float]:
    return rounded((turn.to_3x3() @ Vector(axis)).normalized())


def rounded(place: Any) -> list[float]:
    return [float(f"{round(value, 6):.6g}") + 0 for value in place]


def place_of(keypoint: Keypoint) -> Vector:
    if not keypoint.marker or not keypoint.marker.users_scene:
        raise Problem(f'The marker "{keypoint.name}" was deleted. Undo that, or guess the keypoints again.')
    marker = keypoint.marker
    return marker.matrix_world.translation if marker.parent or marker.constraints else marker.location


def _keypoint_entry(keypoint: Keypoint, moved: Matrix) -> dict[str, Any]:
    place = place_of(keypoint)
    if keypoint.vertices and keypoint.unmoved:
        return {"vertices": [rounded(moved @ Vector(vertex)) for vertex in json.loads(keypoint.vertices)]}
    return json.loads(keypoint.entry) if keypoint.entry and keypoint.unmoved else {"near": rounded(moved @ place)}


def _clip_entry(clip: Clip) -> dict[str, Any] | str:
    origin = json.loads(clip.entry or "{}") | ({"from": clip.lender} if clip.lender else {})
    return {"role": clip.role, **origin} if origin else clip.role


def write(context: bpy.types.Context, settings: Settings, path: Path, clips: Collection[Clip] = ()) -> None:
    """With these clips, or else the ticked ones."""
    if not settings.keypoints:
        raise Problem("Guess the keypoints first, or choose a built-in species.")
    if not is_guessed(settings):
        raise Problem("The markers belong to another animal. Press Start Over, or choose that animal again.")
    if settings.unchecked:
        raise Problem("The guess failed, so the markers are only rough. Move them, then press Markers Are Right.")
    clips = clips or [clip for clip in settings.clips if clip.use]
    if not clips:
        raise Problem("Tick at least one clip.")
    model, placing = model_of(context, settings, withheld_meshes(settings))
    moved = model_from_shown(settings, placing)
    rig = {"model": str(model), "species": settings.species, "height": round(settings.height, 4)}
    rig |= {name: direction(moved, axis) for name, axis in json.loads(settings.axes).items()}
    rig |= {key: value for key, value in other_keys(settings).items() if key not in (*rig, "plan")}
    rig |= {"plan": settings.plan} if settings.plan else {}
    if meshes := chosen_meshes(settings):
        rig["meshes"] = meshes
    rig["clips"] = {clip.name: _clip_entry(clip) for clip in clips}
    rig["keypoints"] = {keypoint.name: _keypoint_entry(keypoint, moved) for keypoint in settings.keypoints}
    if not path.exists() or _last_written.get(path) != (rig, path.read_bytes()):
        run("rig", "-", "--overwrite", "-o", path, send=rig)
        _last_written[path] = rig, path.read_bytes()


def write_for_config(context: bpy.types.Context, settings: Settings) -> None:
    """Bring the model and the rig file up to date, if a herd uses them."""
    if any(herd["animal"] == settings.rig_path for herd in config.current(settings)["herds"]):
        adopt(settings)
        write(context, settings, Path(settings.rig_path))


def adopt(settings: Settings) -> None:
    """Make the herds that were of our last rig file, or else the first, of this one."""
    current, path = config.current(settings), str(work_file(settings, ".yaml"))
    herds = [herd for herd in current["herds"] if herd["animal"] == settings.rig_path] or current["herds"][:1]
    if any(herd["animal"] != path for herd in herds):
        for herd in herds:
            herd["animal"] = path
        config.replace(settings, current)
    settings.rig_path = path


class UseAnimal(Action, bpy.types.Operator):
    """Make the first herd of this animal"""

    bl_idname = "synthgen.use_animal"
    bl_label = "Use This Animal"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        if not settings.keypoints:
            raise Problem("Guess the keypoints first.")
        adopt(settings)


class SaveRig(Action, bpy.types.Operator, ExportHelper):
    """Save the rig file with your corrections, to use as any config's animal"""

    bl_idname = "synthgen.save_rig"
    bl_label = "Save Rig File"

    filename_ext = ".yaml"
    filter_glob: props.StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        write(context, settings, Path(bpy.path.abspath(self.filepath)))


CLASSES = (UseAnimal, SaveRig)
