"""`eval`, `suggest` and `sweep` on real models, too briefly trained to be any good."""

import csv
import json
import shutil
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.dataset.formats import read_data
from tests.made_up_dataset import made_up_dataset

pytest.importorskip("torch")

from synthgen.models.card import read_card, write_card
from synthgen.models.run import Run
from synthgen.models.trained_on import content_hashes
from synthgen.workflows.evaluate import evaluate
from tests.eager_run import eager_run

TINY = {"backbone": "test_vit", "scratch": True, "epochs": 1, "input_px": 64, "batch": 2}


def synthgen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("data")).folder


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    folder = eager_run(data, tmp_path_factory.mktemp("run"), **TINY)
    # Training chooses a threshold only if some prediction is right, which here is left to chance.
    models, validation = read_card(folder).models, read_data(data, split="val").images
    chosen = {"threshold": 0.05, "calibrated_on": content_hashes(image.path for image in validation)}
    write_card(folder, models | {"detector": models["detector"].updated(**chosen)})
    return folder


@pytest.fixture
def scripted(data, monkeypatch):
    """The run's networks give way to answers whose scores can be worked out by hand.

    The validation split has an empty frame, and one with three zebras and two horses. Of the zebras, the first and the
    second are large enough to have 26 labelled points each.
    """
    truth = read_data(data, split="val").images[1].animals
    zebras = truth[truth.species == "zebra"]
    keypoints = zebras.keypoints.copy()
    keypoints[0, ZEBRAPOSE.index("nose"), 0] += 0.07 * zebras.lengths_px[0]
    answers = zebras.with_columns(keypoints=keypoints, azimuths_deg=zebras.azimuths_deg + np.array([30, 6, 0]))

    def detect(self, picture, animal_px=None, min_score=None, **_):
        if picture[..., 0].max() < 128:
            return Detections.of([5, 5, 40, 20], species="zebra", scores=0.7)
        return Detections.of(zebras.boxes_xywh[:2], species="zebra", scores=[0.9, 0.4])

    def predict_crops(self, image, animals, tasks=None):
        nearest = answers[[np.abs(answers.boxes_xywh - box).sum(axis=1).argmin() for box in animals.boxes_xywh]]
        columns = {name: getattr(nearest, name) for name in ("keypoints", "viewpoints", "azimuths_deg")}
        return animals.with_columns(**columns)

    monkeypatch.setattr(Run, "detect", detect)
    monkeypatch.setattr(Run, "predict_crops", predict_crops)
    monkeypatch.setattr(Run, "threshold", 0.5)
    monkeypatch.setattr(Run, "heat_map", lambda self, picture: np.zeros(picture.shape[:2]))


def test_eval_gives_the_scores_that_are_worked_out_by_hand(run, data, scripted):
    result = synthgen("eval", run, data, "--category", "Zebra", "--threshold", 0.5, "--json")
    expected = {
        "map50": (34 + 33 * 2 / 3) / 101,  # right, wrong, right, of three
        "centre_ap": (1 + 2 / 3) / 3,
        "precision": 1 / 2,
        "recall": 1 / 3,
        "count_error": (1 + 2) / 2,
        "count_bias": 2 / 3 - 1,
        "false_alarms_per_empty_frame": 1,
        "best_threshold": 0.3,
        "pck05": 51 / 52,
        "pck10": 1,
        "view": 1 / 3,
        "view_given_boxes": 2 / 3,
        "azimuth_error_deg": (30 + 6) / 2,
        "azimuth_error_deg_given_boxes": (30 + 6 + 0) / 3,
    }
    scores = json.loads(result.stdout)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert "2 images of the val split with 3 animals" in result.stderr
    assert "It counts 2 animals where 3 are labelled: -33%" in result.stderr
    assert "Viewpoint confusion" in (run / "eval" / f"{data.name}.html").read_text()


def test_python_takes_strings_and_gives_what_the_command_prints(run, data, scripted, tmp_path):
    printed = synthgen("eval", run, data, "--given-boxes", "--without", "nose", "--category", "zebra", "--json")
    evaluation = evaluate(str(run), str(data), given_boxes=True, without="nose", category="zebra", output=str(tmp_path))
    assert evaluation.as_json() == json.loads(printed.stdout)
    assert evaluation.notes == printed.stderr.splitlines()[:-1]
    assert (evaluation.scores["pck05"], "map50" in evaluation.scores) == (1, False)
    assert evaluation.page == tmp_path / f"{data.name}.html"
    assert evaluation.page.is_file()
    with pytest.raises(UserError, match="from 0 to 1"):
        evaluate(run, data, threshold=50)


def test_photos_that_were_trained_on_are_left_out_under_any_name(run, data, scripted, tmp_path):
    photos = shutil.copytree(data, tmp_path / "photos")
    trained, held_out = (json.loads((photos / f"{split}.json").read_text()) for split in ("train", "val"))
    for image in trained["images"]:
        image["file_name"] = (photos / image["file_name"]).rename(photos / f"renamed {image['id']}.jpg").name
    both = trained | {key: trained[key] + held_out[key] for key in ("images", "annotations")}
    for image in both["images"]:
        image.pop("split", None)
    (photos / "both.json").write_text(json.dumps(both))

    evaluation = evaluate(run, photos / "both.json", category="zebra", threshold=0.5)
    assert "4 of the 6 images were trained on, and are left out." in evaluation.notes
    assert evaluation.scores["count_error"] == 1.5
    assert "every image" in synthgen("eval", run, data / "train.json").output


def test_images_that_chose_the_threshold_are_counted_at_the_others(run, data, scripted):
    """The empty frame has no right answer to choose a threshold by, and the other chooses one below its false alarm."""
    evaluation = evaluate(run, data, category="zebra")
    assert any(note.startswith("2 of the images chose the run's threshold") for note in evaluation.notes)
    assert (evaluation.scores["recall"], evaluation.scores["false_alarms_per_empty_frame"]) == (0, 1)


def test_a_sweep_does_not_count_at_a_threshold_that_its_test_set_chose(run, data, scripted, tmp_path, monkeypatch):
    monkeypatch.setattr("synthgen.workflows.sweep.train", lambda _, folder, **__: shutil.copytree(run, folder))
    experiment = {"datasets": {"renders": str(data)}, "mixes": {"base": {"data": "renders"}}}
    (tmp_path / "trial.yaml").write_text(json.dumps(experiment | {"tests": {"renders": {"category": "zebra"}}}))
    assert synthgen("sweep", tmp_path / "trial.yaml", "-o", tmp_path / "out").exit_code == 0
    (row,) = csv.DictReader((tmp_path / "out/results.csv").read_text().splitlines())
    assert (row["recall"], row["centre_ap"]) == ("0.0", "0.5556")  # at the run's own threshold, recall is a third


def test_real_networks_are_scored_on_what_predict_writes(run, data, tmp_path):
    assert synthgen("predict", run, data / "val.json", "-o", tmp_path, "--given-boxes").exit_code == 0
    labels, predictions = (json.loads(path.read_text()) for path in (data / "val.json", tmp_path / "predictions.json"))
    by_place = {(found["image_id"], *found["bbox"]): found for found in predictions}
    for label in labels["annotations"]:  # whatever an untrained network says is now right
        points = np.reshape(by_place[label["image_id"], *label["bbox"]]["keypoints"], (-1, 3))
        label["keypoints"] = np.column_stack([points[:, :2], np.full(len(points), 2)]).ravel().tolist()
    for image in labels["images"]:
        image["file_name"] = str(data / image["file_name"])
    (tmp_path / "echo.json").write_text(json.dumps(labels))
    assert evaluate(run, tmp_path / "echo.json", given_boxes=True).scores["oks_ap"] == 1
    assert evaluate(run, data, given_boxes=True).scores["oks_ap"] < 0.5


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
    (image,) = read_data(tmp_path / "unzipped").images
    predicted = Run(run).predict(image.path, animal_px=200)
    assert image.animals.boxes_xywh.tolist() == [animal["bbox"] for animal in predicted]
    (posed,) = read_data(tmp_path / "unzipped/annotations/person_keypoints_default.json").images
    assert len(posed.animals) == sum("keypoints" in animal for animal in predicted) > 0
    assert set(posed.animals.keypoints[..., 2].ravel()) <= {0, 1, 2}
