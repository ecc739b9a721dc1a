"""Materials for animals, props and the ground. They all end in one node group, which holds the scene's air."""

import bpy
import numpy as np

from synthgen.blender.nodes import Socket, Tree
from synthgen.core.arrays import Floats, Pixels
from synthgen.core.colour import linear_from_srgb
from synthgen.core.mesh import Material
from synthgen.core.stage import COARSE_TILE_M, FINE_TILE_M, GROUND_MAP_M, GroundSurface, Lighting

COAT_NODE = "coat"
CORNER_COLOURS = "colour"


def new_image(pixels: Pixels | Floats) -> bpy.types.Image:
    """From sRGB bytes with alpha, or linear floats without."""
    height, width = pixels.shape[:2]
    is_float = pixels.dtype.kind == "f"
    image = bpy.data.images.new("image", width, height, alpha=True, float_buffer=is_float)
    image.alpha_mode = "CHANNEL_PACKED"
    # Cycles knows an image by its address while it runs, and would show a deleted one in its successor's place.
    image.use_fake_user = True
    rows = pixels[::-1]
    rgba = np.insert(rows, 3, 1, axis=-1) if is_float else np.multiply(rows, np.float32(1 / 255), order="C")
    image.pixels.foreach_set(np.asarray(rgba, np.float32).ravel())
    return image


def empty_unused_images() -> None:
    for image in bpy.data.images:
        if image.users == 1 and image.source == "GENERATED":
            image.buffers_free()


class Air:
    """A matt surface with a sheen, seen through haze.

    In drafts most skylight is not traced but emitted by each surface, which has no noise at any number of samples.
    """

    def __init__(self) -> None:
        self.group = bpy.data.node_groups.new("air", "ShaderNodeTree")
        for name, kind in (("Colour", "Color"), ("Sheen", "Float"), ("Roughness", "Float")):
            self.group.interface.new_socket(name, in_out="INPUT", socket_type=f"NodeSocket{kind}")
        self.group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        tree = Tree(self.group)
        colour, sheen, roughness = tree.node("NodeGroupInput").outputs[:3]
        self._above, self._below, self._haze = (tree.out("RGB") for _ in range(3))
        self._density = tree.out("Value")
        upward = tree.node("SeparateXYZ", {0: tree.node("NewGeometry").outputs["Normal"]}).outputs["Z"]
        ambient = tree.mix(tree.math("MULTIPLY_ADD", upward, 0.5, 0.5), self._below, self._above)
        distance = tree.node("LightPath").outputs["Ray Length"]
        clear = tree.math("EXPONENT", tree.math("MULTIPLY", distance, self._density))
        glow = tree.out("Emission", {"Color": tree.mix(clear, self._haze, tree.times(colour, ambient))})
        matt = tree.out("BsdfDiffuse", {"Color": tree.times(colour, clear)})
        lit = tree.mix_shaders(sheen, matt, tree.out("BsdfAnisotropic", {"Roughness": roughness}, distribution="GGX"))
        tree.node("NodeGroupOutput", {0: tree.out("AddShader", {0: lit, 1: glow})})

    def set(self, lighting: Lighting, ground_albedo: Floats, emitted_share: float) -> None:
        self._above.default_value = (*(emitted_share * np.array(lighting.sky_radiance)), 1)
        self._below.default_value = (*(emitted_share * ground_albedo), 1)
        self._haze.default_value = (*lighting.haze_colour, 1)
        self._density.default_value = -1 / lighting.visibility_m

    def shader(self, tree: Tree, colour: Socket, sheen: Socket, roughness: float) -> Socket:
        return tree.out("Group", {"Colour": colour, "Sheen": sheen, "Roughness": roughness}, node_tree=self.group)


def _emptied(material: bpy.types.Material) -> Tree:
    material.use_nodes = True
    material.cycles.emission_sampling = "NONE"  # or every triangle would be a lamp
    return Tree(material.node_tree)


def surface_material(source: Material, air: Air, tinted: bool, corner_colours: bool) -> bpy.types.Material:
    material = bpy.data.materials.new("material")
    tree = _emptied(material)
    colour = tree.mix(0.0, source.colour, source.colour)
    if tinted:
        colour = tree.times(colour, tree.node("ObjectInfo").outputs["Color"])
    if corner_colours:
        colour = tree.times(colour, tree.out("VertexColor", layer_name=CORNER_COLOURS))
    if source.texture is not None:
        texture = tree.node("TexImage", image=new_image(source.texture), name=COAT_NODE)
        colour = tree.times(colour, texture.outputs["Color"])
    sheen = 0.0 if source.roughness >= 1 else 0.02 if source.roughness > 0.2 else 0.4
    shader = air.shader(tree, colour, sheen, min(source.roughness, 0.55))
    if source.texture is not None and source.cutout:
        solid = tree.math("GREATER_THAN", texture.outputs["Alpha"], 0.5)
        shader = tree.mix_shaders(solid, tree.out("BsdfTransparent"), shader)
    tree.node("OutputMaterial", {"Surface": shader})
    return material


def ground_albedo(ground: GroundSurface) -> Floats:
    *cover, share = ground.colour_map[::16, ::16].mean(axis=(0, 1)) / 255
    return share * linear_from_srgb(np.array(cover)) + (1 - share) * np.array(ground.soil_colour)


def _pixel_size_m(tree: Tree, size_px: list[int]) -> Socket:
    """A point's offset from the camera's axis in metres, over that in pixels.

    Setting the focal length in the material would be plainer, but any such change makes Cycles upload the scene again.
    """
    coordinates = tree.node("TexCoord").outputs
    extent_px = np.append(size_px, 0)
    offset_m = tree.out("VectorMath", {0: coordinates["Camera"], 1: (1, 1, 0)}, operation="MULTIPLY")
    offset_px = tree.out(
        "VectorMath", {0: coordinates["Window"], 1: extent_px, 2: -extent_px / 2}, operation="MULTIPLY_ADD"
    )
    lengths = (
        tree.node("VectorMath", {0: offset}, operation="LENGTH").outputs["Value"] for offset in (offset_m, offset_px)
    )
    return tree.math("DIVIDE", *lengths)


def paint_ground(material: bpy.types.Material, ground: GroundSurface, air: Air, size_px: list[int]) -> None:
    """Most rays meet the ground, so this is a sixth of a draft's tracing, and every node counts."""
    tree = _emptied(material)
    position = tree.node("NewGeometry").outputs["Position"]
    colour_map = tree.node("TexImage", {0: position}, image=new_image(ground.colour_map), extension="MIRROR")
    colour_map.texture_mapping.scale = (1 / GROUND_MAP_M,) * 3
    colour_map.texture_mapping.translation = (0.5,) * 3
    pixel_m = _pixel_size_m(tree, size_px)

    def tile(path: str, side_m: float, gone_at_m: float) -> Socket:
        """Cycles has no mipmaps, so detail fades to its mean as pixels outgrow it."""
        image = bpy.data.images.load(path, check_existing=True)
        image.colorspace_settings.name = "Non-Color"
        image.use_fake_user = True
        texture = tree.node("TexImage", image=image)
        texture.texture_mapping.scale = (1 / side_m,) * 3
        return tree.mix(tree.math("DIVIDE", pixel_m, gone_at_m), texture.outputs["Color"], (0.5, 0.5, 0.5))

    coarse = tile(ground.coarse_tile_file, COARSE_TILE_M, 0.5)
    cover_shade, soil_shade, threshold = tree.node("SeparateColor", {0: coarse}).outputs
    excess = tree.math("SUBTRACT", colour_map.outputs["Alpha"], threshold)
    covered = tree.math("MULTIPLY_ADD", excess, 2.5, 0.5)
    soil, cover = tree.times(ground.soil_colour, soil_shade), tree.times(colour_map.outputs["Color"], cover_shade)
    colour = tree.times(tree.mix(covered, soil, cover), tile(ground.fine_tile_file, FINE_TILE_M, 0.05))
    colour = tree.times(colour, (4 * (1 - 0.45 * ground.wetness),) * 3)  # each tile holds half a multiplier
    sheen = tree.mix(covered, (0.06 * ground.wetness,) * 3, (0, 0, 0)) if ground.wetness else 0.0
    tree.node("OutputMaterial", {"Surface": air.shader(tree, colour, sheen, 0.3)})
