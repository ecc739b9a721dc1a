"""Reduces a Blender material to a colour, a texture and a cut-out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.colour import srgb_from_linear
from synthgen.core.errors import UserError
from synthgen.core.mesh import Material

MAX_TEXTURE_PX = 2048
TEXTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".bmp", ".webp")
MISSING = "synthgen_missing"  # the property that marks an image whose file was not found
STAND_IN_COLOUR = (0.55, 0.5, 0.45, 1.0)


@dataclass(frozen=True)
class MaterialSource:
    """A material, and what it reads from the mesh."""

    material: Material
    uv_map: str = ""  # the default one if empty
    uv_transform: Floats | None = None  # (2, 3)
    colour_attribute: str | None = None  # the default one if empty


def read_surface(material: Any, model_path: Path) -> MaterialSource:
    if material is None:
        return MaterialSource(Material("default", (0.8, 0.8, 0.8)), colour_attribute="")
    nodes, colour_socket = _surface_nodes(material), colour_socket_of(material)
    sources = list(_upstream(colour_socket)) if colour_socket else [node for node in nodes if not _is_data(node)]
    picture = next((node for node in sources if node.type == "TEX_IMAGE" and node.image), None)
    mask = _mask_link(nodes)
    painted = next((node for node in sources if node.type in ("VERTEX_COLOR", "ATTRIBUTE")), None)
    colour = _factor(colour_socket) if colour_socket else None
    if colour is None:
        colour = np.ones(3) if picture or painted else np.array(material.diffuse_color[:3])

    texture = _pixels(picture.image, model_path) if picture else None
    if mask:
        alpha = _pixels(mask.from_node.image, model_path)[..., 3 if mask.from_socket.name == "Alpha" else 0]
        texture = np.full((*alpha.shape, 4), 255, np.uint8) if texture is None else texture
        rows, columns = (np.arange(texture.shape[axis]) * alpha.shape[axis] // texture.shape[axis] for axis in (0, 1))
        texture[..., 3] = alpha[np.ix_(rows, columns)]
    elif texture is not None:
        texture[..., 3] = 255
    roughness = colour_socket.node.inputs.get("Roughness") if colour_socket else None
    pictures = [node for node in (picture, mask.from_node if mask else None) if node]
    placing = list(_upstream(pictures[0].inputs["Vector"])) if pictures else []
    return MaterialSource(
        Material(
            material.name,
            (float(colour[0]), float(colour[1]), float(colour[2])),
            texture,
            cutout=texture is not None and bool((texture[..., 3] < 128).any()),
            roughness=roughness.default_value if roughness and not roughness.is_linked else Material.roughness,
        ),
        next((node.uv_map for node in placing if node.type == "UVMAP"), ""),
        next((_uv_transform(node) for node in placing if node.type == "MAPPING"), None),
        (painted.layer_name if painted.type == "VERTEX_COLOR" else painted.attribute_name) if painted else None,
    )


def colour_socket_of(material: Any) -> Any:
    nodes = _surface_nodes(material)
    shaders = [node for kind in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE", "EMISSION") for node in nodes if node.type == kind]
    if not shaders:
        return None
    base, glow = shaders[0].inputs[0], shaders[0].inputs.get("Emission Color")
    # A model made to be seen without lights is black, and glows with its texture.
    return glow if glow and glow.is_linked and not base.is_linked and max(base.default_value[:3]) < 0.01 else base


def is_clear(material: Any) -> bool:
    """Whether a viewer sees straight through all of it, as through a cornea or a marker."""
    sockets = [node.inputs["Alpha"] for node in _surface_nodes(material) if node.type == "BSDF_PRINCIPLED"]
    return any(not socket.is_linked and socket.default_value < 0.3 for socket in sockets)


def is_procedural(material: Any) -> bool:
    """Whether its colour is more than a product of a constant, one texture and the vertex colours."""
    socket = colour_socket_of(material)
    if socket is None or socket.node.type == "EMISSION":
        return False
    return _factor(socket) is None or sum(node.type == "TEX_IMAGE" for node in _upstream(socket)) > 1


def require_textures(material: Any, model_path: Path) -> None:
    socket = colour_socket_of(material)
    for node in _upstream(socket) if socket else ():
        if node.type == "TEX_IMAGE" and node.image:
            _require_file(node.image, model_path)


def _surface_nodes(material: Any) -> list[Any]:
    tree = material.node_tree if material and material.use_nodes else None
    output = tree.get_output_node("CYCLES") if tree else None
    return list(_upstream(output.inputs["Surface"])) if output else []


def _upstream(socket: Any) -> Iterator[Any]:
    """The nodes that feed a socket, nearest first."""
    nodes = [link.from_node for link in socket.links]
    for node in nodes:
        yield node
        nodes += [link.from_node for feed in node.inputs for link in feed.links if link.from_node not in nodes]


def _is_data(node: Any) -> bool:
    return node.type == "TEX_IMAGE" and bool(node.image) and node.image.colorspace_settings.is_data


def _factor(socket: Any) -> Floats | None:
    """The constant that multiplies a socket's texture and vertex colours, or None if it is no such product."""
    if not socket.is_linked:
        return np.array(socket.default_value[:3]) if socket.type == "RGBA" else None
    node = socket.links[0].from_node
    if node.type in ("TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE"):
        return np.ones(3)
    if node.type == "RGB":
        return np.array(node.outputs[0].default_value[:3])
    if node.type == "REROUTE":
        return _factor(node.inputs[0])
    if node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY" and not node.inputs[0].is_linked:
        factors = [_factor(feed) for feed in node.inputs if feed.type == "RGBA"]
        if factors[0] is not None and factors[1] is not None:
            share = node.inputs[0].default_value
            return factors[0] * (1 - share + share * factors[1])
    return None


def _mask_link(nodes: list[Any]) -> Any:
    """The link by which an image cuts holes. A constant alpha is ignored: the FBX importer often sets it to 0."""
    sockets = [node.inputs["Alpha"] for node in nodes if node.type == "BSDF_PRINCIPLED"]
    if any(node.type == "BSDF_TRANSPARENT" for node in nodes):
        sockets += [node.inputs[0] for node in nodes if node.type == "MIX_SHADER"]
    for socket in sockets:
        for feed in [socket, *(feed for node in _upstream(socket) for feed in node.inputs)]:
            for link in feed.links:
                if link.from_node.type == "TEX_IMAGE" and link.from_node.image:
                    return link
    return None


def _uv_transform(mapping: Any) -> Floats:
    location, rotation, scale = (mapping.inputs[name].default_value for name in ("Location", "Rotation", "Scale"))
    cos, sin = np.cos(rotation[2]), np.sin(rotation[2])
    matrix = np.array([[cos, -sin, location[0]], [sin, cos, location[1]], [0, 0, 1]]) @ np.diag([*scale[:2], 1])
    return (np.linalg.pinv(matrix) if mapping.vector_type == "TEXTURE" else matrix)[:2]


def texture_files() -> list[Path]:
    """Those that have been read so far."""
    unpacked = [image for image in bpy.data.images if image.source == "FILE" and not image.packed_file]
    return [_file_of(image) for image in unpacked if image.has_data and _file_of(image).is_file()]


def _file_of(image: Any) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library).replace("\\", "/")).resolve()


def missing_textures() -> dict[str, Path]:
    """Where the model expects each of those that were needed so far and not found, by file name."""
    expected = [Path(image[MISSING]) for image in bpy.data.images if MISSING in image]
    return {file.name: file for file in expected}


def texture_folders(model_path: Path) -> list[Path]:
    """Sketchfab's archives keep the model in source/, and textures/ beside that."""
    return [model_path.parent, model_path.parent / "textures", model_path.parent.parent / "textures"]


def _require_file(image: Any, model_path: Path) -> None:
    """One that is nowhere to be found becomes a plain colour."""
    if image.source == "FILE" and not image.packed_file and not (expected := _file_of(image)).is_file():
        files = [file for folder in texture_folders(model_path) for file in sorted(folder.glob("*"))]
        # Archives often hold a converted copy of the texture that the model names.
        alike = [f for f in files if f.stem.lower() == expected.stem.lower() and f.suffix.lower() in TEXTURE_SUFFIXES]
        if found := [file for file in files if file.name == expected.name] or alike:
            image.filepath = str(found[0])
        else:
            image[MISSING] = str(expected)
            image.source, image.generated_color = "GENERATED", STAND_IN_COLOUR
            image.generated_width = image.generated_height = 1
    if 0 in image.size[:]:
        raise UserError(f'{model_path}: its texture "{image.name}" cannot be read. Save it again as PNG or JPEG.')


def _pixels(image: Any, model_path: Path) -> Pixels:
    _require_file(image, model_path)
    if max(image.size) > MAX_TEXTURE_PX:
        image.scale(*(max(1, side * MAX_TEXTURE_PX // max(image.size)) for side in image.size))
    width, height = image.size
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    if image.channels < 4:
        values = np.dstack([np.broadcast_to(values, (height, width, 3)), np.ones((height, width), np.float32)])
    if image.is_float and not image.colorspace_settings.is_data:  # Blender holds deep images as linear light
        values[..., :3] = srgb_from_linear(values[..., :3])
    return (values[::-1].clip(0, 1) * 255).round().astype(np.uint8)
