"""Opens a model file in an empty scene, and runs no code that it holds."""

import struct
from pathlib import Path
from typing import Any

import bpy

from synthgen.blender.open_gltf import open_gltf
from synthgen.core.errors import UserError

NEWER_BLEND_ADVICE = (
    "If Blender 5 or later saved it, open it there and choose File > Export > glTF 2.0, then give synthgen the .glb."
)
CONVERSION_ADVICE = "Otherwise download it in another format, or open it in the program that made it and export a .glb."


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False


def open_model(path: Path) -> list[Path]:
    """Returns the other files that were read, textures apart."""
    empty_scene()
    opener = {".glb": open_gltf, ".gltf": open_gltf, ".fbx": _open_fbx, ".blend": _open_blend}[path.suffix.lower()]
    try:
        return opener(path)
    except (RuntimeError, OSError, ValueError, struct.error) as error:
        cause = (str(error).strip().split("\nLocation:")[0].strip().splitlines() or ["no reason given"])[-1]
        advice = NEWER_BLEND_ADVICE if path.suffix.lower() == ".blend" else CONVERSION_ADVICE
        raise UserError(
            f"{path}: Blender 4.2 cannot read this file ({cause.removeprefix('Error: ').rstrip('.')}). "
            f"If it was cut short, copy it again. {advice}"
        ) from None


def _open_fbx(path: Path) -> list[Path]:
    bpy.ops.import_scene.fbx(filepath=str(path), use_custom_props=False)
    return []


def _open_blend(path: Path) -> list[Path]:
    # Opening the file would evaluate its drivers at once. Appended data lies still until it is linked to our scene.
    with bpy.data.libraries.load(str(path)) as (stored, loaded):
        loaded.scenes, loaded.actions = stored.scenes, stored.actions
    _mute_python_drivers()
    scenes = [scene for scene in loaded.scenes if scene]
    if not scenes:
        raise ValueError("it holds no scene")
    source = max(scenes, key=lambda scene: sum(len(o.data.bones) for o in scene.objects if o.type == "ARMATURE"))
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
    rendered = _rendered_objects(source.view_layers[0].layer_collection)
    for item in source.objects:
        item.hide_render = item.hide_render or item not in rendered
        item.hide_viewport = False  # Blender does not evaluate a hidden object
        scene.collection.objects.link(item)
    libraries = {Path(bpy.path.abspath(library.filepath)).resolve() for library in bpy.data.libraries}
    for library in libraries:
        if not library.is_file():
            raise UserError(f"{path}: it links to {library}, which is missing. Copy it along with the model.")
    return sorted(libraries - {path.resolve()})


def _mute_python_drivers() -> None:
    """Blender works out simple expressions without Python, so those stay."""
    for block in bpy.data.user_map():
        for owner in (block, getattr(block, "node_tree", None)):
            animation: Any = getattr(owner, "animation_data", None)
            for curve in list(animation.drivers) if animation else ():
                if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression:
                    animation.drivers.remove(curve)


def _rendered_objects(layer: Any) -> set[Any]:
    if layer.exclude or layer.collection.hide_render:
        return set()
    return set(layer.collection.objects).union(*map(_rendered_objects, layer.children))
