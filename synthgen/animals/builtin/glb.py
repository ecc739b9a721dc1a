"""A figure and its clips as a binary glTF file."""

import json
import struct
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from synthgen.animals.builtin.bones import Bones
from synthgen.animals.builtin.figure import Figure
from synthgen.animals.builtin.keyframes import Keyframes
from synthgen.animals.builtin.surface import Surface, vertex_normals
from synthgen.core.arrays import Floats, Ints, Pixels

# glTF's models face +Z, with +Y up.
GLTF_FROM_BODY = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])
MESH_NAME = "Body"
COMPONENT_TYPES = {"uint16": 5123, "float32": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def written_corners(surface: Surface, figure: Figure) -> Ints:
    """The corners of the atlas that become the file's vertices, in order."""
    return np.unique(surface.uv_triangles[figure.drawn])


def _bone_axes(bones: Bones) -> Floats:
    """(B, 3, 3) in the body frame. Y runs along each bone, as Blender expects."""
    along = bones.tails - bones.heads
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    hinge = [0, 1, 0] - along * along[:, 1:2] + [1e-6, 0, 0]
    hinge /= np.linalg.norm(hinge, axis=1, keepdims=True)
    return np.stack([hinge, along, np.cross(hinge, along)], axis=2)


def _quaternions(rotations: Floats) -> Floats:
    """With signs that keep each on the short way from the one before, along the first axis."""
    quaternions = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat().reshape(*rotations.shape[:-2], 4)
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1, keepdims=True) < 0, -1, 1)
    quaternions[1:] *= flips.cumprod(axis=0)
    return quaternions


def encode_glb(
    surface: Surface,
    figure: Figure,
    clips: dict[str, Keyframes],
    coat: Pixels,
    height_m: float,
    roughness: float,
) -> bytes:
    blob = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def view(data: bytes) -> int:
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)})
        blob.extend(data + bytes(-len(data) % 4))
        return len(views) - 1

    def accessor(values: Any, dtype: str = "float32") -> int:
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        kinds = {"componentType": COMPONENT_TYPES[dtype], "type": ELEMENT_TYPES[rows.shape[1]]}
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        accessors.append({"bufferView": view(rows.tobytes()), "count": len(rows), **kinds, **bounds})
        return len(accessors) - 1

    corners = written_corners(surface, figure)
    vertices = surface.uv_vertices[corners]
    strongest = np.argsort(-figure.weights[vertices], axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(figure.weights[vertices], strongest, axis=1)
    attributes = {
        "POSITION": accessor(figure.points[vertices] @ GLTF_FROM_BODY.T * height_m),
        "NORMAL": accessor(vertex_normals(figure.points, surface.triangles)[vertices] @ GLTF_FROM_BODY.T),
        "TEXCOORD_0": accessor(surface.uvs[corners]),
        "JOINTS_0": accessor(strongest * (weights > 0), "uint16"),
        "WEIGHTS_0": accessor(weights),
    }
    indices = accessor(np.searchsorted(corners, surface.uv_triangles[figure.drawn]).ravel(), "uint16")

    bones = figure.bones
    count, parents = len(bones.names), np.array(bones.parents)
    axes = _bone_axes(bones)
    # A root's parent, -1, picks the last entry: the file's own frame.
    parent_from_body = np.concatenate([axes.swapaxes(1, 2), [GLTF_FROM_BODY]])[parents]
    offsets_m = (
        np.einsum("bij,bj->bi", parent_from_body, bones.heads - np.vstack([bones.heads, [0, 0, 0]])[parents]) * height_m
    )
    nodes: list[dict[str, Any]] = [
        {"name": bone, "translation": offset.tolist(), "rotation": rotation.tolist()}
        for bone, offset, rotation in zip(bones.names, offsets_m, _quaternions(parent_from_body @ axes), strict=True)
    ]
    for bone, parent in enumerate(bones.parents[1:], start=1):
        nodes[parent].setdefault("children", []).append(bone)
    nodes += [{"name": MESH_NAME, "mesh": 0, "skin": 0}, {"name": "Armature", "children": [0, count]}]
    gltf_from_bone = np.tile(np.eye(4), (count, 1, 1))
    gltf_from_bone[:, :3, :3], gltf_from_bone[:, :3, 3] = (
        GLTF_FROM_BODY @ axes,
        bones.heads @ GLTF_FROM_BODY.T * height_m,
    )

    animations = []
    for clip, motion in clips.items():
        times = accessor(motion.phase * motion.seconds)
        local = _quaternions(parent_from_body @ motion.rotations() @ axes)
        tracks = [(bone, "rotation", local[:, bone]) for bone in range(count)]
        tracks.append((0, "translation", offsets_m[0] + motion.shift @ GLTF_FROM_BODY.T * height_m))
        samplers = [{"input": times, "output": accessor(values)} for _, _, values in tracks]
        channels = [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _) in enumerate(tracks)]
        animations.append({"name": clip, "samplers": samplers, "channels": channels})

    binds = accessor(np.linalg.inv(gltf_from_bone).swapaxes(1, 2))
    image = view(cv2.imencode(".png", cv2.cvtColor(coat, cv2.COLOR_RGBA2BGR))[1].tobytes())
    finish = {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": roughness}
    document = {
        "asset": {"version": "2.0", "generator": "synthgen"},
        "scene": 0,
        "scenes": [{"nodes": [count + 1]}],
        "nodes": nodes,
        "meshes": [{"name": MESH_NAME, "primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": binds}],
        "materials": [{"name": "coat", "pbrMetallicRoughness": finish}],
        "textures": [{"source": 0}],
        "images": [{"name": "coat", "bufferView": image, "mimeType": "image/png"}],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(blob)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
