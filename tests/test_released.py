"""What a released synthgen stored must still open. `released/N` was written by release 0.N, and is never edited.

Each holds the format versions that were new in it. In 2, those are runs and rig files of version 2, and stored
detections and reviews of version 1.

A run holds the names and shapes of its weights, and `released_answers.py` fills them in.
"""

import json
import shutil
from pathlib import Path

import pytest
import torch

from synthgen import __version__
from synthgen.animals.rig_file import load_rig
from synthgen.core.errors import UserError
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset
from synthgen.models.lifting.pose_errors import stored_errors
from synthgen.models.training.job import Callbacks
from synthgen.workflows.export import export
from synthgen.workflows.render import render
from synthgen.workflows.train import train
from tests.released_answers import KINDS, PICTURE, with_weights
from tests.scenes import coco_of

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.glob("*/dataset")), ids=lambda path: path.parent.name)
def released(request, tmp_path):
    return shutil.copytree(request.param.parent, tmp_path / "released")


def assert_same(found, expected):
    """But for rounding, and for keys that have been added since."""
    if isinstance(expected, dict):
        for key in expected:
            assert_same(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, str):
        assert found == expected
    else:
        assert found == pytest.approx(expected, abs=0.002 if abs(expected) < 1 else 0.03)


def test_a_dataset_gives_the_labels_that_it_had(released):
    folder = released / "dataset"
    before = coco_of(folder)
    assemble(Dataset.open(folder))
    for split in before.values():
        split["info"]["version"] = __version__  # of the program that assembled it
    assert coco_of(folder) == before
    labels = sum(len(split["annotations"]) for split in before.values())
    assert export(folder, "yolo-seg", released / "yolo").animals == labels > 0


def test_a_dataset_is_extended_by_its_config(released):
    folder = released / "dataset"
    assert render(released / "recipe.yaml", folder, ["scenes=3"]).frames == 3
    assert Dataset.open(folder).finished_scenes() == [0, 1, 2]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/rig.yaml")), ids=lambda path: path.parent.name)
def test_a_rig_file_keeps_its_points(path):
    rig = load_rig(path)
    assert (rig.species, len(rig.keypoints)) == ("fox", 27)


@pytest.mark.parametrize(("release", "kind"), [(release, kind) for release in KINDS for kind in KINDS[release]])
def test_models_and_results_give_the_answers_that_they_gave(release, kind, tmp_path, monkeypatch):
    released = shutil.copytree(RELEASED / release, tmp_path / "released")
    if kind.startswith("yolo"):
        pytest.importorskip("synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra")
    monkeypatch.setattr("synthgen.models.device.low_precision", lambda device: torch.float32)
    assert_same(KINDS[release][kind](released), json.loads((released / "answers.json").read_bytes())[kind])


def test_weights_with_no_hash_are_refused_if_their_end_is_zeroed(released):
    run, path = with_weights(released / "survey", "detector"), released / "survey/detector.safetensors"
    path.write_bytes(path.read_bytes()[:-500] + bytes(500))
    with pytest.raises(UserError, match="damaged"):
        run.network("detector")


def test_a_run_knows_the_command_that_trained_it_and_takes_another_task(released):
    folder, notices = released / "survey", []
    answer = with_weights(folder, "detector").predict(released / PICTURE, min_score=0)
    options = {"model": "survey", "input_px": 256, "epochs": 1, "batch": 2}
    tasks, callbacks = ["detector", "lifter"], Callbacks(notice=notices.append)
    run = train(released / "dataset", folder, tasks=tasks, **options, callbacks=callbacks)
    assert "already has this detector" in notices[0] and list(run.models) == tasks
    assert run.predict(released / PICTURE, min_score=0) == answer
    with pytest.raises(UserError, match="epochs 1, not 2"):
        train(released / "dataset", folder, tasks="detector", **options | {"epochs": 2})


def test_a_lifter_keeps_its_request_and_its_errors(released):
    run, notices = with_weights(released / "run", "lifter"), []
    train(
        released / "dataset", run.folder, tasks="lifter", epochs=1, batch=2, callbacks=Callbacks(notice=notices.append)
    )
    assert notices == [f"{run.folder} already has this lifter model."]
    assert stored_errors(run.folder).poses.shape == (2, 27, 2)
