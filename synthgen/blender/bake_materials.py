"""Paints procedural materials into textures, so that a coat made of nodes survives as arrays."""

from pathlib import Path
from typing import Any

import bpy

from synthgen.blender.read_material import colour_socket_of, is_procedural, require_textures

TEXTURE_PX = 1024
UV_MAP = "synthgen_baked"


def bake_procedural(objects: list[Any], model_path: Path) -> None:
    for item in objects:
        if len(item.data.polygons) and any(is_procedural(slot.material) for slot in item.material_slots):
            for slot in item.material_slots:
                require_textures(slot.material, model_path)
            _bake(item)


def _bake(item: Any) -> None:
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    for other in layer.objects:
        other.select_set(False)
    item.hide_select = False
    item.select_set(True)
    layer.objects.active = item
    item.data = item.data.copy()
    item.data.uv_layers.active = item.data.uv_layers.new(name=UV_MAP)  # the artist's own may overlap
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.reveal()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=0.01)
    bpy.ops.object.mode_set(mode="OBJECT")

    image = bpy.data.images.new(f"{item.name} baked", TEXTURE_PX, TEXTURE_PX)
    targets = []
    for slot in item.material_slots:
        if slot.material and slot.material.node_tree:
            slot.material = slot.material.copy() if is_procedural(slot.material) else slot.material
            # Blender bakes into each material's active image, so even plain ones need a node for it.
            nodes = slot.material.node_tree.nodes
            nodes.active = nodes.new("ShaderNodeTexImage")
            nodes.active.image = image
            if is_procedural(slot.material):
                targets.append((slot.material, nodes.active))
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, uv_layer=UV_MAP, margin=4)
    for material, picture in targets:
        tree = material.node_tree
        uv_map = tree.nodes.new("ShaderNodeUVMap")
        uv_map.uv_map = UV_MAP
        tree.links.new(uv_map.outputs[0], picture.inputs["Vector"])
        tree.links.new(picture.outputs["Color"], colour_socket_of(material))
