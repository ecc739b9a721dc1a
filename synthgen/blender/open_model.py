"""Opens a model file in an empty scene, and runs no code that it holds."""

import json
import struct
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import unquote

import bpy

from synthgen.core.errors import UserError


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False


def open_model(path: Path) -> list[Path]:
    """Returns the other files that were read, textures apart."""
    empty_scene()
    opener = {".glb": _open_gltf, ".gltf": _open_gltf, ".fbx": _open_fbx, ".blend": _open_blend}[path.suffix.lower()]
    try:
        return opener(path)
    except (RuntimeError, OSError, ValueError, struct.error) as error:
        cause = (str(error).strip().split("\nLocation:")[0].strip().splitlines() or ["no reason given"])[-1]
        raise UserError(
            f"{path}: Blender 4.2 cannot read this file ({cause.removeprefix('Error: ').rstrip('.')}). "
            "If it was cut short, copy it again; otherwise export it as .glb."
        ) from None


def _open_gltf(path: Path) -> list[Path]:
    from io_scene_gltf2.blender.imp.gltf2_blender_animation import BlenderAnimation

    document = _gltf_document(path)
    files = {}
    for kind in ("buffers", "images"):
        uris = [entry.get("uri", "data:") for entry in document.get(kind, [])]
        files[kind] = [path.parent / unquote(uri) for uri in uris if not uri.startswith("data:")]
    for file in files["buffers"]:
        if not file.is_file():
            raise UserError(f"{path}: its data file {file} is missing. Copy it along with the model.")
    # The importer would start the first clip, and so overwrite the pose that other clips leave unkeyed bones in.
    with mock.patch.object(BlenderAnimation, "restore_animation"):
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
    # It packs the textures, so their files are known only from here.
    return [file for file in files["buffers"] + files["images"] if file.is_file()]


def _gltf_document(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    if data.startswith(b"glTF"):
        length, json_length = struct.unpack_from("<II", data, 8)
        if len(data) < length:
            raise ValueError(f"it has {len(data):,} of its {length:,} bytes")
        data = data[20 : 20 + json_length]
    document = json.loads(data)
    if not isinstance(document, dict):
        raise ValueError("it is not glTF")
    return document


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
