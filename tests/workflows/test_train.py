import inspect
import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image
from safetensors.torch import load_file

import synthgen
from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.output import claim
from synthgen.models.card import read_card
from synthgen.models.onnx_export import export_onnx
from synthgen.models.tasks import TASK_NAMES, task_named
from synthgen.models.training import loop
from synthgen.models.training.job import Callbacks
from synthgen.models.training.pseudo_labels import confirmed_boxes
from synthgen.workflows.train import train
from tests.made_up_dataset import made_up_dataset

QUICK = {"epochs": 2, "input_px": 56, "batch": 4}


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("données rendues")).folder


@pytest.fixture(scope="module")
def run(renders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train([renders], folder, tasks=("detector", "pose", "viewpoint"), **QUICK)
    return folder


def photos(folder, species="Zebra", points=("Nose", "skull_top"), count=6):
    """Videos of four frames, no two alike, of an animal with a red nose at either end."""
    folder.mkdir()
    images, annotations = [], []
    for number in range(count):
        rng = np.random.default_rng(number)
        pixels = cv2.resize(rng.integers(20, 110, (6, 8, 3), np.uint8), (112, 84))
        x, y = rng.integers(32, 64, 2).tolist()
        head = rng.choice([-20, 20]).item()
        cv2.ellipse(pixels, (x, y), (30, 17), 0, 0, 360, (200, 200, 200), -1)
        cv2.circle(pixels, (x + head, y), 8, (250, 20, 20), -1)
        cv2.circle(pixels, (x - head, y), 8, (20, 20, 250), -1)
        Image.fromarray(pixels).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "video_id": number // 4})
        label = {"bbox": [x - 30, y - 17, 60, 34], "keypoints": [x + head, y, 2, x - head, y, 2]}
        annotations.append(label | {"image_id": number, "category_id": 9})
    content = {"images": images, "annotations": annotations}
    (folder / "annotations.json").write_text(
        json.dumps(content | {"categories": [{"id": 9, "name": species, "keypoints": points}]})
    )
    return folder


def test_a_run_holds_a_model_per_task_and_a_card(run, renders):
    names = {path.name for path in run.glob("[!.]*")}
    files = ("backbone-dinov2-small", "detector", "pose", "viewpoint", "lifter", "behaviour")
    assert names == {"card.json", *(f"{name}.safetensors" for name in files)}
    detector = read_card(run).models["detector"]
    assert (detector.categories, detector.synthetic_only) == (("zebra", "horse"), True)
    assert (detector.request["data"][0]["images"], detector.request["epochs"]) == (4, 2)
    assert "map50" in detector.scores and detector.scored_on == "held-out renders"


def test_a_finished_model_is_never_replaced(run, renders):
    written = (run / "pose.safetensors").stat().st_mtime_ns
    (run / "lifter.safetensors").unlink()
    assert train([renders], run, tasks=("pose",), **QUICK).network("lifter"), "a lost copy is made again"
    with pytest.raises(UserError, match="trained with seed 0, not 1"):
        train([renders], run, tasks=("pose",), seed=1, **QUICK)
    assert (run / "pose.safetensors").stat().st_mtime_ns == written
    with pytest.raises(UserError, match="holds the results of `synthgen render`"):
        train([renders], renders, **QUICK)


def test_a_killed_run_resumes_to_the_same_weights(run, renders, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    notes = []

    def kill(task, done, note):
        if done > 0.7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train([renders], tmp_path, tasks=("pose",), **QUICK, callbacks=Callbacks(kill))
    train(
        [renders],
        tmp_path,
        tasks=("pose",),
        **QUICK,
        callbacks=Callbacks(lambda _, done, __: notes.append(done)),
    )
    assert min(notes) > 0.5
    torch.testing.assert_close(load_file(tmp_path / "pose.safetensors"), load_file(run / "pose.safetensors"))


def test_fine_tuning_adds_points_and_scores_before_and_after(run, renders, tmp_path):
    real = photos(tmp_path / "real")
    card = train([], tmp_path / "tuned", tasks=("pose",), epochs=40, batch=4, real=[real], init=run)
    pose = card.models["pose"]
    assert (len(pose.keypoints.names), pose.keypoints.names[-1], pose.synthetic_only) == (28, "skull_top", False)
    assert pose.request["real"][0]["images"] == 4  # the shorter video is held out whole
    assert pose.scores_before["pck10"] <= 0.5 < pose.scores["pck10"]
    assert card.models["detector"] == read_card(run).models["detector"]


def test_photos_mixed_into_renders_are_scored_before_and_after(renders, tmp_path):
    arguments = ["train", renders, "--real", photos(tmp_path / "real"), "-o", tmp_path / "mixed"]
    options = ["--task", "detector", "--minutes", "0.02", "--input-px", "56", "--batch", "2", "--greyscale"]
    result = CliRunner().invoke(main, [*map(str, arguments), *options])
    assert "held-out photos" in result.stdout and "before and after" in result.stdout, result.output
    mixed, seen = synthgen.Run(tmp_path / "mixed"), []
    mixed.network("detector").backbone.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].numpy()))
    mixed.predict(Image.new("RGB", (90, 90), "red"))
    assert seen and all((pixels == 76).all() for pixels in seen)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"species": "okapi"}, r"(?s)has: okapi.*has: zebra, horse"), ({"points": ("a", "b")}, r"(?s)has: a, b.*nose")],
)
def test_names_that_match_nothing_are_an_error_before_any_work(renders, tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        train([renders], tmp_path / "run", **QUICK, real=[photos(tmp_path / "real", **changes)])
    assert not (tmp_path / "run").exists()


def test_a_deeplabcut_project_trains_pose_only_and_patience_stops_it(renders, tmp_path):
    frames = tmp_path / "project/labeled-data/v"
    frames.mkdir(parents=True)
    rows = ["scorer,me,me,me,me", "bodyparts,snout,snout,tail,tail", "coords,x,y,x,y"]
    for number in range(5):
        Image.open(renders / "scenes/000000/0001.jpg").save(frames / f"{number}.jpg", quality=90 + number)
        rows.append(
            f"{number}.jpg,60,60,140,100" if number < 4 else "4.jpg,140,100,60,60"
        )  # the held-out one disagrees
    (frames / "CollectedData_me.csv").write_text("\n".join(rows))
    settings = QUICK | {"epochs": 100, "patience": 2, "unfreeze": 1}
    card = train([tmp_path / "project"], tmp_path / "run", **settings)
    assert list(card.models) == ["pose"] and card.models["pose"].samples_seen < 400
    with pytest.raises(UserError, match="needs labelled boxes or points"):
        train([tmp_path / "project"], tmp_path / "other", tasks=("detector",))


def test_five_labels_are_learned_from_a_folder_per_class(tmp_path):
    for name, colour in (("upfront", (250, 250, 250)), ("back", (5, 5, 5))):
        (tmp_path / "crops" / name).mkdir(parents=True)
        for number in range(4):
            Image.new("RGB", (60, 60), colour).save(tmp_path / "crops" / name / f"{number}.png")
    train([tmp_path / "crops"], tmp_path / "run", five_labels=True, **QUICK | {"epochs": 30})
    found = synthgen.ViewpointClassifier(tmp_path / "run")(
        [tmp_path / "crops/upfront/0.png", Image.new("RGB", (50, 50))]
    )
    assert [view.name for view in found] == ["upfront", "back"] and min(view.confidence for view in found) > 0.6


def test_an_ultralytics_detector_is_behind_the_same_calls(renders, tmp_path):
    pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    train([renders], tmp_path, tasks=("detector",), model="yolo11n", **QUICK)
    run = synthgen.Run(tmp_path)
    assert (run.models["detector"].model, run.models["detector"].input_px) == ("yolo11n", 128)
    assert run.heat_map(renders / "scenes/000000/0001.jpg").shape == (240, 320)


# The command, but each process also stores the networks that it ends with.
SHOW_EACH_PROCESS = """
import os, sys
from safetensors.torch import save_file
from synthgen.cli import main
from synthgen.models.training.trainer import Trainer

finish = Trainer.finish

def show(self):
    finish(self)
    save_file(self.live, f"{type(self.network).__name__}-{os.environ['RANK']}")

Trainer.finish = show
main(sys.argv[1:])
"""


def test_two_processes_train_one_model(tmp_path):
    data = photos(tmp_path / "photos")
    (tmp_path / "show.py").write_text(SHOW_EACH_PROCESS)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    command = [*launcher, "--local-addr=127.0.0.1", "show.py", "train", data, "-o", "run", "--task=pose"]
    options = ["--task=detector", "--model=survey", "--epochs=2", "--input-px=140", "--batch=2"]
    subprocess.run([*command, *options], check=True, timeout=600, cwd=tmp_path)
    assert read_card(tmp_path / "run").models["pose"].samples_seen == 2 * 4  # epochs and animals
    # Each saw views of its own, so only shared gradients and BatchNorm statistics can leave them equal.
    for name in ("SurveyNetwork", "PoseNetwork"):
        first, second = (load_file(tmp_path / f"{name}-{rank}") for rank in (0, 1))
        torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_viewpoint_tells_left_from_right_in_new_crops(tmp_path):
    def crop(seed, faces_left):
        rng = np.random.default_rng(seed)
        pixels = cv2.resize(rng.integers(20, 110, (4, 4, 3), np.uint8), (90, 60))
        cv2.ellipse(pixels, (45, 30), (40, int(rng.integers(14, 24))), 0, 0, 360, (220, 220, 220), -1)
        cv2.circle(pixels, (16 if faces_left else 74, 26), 14, (250, 20, 20), -1)
        return pixels

    # Only mirrored views can teach `right`.
    (tmp_path / "crops/left").mkdir(parents=True)
    for seed in range(8):
        Image.fromarray(crop(seed, True)).save(tmp_path / f"crops/left/{seed}.png")
    run = train(tmp_path / "crops", tmp_path / "run", epochs=60, input_px=56, batch=8, holdout=0)
    for seed, side, azimuth_deg in zip(range(10, 16), ["left", "right"] * 3, [90, 270] * 3, strict=True):
        (animal,) = run.predict(crop(seed, side == "left"), [[0, 0, 90, 60]])
        assert (animal["viewpoint"], animal["azimuth_deg"]) == (side, pytest.approx(azimuth_deg, abs=20))


def test_five_labels_are_refused_where_they_would_be_ignored(run, renders, tmp_path):
    with pytest.raises(UserError, match="viewpoint model has no five labels"):
        train(renders, tmp_path / "run", init=run, five_labels=True)
    with pytest.raises(UserError, match="--five-labels does nothing for a pose model"):
        train(renders, tmp_path / "run", init=run, tasks="pose", five_labels=True)


def test_every_option_of_the_command_is_a_keyword_that_some_task_obeys():
    options = {option.name for option in main.get_command(None, "train").params}
    assert options == set(inspect.signature(train).parameters) - {"callbacks"}
    obeyed = frozenset().union(*(task_named(name).options for name in TASK_NAMES))
    assert obeyed == options - {"data", "output", "tasks", "onnx", "device"}


@pytest.mark.parametrize("task", ["detector", "pose", "viewpoint"])
def test_onnx_agrees_with_torch(run, tmp_path, task):
    for name in ("card.json", f"{task}.safetensors"):
        shutil.copy(run / name, tmp_path)
    path, difference = export_onnx(synthgen.Run(tmp_path), task)
    assert path.stat().st_size > 80e6 and difference < 1e-3


def test_a_newer_or_damaged_run_is_refused(run, tmp_path):
    content = json.loads((run / "card.json").read_text())
    (tmp_path / "card.json").write_text(json.dumps(content | {"format_version": 3}))
    with pytest.raises(UserError, match="format version 3"):
        synthgen.Run(tmp_path)
    (tmp_path / "card.json").write_text(json.dumps(content))
    (tmp_path / "pose.safetensors").write_bytes(b"\x80\x04not weights")
    with pytest.raises(UserError, match=r"pose\.safetensors is missing, damaged"):
        synthgen.Run(tmp_path).network("pose")


def test_importing_the_package_loads_nothing_else():
    code = "import sys, synthgen; sys.exit(bool({'numpy', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_only_boxes_that_the_mirror_image_confirms_become_labels():
    def found(lefts, scores, species):
        return Detections.of([[left, 10, 20, 20] for left in lefts], scores=scores, species=species)

    seen = found([10, 50, 100, 140], [0.9, 0.9, 0.4, 0.9], "zebra")
    mirrored = found([168, 80, 40], [0.7, 0.4, 0.9], ["zebra", "zebra", "horse"])
    labels = confirmed_boxes(seen, mirrored, 200, 0.5)
    assert labels.boxes_xywh[~labels.is_crowd].tolist() == [[11, 10, 20, 20]]
    assert set(labels.boxes_xywh[labels.is_crowd, 0]) == {50, 100, 140}


def test_a_self_trained_run_is_not_called_synthetic_only(run, renders, tmp_path):
    folder, notices = photos(tmp_path / "mine", count=2), []
    (folder / "broken.jpg").write_bytes(b"")
    with claim(folder / "found", "predict") as results, results.replacing() as staging:
        (staging / "overlays").mkdir()
        shutil.copy(folder / "0.png", staging / "overlays")
    arguments = {"init": run, "unlabelled": folder, "callbacks": Callbacks(notice=notices.append)}
    card = train([renders], tmp_path / "adapted", **QUICK, **arguments)
    assert [model.synthetic_only for model in card.picture_models.values()] == [False] * 3
    assert card.models["pose"].request["unlabelled"][0]["photos"] == 3
    assert "broken.jpg" in notices[0] and "in 2 photos" in notices[1]
