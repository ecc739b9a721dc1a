"""`synthgen render` as users run it: resumed, sharded, killed and refused."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from pycocotools.coco import COCO

from synthgen.blender import start_worker
from synthgen.cli import main
from synthgen.workflows.render import render
from tests.ray_cluster import kill, two_nodes
from tests.scenes import SYNTHGEN, coco_of, config_file, run

SCENES = "--set=scenes=8"
STUDIO_OCIO = """ocio_profile_version: 1
roles: {default: raw, scene_linear: raw, color_picking: raw, texture_paint: raw, data: raw}
displays: {ACES: [!<View> {name: Raw, colorspace: raw}]}
colorspaces: [!<ColorSpace> {name: raw}]
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return config_file(tmp_path_factory.mktemp("hé config"))


@pytest.fixture(scope="module")
def unbroken(config):
    folder = config.parent / "un broken é"
    result = run(*SYNTHGEN, "render", config, "-o", folder, SCENES, "--workers", 1)
    assert result.returncode == 0, result.stderr
    return folder


def started(*arguments):
    """The process, once it has stored a scene."""
    command = [str(one) for one in (*SYNTHGEN, "render", *arguments, "--json-progress")]
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # Tests that run as a background job would pass on their deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert any(json.loads(line)["frames"] for line in process.stdout), process.stderr.read()
    return process


def blenders_of(process):
    return [child for child in psutil.Process(process.pid).children(True) if start_worker.__file__ in child.cmdline()]


def test_the_dataset_is_coco_split_by_scene(unbroken):
    train, val = COCO(unbroken / "train.json"), COCO(unbroken / "val.json")
    scenes = [{image["scene"] for image in split.imgs.values()} for split in (train, val)]
    assert scenes[0] | scenes[1] == set(range(8))
    assert not scenes[0] & scenes[1]
    assert len(train.anns) == len(train.dataset["annotations"]) > 8
    assert min(train.anns) >= 1
    assert all((unbroken / image["file_name"]).is_file() for image in train.imgs.values())
    assert (unbroken / "report.html").is_file()


def test_shards_at_once_then_extending_give_the_same_labels(config, unbroken, tmp_path):
    command = [*SYNTHGEN, "render", str(config), "-o", str(tmp_path), "--set=scenes=5", "--workers=1"]
    racing = [subprocess.Popen([*command, f"--shard={shard}"]) for shard in ("0/2", "1/2", "0/1")]
    assert [process.wait() for process in racing] == [0, 0, 0]
    result = run(*SYNTHGEN, "render", config, "-o", tmp_path, SCENES, "--workers=2")
    assert "Rendering 3 of 8 scenes" in result.stderr
    assert coco_of(tmp_path) == coco_of(unbroken)


def test_a_deleted_frame_is_made_again_though_ocio_is_set(config, unbroken, tmp_path, monkeypatch):
    folder = shutil.copytree(unbroken, tmp_path / "copy")
    frame = next(folder.glob("scenes/000003/*.jpg"))
    frame.unlink()
    (tmp_path / "studio.ocio").write_text(STUDIO_OCIO)
    monkeypatch.setenv("OCIO", str(tmp_path / "studio.ocio"))
    progress = render(str(config), str(folder), {"scenes": 8, "image.size": (96, 64)}, device="cpu")
    assert (progress.done, progress.failed, progress.frames) == (8, [], len(list(frame.parent.glob("*.jpg"))))
    assert frame.read_bytes() == (unbroken / frame.relative_to(folder)).read_bytes()


def test_kills_and_a_crashed_blender_change_no_label(config, unbroken, tmp_path):
    for stop in (signal.SIGKILL, signal.SIGINT):
        with started(config, "-o", tmp_path, SCENES, "--workers=1") as process:
            family = psutil.Process(process.pid).children(True)
            process.kill() if stop == signal.SIGKILL else os.killpg(process.pid, stop)
            assert process.wait() != 0
            psutil.wait_procs(family, timeout=20)
            assert not [one for one in family if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]
            assert "Traceback" not in process.stderr.read()
    with started(config, "-o", tmp_path, SCENES, "--workers=1") as process:
        (blender,) = blenders_of(process)
        blender.kill()
        assert process.wait() == 0
    assert coco_of(tmp_path) == coco_of(unbroken)


def test_a_scene_that_cannot_be_made_is_named_and_the_rest_go_on(config, tmp_path):
    crowded = ["--set=herds.0.count=[1, 200]", "--set=world.radius_m=2.5", "--set=scenes=5", "--set=seed=1"]
    result = run(*SYNTHGEN, "render", config, "-o", tmp_path, *crowded, "--workers=1")
    failed = [scene for scene in range(5) if f"scene {scene}: herds[0]: only" in result.stderr]
    assert result.returncode == 1
    assert 0 < len(failed) < 5, result.stderr
    assert {image["scene"] for split in coco_of(tmp_path).values() for image in split["images"]} == set(range(5)) - set(
        failed
    )


def listing(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set=seed=6", "--set=herds.0.count=9"], "seed was 5, and is now 6"),
        (["--set=imgae.size=[64, 64]"], 'Did you mean "image"?'),
        (["--set=herds.0.animal=absent.yaml"], "absent.yaml: there is no such file"),
        (["--set=herds.0.animal=zbera"], 'Did you mean "zebra"?'),
        (["--set=world.biomes=desert"], '"desert" is not a biome'),
        (["--device=metal" if sys.platform == "linux" else "--device=hip"], "Blender finds no such device"),
        (["--shard=2/2"], "expected I/N"),
    ],
)
def test_a_mistake_is_one_error_and_overwrites_nothing(config, unbroken, arguments, message):
    before = listing(unbroken)
    result = CliRunner().invoke(main, ["render", str(config), "-o", str(unbroken), SCENES, *arguments])
    assert isinstance(result.exception, SystemExit)
    assert message in result.output
    assert listing(unbroken) == before


def test_a_folder_that_holds_something_else_is_refused(config, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    result = CliRunner().invoke(main, ["render", str(config), "-o", str(tmp_path)])
    assert "holds other files, such as thesis.txt" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_ray_cluster_renders_and_survives_the_loss_of_a_node(config, unbroken, tmp_path, monkeypatch):
    with (
        two_nodes(monkeypatch) as (address, nodes),
        started(config, "-o", tmp_path, SCENES, "--ray", address) as process,
    ):
        deadline = time.monotonic() + 60
        while not blenders_of(nodes[1]):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert not (tmp_path / "train.json").exists()
        kill(nodes.pop())
        assert process.wait(300) == 0, process.stderr.read()
    assert coco_of(tmp_path) == coco_of(unbroken)
