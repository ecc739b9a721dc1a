"""Writes a baked animal as a skinned, animated model file that faces -Y in Blender. It empties Blender's scene."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from synthgen.blender.model import WORLD_FROM_BODY
from synthgen.blender.open_model import empty_scene
from synthgen.core.animal import BakedAnimal, Clip
from synthgen.core.arrays import Floats, load_arrays
from synthgen.core.mesh import Material, Mesh


def write_model(animal_file: str, output: str, fps: float) -> None:
    """Textures are put beside `animal_file` on their way into the output."""
    animal = load_arrays(Path(animal_file), BakedAnimal)
    empty_scene()
    render = bpy.context.scene.render
    render.fps = max(1, round(fps))
    is_glb = output.lower().endswith(".glb")
    # Blender divides fps by fps_base, but its glTF exporter multiplies.
    render.fps_base = fps / render.fps if is_glb else render.fps / fps
    armature, bone_names = _armature(animal)
    body = _mesh_object(animal.mesh, Path(animal_file).parent)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
    for name, column in zip(bone_names, animal.weights.T, strict=True):
        group = body.vertex_groups.new(name=name)
        for vertex in np.flatnonzero(column).tolist():
            group.add([vertex], float(column[vertex]), "REPLACE")
    for clip in animal.clips:
        _add_action(armature, bone_names, animal, clip, fps)
    body.modifiers["Armature"].show_viewport = is_glb  # FBX would skin every frame it bakes
    if is_glb:
        bpy.ops.export_scene.gltf(filepath=output, export_all_influences=True, export_optimize_animation_size=False)
    else:
        bpy.ops.export_scene.fbx(
            filepath=output,
            add_leaf_bones=False,
            use_mesh_modifiers=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )


def _linked(name: str, data: Any) -> Any:
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def _armature(animal: BakedAnimal) -> tuple[Any, list[str]]:
    """With the bones' names, which Blender may have shortened or numbered."""
    armature = _linked("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    world_from_bone = WORLD_FROM_BODY @ animal.body_from_bone
    heads_m, size_m = world_from_bone[:, :3, 3], np.ptp(animal.mesh.vertices_m, axis=0).max()
    bones = [armature.data.edit_bones.new(name) for name in animal.bone_names]
    for index, (bone, parent) in enumerate(zip(bones, animal.parents, strict=True)):
        reach_m = (heads_m[animal.parents == index] - heads_m[index]) @ world_from_bone[index, :3, 1]
        bone.tail = (0, reach_m.max(initial=0.03 * size_m), 0)
        bone.matrix = Matrix(world_from_bone[index].tolist())
        bone.parent = bones[parent] if parent >= 0 else None
    names = [bone.name for bone in bones]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature, names


def _mesh_object(mesh: Mesh, texture_dir: Path) -> Any:
    data = bpy.data.meshes.new("Body")
    data.from_pydata(
        (mesh.vertices_m @ WORLD_FROM_BODY[:3, :3].T).tolist(), [], mesh.triangles.tolist(), not mesh.smooth
    )
    if mesh.uvs is not None:
        data.uv_layers.new().uv.foreach_set("vector", mesh.uvs.astype(np.float32).ravel())
    if mesh.colours is not None:
        opaque = np.dstack([mesh.colours, np.ones(mesh.triangles.shape)]).astype(np.float32)
        data.color_attributes.new("Colour", "FLOAT_COLOR", "CORNER").data.foreach_set("color", opaque.ravel())
        data.color_attributes.active_color_index = data.color_attributes.render_color_index = 0
    if mesh.material_indices is not None:
        data.polygons.foreach_set("material_index", mesh.material_indices.astype(np.int32))
    for index, material in enumerate(mesh.materials):
        data.materials.append(_material(material, texture_dir / f"texture_{index}.png", mesh.colours is not None))
    return _linked("Body", data)


def _material(material: Material, texture_path: Path, painted: bool) -> Any:
    made = bpy.data.materials.new(material.name)
    made.use_nodes = True
    made.diffuse_color = (*material.colour, 1)
    nodes, links = made.node_tree.nodes, made.node_tree.links
    shader = nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = material.roughness
    colour_socket = shader.inputs["Base Color"]
    if painted:
        product = nodes.new("ShaderNodeMix")
        product.data_type, product.blend_type, product.inputs[0].default_value = "RGBA", "MULTIPLY", 1
        colour_socket, paint_socket = (socket for socket in product.inputs if socket.type == "RGBA")
        links.new(nodes.new("ShaderNodeVertexColor").outputs[0], paint_socket)
        links.new(product.outputs[2], shader.inputs["Base Color"])
    colour_socket.default_value = (*material.colour, 1)
    if material.texture is not None:
        image = bpy.data.images.new(texture_path.stem, *material.texture.shape[1::-1], alpha=material.cutout)
        tint = np.append(np.array(material.colour) ** (1 / 2.2), 1)  # FBX has no colour to multiply a texture by
        image.pixels.foreach_set((material.texture[::-1] / 255 * tint).astype(np.float32).ravel())
        image.filepath_raw, image.file_format = str(texture_path), "PNG"
        image.save()
        picture = nodes.new("ShaderNodeTexImage")
        picture.image = image
        links.new(picture.outputs["Color"], colour_socket)
        if material.cutout:
            links.new(picture.outputs["Alpha"], shader.inputs["Alpha"])
    return made


def _add_action(armature: Any, bone_names: list[str], animal: BakedAnimal, clip: Clip, fps: float) -> None:
    frames = np.arange(max(1, round(clip.duration_s * fps)) + 1)
    parent_rest = np.where((animal.parents >= 0)[:, None, None], animal.body_from_bone[animal.parents], np.eye(4))
    changes = animal.bone_from_body @ parent_rest @ np.array([clip.at(frame / frames[-1]) for frame in frames])
    action = bpy.data.actions.new(clip.name)
    for bone, name in enumerate(bone_names):
        for channel, values in _channels(changes[:, bone]).items():
            for axis, column in enumerate(values.T):
                curve = action.fcurves.new(
                    armature.pose.bones[name].path_from_id(channel), index=axis, action_group=name
                )
                curve.keyframe_points.add(len(frames))
                curve.keyframe_points.foreach_set("co", np.column_stack([frames, column]).astype(np.float32).ravel())
                curve.update()
    track = armature.animation_data_create().nla_tracks.new()
    track.name, track.mute = clip.name, True
    track.strips.new(clip.name, 0, action)


def _channels(changes: Floats) -> dict[str, Floats]:
    locations, turns, scales = map(
        np.array, zip(*(Matrix(change.tolist()).decompose() for change in changes), strict=True)
    )
    # q and -q are one rotation, but a curve between them is not.
    signs = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1).cumprod()
    return {"location": locations, "rotation_quaternion": turns * np.append(1, signs)[:, None], "scale": scales}
