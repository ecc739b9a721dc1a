import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.spatial import KDTree

from synthgen.animals.bake import bake, read_model, read_prop, rig_inputs
from synthgen.animals.bank import load_bodies
from synthgen.animals.clips import in_rest_frame, moves_of
from synthgen.animals.dots import spread_dots
from synthgen.animals.model_writer import write_animal
from synthgen.animals.plausibility import clip_faults
from synthgen.animals.rig_file import load_rig
from synthgen.blender.process import BlenderProcess
from synthgen.core.cache import cached_arrays
from synthgen.core.errors import UserError
from synthgen.scene.world import ground_cover
from synthgen.scene.world.props import generated_shape
from tests import box_animal
from tests.box_animal import PHASES, PLACINGS, POINTS, rig_of


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèles 1")
    made = subprocess.run([sys.executable, box_animal.__file__, folder], capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    return folder


@pytest.fixture(scope="module")
def blender():
    with BlenderProcess() as process:
        yield process


@pytest.fixture
def rig(models, tmp_path):
    def write(model, points=None, name="rig.yaml", **keys):
        content = rig_of(models / model) | keys
        content["keypoints"] |= points or {}
        (tmp_path / name).write_text(yaml.safe_dump(content, allow_unicode=True), encoding="utf-8")
        return tmp_path / name

    return write


def posed(animal, name, phase):
    return animal.skin(animal.chain(next(clip for clip in animal.clips if clip.name == name).at(phase)))


def gap(first, second):
    """Between two clouds of vertices, in whatever order."""
    return max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max())


def assert_walks_as_in_blender(animal, models):
    for phase, theirs in zip(PHASES, np.load(models / "walk.npy"), strict=True):
        assert gap(posed(animal, "walk", phase), theirs) < 0.001


@pytest.mark.parametrize(
    "model", ["plain.glb", "plain.fbx", "plain.blend", "turned_cm.fbx", "y_up.blend", "y_up_cm.glb"]
)
def test_any_format_units_and_axes_give_the_same_animal(model, rig, models, blender):
    animal = bake(rig(model), blender)
    assert len(animal.mesh.vertices_m) == 12 * 8  # seams are merged, and no floor or bone shape came along
    expected = [POINTS[name] for name in animal.skeleton.names]
    assert animal.keypoints(animal.mesh.vertices_m) == pytest.approx(np.array(expected), abs=0.02)
    assert [clip.name for clip in animal.clips] == ["a_wag", "walk"]
    assert [clip.duration_s for clip in animal.clips] == pytest.approx([1, 1], abs=1e-3)
    assert_walks_as_in_blender(animal, models)  # so the earlier clip's tail has left no trace
    assert gap(posed(animal, "a_wag", 0), animal.mesh.vertices_m) > 0.2
    assert np.linalg.det(animal.body_from_bone) == pytest.approx(1)


@pytest.mark.parametrize("model", ["parts.blend", "parts.glb"])
def test_separate_meshes_with_modifiers_under_an_empty_are_one_animal(model, rig, models, blender):
    animal = bake(rig(model), blender)
    for phase, theirs in zip(PHASES, np.load(models / "parts.npy"), strict=True):
        assert gap(posed(animal, "walk", phase), theirs @ np.linalg.inv(PLACINGS["parts"]).T) < 0.001


@pytest.mark.parametrize("model", ["on_root.blend", "on_root.glb", "on_object.blend", "on_object.glb"])
def test_travel_and_turning_are_taken_out(model, rig, models, blender):
    animal = bake(rig(model), blender)
    assert_walks_as_in_blender(animal, models)
    assert gap(posed(animal, "walk", 0), posed(animal, "walk", 1)) < 0.001
    assert gap(posed(animal, "turn", 1), animal.mesh.vertices_m) < 0.01


@pytest.mark.parametrize("model, file", [("plain.fbx", "walk_only.fbx"), ("turned_cm.fbx", "walk_only.glb")])
def test_a_clip_may_be_in_another_file(model, file, rig, models, blender):
    path = rig(model, clips={"walk": {"role": "walk", "file": str(models / file)}})
    assert_walks_as_in_blender(bake(path, blender), models)
    assert rig_inputs(path) == [path, models / model, models / file]


PLAY_IN_BLENDER = """
import os, sys, bpy, numpy as np
path, word, output = sys.argv[1:]
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.import_scene.fbx(filepath=path) if path.endswith("fbx") else bpy.ops.import_scene.gltf(filepath=path)
body = next(item for item in bpy.data.objects if item.type == "MESH" and item.find_armature())
armature, action = body.find_armature(), next(a for a in bpy.data.actions if word in a.name.lower())
armature.animation_data.action, poses = action, []
for bone in armature.pose.bones:
    bone.matrix_basis.identity()  # the importer has started another clip
for armature.data.pose_position in ("REST", "POSE"):
    frame = action.frame_range[0] + 0.37 * (action.frame_range[1] - action.frame_range[0])
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    shown = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    poses.append([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
np.save(output, poses)
os._exit(0)
"""


@pytest.mark.parametrize("name, clip", [("quaternius_zebra", "run"), ("quaternius_horse", "eating")])
def test_artists_models_pose_as_in_blender(name, clip, shared, blender, tmp_path):
    path = Path(__file__).parents[1] / "rigs" / f"{name}.yaml"
    rig, animal = load_rig(path), bake(path, blender)
    command = [sys.executable, "-c", PLAY_IN_BLENDER, rig.model, clip, tmp_path / "poses.npy"]
    subprocess.run(command, check=True, capture_output=True)
    rest, moved = np.load(tmp_path / "poses.npy") @ rig.body_axes.T
    scale = np.ptp(animal.mesh.vertices_m[:, 2]) / np.ptp(rest[:, 2])
    theirs = (moved - rest.min(axis=0)) * scale + animal.mesh.vertices_m.min(axis=0)
    assert gap(theirs, animal.mesh.vertices_m) > 0.1
    assert gap(theirs, posed(animal, clip, 0.37)) < 0.001


def test_a_model_without_clips_gets_its_rest_pose(rig, blender):
    animal = bake(rig("still.glb"), blender)
    assert [(clip.name, clip.role) for clip in animal.clips] == [("rest", "idle")]
    assert posed(animal, "rest", 0.3) == pytest.approx(animal.mesh.vertices_m, abs=1e-5)


def test_takes_are_brought_to_a_bind_pose_in_other_axes_and_units_wherever_its_root_lies(models, blender):
    model = read_model(models / "plain.glb", blender)
    motion, elsewhere = model.motion, np.eye(4)
    elsewhere[:3, :3] = PLACINGS["y_up_cm"]
    takes = tuple(replace(take, world_from_bone=elsewhere @ take.world_from_bone) for take in motion.takes)
    rest = motion.world_from_bone.copy()
    rest[0, :3, 3] = 30  # the root, which moves no skin
    mended = in_rest_frame(replace(model, motion=replace(motion, world_from_bone=rest, takes=takes)), np.eye(3)[2])
    ours, theirs = moves_of(mended.motion.takes[1], mended.motion), moves_of(motion.takes[1], motion)
    assert ours[:, 1:] == pytest.approx(theirs[:, 1:], abs=0.04)


def test_scenery_and_other_animals_are_left_out_and_a_second_armature_is_joined(rig, models, blender):
    model = read_model(models / "cluttered.glb", blender)
    assert (set(model.parts), model.joined) == ({"Body", "Tail"}, ("Tail",))
    assert set(model.left_out) == {"CalfBody", "FoalBody", "Floor", "Plinth", "Rock"}
    assert model.credit == "A. Artist"
    animal = bake(rig("cluttered.glb"), blender)
    assert len(animal.mesh.vertices_m) == 11 * 8 and animal.mesh.materials[0].name == "Body"
    assert animal.mesh.materials[0].roughness > 0.5
    assert abs(animal.keypoints(posed(animal, "walk", 0))[animal.skeleton.index("tail_end"), 1]) > 0.2
    assert len(bake(rig("cluttered.glb", meshes=["Body", "Tail", "Rock"]), blender).mesh.vertices_m) == 12 * 8


def glb_parts(path):
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    return json.loads(data[20:end]), bytearray(data), end + 8


def test_a_weightless_joint_with_a_bind_matrix_in_other_units_does_not_tear_the_mesh(models, blender, tmp_path):
    document, data, start = glb_parts(models / "cluttered.glb")
    for skin in document["skins"]:
        view = document["bufferViews"][document["accessors"][skin["inverseBindMatrices"]]["bufferView"]]
        neck = [document["nodes"][joint]["name"] for joint in skin["joints"]].index("neck")
        np.frombuffer(data, np.float32, 16, start + view["byteOffset"] + 64 * neck)[:] = np.diag([99, 99, 99, 1]).flat
    (tmp_path / "torn.glb").write_bytes(data)
    torn, whole = (read_model(path, blender) for path in (tmp_path / "torn.glb", models / "cluttered.glb"))
    assert gap(torn.mesh.vertices_m, whole.mesh.vertices_m) < 0.001


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("small.gltf", json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}), "compressed with Draco"),
        ("cloned.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("page.glb", "<!DOCTYPE html>", "it is not glTF"),
        ("download.zip", "PK", "Unpack it"),
    ],
)
def test_a_download_that_cannot_be_read_is_named_for_what_it_is(name, text, message, blender, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read_model(tmp_path / name, blender)


def test_a_frame_of_a_clip_may_be_the_rest_pose(rig, blender):
    plain = bake(rig("plain.blend"), blender)
    wagging = posed(plain, "a_wag", 0.5)
    tail_end = plain.keypoints(wagging)[plain.skeleton.index("tail_end")].tolist()
    animal = bake(rig("plain.blend", {"tail_end": {"near": tail_end}}, stance={"clip": "a_wag", "phase": 0.5}), blender)
    assert gap(animal.mesh.vertices_m, wagging) < 0.001
    assert gap(posed(animal, "walk", 0.25), posed(plain, "walk", 0.25)) < 0.001


@pytest.mark.parametrize(
    "points, keys, message",
    [
        ({"neck_start": "neck_end", "neck_end": "neck_start"}, {}, "neck_start is nearer the skull"),
        ({"left_back_knee": "left_back_thigh", "left_back_thigh": "left_back_knee"}, {}, "thigh is not above"),
        ({"left_eye": "right_eye", "right_eye": "left_eye"}, {}, "left_eye is not to the animal's left"),
        ({}, {"unchecked": "it has no legs."}, "then delete this line"),
    ],
)
def test_implausible_points_do_not_render(points, keys, message, rig, blender):
    path = rig("plain.glb", {name: {"near": list(POINTS[place])} for name, place in points.items()}, **keys)
    with pytest.raises(UserError, match=message):
        load_bodies(path, blender)


def test_implausible_clips_are_left_out_and_named(rig, blender):
    (body,) = load_bodies(rig("plain.glb", plan="cat", clips={"walk": "walk", "a_wag": "gallop"}), blender)
    assert [clip.name for clip in body.baked.clips] == ["walk"] and "legs do not move" in body.rejected["a_wag"]
    assert body.habits.feeding == "sniff"
    (walk,) = body.baked.clips
    moves = {name: np.eye(4) for name in ("size", "never puts the feet", "sinks the feet", "upright")}
    moves["size"][:3, :3] *= 2.54
    moves["never puts the feet"][2, 3], moves["sinks the feet"][2, 3] = 0.5, -0.5
    moves["upright"] = np.diag([1.0, -1, -1, 1])
    for fault, move in moves.items():
        bones = np.where((body.baked.parents < 0)[:, None, None], move @ walk.parent_from_bone, walk.parent_from_bone)
        assert fault in clip_faults(replace(body.baked, clips=(replace(walk, parent_from_bone=bones),)))["walk"]


def test_each_way_to_give_a_keypoint(rig, blender):
    points = {
        "nose": {"group": "Muzzle"},
        "skull": {"indices": [16, 23]},
        "left_horn": {"near": [1.3, 0.2, 1.5], "count": 1},
        "right_horn": {"vertices": [[1.2, -0.12, 1.46], [0.7, -0.12, 1.46]]},
        "dock": {"bone": "tail"},
    }
    animal = bake(rig("plain.blend", points, flip_pairs=[["left_horn", "right_horn"]]), blender)
    found = dict(zip(animal.skeleton.names, animal.keypoints(animal.mesh.vertices_m), strict=True))
    expected = [(1.2, 0, 1.35), (0.95, 0, 1.35), (1.2, 0.12, 1.46), (0.95, -0.12, 1.46), (-0.65, 0, 0.95)]
    assert np.array([found[name] for name in points]) == pytest.approx(np.array(expected), abs=0.005)
    assert animal.skeleton.flip_order[animal.skeleton.index("left_horn")] == animal.skeleton.index("right_horn")


@pytest.mark.parametrize("model", ["textured.gltf", "textured.fbx", "textured.blend"])
def test_textures_keep_their_way_up_and_their_holes(model, rig, models, blender, tmp_path):
    mesh = bake(rig(model), blender).mesh
    assert mesh.smooth and mesh.materials[0].cutout
    assert mesh.materials[0].texture[:, :, 3].tolist() == [[0, 255], [255, 255]]
    assert mesh.materials[0].texture[:, 1, :3].tolist() == [[0, 0, 255], [255, 0, 0]]
    assert models / "coat é.png" in rig_inputs(rig(model))


@pytest.mark.parametrize("model", ["textured.gltf", "textured.blend"])
def test_a_missing_texture_is_named_even_after_a_good_reading(model, rig, models, blender, tmp_path):
    moved = shutil.copytree(models, tmp_path / "moved")
    bake(rig(moved / model), blender)
    (moved / "coat é.png").unlink()
    with pytest.raises(UserError, match=r"coat é\.png is missing.*missing_textures"):
        bake(rig(moved / model), blender)
    path = rig(moved / model, missing_textures=["coat é.png"])
    assert spread_dots(bake(path, blender).mesh, 50).colours == pytest.approx(0.22, abs=0.1)
    (moved / "textures").mkdir()
    shutil.copy(models / "coat é.png", moved / "textures")
    assert bake(path, blender).mesh.materials[0].texture.shape == (2, 2, 4)


def test_colours_and_flat_shading(rig, blender):
    plain = bake(rig("plain.fbx"), blender).mesh
    assert not plain.smooth and not plain.materials[0].cutout  # although its alpha is 0
    assert plain.materials[0].colour == pytest.approx((0.5, 0.25, 0.125))
    painted = spread_dots(bake(rig("painted.glb"), blender).mesh, 50).colours
    assert painted == pytest.approx(np.tile([0.1, 0.6, 0.2], (50, 1)), abs=0.01)


def test_a_procedural_coat_becomes_a_texture(rig, blender):
    mesh = bake(rig("procedural.blend"), blender).mesh
    dots = spread_dots(mesh, 2000)
    assert np.mean((dots.colours[:, 0] > 0.5) == (dots.on(mesh.vertices_m, mesh.triangles)[:, 2] > 0.305)) > 0.99


def test_a_blend_files_python_is_never_run(rig, models, blender):
    animal = bake(rig("scripted.blend"), blender)
    assert not list(models.glob("* ran"))
    tail_end = animal.skeleton.index("tail_end")
    assert abs(animal.keypoints(posed(animal, "walk", 0.25))[tail_end, 1]) > 0.3  # a simple driver still works


def test_a_second_bake_starts_no_blender_and_a_changed_model_does(rig, models, blender, tmp_path):
    shutil.copy(models / "plain.glb", tmp_path / "mine.glb")
    path = rig(tmp_path / "mine.glb")
    bake(path, blender)
    with BlenderProcess() as idle:
        assert len(bake(path, idle).clips) == 2
        assert idle.pid is None
    shutil.copy(models / "still.glb", tmp_path / "mine.glb")
    assert len(bake(path, blender).clips) == 1


def test_a_prop_keeps_its_own_size(models, blender):
    assert np.ptp(read_prop(models / "statue.glb", blender).vertices_m, axis=0) == pytest.approx([2.35, 0.42, 1.46])


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("model", ["parts.blend", "textured.gltf", "painted.glb"])
def test_a_written_animal_reads_back_the_same(model, suffix, rig, blender, tmp_path):
    animal = bake(rig(model), blender)
    write_animal(animal, tmp_path / f"turned_cm{suffix}", blender)
    points = {name: {"near": (box_animal.TURNED @ point).tolist()} for name, point in POINTS.items()}
    again = bake(rig(tmp_path / f"turned_cm{suffix}", points), blender)
    for clip in animal.clips:
        assert gap(posed(again, clip.name, 0.5), posed(animal, clip.name, 0.5)) < 0.001
    if suffix == ".glb" or model != "painted.glb":  # Blender's FBX importer wires no vertex colours into materials
        colours = [spread_dots(one.mesh, 5000).colours.mean(axis=0) for one in (again, animal)]
        assert colours[0] == pytest.approx(colours[1], abs=0.03)


@pytest.mark.parametrize("fps", [12.5, 29.97])
def test_a_glb_at_a_fractional_frame_rate_lasts_as_long_as_its_clip(fps, rig, blender, tmp_path):
    animal = bake(rig("plain.glb"), blender)
    write_animal(
        replace(animal, clips=(replace(animal.clips[0], duration_s=10 / fps),)), tmp_path / "a.glb", blender, fps
    )
    document = glb_parts(tmp_path / "a.glb")[0]
    times = document["accessors"][document["animations"][0]["samplers"][0]["input"]]
    assert times["max"][0] - times["min"][0] == pytest.approx(10 / fps, rel=1e-5)


def test_every_cache_file_that_is_cut_short_is_made_again(rig, blender, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))

    def use_cache():
        generated_shape.cache_clear()
        ground_cover._tile_file.cache_clear()
        mesh_file = cached_arrays(bake(rig("plain.glb"), blender).mesh)
        files = mesh_file, generated_shape("bale/0").mesh_file, ground_cover._tile_file("fine", "snow", 0)
        return [file.read_bytes() for file in files]

    whole = use_cache()
    entries = [path for suffix in ("npz", "png", "json") for path in tmp_path.glob(f"cache/*/*.{suffix}")]
    assert {path.parent.name for path in entries} == {"arrays", "bakes", "ground", "models", "props"}
    for path in entries:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert use_cache() == whole


@pytest.mark.parametrize(
    "model, points, keys, message",
    [
        ("absent.glb", None, {}, r"rig\.yaml, model: there is no file .*absent\.glb"),
        ("walk.npy", None, {}, "a model must be one of"),
        ("statue.glb", None, {}, "it has no armature"),
        ("unskinned.blend", None, {}, "no mesh follows the armature"),
        ("plain.glb", None, {"armature": "Rig"}, '"Rig" is not one of its armatures. It has: Armature'),
        ("plain.glb", None, {"clips": {"run": "gallop"}}, r'clips\.run: "run" is not a clip.*It has: a_wag, walk'),
        ("plain.glb", None, {"clips": {"walk": "wlak"}}, 'Did you mean "walk"'),
        ("plain.glb", None, {"clips": {"run": {"role": "gallop", "from": "hrose"}}}, 'Did you mean "horse"'),
        ("plain.glb", {"nose": {"group": "Snout"}}, {}, r'keypoints\.nose: "Snout" is not a vertex group'),
        ("plain.glb", {"nose": {"bone": "jaw"}}, {}, '"jaw" is not a deforming bone'),
        ("plain.glb", {"nose": {"indices": [1], "mesh": "Head"}}, {}, '"Head" is not a mesh.*It has: Body'),
        ("plain.blend", {"nose": {"indices": [96]}}, {}, "no vertex 96. Its last is 95"),
        ("parts.glb", {"nose": {"indices": [1]}}, {}, "has several meshes"),
        ("plain.glb", {"nose": {"near": [120, 0, 135]}}, {}, "is far from plain.glb"),
        ("plain.glb", {"nose": {}}, {}, "exactly one of"),
        ("plain.glb", None, {"meshes": ["Fur"]}, '"Fur" is not one of its meshes. It has: Body'),
        ("plain.glb", None, {"plan": "kat"}, "not a body plan"),
        ("plain.glb", None, {"facing": "-x"}, "facing: back_front is not ahead"),
        ("plain.glb", None, {"up": "-z"}, "up: back_front is not above"),
        ("plain.glb", None, {"facing": "z"}, "must be different axes"),
        ("plain.glb", None, {"coats": ["bay.jpg"]}, r"coats\[0\]: there is no file"),
        ("plain.glb", None, {"format_version": 3, "wings": 2}, "version 3.*Upgrade"),
    ],
)
def test_a_mistake_gets_one_clear_error(model, points, keys, message, rig, blender):
    with pytest.raises(UserError, match=message):
        bake(rig(model, points, **keys), blender)


def test_swapped_sides_are_refused(rig, blender):
    mirrored = {name: {"near": [x, -y, z]} for name, (x, y, z) in POINTS.items()}
    with pytest.raises(UserError, match="left paws are on the animal's right"):
        bake(rig("plain.glb", mirrored), blender)


@pytest.mark.parametrize("model", ["plain.glb", "plain.fbx", "plain.blend", "textured.gltf"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_model_is_refused(model, share, models, blender, tmp_path):
    content = (models / model).read_bytes()
    (tmp_path / model).write_bytes(content[: int(share * len(content))])
    with pytest.raises(UserError, match=f"{model}: Blender 4.2 cannot read this file") as error:
        read_model(tmp_path / model, blender)
    assert "\n" not in str(error.value)


def test_a_rig_file_as_people_type_it(rig):
    path = rig("plain.glb", facing="+x", clips={"walk": "walk"})
    clean = load_rig(path)
    text = path.read_text(encoding="utf-8").replace("+x", "X").replace("walk: walk", "walk: Walk")
    path.write_text(text.replace("nose", "Nose").replace("height", "Height"), encoding="utf-8-sig", newline="\r\n")
    assert load_rig(path) == clean
