"""Set SYNTHGEN_ADDON_PYTHON to a Python with another version of bpy to try the add-on there."""

import ast
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from synthgen.animals.bake import bake
from synthgen.animals.builtin import builtin_species
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.model_writer import write_animal
from synthgen.animals.rig_file import load_rig
from synthgen.blender.process import BlenderProcess
from synthgen.config import load_config
from synthgen.core.skeleton import ZEBRAPOSE
from tools.build_addon import build

LOADED = {
    "seed": 2**40,
    "scenes": 2,
    "image": {"size": [96, 64], "samples": 1},
    "herds": [{"animal": "zebra", "spacing": [0.7, 1.2345678], "clips": {"idle": 2, "trot": 1}}],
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
    with BlenderProcess() as blender:
        horse = bake(generated_rig(builtin_species()["horse"], 0), blender)
        clips = tuple(clip for clip in horse.clips if clip.role in ("idle", "graze", "walk"))
        write_animal(replace(horse, clips=clips), folder / "horse.glb", blender, fps=6)
    (folder / "loaded").mkdir()
    (folder / "loaded" / "config.yaml").write_text(yaml.safe_dump(LOADED))
    python, program = (
        os.environ.get("SYNTHGEN_ADDON_PYTHON", sys.executable),
        Path(sys.executable).with_name("synthgen"),
    )
    command = [python, Path(__file__).with_name("drive.py"), zip_path, folder / "horse.glb", program, folder]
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
    assert outside == {"blf", "bpy", "bpy_extras", "bmesh", "mathutils"}


def test_markers_and_clips_reach_the_rig_file_and_follow_a_moved_armature(seen, folder):
    assert sorted(seen["markers"]) == sorted(ZEBRAPOSE.names)
    assert seen["roles"] == {"graze": "graze", "idle": "idle", "walk": "walk", "gallop": "gallop"}
    rig = load_rig(Path(load_config(folder / "saved.yaml").herds[0].animal))
    assert (rig.species, rig.height) == ("--my pony é", 1.1)
    assert {name: clip.role for name, clip in rig.clips.items()} == {"idle": "idle", "walk": "trot", "gallop": "gallop"}
    assert rig.keypoints["nose"].near == pytest.approx(np.add(seen["nose"], [2, 0, 0]), abs=1e-4)
    assert rig.keypoints["tail_end"].vertices == (pytest.approx(np.add(seen["tail_end"], [2, 0, 0]), abs=1e-4),)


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
    plan = json.loads((folder / "synthgen/dataset/scenes/000001/plan.json").read_text())
    camera = plan["instants"][0]["views"][1]["camera"]
    opencv = np.array(seen["camera"]["world_from_camera"]) @ np.diag([1, -1, -1, 1])
    assert opencv == pytest.approx(np.linalg.inv(camera["cam_from_world"]), abs=1e-3)
    assert 32 / np.tan(seen["camera"]["yfov"] / 2) == pytest.approx(camera["intrinsics"][1][1], rel=1e-3)


def test_a_cancelled_render_resumes_to_a_dataset(seen, folder):
    assert seen["cancelled"][0]["done"] < 2 and seen["cancelled"][1] == ""
    assert seen["resumed"]["done"] == 2 and Path(seen["resumed"]["report"]).is_file()
    coco = json.loads((folder / "synthgen/dataset/train.json").read_text(encoding="utf-8"))
    assert coco["categories"][0]["name"] == "--my pony é" and coco["annotations"]


def test_the_artists_scene_is_as_it_was(seen):
    assert seen["after_guess"] == seen["before"] and seen["after"] == seen["moved"]
    assert seen["scenes"] == ["Scene", "synthgen keypoints", "synthgen preview"]
    assert not seen["left_behind"]
