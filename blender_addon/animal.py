"""Turns the artist's armature into a model and a rig file."""

import json
from pathlib import Path
from typing import Any

import bmesh
import bpy
from bpy import props
from mathutils import Matrix, Vector

from . import config, scenes
from .program import Problem, run
from .settings import Action, Keypoint, Settings, home_of, work_dir


def _export(context: bpy.types.Context, settings: Settings) -> tuple[Path, Matrix]:
    if not settings.armature:
        raise Problem("Pick the animal's armature.")
    scenes.require_object_mode(context)
    # Named after the file too, since the .blend files of one folder share it.
    name = bpy.path.clean_name(f"{Path(bpy.data.filepath).stem}_{settings.armature.name}".lstrip("_"))
    path = work_dir(settings) / f"{name}.glb"
    return path, scenes.export_animal(context, home_of(context), path)


def _place_of(keypoint: Keypoint) -> Vector:
    if not keypoint.marker or not keypoint.marker.users_scene:
        raise Problem(f'The marker "{keypoint.name}" was deleted. Undo that, or guess the keypoints again.')
    marker = keypoint.marker
    return marker.matrix_world.translation if marker.parent or marker.constraints else marker.location


def _rounded(place: Any) -> list[float]:
    return [float(f"{round(value, 6):.6g}") + 0 for value in place]


def _entry(keypoint: Keypoint, moved: Matrix) -> dict[str, Any]:
    place = _place_of(keypoint)
    vertices = json.loads(keypoint.vertices or "[]")
    if vertices and (place - Vector(keypoint.guessed)).length == 0:
        return {"vertices": [_rounded(moved @ Vector(vertex)) for vertex in vertices]}
    return {"near": _rounded(moved @ place)}


def write_rig(context: bpy.types.Context, settings: Settings, adopt: bool = False) -> None:
    """Bring the model and the rig file up to date, if a herd uses them. `adopt` makes the first herd do so."""
    current = config.current(settings)
    herds = [herd for herd in current["herds"] if herd["animal"] == settings.rig_path]
    herds = herds or (current["herds"][:1] if adopt else [])
    if not herds:
        return
    if settings.armature != settings.guessed_for:
        raise Problem("The markers belong to another armature. Guess the keypoints again.")
    if not any(clip.use for clip in settings.clips):
        raise Problem("Tick at least one clip.")
    model, placing = _export(context, settings)
    clips = {c.name: {"role": c.role, "from": c.lender} if c.lender else c.role for c in settings.clips if c.use}
    rig = {"model": model.name, "species": settings.species, "height": round(settings.height, 4)}
    # The artist may have moved the armature since, and the markers stayed with their copy of the mesh.
    moved = placing @ settings.placing.inverted_safe()
    axes = {name: (moved.to_3x3() @ Vector(axis)).normalized() for name, axis in json.loads(settings.axes).items()}
    rig |= {name: _rounded(axis) for name, axis in axes.items()} | {"clips": clips}
    rig["keypoints"] = {keypoint.name: _entry(keypoint, moved) for keypoint in settings.keypoints}
    path = model.with_suffix(".yaml")
    run("rig", "-", "--overwrite", "-o", path, send=rig)
    if any(herd["animal"] != str(path) for herd in herds):
        for herd in herds:
            herd["animal"] = str(path)
        config.replace(settings, current)
    settings.rig_path = str(path)


def _add_marker(scene: bpy.types.Scene, keypoint: Keypoint, size: float) -> None:
    marker = bpy.data.objects.new(keypoint.name, None)
    marker.location, marker.empty_display_size = keypoint.guessed, size
    marker.empty_display_type = "SPHERE"
    marker.show_in_front = True
    scene.collection.objects.link(marker)
    keypoint.marker = marker


class Guess(Action, bpy.types.Operator):
    """Find the 27 keypoints and each clip's role, and show them as markers in a scene of their own"""

    bl_idname = "synthgen.guess_keypoints"
    bl_label = "Guess Keypoints"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if len(home_of(context).synthgen.keypoints):
            return context.window_manager.invoke_confirm(self, event, message="This replaces the markers and roles.")
        return self.execute(context)

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        home, (model, placing) = home_of(context), _export(context, settings)
        config.current(settings)
        options = (f"--species={settings.species}", f"--height={settings.height:.4f}", "--overwrite", "--json")
        found = run("rig", model, *options, "-o", model.with_suffix(".guessed.yaml"))
        guess = found["guess"]
        settings.axes = json.dumps({axis: _rounded(guess[axis]) for axis in ("facing", "up")})
        settings.placing = placing
        settings.guessed_for = settings.armature
        settings.clips.clear()
        for name, role in found["roles"].items():
            clip = settings.clips.add()
            clip.name, clip.role, clip.use = name, role, role != "other"
            clip.choices = json.dumps(config.form_of(settings)["roles"])
        for name, entry in found["borrowed"].items():
            clip = settings.clips.add()
            clip.name, clip.role, clip.lender, clip.use = name, entry["role"], entry["lender"], entry["needed"]
            clip.choices = settings.clips[0].choices
        settings.keypoints.clear()
        with scenes.renewed_scene(context, home, "keypoint_scene", "synthgen keypoints") as scene:
            scenes.rest_copies(context, home, scene)
            for name, place in guess["points"].items():
                keypoint = settings.keypoints.add()
                keypoint.name, keypoint.guessed, keypoint.doubt = name, place, guess["doubts"].get(name, "")
                _add_marker(scene, keypoint, 0.012 * guess["height"])
        context.view_layer.update()
        scenes.frame(context, [keypoint.marker for keypoint in settings.keypoints])
        write_rig(context, settings, adopt=True)


class UseArmature(Action, bpy.types.Operator):
    """Make the first herd of this armature"""

    bl_idname = "synthgen.use_armature"
    bl_label = "Use This Animal"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        if not len(settings.keypoints):
            raise Problem("Guess the keypoints first.")
        write_rig(context, settings, adopt=True)


class Assign(Action, bpy.types.Operator):
    """Make the keypoint that is chosen in the list the mean of the selected vertices"""

    bl_idname = "synthgen.assign_vertices"
    bl_label = "Assign Selected Vertices"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        if not 0 <= settings.keypoint < len(settings.keypoints):
            raise Problem("Guess the keypoints, and choose one in the list.")
        places = []
        for item in context.view_layer.objects:
            if item.type == "MESH" and item.mode == "EDIT":
                vertices = bmesh.from_edit_mesh(item.data).verts
                placing = item.matrix_world
                if scenes.OURS not in item and settings.armature:
                    placing = settings.placing @ settings.armature.matrix_world.inverted_safe() @ placing
                places += [placing @ vertex.co for vertex in vertices if vertex.select]
        if not places:
            raise Problem("Select some of the animal's vertices in Edit Mode.")
        keypoint = settings.keypoints[settings.keypoint]
        _place_of(keypoint)
        unique = sorted({tuple(_rounded(place)) for place in places})  # a seam doubles its vertices
        keypoint.vertices, keypoint.doubt = json.dumps(unique), ""
        keypoint.guessed = keypoint.marker.location = sum(map(Vector, unique), Vector()) / len(unique)


class ShowScene(Action, bpy.types.Operator):
    """Switch to this scene"""

    bl_idname = "synthgen.show_scene"
    bl_label = "Show"

    slot: props.StringProperty(name="Scene", description="keypoint_scene or preview_scene; if empty, the artist's own")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        scenes.show(context, getattr(settings, self.slot, None) or home_of(context))


CLASSES = (Guess, UseArmature, Assign, ShowScene)
