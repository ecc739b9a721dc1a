"""What a released synthgen stored must still open. `released/N` was written in format version N, and is never edited.

Weights are too large to keep, so a run holds the names and shapes of its own.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from synthgen import Run
from synthgen.animals.rig_file import load_rig
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset
from synthgen.models.lifting.lifter import Lifter
from synthgen.models.lifting.pose_errors import stored_errors
from synthgen.workflows.export import export
from synthgen.workflows.render import render
from tests.scenes import coco_of


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name)
def released(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "released")


def with_weights(folder):
    for name, shapes in json.loads((folder / "shapes.json").read_bytes()).items():
        save_file({key: np.full(shape, 0.01, np.float32) for key, shape in shapes.items()}, folder / name)
    return Run(folder)


def test_a_dataset_gives_the_labels_that_it_had(released):
    folder = released / "dataset"
    before = coco_of(folder)
    assemble(Dataset.open(folder))
    assert coco_of(folder) == before
    labels = sum(len(split["annotations"]) for split in before.values())
    assert export(folder, "yolo-seg", released / "yolo").animals == labels > 0


def test_a_dataset_is_extended_by_its_config(released):
    folder = released / "dataset"
    assert render(released / "recipe.yaml", folder, ["scenes=3"]).frames == 3
    assert Dataset.open(folder).finished_scenes() == [0, 1, 2]


def test_a_rig_file_keeps_its_points(released):
    rig = load_rig(released / "rig.yaml")
    assert (rig.species, len(rig.keypoints)) == ("fox", 27)


def test_every_model_of_a_run_answers(released):
    picture, run = released / "dataset/scenes/000000/0000.jpg", with_weights(released / "run")
    (animal,) = run.predict(picture, [[10, 10, 60, 40]])
    assert np.size(animal["keypoints"]) == 27 * 3 and animal["viewpoint"]
    for detector in (run.only("detector"), with_weights(released / "survey")):
        assert {one["category"] for one in detector.predict(picture, min_score=0)} == {"zebra"}
    assert Lifter.of(run).mean_pose("zebra").shape == (27, 3)
    assert stored_errors(run.folder).poses.shape == (2, 27, 2)
