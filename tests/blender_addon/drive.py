"""Uses the add-on as an artist would, in a clean profile, and notes what it sees in seen.json.

It runs on any Blender's Python: BLENDER_USER_RESOURCES=EMPTY python drive.py ZIP MODEL PROGRAM FOLDER
"""

import json
import os
import sys
import time
import traceback
from pathlib import Path

import bpy

MODULE = "bl_ext.user_default.synthgen"


def artists_work():
    scene = bpy.data.scenes["Scene"]
    armature = scene.objects["Armature"]
    return {
        "objects": [
            (o.name, o.select_get(view_layer=scene.view_layers[0]), str(o.matrix_basis)) for o in scene.objects
        ],
        "pose": [str(bone.matrix_basis) for bone in armature.pose.bones],
        "playing": (armature.animation_data.action.name, scene.frame_current, armature.data.pose_position),
        "tracks": [(track.name, track.mute) for track in armature.animation_data.nla_tracks],
        "actions": sorted(bpy.data.actions.keys()),
    }


def run(operator, **properties):
    assert getattr(bpy.ops.synthgen, operator)(**properties) == {"FINISHED"}, notice().error


def notice():
    return sys.modules[f"{MODULE}.settings"].notice


def set_up_animal(settings, seen):
    seen["refusal"] = list(bpy.ops.synthgen.guess_keypoints()), notice().error
    settings.armature, settings.species, settings.height = bpy.data.objects["Armature"], "--my pony é", 1.1
    run("guess_keypoints")
    seen["markers"] = [item.name for item in bpy.context.scene.objects if item.type == "EMPTY"]
    seen["roles"] = {clip.name: clip.role for clip in settings.clips if clip.use}
    settings.clips["graze"].use, settings.clips["walk"].role = False, "trot"
    settings.keypoints["nose"].marker.location.z += 0.02
    seen["nose"] = settings.keypoints["nose"].marker.location[:]

    body = next(item for item in bpy.context.scene.objects if item.type == "MESH")
    settings.keypoint = settings.keypoints.find("tail_end")
    chosen = max(body.data.vertices, key=lambda vertex: vertex.co.y)
    seen["tail_end"] = chosen.co[:]
    for element in (*body.data.polygons, *body.data.edges, *body.data.vertices):
        element.select = element == chosen
    bpy.context.view_layer.objects.active = body
    bpy.ops.object.mode_set(mode="EDIT")
    run("assign_vertices")
    bpy.ops.object.mode_set(mode="OBJECT")


def edit_config(settings, folder, seen):
    settings.fields["herds.0.count"].wholes = (3, 2)
    seen["bad_range"] = list(bpy.ops.synthgen.preview()), notice().error
    settings.fields["herds.0.count"].wholes = (2, 2)
    settings.fields["light.overcast_share"].number = 0.1
    run("toggle", key="world.biomes", name="steppe")
    run("toggle", key="world.biomes", name="snow")
    run("add_item", section="cameras", name="aerial")
    run("remove_item", section="cameras", index=0)
    run("save_config", filepath=str(folder / "saved.yaml"))


def preview(seen):
    run("preview")
    seen["first_preview"] = [str(item.location) for item in bpy.context.scene.objects if "#" in item.name]
    bpy.ops.ed.undo_push()
    run("preview", another=True)
    bpy.ops.ed.undo_push()
    scene = bpy.context.scene
    seen["second_preview"] = [str(item.location) for item in scene.objects if "#" in item.name]
    seen["cameras"] = [scene.camera.name]
    run("next_camera")
    seen["cameras"].append(scene.camera.name)
    seen["camera"] = {
        "world_from_camera": [row[:] for row in scene.camera.matrix_world],
        "yfov": scene.camera.data.angle,
    }
    seen["orphans"] = [mesh.name for mesh in bpy.data.meshes if not mesh.users]
    bpy.ops.ed.undo()
    seen["undone_preview"] = [str(o.location) for o in bpy.data.scenes["synthgen preview"].objects if "#" in o.name]


def render(seen):
    module = sys.modules[f"{MODULE}.render"]
    run("render")
    while not module.job.progress and module.follow():
        time.sleep(0.05)
    run("cancel")
    while module.follow():
        time.sleep(0.05)
    seen["cancelled"] = module.job.progress, notice().error
    run("render", wait=True)
    seen["resumed"] = module.job.progress


def main(zip_path, model, program, folder):
    folder, seen = Path(folder), {}
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=zip_path, repo="user_default", enable_on_install=True)
    bpy.context.preferences.addons[MODULE].preferences.program = program
    bpy.ops.import_scene.gltf(filepath=model, disable_bone_shape=True)
    bpy.data.objects["Armature"].location = (1, 3, 0.5)
    bpy.context.scene.frame_set(7)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "my work.blend"))
    settings = bpy.context.scene.synthgen
    run("load_config", filepath=str(folder / "loaded" / "config.yaml"))
    seen["before"] = artists_work()
    set_up_animal(settings, seen)
    seen["after_guess"] = artists_work()
    settings.armature.location.x += 2
    seen["moved"] = artists_work()
    edit_config(settings, folder, seen)
    preview(seen)
    render(seen)
    seen |= {"after": artists_work(), "scenes": sorted(bpy.data.scenes.keys())}
    bpy.ops.preferences.addon_disable(module=MODULE)
    seen["left_behind"] = hasattr(bpy.types.Scene, "synthgen")
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    status = 0
    try:
        main(*sys.argv[-4:])
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # the module segfaults in a normal exit
