import csv
import json
import shutil

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

import synthgen
from synthgen.cli import main
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.workflows.train import train
from tests.made_up_dataset import made_up_dataset


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("renders"), categories=("zebra", "=1+1")).folder


@pytest.fixture(scope="module")
def run(renders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train([renders], folder, tasks=("detector", "pose", "viewpoint"), epochs=2, input_px=56, batch=4)
    return folder


def predict(*arguments):
    return CliRunner().invoke(main, ["predict", *map(str, arguments)])


def counts(folder):
    with (folder / "counts.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def labels(folder, species="ZEBRA", points=("horn", "Nose", "tail_end")):
    Image.new("RGB", (100, 80)).save(folder / "a.png")
    content = {
        "images": [{"id": 41, "file_name": "a.png"}],
        "annotations": [{"image_id": 41, "category_id": 12, "bbox": [10, 20, 60, 40]}],
        "categories": [{"id": 3, "name": "rhino"}, {"id": 12, "name": species, "keypoints": points}],
    }
    (folder / "labels.json").write_text(json.dumps(content))
    return folder / "labels.json"


def test_a_folder_gets_a_row_per_image_and_species_and_a_corrupt_photo_is_named(run, tmp_path):
    (tmp_path / "vol à 60 m").mkdir()
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime], exif[ExifTags.Base.Orientation] = "2024:02:01 06:30:00", 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "S", ExifTags.GPS.GPSLatitude: (1.0, 30.0, 0.0)}
    Image.new("RGB", (90, 60)).save(tmp_path / "vol à 60 m/A.JPG", exif=exif)
    Image.new("L", (90, 60)).save(tmp_path / "b.png")
    (tmp_path / "left").mkdir()  # a camera, and not a viewpoint class
    (tmp_path / "broken.jpg").write_bytes(b"not a photo")

    for _ in range(2):  # the second time, the overlays lie among the photos
        result = predict(run, tmp_path, "-o", tmp_path / "out", "--threshold", 1)
        assert result.exit_code == 0 and "broken.jpg" in result.stderr, result.output
        assert [list(row.values())[:5] for row in counts(tmp_path / "out")] == [
            ["b.png", "zebra", "0", "", ""],
            ["b.png", "'=1+1", "0", "", ""],
            ["vol à 60 m/A.JPG", "zebra", "0", "2024-02-01T06:30:00", "-1.5"],
            ["vol à 60 m/A.JPG", "'=1+1", "0", "2024-02-01T06:30:00", "-1.5"],
        ]
    assert Image.open(tmp_path / "out/overlays/vol à 60 m/A.JPG").size == (60, 90)


def test_counts_are_the_results_above_the_threshold(run, renders, tmp_path):
    photo = renders / "scenes/000000/0001.jpg"
    scores = [one["score"] for one in synthgen.Run(run).predict(photo, min_score=0)]
    assert predict(run, photo, "-o", tmp_path, "--threshold", scores[2]).exit_code == 0
    assert [one["score"] for one in json.loads((tmp_path / "predictions.json").read_text())] == scores
    assert sum(int(row["count"]) for row in counts(tmp_path)) == sum(score >= scores[2] for score in scores)


def test_results_use_the_ids_and_keypoint_order_of_the_input(run, tmp_path):
    assert predict(run, labels(tmp_path), "-o", tmp_path / "out", "--given-boxes").exit_code == 0
    (found,) = json.loads((tmp_path / "out/predictions.json").read_text())
    assert (found["image_id"], found["category_id"], found["bbox"]) == (41, 12, [10, 20, 60, 40])
    assert found["viewpoint"] in VIEWPOINTS
    loaded = synthgen.Run(run)
    ours = np.reshape(loaded.predict(tmp_path / "a.png", [found["bbox"]])[0]["keypoints"], (-1, 3))
    assert found["keypoints"] == [
        0,
        0,
        0,
        *ours[loaded.skeleton.index("nose")],
        *ours[loaded.skeleton.index("tail_end")],
    ]


@pytest.mark.parametrize(
    ("changes", "sides"), [({"species": "okapi"}, ("okapi", "zebra")), ({"points": ["a"]}, (": a", "nose"))]
)
def test_names_that_match_nothing_list_both_sides(run, tmp_path, changes, sides):
    result = predict(run, labels(tmp_path, **changes), "-o", tmp_path / "out")
    assert result.exit_code == 1 and all(side in result.stderr for side in sides)
    assert not (tmp_path / "out").exists()


def test_a_video_is_counted_frame_by_frame(run, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(5):
        writer.write(np.zeros((48, 64, 3), np.uint8))
    writer.release()
    assert predict(run, tmp_path / "clip.avi", "-o", tmp_path / "out", "--every", 2, "--threshold", 1).exit_code == 0
    rows = [(row["frame"], row["time_s"]) for row in counts(tmp_path / "out") if row["species"] == "zebra"]
    assert rows == [("0", "0.0"), ("2", "0.2"), ("4", "0.4")]
    assert cv2.VideoCapture(str(tmp_path / "out/overlays/clip.avi.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 3


def test_nothing_else_is_overwritten(run, renders, tmp_path):
    source = labels(tmp_path)
    assert "holds other files" in predict(run, source, "-o", tmp_path).stderr
    assert predict(run, source, "-o", tmp_path / "out", "--given-boxes").exit_code == 0
    other = shutil.copy(source, tmp_path / "other.json")
    assert "--overwrite" in predict(run, other, "-o", tmp_path / "out", "--given-boxes").stderr
    assert predict(run, other, "-o", tmp_path / "out", "--given-boxes", "--overwrite").exit_code == 0
