"""From a config to predictions, through the commands: the models must have learned something."""

import csv
import json
from collections import Counter

from click.testing import CliRunner

from synthgen.cli import main

CONFIG = """
seed: 3
scenes: 5
image: {size: [192, 160], quality: draft}
herds: [{animal: zebra, count: [1, 2]}]
cameras: [{kind: near, views: 5, fill: [0.5, 0.8], portrait_share: 0, empty_share: 0}]
world: {biomes: [steppe], radius_m: 25}
"""


def synthgen(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


def test_models_trained_on_a_tiny_render_work_on_an_unseen_scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.yaml").write_text(CONFIG)
    synthgen("render", "tiny.yaml")
    synthgen("train", "--fresh", "--epochs", 40, "--input-px", 112, "--batch", 8)

    synthgen("predict", "runs/tiny", "output/tiny/val.json", "-o", "found")
    assert json.loads((tmp_path / "found/predictions.json").read_text())
    truth = json.loads((tmp_path / "output/tiny/val.json").read_text())
    with (tmp_path / "found/counts.csv").open(encoding="utf-8-sig") as file:
        counted = {row["image"]: int(row["count"]) for row in csv.DictReader(file)}
    true = Counter(animal["image_id"] for animal in truth["annotations"])
    errors = [counted[image["file_name"]] - true[image["id"]] for image in truth["images"]]
    assert sum(map(abs, errors)) < 0.5 * true.total(), (counted, true)
    detected = json.loads(synthgen("eval", "runs/tiny", "output/tiny", "--json"))
    posed = json.loads(synthgen("eval", "runs/tiny", "output/tiny", "--json", "--given-boxes"))
    # After one epoch, both are under 0.1.
    assert detected["map50"] > 0.5 and posed["pck10"] > 0.35, (detected, posed)
