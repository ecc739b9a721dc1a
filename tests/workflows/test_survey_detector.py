"""The light detector, on drawn pictures of brown animals among grey logs of the same size."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.models.onnx_export import TOLERANCE, export_onnx
from synthgen.models.run import Run
from synthgen.models.training.data.samples import Photo
from synthgen.models.training.data.scenes import scene_sampling
from synthgen.models.training.data.views import Views
from synthgen.models.training.hard_negatives import hard_negatives
from synthgen.workflows.train import train

STEP_PX = 40
BROWN, GREY = (170, 110, 60), (130, 130, 130)


def field(seed, columns, rows):
    rng, boxes = np.random.default_rng(seed), []
    image = rng.normal((70, 110, 50), 12, (STEP_PX * rows, STEP_PX * columns, 3)).clip(0, 255).astype(np.uint8)
    for place in np.ndindex(columns, rows):
        shape = np.zeros(image.shape[:2], np.uint8)
        middle = STEP_PX * np.array(place) + rng.integers(14, 26, 2)
        cv2.ellipse(shape, middle.tolist(), (10, 4), rng.uniform(0, 180), 0, 360, 1, -1)
        is_animal = rng.random() < 0.5
        image[shape > 0] = BROWN if is_animal else GREY
        boxes += [list(cv2.boundingRect(shape))] * is_animal
    return image, boxes


def labelled(folder, zoom=1):
    images, annotations = [], []
    for number in range(1, 21):
        image, boxes = field(number, 4, 4)
        Image.fromarray(cv2.resize(image, None, fx=zoom, fy=zoom)).save(folder / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png"})
        annotations += [{"image_id": number, "category_id": 1, "bbox": [zoom * x for x in box]} for box in boxes]
    content = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "deer"}]}
    (folder / "labels.json").write_text(json.dumps(content))
    return folder / "labels.json"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    train([labelled(folder)], folder / "run", model="survey", epochs=100, batch=8)
    return Run(folder / "run")


@pytest.mark.parametrize("zoom", [1, 3])
def test_it_learns_to_count_each_animal_once_across_tiles_and_no_log(run, zoom):
    image, truth = field(0, 24, 14)
    found = run.predict(cv2.resize(image, None, fx=zoom, fy=zoom), animal_px=18 * zoom if zoom > 1 else None)
    overlaps = rle.iou(np.array([one["bbox"] for one in found]), zoom * np.array(truth, float), [0] * len(truth))
    assert len(found) == pytest.approx(len(truth), rel=0.03)
    assert np.mean(overlaps.max(axis=0) > 0.5) > 0.95


def test_views_oversample_what_it_finds_where_a_render_has_no_animal(run, tmp_path):
    image, boxes = field(0, 12, 12)
    Image.fromarray(image).save(tmp_path / "a.png")
    unlabelled = Detections.of(boxes.pop(len(boxes) // 2))
    render = Photo(tmp_path / "a.png", (480, 480), True, 1, Detections.of(boxes, species="deer"))

    places, weights = hard_negatives(run, [render, replace(render, rendered=False, animals=Detections.of())], np.inf)
    worst = places[weights.argmax()]
    assert worst.photo is render and worst.centre_px == pytest.approx(unlabelled.centres_px[0], abs=3)

    image[:] = 0
    image[tuple(slice(int(at) - 8, int(at) + 8) for at in worst.centre_px[::-1])] = 255
    Image.fromarray(image).save(tmp_path / "a.png")
    views = Views(scene_sampling([render], run.models["detector"]), run.models["detector"], 0, print)
    by_chance = sum(views[number]["pixels"].max() > 200 for number in range(100))
    views.oversample([worst], np.ones(1))
    assert sum(views[number]["pixels"].max() > 200 for number in range(100)) > by_chance + 15


def test_onnx_agrees_with_torch(run):
    assert export_onnx(run, "detector", field(0, 3, 3)[0])[1] <= TOLERANCE


def test_large_animals_are_refused_before_training(tmp_path):
    with pytest.raises(UserError, match="up to about 48 px"):
        train([labelled(tmp_path, zoom=5)], tmp_path / "run", model="survey", epochs=1)


def test_points_alone_teach_it_to_count(tmp_path):
    boxes = json.loads(labelled(tmp_path).read_text())["annotations"]
    rows = [f"{box['image_id']}.png,{x + w / 2},{y + h / 2},deer" for box in boxes for x, y, w, h in [box["bbox"]]]
    (tmp_path / "points.csv").write_text("\n".join(["images,x,y,labels", *rows]))
    run = train(tmp_path / "points.csv", tmp_path / "run", model="survey", epochs=50, batch=8)
    image, truth = field(0, 12, 10)
    assert len(run.predict(image)) == pytest.approx(len(truth), rel=0.08)
    assert run.models["detector"].scores["point_ap"] > 0.8
