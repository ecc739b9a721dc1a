"""Imports a glTF file, round the quirks of Blender's importer."""

import json
import struct
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import unquote

import bpy
import numpy as np

from synthgen.core.errors import UserError

COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}


def open_gltf(path: Path) -> list[Path]:
    from io_scene_gltf2.blender.imp import gltf2_blender_vnode
    from io_scene_gltf2.blender.imp.gltf2_blender_animation import BlenderAnimation

    document = _document(path)
    if compressions := [COMPRESSIONS[name] for name in document.get("extensionsRequired", []) if name in COMPRESSIONS]:
        raise UserError(
            f"{path}: it is compressed with {compressions[0]}, which synthgen does not read. Download an "
            "uncompressed copy, or make one with: npx @gltf-transform/cli copy COMPRESSED.glb PLAIN.glb"
        )
    files = {}
    for kind in ("buffers", "images"):
        uris = [entry.get("uri", "data:") for entry in document.get(kind, [])]
        files[kind] = [path.parent / unquote(uri) for uri in uris if not uri.startswith("data:")]
    for file in files["buffers"]:
        if not file.is_file():
            raise UserError(f"{path}: its data file {file} is missing. Copy it along with the model.")
    guess_bind_pose = gltf2_blender_vnode.pick_bind_pose

    def pick_bind_pose(gltf: Any) -> None:
        guess_bind_pose(gltf)
        _mend_bind_pose(gltf)

    # The importer would start the first clip, and so overwrite the pose that other clips leave unkeyed bones in.
    with (
        mock.patch.object(BlenderAnimation, "restore_animation"),
        mock.patch.object(gltf2_blender_vnode, "pick_bind_pose", pick_bind_pose),
    ):
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
    # It packs the textures, so their files are known only from here.
    return [file for file in files["buffers"] + files["images"] if file.is_file()]


def stated_rights(path: Path) -> tuple[str | None, str | None]:
    """The licence and the credit. Sketchfab writes them into `extras`."""
    asset = _document(path).get("asset", {})
    extras = asset["extras"] if isinstance(asset.get("extras"), dict) else {}
    licence, credit = extras.get("license"), extras.get("author") or asset.get("copyright")
    if credit and extras.get("source"):
        credit = f"{credit}, {extras['source']}"
    return str(licence) if licence else None, str(credit) if credit else None


def _document(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    if data.startswith(b"glTF"):
        length, json_length = struct.unpack_from("<II", data, 8)
        if len(data) < length:
            raise ValueError(f"it has {len(data):,} of its {length:,} bytes")
        data = data[20 : 20 + json_length]
    elif data.startswith(b"version https://git-lfs"):
        raise UserError(f"{path}: it is only a Git LFS pointer. Fetch the model itself with: git lfs pull")
    document = json.loads(data) if b"{" in data[:100] else None
    if not isinstance(document, dict):
        raise ValueError("it is not glTF")
    return document


def _mend_bind_pose(gltf: Any) -> None:
    """Converters give a joint that moves no vertex any bind matrix, often in other units.

    The importer measures the joint's children in those units, which tears the mesh apart.
    """
    from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData

    scales: dict[int, float] = {}
    weighted: set[int] = set()
    for node in gltf.data.nodes or ():
        skin = gltf.data.skins[node.skin] if node.skin is not None and node.mesh is not None else None
        if skin is None or skin.inverse_bind_matrices is None:
            continue
        inverse_binds = BinaryData.decode_accessor(gltf, skin.inverse_bind_matrices).reshape(-1, 4, 4)
        scales |= dict(zip(skin.joints, np.cbrt(np.abs(np.linalg.det(inverse_binds))).tolist(), strict=False))
        for attributes in (primitive.attributes for primitive in gltf.data.meshes[node.mesh].primitives):
            for name in (name for name in attributes if name.startswith("JOINTS_")):
                joints = BinaryData.decode_accessor(gltf, attributes[name])
                weights = BinaryData.decode_accessor(gltf, attributes[name.replace("JOINTS", "WEIGHTS")])
                weighted |= {skin.joints[joint] for joint in np.unique(joints[weights > 0])}
    for joint in scales:
        parent = above = gltf.vnodes[joint].parent
        while above in scales and above not in weighted:
            above = gltf.vnodes[above].parent
        if above in scales and scales[parent] > 0 and not np.isclose(scales[above], scales[parent], rtol=0.01):
            gltf.vnodes[joint].bind_trans *= scales[above] / scales[parent]
            gltf.vnodes[joint].editbone_trans = gltf.vnodes[joint].bind_trans.copy()
