import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

import synthgen
from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.footage import Footage
from synthgen.dataset.formats import read_data
from synthgen.media.video import write_video
from synthgen.models.run import Run
from tests.eager_run import eager_run
from tests.folders import contents
from tests.made_up_dataset import made_up_dataset
from tests.made_up_footage import filmed, red_boxes
from tests.ray_cluster import two_nodes
from tests.stored_results import review_file


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("renders"), categories=("zebra", "=1+1")).folder


@pytest.fixture(scope="module")
def run(renders, tmp_path_factory):
    return eager_run(renders, tmp_path_factory.mktemp("run"), epochs=2, input_px=56, batch=4)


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
    exif[ExifTags.IFD.GPSInfo] |= {ExifTags.GPS.GPSLongitudeRef: "E", ExifTags.GPS.GPSLongitude: (35.0, 0.0, 0.0)}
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
            ["b.png", "animal", "0", "", ""],
            ["vol à 60 m/A.JPG", "zebra", "0", "2024-02-01T06:30:00", "-1.5"],
            ["vol à 60 m/A.JPG", "'=1+1", "0", "2024-02-01T06:30:00", "-1.5"],
            ["vol à 60 m/A.JPG", "animal", "0", "2024-02-01T06:30:00", "-1.5"],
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
    assert rows == [("1", "0.0"), ("3", "0.2"), ("5", "0.4")]
    assert cv2.VideoCapture(str(tmp_path / "out/overlays/clip.avi.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 3


def test_nothing_else_is_overwritten(run, renders, tmp_path):
    source = labels(tmp_path)
    assert "holds other files" in predict(run, source, "-o", tmp_path).stderr
    assert predict(run, source, "-o", tmp_path / "out", "--given-boxes").exit_code == 0
    other = shutil.copy(source, tmp_path / "other.json")
    assert "--overwrite" in predict(run, other, "-o", tmp_path / "out", "--given-boxes").stderr
    assert predict(run, other, "-o", tmp_path / "out", "--given-boxes", "--overwrite").exit_code == 0


@pytest.fixture
def detections(monkeypatch):
    """A list that grows by one for each picture that is searched. The nth red box from the top scores 0.9 - 0.2n."""
    calls = []

    def detect(self, image, *_, **__):
        calls.append(1)
        boxes = red_boxes(image)
        return Detections.of(boxes, species="zebra", scores=0.9 - 0.2 * np.arange(len(boxes)))

    monkeypatch.setattr(Run, "detect", detect)
    return calls


def herd_pictures(count):
    herd = {number: (20 + 50 * number, 20 + 40 * number, 40, 24) for number in (1, 2)} | {3: (20, 20, 40, 24)}
    return [picture for picture, _ in filmed([(frame % 9, 0) for frame in range(count)], lambda _: herd)]


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for number, picture in enumerate(herd_pictures(6)):
        Image.fromarray(picture).save(tmp_path / f"photos/{number}.jpg", quality=98)
    return tmp_path / "photos"


def recount(*arguments):
    return CliRunner().invoke(main, ["recount", *map(str, arguments)])


def zebras(folder):
    return [int(row["count"]) for row in counts(folder) if row["species"] == "zebra"]


def test_another_threshold_or_more_photos_detect_nothing_twice(run, photos, detections, tmp_path):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    result = predict(run, photos, "-o", out, "--threshold", 0.8)
    assert "zebra: in 6 of them, 1.0 on average, at most 1 at once" in result.stdout  # and no sum over photos
    assert [len(np.flatnonzero(row["keypoints"])) > 0 for row in results(out)[:3]] == [True, False, False]

    assert predict(run, photos, "-o", out, "--threshold", 0.6).exit_code == 0
    assert (zebras(out), len(detections)) == ([2] * 6, 6)
    assert predict(run, photos, "-o", fresh, "--threshold", 0.6).exit_code == 0
    assert counts(out) == counts(fresh)
    points = [[row["keypoints"] for row in results(folder)] for folder in (out, fresh)]
    assert np.array(points[0]) == pytest.approx(np.array(points[1]), abs=0.01)

    shutil.copy(photos / "0.jpg", photos / "new.jpg")
    Image.new("RGB", (64, 64)).save(photos / "1.jpg")
    (photos / "2.jpg").unlink()
    assert predict(run, photos, "-o", out, "--threshold", 0.6).exit_code == 0
    assert (zebras(out), len(detections)) == ([2, 0, 2, 2, 2, 2], 14)
    assert not (out / "overlays/2.jpg").exists() and len(list((out / "detections").iterdir())) == 7


def results(folder):
    return json.loads((folder / "predictions.json").read_text())


def test_recount_needs_no_run_and_gives_what_predict_would(run, photos, detections, tmp_path):
    copied = shutil.copytree(run, tmp_path / "run")
    for folder, threshold in (("out", 0.8), ("wanted", 0.4)):
        assert predict(copied, photos, "-o", tmp_path / folder, "--boxes-only", "--threshold", threshold).exit_code == 0
    shutil.rmtree(copied)
    script = "import sys, synthgen; synthgen.recount(sys.argv[1], 0.4); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, tmp_path / "out"], check=True)
    assert contents(tmp_path / "out") == contents(tmp_path / "wanted") and zebras(tmp_path / "out") == [3] * 6

    photos.rename(tmp_path / "moved")
    assert "--no-overlays" in recount(tmp_path / "out", "--threshold", 0.6).stderr
    assert contents(tmp_path / "out") == contents(tmp_path / "wanted")
    assert recount(tmp_path / "out", "--threshold", 0.6, "--no-overlays").exit_code == 0
    assert zebras(tmp_path / "out") == [2] * 6 and not (tmp_path / "out/overlays").exists()
    assert "no stored detections" in recount(tmp_path / "moved").stderr


def test_a_repeated_predict_keeps_a_review_and_its_threshold(run, photos, detections, tmp_path):
    out = tmp_path / "out"
    assert predict(run, photos, "-o", out, "--threshold", 0.4).exit_code == 0
    decisions = {"0.jpg": (True, [("accepted", "zebra", 2), ("added", "ass", [0, 0, 50, 50])])}
    assert recount(out, "--review", review_file(out, tmp_path / "review.json", decisions, 0.6)).exit_code == 0
    assert zebras(out) == [1, 2, 2, 2, 2, 2]
    before = contents(out)
    result = predict(run, photos, "-o", out)
    assert result.exit_code == 0 and "no pose" not in result.output and contents(out) == before

    assert synthgen.export(out, "coco", tmp_path / "coco").animals == 12
    (checked,) = (image for image in read_data(tmp_path / "coco").images if not image.has_unmarked_animals)
    assert checked.animals.has_pose.tolist() == [True, False]
    assert checked.animals.attribute("labelled_by") == ["review", "review"]


def test_a_photo_that_goes_missing_costs_only_its_overlay(run, photos, detections, tmp_path):
    def remove_one(done, total):
        if done == 6:  # all are searched
            (photos / "3.jpg").unlink()

    found = synthgen.Run(run).predict(photos, tmp_path / "out", boxes_only=True, on_progress=remove_one)
    assert (found.images, found.undrawn) == (6, ["3.jpg"]) and len(contents(tmp_path / "out/overlays")) == 5


def test_finished_results_outlast_a_stop_a_refusal_and_a_full_disk(run, photos, detections, tmp_path, monkeypatch):
    out = tmp_path / "out"
    assert predict(run, photos, "-o", out, "--boxes-only").exit_code == 0
    (out / "overlays/mine.jpg").write_text("mine")
    before = contents(out)

    def raising(error):
        def fail(*_, **__):
            raise error

        return fail

    with monkeypatch.context() as patch:
        patch.setattr(Image.Image, "save", raising(OSError(errno.ENOSPC, "No space left on device")))
        assert f"{out}: No space left" in predict(run, photos, "-o", out, "--boxes-only", "--threshold", 0.1).stderr
    for error, message in ((KeyboardInterrupt(), "stopped"), (UserError("--animal-px is 2"), "--animal-px is 2")):
        monkeypatch.setattr(Run, "detect", raising(error))
        result = predict(run, photos, "-o", out, "--animal-px", 2)
        assert result.exit_code == 1 and message in result.stderr
    assert contents(out) == before


def test_odd_names_a_damaged_store_and_too_little_memory_cost_no_other_photo(
    run, photos, detections, tmp_path, monkeypatch
):
    (photos / "0.jpg").rename(photos / os.fsdecode(b"caf\xe9.jpg"))
    Image.open(photos / "1.jpg").save(photos / ("n" * 251 + ".png"))
    Image.new("RGB", (7, 7)).save(photos / "huge.png")
    detect = Run.detect

    def short_of_memory(self, image, *arguments, **options):
        if len(image) == 7:
            raise RuntimeError("can't allocate memory")  # as torch says it
        return detect(self, image, *arguments, **options)

    monkeypatch.setattr(Run, "detect", short_of_memory)
    result = predict(run, photos, "-o", tmp_path / "out", "--boxes-only", "--threshold", 0.8)
    assert result.exit_code == 0 and "huge.png: this could not be searched" in result.stderr
    assert zebras(tmp_path / "out") == [1] * 7 == [1 for _ in (tmp_path / "out/overlays").iterdir()]
    assert "caf\\xe9.jpg" in [row["image"] for row in counts(tmp_path / "out")]

    before = contents(tmp_path / "out")
    next(path for path in (tmp_path / "out/detections").glob("*-*") if b"boxes" in path.read_bytes()).write_text("{")
    assert "lacks some detections" in recount(tmp_path / "out").stderr
    assert predict(run, photos, "-o", tmp_path / "out", "--boxes-only", "--threshold", 0.8).exit_code == 0
    assert contents(tmp_path / "out") == before and len(detections) == 8


@pytest.mark.parametrize("stated_frames", [23, 4, 90])
def test_shards_share_photos_and_a_video_whatever_length_it_states(
    run, photos, detections, tmp_path, monkeypatch, stated_frames
):
    write_video(photos / "clip.mp4", herd_pictures(23), 10)
    monkeypatch.setattr(Footage, "frame_count", stated_frames)
    options = "--boxes-only", "--threshold", 0.6, "--workers", 2
    for shard in range(3):
        assert not (tmp_path / "out/counts.csv").exists()
        assert predict(run, photos, "-o", tmp_path / "out", *options, "--shard", f"{shard}/3").exit_code == 0
    assert zebras(tmp_path / "out") == [2] * 29 and len(detections) == 29
    assert predict(run, photos, "-o", tmp_path / "whole", *options).exit_code == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_kills_a_second_command_and_a_ray_cluster_all_end_in_the_files_of_an_unbroken_run(run, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    for number, picture in enumerate(herd_pictures(14)):
        Image.fromarray(picture[:80, :100]).save(tmp_path / f"in/{number}.jpg")
    write_video(tmp_path / "in/clip.mp4", [picture[:48, :64] for picture in herd_pictures(11)], 10)
    arguments = [run, tmp_path / "in", "--boxes-only", "--threshold", 0.05, "--animal-px", 200, "--workers", 2, "-o"]
    command = [sys.executable, "-m", "synthgen", "predict", *map(str, arguments)]
    assert predict(*arguments, tmp_path / "unbroken").exit_code == 0

    for stop, pieces in ((signal.SIGKILL, 2), (signal.SIGTERM, 6)):
        with subprocess.Popen([*command, tmp_path / "out"], stderr=subprocess.PIPE, text=True) as process:
            while len(list(tmp_path.glob("out/detections/*-000000.json"))) < pieces:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            process.send_signal(signal.SIGSTOP)
            if stop == signal.SIGTERM:
                assert "Another `synthgen predict`" in predict(*arguments, tmp_path / "out").stderr
            process.send_signal(stop)
            process.send_signal(signal.SIGCONT)
            assert process.wait() != 0 and "Traceback" not in process.stderr.read()
    assert json.loads((tmp_path / "out/images.json").read_text())["info"]["finished"] is False

    with two_nodes(monkeypatch) as (address, _):
        subprocess.run([*command, tmp_path / "out", "--ray", address], check=True)
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")
