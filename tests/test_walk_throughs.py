"""The commands of docs/walk-throughs.md, as they stand there, on jobs that further options make tiny."""

import json
import re
import shlex
from functools import partial
from pathlib import Path

import pytest

from tests.stored_results import command, counted, review_file, table

PAGE = Path(__file__).parents[1] / "docs/walk-throughs.md"
OPEN_FIELD = ("world={biomes: steppe, radius_m: 30, trees: 0, bushes: 0, grass_height_m: 0}", "light={hdri_share: 0}")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steps(title):
    """For each command of the section in turn, a function that runs it with further options."""
    section = PAGE.read_text(encoding="utf-8").partition(f"## {title}\n")[2].partition("\n## ")[0]
    lines = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).splitlines()
    return [partial(succeed, *shlex.split(line)) for line in lines]


def succeed(program, *arguments):
    result = command(*arguments)
    assert (program, result.exit_code) == ("synthgen", 0), result.output


def tiny(*settings):
    return ["--workers=1", *(f"--set={setting}" for setting in ("scenes=1", *OPEN_FIELD, *settings))]


def test_a_drone_survey_is_counted():
    render, survey, recount = steps("Count a drone survey")
    camera = "cameras=[{kind: survey, strips: 1, views: 3, altitude_m: 25, overlap: 0.8}]"
    render(*tiny(camera, "image.size=[320, 240]", "herds=[{animal: horse, count: 3, states: {idle: 1}}]"))
    survey()
    seen = {animal["track_id"] for animal in json.loads(Path("flight/train.json").read_bytes())["annotations"]}
    summary = json.loads(Path("survey/summary.json").read_bytes())
    assert (summary["photos"], summary["unreadable"]) == (3, [])
    assert summary["individuals"] == pytest.approx(len(seen), abs=1) and summary["individuals"] > 0
    recount("--review", review_file(Path("survey"), Path("review.json"), {}, threshold=1))
    assert json.loads(Path("survey/animals.geojson").read_bytes())["features"] == []


def test_a_camera_trap_card_is_sorted():
    render, predict, recount, export = steps("Sort a camera-trap card")
    shares = "night_share: 0, empty_share: 0, edge_share: 0, close_share: 0"
    camera = f"cameras=[{{kind: trap, views: 1, triggers: 1, frames: 2, interval_s: 0.1, distance_m: 6, {shares}}}]"
    render(*tiny(camera, "image.size=[192, 144]", "herds=[{animal: zebra, count: 1}]"))
    predict()
    assert [(event["files"], event["count"]) for event in table(Path("found/events.csv"))] == [("2", "1")]
    empty = {name: (True, []) for name, _, _ in counted(Path("found"))}
    recount("--review", review_file(Path("found"), Path("review.json"), empty))
    assert [event["species"] for event in table(Path("found/events.csv"))] == ["empty"]
    export()
    assert len(json.loads(Path("cards/scenes/recognitions.json").read_bytes())["images"]) == 2


def test_a_downloaded_rig_gives_a_trained_model():
    rig, render, train, predict = steps("From a downloaded rig to a trained model")
    assert command("animal", "zebra", "-o", "oryx.glb").exit_code == 0
    rig("--no-sheet")
    camera = "cameras=[{kind: near, views: 2, fill: 0.7, portrait_share: 0, empty_share: 0}]"
    render(*tiny(camera, "scenes=2", "image.size=[128, 96]", "herds.0.count=1"))
    train("--task=detector", "--epochs=1", "--batch=2")
    Path("photos").mkdir()
    Path("photos/1.jpg").write_bytes(Path("output/oryx/scenes/000000/0000.jpg").read_bytes())
    predict()
    assert counted(Path("oryxes")) == [("1.jpg", "oryx", 1)]
