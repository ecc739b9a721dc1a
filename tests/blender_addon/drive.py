"""Uses the add-on as an artist would, in a clean profile, and notes what it sees in seen.json.

It runs on any Blender's Python: BLENDER_USER_RESOURCES=EMPTY python drive.py ZIP PROGRAM FOLDER
"""

import json
import os
import sys
import time
import traceback
from pathlib import Path

import bpy
from mathutils import Vector

sys.path.append(str(Path(__file__).parents[1]))
import box_animal

MODULE = "bl_ext.user_default.synthgen"


def artists_work():
    scene = bpy.data.scenes["Scene"]
    armature, layer = scene.objects["Armature"], scene.view_layers[0]
    return {
        "objects": [
            (o.name, o.select_get(view_layer=layer), o.hide_get(view_layer=layer), str(o.matrix_basis))
            for o in scene.objects
        ],
        "pose": [str(bone.matrix_basis) for bone in armature.pose.bones],
        "playing": (armature.animation_data.action.name, scene.frame_current, armature.data.pose_position),
        "tracks": [(track.name, track.mute) for track in armature.animation_data.nla_tracks],
        "actions": sorted(bpy.data.actions.keys()),
    }


def run(operator, **properties):
    assert getattr(bpy.ops.synthgen, operator)(**properties) == {"FINISHED"}, notice().error


def notice():
    return sys.modules[f"{MODULE}.action"].notice


def move(settings, name, place):
    settings.keypoints[name].marker.location = place
    bpy.context.view_layer.update()


def marker_places(settings):
    return {keypoint.name: keypoint.marker.location[:] for keypoint in settings.keypoints}


def correct_a_rig_file(settings, folder, seen):
    run("load_rig", filepath=str(folder / "loaded" / "rig.yaml"))
    seen["loaded"] = marker_places(settings)
    move(settings, "left_eye", (0.1, -1.1, 1.42))
    settings.mirror = False
    move(settings, "left_ear_tip", (0.11, -0.8, 1.45))
    run("borrow_clip", role="walk")
    settings.clips["borrowed_walk"].lender, settings.plan = "wolf", "dog"
    run("save_rig", filepath=str(folder / "corrected.yaml"))
    run("start_over")
    seen["after_start_over"] = [bpy.data.scenes.keys(), len(settings.keypoints), sorted(bpy.data.objects.keys())]


def guess(settings, seen):
    settings.source = "ARMATURE"
    seen["refusal"] = list(bpy.ops.synthgen.guess_keypoints()), notice().error
    settings.armature, settings.species, settings.height = bpy.data.objects["Armature"], "--my pony é", 1.1
    run("guess_keypoints")
    seen["meshes"] = {mesh.name: [mesh.use, mesh.reason] for mesh in settings.meshes}
    seen["own_clips"] = {clip.name: clip.role for clip in settings.clips if not clip.lender}
    seen["places"] = {keypoint.name: keypoint.place for keypoint in settings.keypoints}


def fail_to_guess(settings, folder, seen):
    """Told that it stands on its nose. That is then undone."""
    bpy.ops.ed.undo_push()
    settings.facing, settings.up = "+z", "+y"
    run("guess_keypoints")
    seen["failed_guess"] = notice().error, {keypoint.name: keypoint.unsure for keypoint in settings.keypoints}
    seen["unchecked"] = list(bpy.ops.synthgen.save_rig(filepath=str(folder / "never.yaml"))), notice().error
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def correct_the_guess(settings):
    shown_from_box = settings.placing.copy()
    for name, place in box_animal.POINTS.items():
        move(settings, name, shown_from_box @ Vector(place))
    run("vouch")
    for clip in settings.clips:
        clip.use = clip.name in ("a_wag", "walk")
    settings.clips["a_wag"].role, settings.clips["walk"].role = "idle", "walk"

    body = next(item for item in bpy.context.scene.objects if item.type == "MESH")
    settings.keypoint = settings.keypoints.find("tail_end")
    corner = shown_from_box @ Vector((-1.15, 0.03, 0.98))
    chosen = min(body.data.vertices, key=lambda vertex: (body.matrix_world @ vertex.co - corner).length)
    for element in (*body.data.polygons, *body.data.edges, *body.data.vertices):
        element.select = element == chosen
    bpy.context.view_layer.objects.active = body
    bpy.ops.object.mode_set(mode="EDIT")
    run("assign_vertices")
    bpy.ops.object.mode_set(mode="OBJECT")


def play(seen):
    run("play_clip", name="walk")
    scene, seen["played"] = bpy.context.scene, []
    for frame in (0, scene.frame_end // 2):
        scene.frame_set(frame)
        paw = scene.objects["moving left_front_paw"].matrix_world.translation
        body = next(item for item in scene.objects if item.type == "MESH")
        posed = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
        gap = min((posed.matrix_world @ vertex.co - paw).length for vertex in posed.data.vertices)
        seen["played"].append([paw[:], gap])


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


def render(settings, seen):
    module = sys.modules[f"{MODULE}.render"]
    run("render")
    while not module.job.progress and module.follow():
        time.sleep(0.05)
    run("cancel")
    while module.follow():
        time.sleep(0.05)
    seen["cancelled"] = module.job.progress, notice().error
    settings.keypoints["skull"].marker.location.z -= 0.01
    run("render", wait=True)
    seen["corrected"] = module.job.progress, settings.dataset, notice().news


def panel():
    """An undo frees the settings."""
    return bpy.data.scenes["Scene"].synthgen


def main(zip_path, program, folder):
    folder, seen = Path(folder), {}
    armature, _ = box_animal.add_animal()
    box_animal.add_clips(armature)
    box_animal.save(folder / "loaded" / "plain.glb")
    floor = box_animal.add_boxes("Floor", [(None, (0, 0, -0.1), (9, 9, 0.1))])
    floor.parent, armature.location = armature, (1, 3, 0.5)
    floor.hide_set(True)
    bpy.ops.extensions.package_install_files(filepath=zip_path, repo="user_default", enable_on_install=True)
    bpy.context.preferences.addons[MODULE].preferences.program = program
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "my work.blend"))
    run("load_config", filepath=str(folder / "loaded" / "config.yaml"))
    seen["before"] = artists_work()
    correct_a_rig_file(panel(), folder, seen)
    guess(panel(), seen)
    fail_to_guess(panel(), folder, seen)
    correct_the_guess(panel())
    seen["after_guess"] = artists_work()
    panel().armature.location.x += 2
    seen["moved"] = artists_work()
    play(seen)
    edit_config(panel(), folder, seen)
    preview(seen)
    render(panel(), seen)
    seen |= {"after": artists_work(), "scenes": sorted(bpy.data.scenes.keys())}
    bpy.ops.preferences.addon_disable(module=MODULE)
    seen["left_behind"] = hasattr(bpy.types.Scene, "synthgen")
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    status = 0
    try:
        main(*sys.argv[-3:])
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # the module segfaults in a normal exit
