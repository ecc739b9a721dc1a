import blenderproc as bproc  # isort: skip  # BlenderProc wants this first, even before a docstring

# The benchmark's yardstick: one scene, written the way BlenderProc's tutorials would write it.
# blenderproc run tools/plain_blenderproc.py SCENE.json OUTPUT

import json
import sys
from pathlib import Path

import bpy
import numpy as np

scene = json.loads(Path(sys.argv[1]).read_bytes())
bproc.init()
bproc.world.set_world_background_hdr_img(scene["hdri"], rotation_euler=[0, 0, scene["hdri_turn_rad"]])

(ground,) = bproc.loader.load_obj(scene["ground"], forward_axis="Y", up_axis="Z")
ground.replace_materials(bproc.material.create_material_from_texture(scene["ground_texture"], "ground"))

for path, places in scene["trees"].items():
    (original,) = bproc.loader.load_obj(path)
    for index, (location, yaw_rad, scale) in enumerate(places):
        tree = original.duplicate(linked=True) if index else original
        tree.set_location(location)
        tree.set_rotation_euler([0, 0, yaw_rad])
        tree.set_scale([scale] * 3)

for animal in scene["animals"]:
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=animal["model"], disable_bone_shape=True)
    parts = set(bpy.data.objects) - before
    root = bproc.object.create_empty("animal")
    root.set_location(animal["location"])
    root.set_rotation_euler([0, 0, animal["yaw_rad"]])
    root.set_scale([animal["scale"]] * 3)
    for part in parts:
        part.parent = part.parent or root.blender_obj
        if part.type == "MESH":
            part["category_id"] = 1
        if part.type == "ARMATURE":
            track = next(track for track in part.animation_data.nla_tracks if track.name.lower() == animal["clip"])
            action = track.strips[0].action
            part.pose.apply_pose_from_action(action, evaluation_time=animal["phase"] * action.frame_range[1])
            part.animation_data_clear()

bproc.renderer.set_max_amount_of_samples(4)
bproc.renderer.enable_segmentation_output(map_by=["category_id", "instance", "name"], default_values={"category_id": 0})
for camera in scene["cameras"]:  # each has its own zoom, so each is rendered alone
    bproc.utility.reset_keyframes()
    bproc.camera.set_intrinsics_from_K_matrix(np.array(camera["K"]), *scene["size"], clip_end=20_000)
    bproc.camera.add_camera_pose(
        bproc.math.change_source_coordinate_frame_of_transformation_matrix(
            np.array(camera["world_from_cam"]), ["X", "-Y", "-Z"]
        )
    )
    data = bproc.renderer.render()
    bproc.writer.write_coco_annotations(
        sys.argv[2], data["instance_segmaps"], data["instance_attribute_maps"], data["colors"], color_file_format="JPEG"
    )
