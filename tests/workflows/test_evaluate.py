"""`eval`, `suggest` and `sweep` on real models, too briefly trained to be any good."""

import csv
import json
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from synthgen.cli import main
from synthgen.dataset.read_data import load_data
from synthgen.evaluation.scores import score
from tests.made_up_dataset import made_up_dataset

pytest.importorskip("torch")

from synthgen.models.run import Run
from synthgen.workflows.train import train

TINY = {"backbone": "vit_tiny_patch16_224", "scratch": True, "epochs": 1, "input_px": 64, "batch": 2}


def synthgen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("data")).folder


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train([data], folder, tasks=("detector", "pose", "viewpoint"), **TINY)
    return folder


@pytest.mark.parametrize(("flags", "key"), [([], "map50"), (["--given-boxes"], "pck10")])
def test_eval_scores_what_predict_writes(run, data, tmp_path, flags, key):
    assert synthgen("predict", run, data / "val.json", "-o", tmp_path, *flags).exit_code == 0
    predictions = json.loads((tmp_path / "predictions.json").read_text())
    expected = score(json.loads((data / "val.json").read_text()), predictions, "zebra")
    result = synthgen("eval", run, data, "--category", "zebra", "--json", *flags)
    scores = json.loads(result.stdout)
    assert {key, "view"} <= set(scores)
    assert ("map" in scores) == (not flags)
    assert all(scores[name] == value for name, value in expected.items() if name in scores)
    assert "2 images of the val split with 3 animals" in result.stderr
    assert "Viewpoint confusion" in (run / "eval" / f"{data.name}.html").read_text()


def test_a_damaged_photo_is_named_and_is_no_miss(run, data, tmp_path):
    shutil.copytree(data, tmp_path / "set")
    (tmp_path / "set/scenes/000002/0001.jpg").write_bytes(b"not a photo")
    result = synthgen(
        "eval", run, tmp_path / "set", "--split", "train", "--given-boxes", "--without", "nose,skull", "--json"
    )
    assert "000002/0001.jpg" in result.stderr
    assert "3 images of the train split with 5 animals" in result.stderr
    assert len(json.loads(result.stdout)["by_keypoint"]) == 26 - 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--category", "okapi"], "zebra, horse"),
        (["--without", "snout"], "nose"),
        (["--split", "test"], "no test split"),
    ],
)
def test_eval_names_what_does_not_match(run, data, flags, message):
    result = synthgen("eval", run, data, *flags)
    assert (result.exit_code, message in result.output) == (1, True)


def test_eval_does_not_replace_a_users_page(run, data, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    assert synthgen("eval", run, data, "-o", tmp_path / "mine.html").exit_code == 1
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_suggest_writes_the_runs_predictions_for_new_photos_only(run, data, tmp_path):
    photos = tmp_path / "été"
    photos.mkdir()
    for name, scene in {"=1+1.jpg": 0, "copy.jpg": 0, "labelled.jpg": 1}.items():
        shutil.copy(data / f"scenes/00000{scene}/0001.jpg", photos / name)
    (photos / "broken.jpg").write_text("not a photo")
    result = synthgen(
        "suggest", run, photos, "-o", photos / "next", "--labelled", data / "val.json", "--animal-px", 200
    )
    assert "broken.jpg" in result.stderr
    (row,) = csv.DictReader((photos / "next/suggestions.csv").read_text().splitlines())
    assert (row["image"], row["original"]) == ("0001__1_1.jpg", "'=1+1.jpg")

    with zipfile.ZipFile(photos / "next/cvat.zip") as archive:
        archive.extractall(tmp_path / "unzipped")
    boxes, poses = (load_data(path) for path in sorted(tmp_path.glob("unzipped/annotations/*")))
    predicted = Run(run).predict(boxes.path_of(boxes.images[0]), animal_px=200)
    assert [one["bbox"] for one in boxes.annotations] == [one["bbox"] for one in predicted]
    assert len(poses.annotations) == sum("keypoints" in one for one in predicted) > 0
    assert {flag for one in poses.annotations for flag in one["keypoints"][2::3]} <= {0, 1, 2}
