"""The keypoints' markers: making them, mirroring them, and tying them to vertices."""

import json
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

from . import rig, scenes
from .action import Action
from .program import Problem
from .settings import Keypoint, Settings

MARKER_SHARE = 0.012  # of the animal's height
MIRROR = Matrix.Diagonal((-1, 1, 1))


def add_markers(settings: Settings, view: dict[str, Any], doubts: dict[str, str]) -> None:
    """`view` is the JSON of `synthgen preview --rest`."""
    settings.keypoints.clear()
    for name, place_m in view["points_m"].items():
        keypoint, entry = settings.keypoints.add(), view["rig"]["keypoints"][name]
        keypoint.name, keypoint.place, keypoint.twin = name, view["places"][name], view["twins"].get(name, "")
        keypoint.doubt, keypoint.entry = doubts.get(name, ""), "" if entry.keys() == {"near"} else json.dumps(entry)
        keypoint.marker = scenes.add_empty(settings.keypoint_scene, name, "SPHERE", MARKER_SHARE * settings.height)
        keypoint.guessed = keypoint.seen = keypoint.marker.location = place_m
    settings.mirror = view["symmetric"]


def _twin_of(keypoint: Keypoint, settings: Settings) -> Keypoint | None:
    """The one that must follow it. A twin that is selected is being moved by hand."""
    twin = settings.keypoints.get(keypoint.twin) if settings.mirror and keypoint.twin else None
    return twin if twin and twin.marker and twin.marker.users_scene and not twin.marker.select_get() else None


@bpy.app.handlers.persistent
def follow_edits(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    """Mirrors a marker that has moved, and makes the list show the one that was clicked."""
    settings = (scene.synthgen.home or scene).synthgen
    if scene != settings.keypoint_scene or scene != bpy.context.scene:
        return
    for index, keypoint in enumerate(settings.keypoints):
        marker = keypoint.marker
        if not marker or not marker.users_scene:
            continue
        if marker == bpy.context.view_layer.objects.active and marker.select_get() and settings.keypoint != index:
            settings.keypoint = index
        if marker.location[:] != keypoint.seen[:]:
            keypoint.seen = marker.location
            if twin := _twin_of(keypoint, settings):
                twin.seen = twin.marker.location = twin.guessed if keypoint.unmoved else MIRROR @ marker.location


def _tie(keypoint: Keypoint, places: list[Vector]) -> None:
    rig.place_of(keypoint)
    unique = sorted({tuple(rig.rounded(place)) for place in places})  # a seam doubles its vertices
    keypoint.vertices, keypoint.doubt = json.dumps(unique), ""
    keypoint.guessed = keypoint.seen = keypoint.marker.location = sum(map(Vector, unique), Vector()) / len(unique)


class Assign(Action, bpy.types.Operator):
    """Make the keypoint that is chosen in the list the mean of the vertices that are selected in Edit Mode"""

    bl_idname = "synthgen.assign_vertices"
    bl_label = "Assign Selected Vertices"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        if not 0 <= settings.keypoint < len(settings.keypoints):
            raise Problem("Guess the keypoints, and choose one in the list.")
        places = [
            item.matrix_world @ vertex.co
            for item in context.view_layer.objects
            if item.type == "MESH" and item.mode == "EDIT"
            for vertex in bmesh.from_edit_mesh(item.data).verts
            if vertex.select
        ]
        if not places or context.scene != settings.keypoint_scene:
            raise Problem("In the Keypoints scene, select some of the copy's vertices in Edit Mode.")
        keypoint = settings.keypoints[settings.keypoint]
        _tie(keypoint, places)
        if twin := _twin_of(keypoint, settings):
            _tie(twin, [MIRROR @ place for place in places])


class Vouch(Action, bpy.types.Operator):
    """Say that you have put every marker in its place, though the guess failed"""

    bl_idname = "synthgen.vouch"
    bl_label = "Markers Are Right"

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        settings.unchecked = False
        for keypoint in settings.keypoints:
            keypoint.doubt = ""


CLASSES = (Assign, Vouch)
