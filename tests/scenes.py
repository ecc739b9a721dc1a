"""Small configs, and what is needed to plan and render them inside a test."""

import json
import subprocess
import sys
from pathlib import Path

import yaml

from synthgen import schema
from synthgen.blender.process import BlenderProcess
from synthgen.config import Config
from synthgen.overrides import with_overrides
from synthgen.scene.library import load_library
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.world.terrain import terrain_of

RIGS = Path(__file__).with_name("rigs")
SYNTHGEN = [sys.executable, "-m", "synthgen"]
TINY = {
    "seed": 5,
    "scenes": 2,
    "image": {"size": [96, 64]},
    "herds": [{"animal": "zebra", "count": [2, 4]}],
    "cameras": [{"kind": "near", "views": 1}, {"kind": "aerial", "views": 1, "animal_px": 20}],
    "world": {"biomes": "steppe", "radius_m": 30},
    "light": {"hdri_share": 0},
}
BARE = ("world.trees=0", "world.bushes=0", "world.rocks=0", "world.clutter=0", "world.grass_height_m=0")


def config_with(*settings):
    return schema.validate(Config, with_overrides(TINY, settings), Path("tiny.yaml"))


def config_file(folder):
    path = folder / "tiny.yaml"
    path.write_text(yaml.safe_dump(TINY))
    return path


def library_of(config):
    with BlenderProcess() as blender:
        return load_library(config, "tiny.yaml", blender)


def posed_animals(plan, library, instant=0):
    terrain, poses = terrain_of(plan.ground), plan.instants[instant].poses
    return [
        pose_animal(body_of(one, library), one, pose, terrain) for one, pose in zip(plan.animals, poses, strict=True)
    ]


def run(*arguments, **options):
    return subprocess.run([str(one) for one in arguments], capture_output=True, text=True, check=False, **options)


def coco_of(folder):
    return {split: json.loads((folder / f"{split}.json").read_bytes()) for split in ("train", "val")}
