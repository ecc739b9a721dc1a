import numpy as np
import pytest
import trimesh
import yaml
from click.testing import CliRunner
from PIL import Image

from synthgen.animals.bake import bake
from synthgen.animals.builtin import builtin_species, load_species, paint_coat
from synthgen.blender.process import BlenderProcess
from synthgen.cli import main
from synthgen.core.skeleton import ZEBRAPOSE


def run(*arguments):
    return CliRunner().invoke(main, ["animal", *map(str, arguments)])


def test_a_glb_holds_the_chosen_body_and_coat(tmp_path):
    output = tmp_path / "new folder" / "zèbre.GLB"
    assert run("Zebra", "--body", "Foal", "--seed", 4, "-o", output).exit_code == 0
    (mesh,) = trimesh.load(output, file_type="glb").geometry.values()
    coat = paint_coat(load_species(builtin_species()["zebra"]), 3, 4, 1024)
    assert np.array_equal(mesh.visual.material.baseColorTexture, coat[..., :3])
    assert 1.1 < mesh.extents[1] < 1.4


def test_by_default_a_model_and_a_preview_sheet_are_written_and_neither_is_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "red.yaml").write_text('plan: cat\ncolours: {all: "#c01010"}')
    assert run("red.yaml").exit_code == 0
    red, green, _ = np.asarray(Image.open("red.sheet.png"), int).transpose(2, 0, 1)
    assert 0.1 < (red > 2 * green).mean() < 0.5
    (tmp_path / "red.glb").unlink()
    assert "red.sheet.png exists" in run("red.yaml").output
    assert not (tmp_path / "red.glb").exists()


def test_an_fbx_holds_every_clip_and_the_chosen_coat(tmp_path):
    assert run("zebra", "--seed", 4, "-o", tmp_path / "zebra.fbx").exit_code == 0
    keypoints = {name: {"near": [0, 0, 1.3 if name == "back_front" else 0], "count": 1} for name in ZEBRAPOSE.names}
    rig = {"model": "zebra.fbx", "species": "zebra", "height": 1.3, "facing": "-y", "keypoints": keypoints}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump({"format_version": 1, **rig}))
    with BlenderProcess() as blender:
        animal = bake(tmp_path / "rig.yaml", blender)
    assert {clip.name for clip in animal.clips} >= {"idle", "graze", "walk", "trot", "gallop", "lie", "alert"}
    coat = paint_coat(load_species(builtin_species()["zebra"]), 0, 4, 1024)
    assert np.abs(animal.mesh.materials[0].texture.astype(int) - coat).mean() < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["zebr"], 'Did you mean "zebra"'),
        (["absent.yaml"], "no such file"),
        (["deer", "--body", "mare"], "hind, stag"),
        (["deer", "-o", "deer.obj"], "must end in .glb or .fbx"),
        (["deer", "-o", "mine.glb"], "--overwrite"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.glb").write_text("mine")
    result = run(*arguments)
    assert result.exit_code == 1
    assert message in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
