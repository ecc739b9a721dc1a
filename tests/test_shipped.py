"""The shipped run, on real photos that it has never seen."""

import csv
import json
import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from pycocotools import mask as rle

import synthgen
from synthgen.cli import main
from synthgen.dataset.formats import read_data
from synthgen.models.card import CARD_FILE, read_card
from synthgen.models.shipped import SHIPPED_FOLDER, run_folder
from synthgen.models.tasks import TASK_NAMES
from synthgen.models.tasks.task import picture_tasks
from synthgen.workflows.evaluate import score_run
from tests.made_up_dataset import made_up_dataset


def lone(shared, name, species):
    """The first photo of the set in which one animal of this species fills most of the height."""
    return next(
        image
        for image in read_data(shared / "real" / name).images
        if image.animals.species.tolist() == [species] and image.animals.boxes_xywh[0, 3] > 0.75 * image.size_px[1]
    )


def test_it_is_small_whole_and_made_of_renders_alone():
    models = read_card(SHIPPED_FOLDER).models
    assert set(models) == set(TASK_NAMES) and all(models[task].synthetic_only for task in picture_tasks())
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.iterdir()) < 15e6
    assert not re.search(r'[" ]/', (SHIPPED_FOLDER / CARD_FILE).read_text()), "it names a folder"


def test_a_users_own_run_of_that_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "quadruped").mkdir()
    assert run_folder("Quadruped") == run_folder("quadruped") == SHIPPED_FOLDER
    (tmp_path / "quadruped" / CARD_FILE).touch()
    assert run_folder("quadruped").resolve() == tmp_path / "quadruped"


def test_it_counts_names_and_outlines_and_species_narrows_it(shared, tmp_path):
    zebra, elephant = lone(shared, "zebra_ground", "zebra"), lone(shared, "mask_ground", "elephant")
    (tmp_path / "photos").mkdir()
    for image in (zebra, elephant):
        shutil.copy(image.path, tmp_path / "photos" / f"{image.animals.species[0]}.jpg")

    def counts(output, *options):
        arguments = ["predict", "quadruped", str(tmp_path / "photos"), "-o", str(tmp_path / output), *options]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        with (tmp_path / output / "counts.csv").open(encoding="utf-8-sig") as file:
            return [(row["image"], row["species"], row["count"]) for row in csv.DictReader(file) if row["count"] != "0"]

    assert counts("all", "--masks") == [("elephant.jpg", "elephant", "1"), ("zebra.jpg", "zebra", "1")]
    surest = json.loads((tmp_path / "all/predictions.json").read_bytes())[0]
    assert rle.iou([surest["segmentation"]], [elephant.animals.masks[0]], [0]) > 0.75
    narrowed = counts("site", "--species", "Zebra,impala", "--boxes-only")
    assert narrowed == [("elephant.jpg", "animal", "1"), ("zebra.jpg", "zebra", "1")]


def test_its_poses_land_on_the_labels(shared):
    data = read_data(shared / "real" / "cattle_web_pose")
    assert score_run(synthgen.Run("quadruped").only("pose"), data.with_images(data.images[:6])).scores["pck10"] > 0.7


def test_a_new_run_starts_from_it_and_takes_no_zebra_for_its_own_species(shared, tmp_path):
    renders = made_up_dataset(tmp_path / "renders", categories=("okapi",)).folder
    run = synthgen.train(renders, tmp_path / "run", tasks="detector", epochs=1, batch=2)
    zebra = lone(shared, "zebra_ground", "zebra")
    found = run.detect(zebra.path)
    assert (run.categories, found.species.tolist()) == (("okapi",), ["animal"])
    assert found.boxes_xywh == pytest.approx(np.array(zebra.animals.boxes_xywh), abs=0.1 * zebra.animals.lengths_px[0])
