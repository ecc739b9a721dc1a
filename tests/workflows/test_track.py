import csv
import json

import numpy as np
import pandas as pd
import pytest
import sleap_io
from click.testing import CliRunner
from PIL import Image

from synthgen.cli import main
from synthgen.core.behaviours import BEHAVIOURS
from synthgen.core.detections import Detections
from synthgen.core.skeleton import POINT, VIEWPOINTS
from synthgen.dataset.footage import open_footage
from synthgen.dataset.formats import read_data
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset
from synthgen.media.video import Video, write_video
from synthgen.models.behaviour.network import BehaviourNetwork
from synthgen.models.card import ModelCard
from synthgen.models.run import Run
from synthgen.models.tracking import track_animals
from synthgen.models.training.run_folder import RunFolder
from tests.eager_run import eager_run
from tests.folders import contents
from tests.made_up_dataset import header, made_up_dataset, scene
from tests.made_up_footage import filmed, red_boxes

SPECIES = "=zebra"
CORNERS = [(left, 10) for left in (10, 50, 10, 50, 10, 10, 50, 10)]  # jerks of more than the small animal's length


def animals_at(frame):
    return {1: (60 + 2 * frame, 30, 44, 24), 2: (150, 110, 12, 8)}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    renders = made_up_dataset(tmp_path_factory.mktemp("renders"), categories=(SPECIES,)).folder
    folder = eager_run(renders, tmp_path_factory.mktemp("run"), epochs=1, input_px=56, batch=4)
    grazing = BehaviourNetwork()
    grazing.answer.bias.data[BEHAVIOURS.index("graze")] = 10
    RunFolder(folder).add(ModelCard(task="behaviour", categories=()), grazing)
    return folder


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "vol à 60 m: 1.mp4"
    write_video(path, (picture for picture, _ in filmed(CORNERS, animals_at)), 10)
    return path


@pytest.fixture
def sharp_eyes(monkeypatch):
    """A detector that trains for a second finds nothing in particular."""

    def detect(self, image, *_, **__):
        return Detections.of(red_boxes(image), species=SPECIES, scores=0.99)

    monkeypatch.setattr(Run, "detect", detect)
    return detect


def synthgen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_video_gives_tracks_tables_a_count_and_an_overlay(run, video, sharp_eyes, tmp_path):
    result = synthgen("track", run, video, "-o", tmp_path)
    assert f"in 8 frames: 2 {SPECIES} (at most 2 at once)" in result.stdout

    mot, rows = np.loadtxt(tmp_path / "tracks.txt", delimiter=","), table(tmp_path / "tracks.csv")
    assert mot[:, :2].tolist() == [[frame, track] for frame in range(1, 9) for track in (1, 2)]
    # Small boxes are smoothed along the camera's estimated motion, which is not exact.
    assert mot[0, 2:6] == pytest.approx([51, 21, 44, 24], abs=0.1) and mot[0, 6:].tolist() == [0.99, -1, -1, -1]
    assert [float(rows[2][name]) for name in ("frame", "time_s", "track_id")] == [2, 0.1, 1]
    assert [float(rows[2][name]) for name in "xy"] == pytest.approx([12, 20], abs=0.1)
    assert rows[0]["viewpoint"] in VIEWPOINTS and 30 < float(rows[0]["nose_x"]) < 115
    assert rows[1]["viewpoint"] == rows[1]["nose_x"] == ""  # too small
    individuals = [(one["species"], one["last_s"], one["detections"]) for one in table(tmp_path / "individuals.csv")]
    assert individuals == [(f"'{SPECIES}", "0.7", "8")] * 2
    assert [(row["behaviour"], row["behaviour_note"][:8]) for row in rows[:2]] == [("graze", ""), ("", "not seen")]
    budget = [(row["seen_s"], row["graze_share"], row["unknown_s"]) for row in table(tmp_path / "time_budget.csv")]
    assert budget == [("0.8", "1.0", "0.0"), ("0.8", "0.0", "0.8")]
    last_stride = table(tmp_path / "strides.csv")[-1]
    assert (last_stride["track_id"], last_stride["duration_s"]) == ("2", "") and "under 30 px" in last_stride["note"]
    assert json.loads((tmp_path / "summary.json").read_text())["individuals"] == {SPECIES: 2}
    assert [frame.pixels.shape for frame in Video.open(tmp_path / "tracks.mp4").frames()] == [(480, 640, 3)] * 8


def test_tracks_are_exported_with_their_ids_and_poses(run, video, sharp_eyes, tmp_path):
    assert synthgen("track", run, video, "-o", tmp_path / "out", "--no-video").exit_code == 0
    for format in ("coco", "dlc", "slp", "megadetector"):
        result = synthgen("export", tmp_path / "out", "--format", format, "-o", tmp_path / format)
        assert result.exit_code == 0, result.output
    frames = [image.animals for image in read_data(tmp_path / "coco").images]
    assert [(animals.track_ids.tolist(), animals.has_pose.tolist()) for animals in frames] == [
        ([1, 2], [True, False])
    ] * 8
    noses_px = (
        np.array([[row["nose_x"], row["nose_y"]] for row in table(tmp_path / "out/tracks.csv")[::2]], float) - 0.5
    )
    labels = sleap_io.load_slp(str(tmp_path / "slp/poses.slp"))
    assert ([track.name for track in labels.tracks], labels.video.filename) == (["track1"], str(video))
    assert labels.numpy()[:, 0, POINT["nose"]] == pytest.approx(noses_px, abs=0.01)
    for poses in (
        pd.read_csv(tmp_path / "dlc/poses.csv", header=[0, 1, 2, 3], index_col=0),
        pd.read_hdf(tmp_path / "dlc/poses.h5"),
    ):
        assert poses.columns.names == ["scorer", "individuals", "bodyparts", "coords"]
        assert poses.sort_index(axis=1)["synthgen", "track1", "nose"][["x", "y"]].to_numpy() == pytest.approx(
            noses_px, abs=0.01
        )
    assert (
        "left as it is"
        in synthgen("export", tmp_path / "out", "--format", "slp", "-o", tmp_path / "slp/poses.slp").stderr
    )


def test_movement_loads_both_exports_with_frames_that_were_passed_over_in_their_places(
    run, video, sharp_eyes, tmp_path
):
    load_poses = pytest.importorskip("movement.io.load_poses")
    assert synthgen("track", run, video, "-o", tmp_path / "out", "--no-video", "--every", 3).exit_code == 0
    places = []
    for format, name in (("dlc", "a.csv"), ("dlc", "a.h5"), ("slp", "a.slp")):
        assert synthgen("export", tmp_path / "out", "--format", format, "-o", tmp_path / name).exit_code == 0
        load = load_poses.from_dlc_file if format == "dlc" else load_poses.from_sleap_file
        places.append(load(tmp_path / name, fps=10).position.to_numpy())
        assert np.flatnonzero(np.isfinite(places[-1]).all(axis=(1, 2, 3))).tolist() == [0, 3, 6]
        assert places[-1] == pytest.approx(places[0], abs=0.01, nan_ok=True)


def test_a_real_detector_looks_at_every_third_frame(run, video, tmp_path):
    result = synthgen("track", run, video, "-o", tmp_path, "--every", 3, "--boxes-only", "--threshold", 0)
    assert result.exit_code == 0
    assert {(one["frame"], one["time_s"]) for one in table(tmp_path / "tracks.csv")} == {
        ("1", "0.0"),
        ("4", "0.3"),
        ("7", "0.6"),
    }


def test_viewpoints_are_smoothed_and_the_best_frame_of_each_flank_is_saved(
    run, video, sharp_eyes, tmp_path, monkeypatch
):
    seen = iter(
        [("left", 0.8), ("front", 0.4), ("left", 0.95), ("left", 0.9)] + [("right", 0.7)] * 3 + [("right", 0.8)]
    )

    def predict_crops(self, image, animals, tasks):
        name, probability = next(seen)
        probabilities = [[probability if other == name else (1 - probability) / 7 for other in VIEWPOINTS]]
        azimuth_deg = 45.0 * VIEWPOINTS.index(name)
        return animals.with_columns(viewpoints=name, viewpoint_probabilities=probabilities, azimuths_deg=azimuth_deg)

    monkeypatch.setattr(Run, "predict_crops", predict_crops)
    assert synthgen("track", run, video, "-o", tmp_path, "--flanks", "--no-video").exit_code == 0
    assert [one["viewpoint"] for one in table(tmp_path / "tracks.csv")[::2]] == ["left"] * 4 + ["right"] * 4
    flanks = sorted((tmp_path / "flanks").iterdir())
    assert [path.name for path in flanks] == ["0001_left_frame3.png", "0001_right_frame8.png"]
    assert red_boxes(np.array(Image.open(flanks[0]))) == [[4, 4, 44, 24]]


def test_only_earlier_tracks_are_replaced(run, video, sharp_eyes, tmp_path):
    def track(source, *options, output=tmp_path / "out"):
        return synthgen("track", run, source, "-o", output, "--boxes-only", *options)

    other = tmp_path / "other.mp4"
    other.write_bytes(video.read_bytes())
    assert "holds other files" in track(video, output=tmp_path).stderr
    assert track(video).exit_code == 0
    assert "add --overwrite" in track(other).stderr
    assert "would be replaced" in track(tmp_path / "out/tracks.mp4", "--overwrite").stderr
    (tmp_path / "out/notes.txt").write_text("mine")
    assert track(other, "--overwrite", "--no-video").exit_code == 0
    assert (tmp_path / "out/notes.txt").exists() and not (tmp_path / "out/tracks.mp4").exists()


def test_a_stopped_job_shows_its_tracks_resumes_and_does_not_replace_finished_ones(
    run, sharp_eyes, tmp_path, monkeypatch
):
    video, calls = tmp_path / "long.mp4", []
    write_video(video, (picture for picture, _ in filmed(CORNERS * 3, animals_at)), 10)
    monkeypatch.setattr("synthgen.workflows.results.detecting.inference_cores", lambda: 1)

    def track(output, *options, allowed=99):
        def detect(*arguments, **keywords):
            if len(calls) == allowed:
                raise KeyboardInterrupt
            calls.append(1)
            return sharp_eyes(*arguments, **keywords)

        calls.clear()
        monkeypatch.setattr(Run, "detect", detect)
        synthgen("track", run, video, "-o", tmp_path / output, "--boxes-only", *options)
        finished = json.loads((tmp_path / output / "summary.json").read_text())["info"]["finished"]
        return int(table(tmp_path / output / "tracks.csv")[-1]["frame"]), finished, len(calls)

    assert [track("out", allowed=15), track("out"), track("unbroken")] == [
        (10, False, 15),
        (24, True, 14),
        (24, True, 24),
    ]
    assert track("out", "--animal-px", 40, allowed=3) == (24, True, 3)
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")
    assert track("out", "--threshold", 0.6) == (24, True, 0)


def test_recount_links_the_stored_detections_again(run, video, sharp_eyes, tmp_path, monkeypatch):
    assert synthgen("track", run, video, "-o", tmp_path, "--threshold", 0.5).exit_code == 0
    before = contents(tmp_path)
    monkeypatch.delattr(Run, "network")
    assert "in 8 frames: none" in synthgen("recount", tmp_path, "--threshold", 1).stdout
    assert table(tmp_path / "tracks.csv") == []
    assert synthgen("recount", tmp_path, "--threshold", 0.5).exit_code == 0
    assert contents(tmp_path) == before


def test_the_released_python_gives_dicts_and_a_lost_frame_keeps_its_place(run, sharp_eyes, tmp_path):
    for index, (picture, _) in enumerate(filmed(CORNERS[:4], animals_at)):
        Image.fromarray(picture).save(tmp_path / f"{index}.png")
    (tmp_path / "1.png").write_bytes(b"lost")
    frames = track_animals(Run(run), open_footage(tmp_path, fps=10))
    found = [
        [(animal["track_id"], "keypoints" in animal, animal.get("behaviour")) for animal in animals]
        for animals in frames
    ]
    both = [(1, True, "graze"), (2, False, None)]
    assert found == [both, [], both, both]


def test_eval_scores_the_tracks_of_flights(run, sharp_eyes, tmp_path):
    config = header((SPECIES,), cameras=[{"kind": "flight", "fps": 10}], scenes=1)
    dataset, views = Dataset.claim(tmp_path / "set", config), list(filmed(CORNERS, animals_at))
    record, files = scene(0, [ids for _, ids in views], kind="flight", categories=1)
    for frame, (picture, _) in zip(record["frames"], views, strict=True):
        Image.fromarray(picture).save(tmp_path / "frame.png")
        for annotation in frame["annotations"]:
            annotation["behaviour"] = "drink" if frame["view"] < 5 else "alert"
        frame["time_s"], files[frame["file_name"]] = frame["view"] / 10, (tmp_path / "frame.png").read_bytes()
    dataset.add_scene(record, files)
    assemble(dataset)

    for data in (dataset.folder, dataset.folder / "train.json"):
        scores = json.loads(synthgen("eval", run, data, "--json", "-o", tmp_path / "page.html").stdout)
        assert [scores[name] for name in ("hota", "idf1", "mota", "individuals_counted")] == [1, 1, 1, 2]
        assert (scores["behaviour"], scores["behaviour_answered"]) == (0.625, 0.5)
