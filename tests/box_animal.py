"""A quadruped made of boxes, 1 m at the withers and facing +X, and model files of it as artists really save them.

As a script, it writes them with Blender into a folder: python box_animal.py FOLDER
"""

import os
import sys
from pathlib import Path

import numpy as np

LEGS = {"left_front": (0.5, 0.15), "right_front": (0.5, -0.15), "left_back": (-0.5, 0.15), "right_back": (-0.5, -0.15)}
# Each bone's parent, head, and the centre and size of its box.
BONES = {
    "root": (None, (0, 0, 0), None, None),
    "spine": ("root", (-0.5, 0, 0.8), (0, 0, 0.8), (1.3, 0.42, 0.4)),
    "neck": ("spine", (0.6, 0, 0.9), (0.75, 0, 1.1), (0.22, 0.2, 0.5)),
    "head": ("neck", (0.8, 0, 1.3), (0.95, 0, 1.35), (0.5, 0.24, 0.22)),
    "tail": ("spine", (-0.65, 0, 0.95), (-0.9, 0, 0.95), (0.5, 0.06, 0.06)),
}
POINTS = {
    "tail_end": (-1.15, 0, 0.95), "tail_base": (-0.66, 0, 0.95), "nose": (1.2, 0, 1.35), "skull": (0.8, 0, 1.46),
    "neck_start": (0.7, 0, 0.95), "neck_end": (0.75, 0, 1.2),
    "back_front": (0.45, 0, 1), "body_middle": (0, 0, 1), "back_end": (-0.45, 0, 1),
}  # fmt: skip
for leg, (x, y) in LEGS.items():
    BONES[f"{leg}_upper"] = ("spine", (x, y, 0.62), (x, y, 0.46), (0.1, 0.1, 0.3))
    BONES[f"{leg}_lower"] = (f"{leg}_upper", (x, y, 0.3), (x, y, 0.15), (0.08, 0.08, 0.3))
    POINTS |= {f"{leg}_thigh": (x, y, 0.55), f"{leg}_knee": (x, y, 0.28), f"{leg}_paw": (x, y, 0.03)}
for side, y in (("left", 1), ("right", -1)):
    POINTS |= {f"{side}_eye": (1, 0.12 * y, 1.4), f"{side}_ear_base": (0.75, 0.1 * y, 1.4)}
    POINTS[f"{side}_ear_tip"] = (0.75, 0.1 * y, 1.46)

TURNED = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])  # faces -Y
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
ASKEW = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])
PLACINGS = {"turned_cm": 100 * TURNED, "y_up": Y_UP, "y_up_cm": 100 * Y_UP, "parts": 0.3 * ASKEW}
PHASES = (0, 0.25, 0.5)


def rig_of(model):
    """The content of a rig file for one of the models."""
    placing = PLACINGS.get(model.stem, np.eye(3))
    return {
        "model": str(model),
        "species": "box",
        "height": 1.0,
        "facing": placing[:, 0].tolist(),
        "up": placing[:, 2].tolist(),
        "keypoints": {name: {"near": (placing @ point).tolist()} for name, point in POINTS.items()},
    }


def add_object(name, data):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def add_boxes(name, boxes, colour=(0.5, 0.25, 0.125)):
    """`boxes` holds a bone, a centre and a size for each."""
    item = add_object(name, bpy.data.meshes.new(name))
    mesh = bmesh.new()
    mesh.loops.layers.uv.new()
    for _, centre, size in boxes:
        bmesh.ops.create_cube(mesh, size=1, matrix=Matrix.LocRotScale(centre, None, size), calc_uvs=True)
    mesh.to_mesh(item.data)
    for index, (bone, _, _) in enumerate(boxes):
        corners = range(8 * index, 8 * index + 8)
        if bone:
            item.vertex_groups.new(name=bone).add(corners, 1, "REPLACE")
        if bone and bone.endswith("_upper"):  # blended weights that do not sum to 1
            item.vertex_groups["spine"].add(corners[1::2], 0.4, "REPLACE")
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    shader_of(material).inputs["Base Color"].default_value = (*colour, 1)
    item.data.materials.append(material)
    return item


def shader_of(material):
    return material.node_tree.nodes["Principled BSDF"]


def skin(item, armature):
    item.parent = armature
    item.modifiers.new("Armature", "ARMATURE").object = armature


def add_animal(skipped=()):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.context.scene.render.fps = 60
    armature = add_object("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, _, _) in BONES.items():
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail = head, np.add(head, (0, 0.1, 0))
        bone.parent = parent and armature.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    body = add_boxes("Body", [(n, *bone[2:]) for n, bone in BONES.items() if bone[2] and not n.startswith(skipped)])
    skin(body, armature)
    body.vertex_groups.new(name="Muzzle").add([20, 21, 22, 23], 1, "REPLACE")
    return armature, body


def add_clip(item, name, keys):
    """One second long. `keys` holds the values of each data path, evenly spaced."""
    action = bpy.data.actions.new(name)
    for path, values in keys.items():
        for axis, column in enumerate(np.transpose(values)):
            curve = action.fcurves.new(path, index=axis)
            for frame, value in zip(np.linspace(1, 61, len(values)), column, strict=True):
                curve.keyframe_points.insert(frame, value)
    track = item.animation_data_create().nla_tracks.new()
    track.name = name.removesuffix(" of mane")
    track.strips.new(name, 1, action)
    return action


def swing(bone, *angles, axis=2):
    turns = [(np.cos(a / 2), *(np.sin(a / 2) * np.eye(4)[axis, 1:])) for a in angles]
    return {f'pose.bones["{bone}"].rotation_quaternion': turns}


def stride():
    signs = dict(zip(LEGS, (1, -1, -1, 1), strict=True))
    return {k: v for leg, s in signs.items() for k, v in swing(f"{leg}_upper", 0.4 * s, -0.4 * s, 0.4 * s).items()}


def add_clips(armature):
    """Saved as artists leave them: in the middle of one, with both on unmuted tracks."""
    armature.animation_data_create().action = add_clip(armature, "A_wag", swing("tail", 0.6, -0.6, 0.6, axis=3))
    add_clip(armature, "Walk", stride())
    bpy.context.scene.frame_set(20)


def save(path, **options):
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    elif path.suffix == ".fbx":  # its exporter would key the current pose into every clip
        armature = bpy.data.objects["Armature"]
        armature.animation_data_create().use_nla, armature.animation_data.action = False, None
        for bone in armature.pose.bones:
            bone.matrix_basis = Matrix()
        bpy.ops.export_scene.fbx(
            filepath=str(path), bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0, **options
        )
    else:
        kind = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind, **options)


def posed_vertices():
    """Blender's own, in the world, of every mesh."""
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.context.scene.objects if item.type == "MESH"]
    return np.array([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])


def record(path, actions):
    for item, action in actions.items():
        item.animation_data.use_nla, item.animation_data.action = False, action
        for bone in item.pose.bones if item.pose else ():
            bone.matrix_basis = Matrix()
    poses = []
    for phase in PHASES:
        bpy.context.scene.frame_set(1 + round(60 * phase))
        poses.append(posed_vertices())
    np.save(path, poses)


def write_plain(folder):
    armature, body = add_animal()
    save(folder / "still.glb")
    add_clips(armature)
    add_boxes("Floor", [(None, (0, 0, -0.1), (9, 9, 0.1))])
    save(folder / "plain.blend")
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    save(folder / "plain.glb")
    shader_of(body.data.materials[0]).inputs["Alpha"].default_value = 0
    save(folder / "plain.fbx")
    record(folder / "walk.npy", {armature: bpy.data.actions["Walk"]})
    bpy.data.actions.remove(bpy.data.actions["A_wag"])
    save(folder / "walk_only.fbx", object_types={"ARMATURE"})
    save(folder / "walk_only.glb")
    body.modifiers.clear()
    save(folder / "unskinned.blend")
    bpy.data.objects.remove(armature)
    save(folder / "statue.glb")
    for name, suffix in (("turned_cm", ".fbx"), ("y_up", ".blend"), ("y_up_cm", ".glb")):
        armature, _ = add_animal()
        add_clips(armature)
        armature.matrix_world = Matrix(PLACINGS[name].tolist()).to_4x4()
        save(folder / f"{name}{suffix}")


def write_parts(folder):
    """The right legs come from a modifier, the eyes hang from a bone, and the mane moves by itself."""
    armature, _ = add_animal(skipped="right")
    legs = add_boxes("Legs", [("spine", *BONES["spine"][2:])] + [(n, *b[2:]) for n, b in BONES.items() if "left" in n])
    for bone in armature.data.bones:
        bone.name = bone.name.replace("left_", "L_").replace("right_", "R_")
    for group in legs.vertex_groups:
        group.name = group.name.replace("left_", "L_")
    for name in [group.name for group in legs.vertex_groups if "L_" in group.name]:
        legs.vertex_groups.new(name=name.replace("L_", "R_"))
    legs.modifiers.new("Mirror", "MIRROR").use_axis = (False, True, False)
    subdivision = legs.modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type, subdivision.levels, subdivision.render_levels = "SIMPLE", 1, 1
    skin(legs, armature)
    eyes = add_boxes("Eyes", [(None, POINTS[f"{side}_eye"], (0.03,) * 3) for side in ("left", "right")], (0, 0, 0))
    eyes.parent, eyes.parent_type, eyes.parent_bone = armature, "BONE", "head"
    bpy.context.view_layer.update()
    eyes.matrix_world = Matrix()
    mane = add_boxes("Mane", [(None, (0.6, 0, 1.2), (0.05, 0.02, 0.3))])
    empty = add_object("Empty", None)
    armature.parent = mane.parent = empty
    empty.matrix_world = Matrix(PLACINGS["parts"].tolist()).to_4x4()
    keys = {path.replace("left_", "L_").replace("right_", "R_"): values for path, values in stride().items()}
    actions = {
        armature: add_clip(armature, "walk", keys | swing("head", 0, 0.5, 0)),
        mane: add_clip(mane, "walk of mane", {"location": [(0, 0, 0), (0, 0.2, 0), (0, 0, 0)]}),
    }
    save(folder / "parts.blend")
    save(folder / "parts.glb", export_apply=True)
    record(folder / "parts.npy", actions)


def write_cluttered(folder):
    """The neck's bone moves no skin, and the tail is on a second copy of the armature, which no clip moves."""
    armature, _ = add_animal(skipped=("neck", "tail"))
    copy, calf = (add_object(name, armature.data.copy()) for name in ("Copy", "Calf"))
    add_clip(armature, "walk", stride() | swing("tail", 0.6, -0.6, 0.6, axis=3))
    skin(add_boxes("Tail", [("tail", *BONES["tail"][2:])]), copy)
    skin(add_boxes("CalfBody", [("spine", *BONES["spine"][2:])]), calf)
    calf.location.y = 2
    foal = add_object("Foal", armature.data.copy())
    skin(add_boxes("FoalBody", [(name, *bone[2:]) for name, bone in BONES.items() if "_lower" in name]), foal)
    foal.scale = 0.4, 0.4, 0.4  # under her belly
    add_boxes("Floor", [(None, (0, 0, -0.05), (9, 9, 0.1))]).parent = armature
    skin(add_boxes("Plinth", [("root", (0, 0, -0.02), (1.2, 0.4, 0.04))]), armature)
    add_boxes("Rock", [(None, (0, 1, 0.3), (0.2, 0.2, 0.2))]).parent = armature
    shader_of(bpy.data.materials["Body"]).inputs["Roughness"].default_value = 0
    save(folder / "cluttered.glb", export_copyright="A. Artist")


def write_travelling(folder):
    for name, path in (("on_root", 'pose.bones["root"].location'), ("on_object", "location")):
        armature, _ = add_animal()
        add_clip(armature, "walk", stride() | {path: [(0, 0, 0), (5, 0, 0)]})
        add_clip(armature, "turn", swing("root", 0, 1.5, axis=3))
        save(folder / f"{name}.blend")
        save(folder / f"{name}.glb")


def write_painted(folder):
    _, body = add_animal()
    body.data.shade_smooth()
    image = bpy.data.images.new("coat", 2, 2, alpha=True)
    image.pixels = [1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 1]  # the bottom row first
    image.filepath_raw, image.file_format = str(folder / "coat é.png"), "PNG"
    image.save()
    tree, shader = body.data.materials[0].node_tree, shader_of(body.data.materials[0])
    picture = tree.nodes.new("ShaderNodeTexImage")
    picture.image = image
    tree.links.new(picture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(picture.outputs["Alpha"], shader.inputs["Alpha"])
    image.filepath = "//coat é.png"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "textured.blend"), relative_remap=False)
    save(folder / "textured.gltf")
    save(folder / "textured.fbx", path_mode="RELATIVE")

    tree.nodes.remove(picture)
    paint = body.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    paint.data.foreach_set("color", [0.1, 0.6, 0.2, 1] * len(paint.data))
    body.data.color_attributes.active_color_index = body.data.color_attributes.render_color_index = 0
    tree.links.new(tree.nodes.new("ShaderNodeVertexColor").outputs[0], shader.inputs["Base Color"])
    save(folder / "painted.glb")

    height, dark = tree.nodes.new("ShaderNodeSeparateXYZ"), tree.nodes.new("ShaderNodeMath")
    dark.operation, dark.inputs[1].default_value = "GREATER_THAN", 0.305
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], height.inputs[0])
    tree.links.new(height.outputs["Z"], dark.inputs[0])
    tree.links.new(dark.outputs[0], shader.inputs["Base Color"])
    save(folder / "procedural.blend")


def write_scripted(folder):
    """Its script and its driver would each leave a file. A simple expression turns the tail."""
    armature, _ = add_animal()
    add_clip(armature, "walk", stride())
    script = bpy.data.texts.new("start.py")
    script.write(f"open({str(folder / 'script ran')!r}, 'w')")
    script.use_module = script.use_fake_user = True
    tail = armature.pose.bones["tail"]
    tail.rotation_mode = "XYZ"
    tail.driver_add("rotation_euler", 2).driver.expression = "sin(frame / 10)"
    armature.driver_add("location", 2).driver.expression = f"open({str(folder / 'driver ran')!r}, 'w') and 0"
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    save(folder / "scripted.blend")
    (folder / "driver ran").unlink(missing_ok=True)


if __name__ == "__main__" or "bpy" in sys.modules:
    import bpy  # isort: skip  (it makes the next two importable)
    import bmesh
    from mathutils import Matrix

if __name__ == "__main__":
    for write in (write_plain, write_parts, write_cluttered, write_travelling, write_painted, write_scripted):
        write(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(0)  # the module segfaults in a normal exit
