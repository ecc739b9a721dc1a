"""Set SYNTHGEN_ADDON_PYTHON to a Python with another version of bpy to try the add-on there."""

import ast
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from synthgen.animals.rig_file import load_rig
from synthgen.config import load_config
from synthgen.core.skeleton import ZEBRAPOSE
from tests.box_animal import POINTS, TURNED, rig_of
from tools.build_addon import build

LOADED = {
    "seed": 2**40,
    "scenes": 2,
    "image": {"size": [96, 64], "samples": 1},
    "herds": [{"animal": "zebra", "spacing": [0.7, 1.2345678], "clips": {"idle": 2, "walk": 1}}],
    "cameras": [{"kind": "near", "views": 5}, {"kind": "near", "views": 1, "empty_share": 0}],
    "world": {"biomes": ["steppe"], "trees": 0, "bushes": 0, "rocks": 0, "clutter": 0, "grass_height_m": 0},
    "light": {"hdri_share": 0, "hdris": ["skies/mine.hdr"]},
    "split": {"val": 0.5},
}


@pytest.fixture(scope="module")
def zip_path(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def folder(zip_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atelier é")
    (folder / "loaded").mkdir()
    (folder / "loaded" / "config.yaml").write_text(yaml.safe_dump(LOADED))
    rig = rig_of(Path("plain.glb")) | {
        "credit": "A. Artist",
        "clips": {"walk": "walk", "wag": {"role": "idle", "clip": "a_wag"}},
    }
    rig["keypoints"]["neck_end"] = {"bone": "head"}
    (folder / "loaded" / "rig.yaml").write_text(yaml.safe_dump(rig))
    python, program = (
        os.environ.get("SYNTHGEN_ADDON_PYTHON", sys.executable),
        Path(sys.executable).with_name("synthgen"),
    )
    command = [python, Path(__file__).with_name("drive.py"), zip_path, program, folder]
    profile = {"BLENDER_USER_RESOURCES": str(tmp_path_factory.mktemp("profile"))}
    done = subprocess.run(command, env=os.environ | profile, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def seen(folder):
    return json.loads((folder / "seen.json").read_text())


def test_the_zip_needs_only_what_blender_bundles(zip_path):
    with zipfile.ZipFile(zip_path) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".py", ".toml"}
        nodes = [
            n for name in archive.namelist() if name.endswith(".py") for n in ast.walk(ast.parse(archive.read(name)))
        ]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    outside = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    assert outside == {"blf", "bpy", "bpy_extras", "bmesh", "mathutils", "numpy"}


def test_a_loaded_rig_file_stands_upright_and_is_saved_with_its_corrections_alone(seen, folder):
    shift_m = np.subtract(seen["loaded"]["nose"], TURNED @ POINTS["nose"])
    assert shift_m[[0, 2]] == pytest.approx([0, 0], abs=1e-4)
    assert seen["loaded"]["left_back_paw"] == pytest.approx(TURNED @ POINTS["left_back_paw"] + shift_m, abs=1e-4)
    before, after = load_rig(folder / "loaded/rig.yaml"), load_rig(folder / "corrected.yaml")
    moved = {
        name: TURNED @ entry.near + shift_m
        for name, entry in after.keypoints.items()
        if entry.near and entry.near != pytest.approx(before.keypoints[name].near, abs=1e-4)
    }
    assert moved.keys() == {"left_eye", "right_eye", "left_ear_tip"}
    assert moved["right_eye"] == pytest.approx([-0.1, -1.1, 1.42], abs=1e-4)
    assert (after.model, after.credit, after.plan) == (before.model, "A. Artist", "dog")
    assert after.keypoints["neck_end"].bone == "head" and after.clips.pop("borrowed_walk").source == "wolf"
    assert after.clips == before.clips
    assert seen["after_start_over"] == [["Scene"], 0, ["Armature", "Body", "Floor"]]


def test_a_guess_leaves_out_a_hidden_floor_and_says_where_each_point_belongs(seen, folder):
    assert b"Floor" not in (folder / "synthgen/synthgen-inputs/my_work_Armature.glb").read_bytes()
    assert seen["meshes"] == {"Body": [True, ""], "Floor": [False, "it is hidden"]}
    assert seen["own_clips"]["walk"] == "walk"
    assert seen["places"].keys() == set(ZEBRAPOSE.names) and all(seen["places"].values())


def test_a_failed_guess_leaves_markers_that_must_be_vouched_for(seen):
    assert seen["failed_guess"][0].startswith("The guess failed") and seen["failed_guess"][1].keys() == POINTS.keys()
    assert any(seen["failed_guess"][1].values())
    assert seen["unchecked"][0] == ["CANCELLED"] and "Markers Are Right" in seen["unchecked"][1]


def test_markers_and_clips_reach_the_rig_file_and_follow_a_moved_armature(folder):
    rig = load_rig(Path(load_config(folder / "saved.yaml").herds[0].animal))
    assert (rig.species, rig.height) == ("--my pony é", 1.1)
    assert {name: clip.role for name, clip in rig.clips.items()} == {"a_wag": "idle", "walk": "walk"}
    assert rig.facing == pytest.approx([1, 0, 0], abs=0.02)
    assert rig.keypoints["nose"].near == pytest.approx(np.add(POINTS["nose"], [3, 3, 0.5]), abs=1e-4)
    assert rig.keypoints["tail_end"].vertices == (pytest.approx([1.85, 3.03, 1.48], abs=1e-4),)


def test_a_clip_plays_with_its_keypoints_on_the_skin(seen):
    (first_m, first_gap_m), (second_m, second_gap_m) = seen["played"]
    assert abs(first_m[1] - second_m[1]) > 0.3 and max(first_gap_m, second_gap_m) < 0.08
    assert abs(first_m[2]) < 0.2 and abs(second_m[2]) < 0.2


def test_a_loaded_config_is_saved_with_its_edits_and_nothing_else_changed(folder):
    saved, expected = (load_config(folder / name).model_dump() for name in ("saved.yaml", "loaded/config.yaml"))
    expected["herds"][0] |= {"animal": saved["herds"][0]["animal"], "count": (2, 2)}
    expected["light"]["overcast_share"], expected["world"]["biomes"] = 0.1, ["snow"]
    assert saved.pop("cameras")[0] == expected.pop("cameras")[1]
    assert saved == expected


def test_problems_go_to_the_panel(seen):
    assert seen["refusal"] == [["CANCELLED"], "Pick the animal's armature."]
    assert seen["bad_range"][0] == ["CANCELLED"] and "herds[0].count" in seen["bad_range"][1]


def test_a_preview_can_be_rolled_and_undone(seen):
    assert len(seen["first_preview"]) == len(seen["second_preview"]) == 2
    assert seen["undone_preview"] == seen["first_preview"] != seen["second_preview"]
    assert seen["cameras"] == ["near 0", "aerial 1"]
    assert not seen["orphans"]


def test_the_previews_camera_is_the_one_that_renders(seen, folder):
    plan = json.loads((folder / "synthgen/dataset-2/scenes/000001/plan.json").read_text())
    camera = plan["instants"][0]["views"][1]["camera"]
    opencv = np.array(seen["camera"]["world_from_camera"]) @ np.diag([1, -1, -1, 1])
    assert opencv == pytest.approx(np.linalg.inv(camera["cam_from_world"]), abs=1e-3)
    assert 32 / np.tan(seen["camera"]["yfov"] / 2) == pytest.approx(camera["intrinsics"][1][1], rel=1e-3)


def test_a_render_after_a_marker_has_moved_goes_to_a_new_dataset_and_the_old_stays(seen, folder):
    assert seen["cancelled"][0]["done"] < 2 and seen["cancelled"][1] == ""
    progress, name, news = seen["corrected"]
    assert progress["done"] == 2 and Path(progress["report"]).is_file()
    assert name == "dataset-2" and name in news and (folder / "synthgen/dataset/dataset.json").is_file()
    coco = json.loads((folder / "synthgen/dataset-2/train.json").read_text(encoding="utf-8"))
    assert coco["categories"][0]["name"] == "--my pony é" and coco["annotations"]


def test_the_artists_scene_is_as_it_was(seen):
    assert seen["after_guess"] == seen["before"] and seen["after"] == seen["moved"]
    assert seen["scenes"] == ["Scene", "synthgen keypoints", "synthgen preview"]
    assert not seen["left_behind"]
