"""Finds a model's animations, and samples its bones through each one."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from synthgen.blender.model import SampledTake
from synthgen.core.arrays import Floats

SAMPLES_PER_S = 60
MIN_INTERVALS, MAX_INTERVALS = 48, 600
TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")

Actions = dict[Any, Any]  # the action that each object plays


def find_takes(objects: list[Any], suffix: str) -> dict[str, Actions]:
    """By plain lower-case names. One take may move several objects."""
    finder = {".fbx": _fbx_takes, ".blend": _blend_takes}.get(suffix, _track_takes)
    takes: dict[str, Actions] = {}
    for full_name, actions in sorted(finder(objects).items()):
        words = [word for word in full_name.split("|") if not re.fullmatch(r"(?i)(base|anim)? ?layer ?\d*", word)]
        name = stem = (words or [full_name])[-1].strip().lower() or "clip"
        while name in takes:
            name = f"{stem}_{len(takes)}"
        takes[name] = actions
    return takes


def _strips(item: Any) -> list[tuple[str, Any]]:
    tracks = item.animation_data.nla_tracks if item.animation_data else ()
    return [(track.name, strip.action) for track in tracks for strip in track.strips if strip.action]


def _track_takes(objects: list[Any]) -> dict[str, Actions]:
    takes: dict[str, Actions] = {}
    for item in objects:
        for track, action in _strips(item):
            takes.setdefault(track, {})[item] = action
    return takes


def _fbx_takes(objects: list[Any]) -> dict[str, Actions]:
    takes: dict[str, Actions] = {}
    for item in objects:
        for action in bpy.data.actions:
            if action.name.startswith(f"{item.name}|") and action.id_root != "KEY":
                takes.setdefault(action.name.removeprefix(f"{item.name}|"), {})[item] = action
    return takes


def _blend_takes(objects: list[Any]) -> dict[str, Actions]:
    """Each action that fits the armature, with what other objects play beside it: at once, or on a like-named track."""
    armature = objects[0]
    tracks = _track_takes(objects)
    playing = {item: item.animation_data.action for item in objects if item.animation_data}
    together = [{item: action for item, action in playing.items() if action}, *tracks.values()]
    takes = {}
    for action in bpy.data.actions:
        beside = next((actions for actions in together if actions.get(armature) == action), {})
        elsewhere = any(action in actions.values() for actions in together)
        bones = {match[1] for c in action.fcurves if (match := re.match(r'pose\.bones\["(.+?)"\]', c.data_path))}
        if beside or (not elsewhere and bones & set(armature.pose.bones.keys())):
            takes[action.name] = beside | {armature: action}
    if together[0] and armature not in together[0]:  # only an empty above the armature moves
        takes[next(iter(together[0].values())).name] = together[0]
    return takes


def stop_animation(objects: list[Any], takes: dict[str, Actions], suffix: str) -> Callable[[], None]:
    """Leave the model unanimated. Returns a function that brings it back to that state."""
    for item in objects:
        if animation := item.animation_data:
            if animation.action:  # objects have no rest pose, so the start of their action stands in
                _set_curves(item, animation.action, lambda curve, _: curve.evaluate(curve.range()[0]))
            animation.use_tweak_mode = False
            animation.action, animation.use_nla = None, False
            animation.action_blend_type, animation.action_influence = "REPLACE", 1
    if suffix in (".blend", ".fbx"):  # these are saved in mid-clip; glTF states the pose of unkeyed bones
        for actions in takes.values():
            for item, action in actions.items():
                _set_curves(item, action, _rest_value)
    holders = [holder for item in objects for holder in (item, *(item.pose.bones if item.pose else ()))]
    transforms = [(holder, name, getattr(holder, name)[:]) for holder in holders for name in TRANSFORMS]
    switches = [(holder, key, value) for holder in holders for key, value in holder.items() if type(value) is float]

    def reset() -> None:
        for item in objects:
            if item.animation_data:
                item.animation_data.action = None
        for holder, name, value in transforms:
            setattr(holder, name, value)
        for holder, key, value in switches:  # such as a leg's choice between IK and FK
            holder[key] = value

    return reset


def _rest_value(curve: Any, holder: Any) -> float | None:
    if not isinstance(holder, bpy.types.PoseBone):
        return None
    return holder.bl_rna.properties[curve.data_path.rpartition(".")[2]].default_array[curve.array_index]


def _set_curves(item: Any, action: Any, value_of: Callable[[Any, Any], float | None]) -> None:
    for curve in action.fcurves:
        holder_path, _, name = curve.data_path.rpartition(".")
        if name in TRANSFORMS:
            with suppress(ValueError, IndexError):  # actions keep the curves of deleted bones
                holder = item.path_resolve(holder_path) if holder_path else item
                if (value := value_of(curve, holder)) is not None:
                    getattr(holder, name)[curve.array_index] = value


def sample_take(name: str, actions: Actions, read_bones: Callable[[], Floats]) -> SampledTake:
    scene = bpy.context.scene
    for item, action in actions.items():
        item.animation_data_create().action = action
    ranges = np.array([_frame_range(action) for action in actions.values()])
    first, last = ranges[:, 0].min(), ranges[:, 1].max()
    duration_s = (last - first) * scene.render.fps_base / scene.render.fps
    intervals = _intervals(actions, first, last, duration_s) if duration_s else 1
    samples = []
    for frame in np.linspace(first, last, intervals + 1):
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        samples.append(read_bones())
    return SampledTake(name, float(duration_s) or 1.0, np.array(samples))


def _intervals(actions: Actions, first: float, last: float, duration_s: float) -> int:
    """So that every key has a sample where keys are evenly spaced, since motion has corners there."""
    densest = max(
        (curve for action in actions.values() for curve in action.fcurves),
        key=lambda c: len(c.keyframe_points),
        default=None,
    )
    steps = np.diff([key.co.x for key in densest.keyframe_points]) if densest else np.array([])
    step = steps[steps > 0.01].min(initial=last - first)
    keyed = round((last - first) / (step if np.allclose(steps / step, np.round(steps / step), atol=0.02) else 1))
    wanted = np.clip(duration_s * SAMPLES_PER_S, MIN_INTERVALS, MAX_INTERVALS / 2)
    return min(max(keyed, 1) * int(np.ceil(wanted / max(keyed, 1))), MAX_INTERVALS)


def _frame_range(action: Any) -> tuple[float, float]:
    if action.use_frame_range:
        return action.frame_start, action.frame_end
    ends = [end for curve in action.fcurves for end in curve.range()] or [0]  # frame_range pads a single key
    return min(ends), max(ends)
