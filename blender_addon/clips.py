"""The list of clips: filling it, borrowing more, and playing one as it will be rendered."""

import json
from typing import Any

import bpy
from bpy import props

from . import config, rig, scenes
from .action import Action, SlowAction, Steps
from .markers import MARKER_SHARE
from .program import Call, Problem
from .settings import Settings

POINT = "synthgen_point"  # on an empty in the clip's scene: the keypoint that it shows
USUAL_LENDER = "horse"


def _add(settings: Settings, name: str, entry: dict[str, Any], use: bool, doubt: str = "") -> None:
    clip = settings.clips.add()
    clip.name, clip.role, clip.lender, clip.use, clip.doubt = name, entry["role"], entry.get("from", ""), use, doubt
    clip.entry = json.dumps({key: value for key, value in entry.items() if key not in ("role", "from")})
    clip.choices = json.dumps(config.form_of(settings)["roles"])


def list_clips(settings: Settings, view: dict[str, Any], guess: dict[str, Any]) -> None:
    """Those of the rig file, then those that are only offered. `guess` is empty for a file that was loaded."""
    settings.clips.clear()
    for name, entry in view["rig"]["clips"].items():
        _add(settings, name, entry, use=not guess or entry["role"] != rig.UNUSED_ROLE)
    listed = {entry.get("clip", name).rpartition("|")[2].lower() for name, entry in view["rig"]["clips"].items()}
    for name in view["takes"]:
        if name not in listed:
            _add(settings, name, {"role": rig.UNUSED_ROLE}, use=False, doubt=guess.get("rejected", {}).get(name, ""))
    for name, offer in guess.get("borrowed", {}).items():
        if name not in settings.clips:
            _add(settings, name, {"role": offer["role"], "from": offer["lender"]}, use=False)
    lenders = [guess.get("lender"), *(clip.lender for clip in settings.clips), USUAL_LENDER, *view["lenders"]]
    settings.lenders = json.dumps(list(dict.fromkeys(filter(None, lenders))))  # the likeliest first


class Borrow(Action, bpy.types.Operator):
    """Add a clip of this kind from a built-in species, which you can then choose"""

    bl_idname = "synthgen.borrow_clip"
    bl_label = "Borrow a Clip"

    role: props.StringProperty(name="Role", description="What the clip shows")

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        name = self.role
        while name in settings.clips:
            name = f"borrowed_{name}"
        lender = next(iter(json.loads(settings.lenders or "[]")), USUAL_LENDER)
        _add(settings, name, {"role": self.role, "from": lender}, use=True)
        settings.clip = len(settings.clips) - 1


class Play(SlowAction, bpy.types.Operator):
    """Play this clip as it will be rendered, with its keypoints, in a scene of its own"""

    bl_idname = "synthgen.play_clip"
    bl_label = "Play Clip"
    activity = "Preparing the clip"

    name: props.StringProperty(name="Clip", description="Its name in the list")

    def steps(self, context: bpy.types.Context, settings: Settings) -> Steps:
        if self.name not in settings.clips:
            raise Problem(f'There is no clip "{self.name}" in the list.')
        settings.clip = settings.clips.find(self.name)
        path, model = (rig.work_file(settings, f".clip{suffix}") for suffix in (".yaml", ".glb"))
        rig.write(context, settings, path, [settings.clips[self.name]])
        settings, view = yield Call("preview", path, f"--clip={self.name}", "--overwrite", "--json", "-o", model)
        with scenes.renewed_scene(context, settings.id_data, "clip_scene") as scene:
            scene.render.fps, scene.sync_mode = view["fps"], "FRAME_DROP"
            scenes.import_model(scene, model)
            for name, track_m in view["points_m"].items():
                empty = scenes.add_empty(scene, f"moving {name}", "SPHERE", MARKER_SHARE * settings.height)
                empty[POINT], empty.hide_select = name, True
                for frame, place_m in enumerate(track_m):
                    empty.location = place_m
                    empty.keyframe_insert("location", frame=frame)
            scene.frame_start, scene.frame_end = 0, len(track_m) - 1
        scenes.frame(context, [item for item in scene.objects if POINT in item])
        if not bpy.app.background:
            bpy.ops.screen.animation_play()


CLASSES = (Borrow, Play)
