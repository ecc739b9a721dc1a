import json

import pytest
from PIL import Image, ImageFile
from pycocotools.coco import COCO

import synthgen
from synthgen.core.detections import Detections
from synthgen.dataset.formats import read_data
from synthgen.media.video import write_video
from tests.folders import contents
from tests.stored_results import COLOURS, command, counted, herd, picture, results, review_file, save_photo, table

FOUND = {"a.jpg": herd(0.9, 0.6, 0.4, 0.2), "b.jpg": herd(0.8, 0.7, 0.3), "c.jpg": herd(0.55)}
DECISIONS = {
    "a.jpg": (True, [("accepted", "deer", 0), ("rejected", "deer", 1), ("accepted", "hare", 2)]),
    "b.jpg": (False, [("rejected", "deer", 0), ("added", "fox", [100, 150, 50, 40])]),
}
CORRECTED = [
    ("a.jpg", "deer", 1),
    ("a.jpg", "hare", 1),
    ("b.jpg", "deer", 1),
    ("b.jpg", "fox", 1),
    ("c.jpg", "deer", 1),
]


@pytest.fixture
def photos(tmp_path):
    for minute, name in enumerate(FOUND):
        save_photo(tmp_path / "photos" / name, f"06:{minute}0:00")
    return tmp_path / "photos"


@pytest.fixture
def out(photos, tmp_path):
    return results(photos, tmp_path / "out", FOUND)


@pytest.fixture
def reviewed(out, tmp_path):
    result = command("recount", out, "--review", review_file(out, tmp_path / "review.json", DECISIONS))
    assert result.exit_code == 0 and "corrections: 2; checked whole: 1" in result.output, result.output
    return out


def test_a_review_corrects_the_counts_and_overlays_and_outlasts_other_thresholds(reviewed, photos, tmp_path):
    assert counted(reviewed) == CORRECTED
    plain = contents(results(photos, tmp_path / "plain", FOUND))
    changed = [name for name in FOUND if contents(reviewed)[f"overlays/{name}"] != plain[f"overlays/{name}"]]
    assert changed == ["a.jpg", "b.jpg"]
    before = contents(reviewed)

    synthgen.recount(reviewed, 0.1)
    assert counted(reviewed) == [*CORRECTED[:2], ("b.jpg", "deer", 2), *CORRECTED[3:]]
    synthgen.recount(reviewed, 1)
    assert counted(reviewed) == [*CORRECTED[:2], ("b.jpg", "fox", 1)]
    synthgen.recount(reviewed, 0.5)
    assert contents(reviewed) == before


def test_a_species_is_one_however_it_is_typed(out, tmp_path):
    typed = [("accepted", name, row) for row, name in enumerate(("DEER.", "Pine marten", "pine_marten"))]
    synthgen.recount(out, review=review_file(out, tmp_path / "review.json", {"a.jpg": (True, typed)}))
    assert counted(out)[:2] == [("a.jpg", "deer", 1), ("a.jpg", "Pine marten", 2)]


def test_training_on_unchecked_photos_says_to_check_them(out, tmp_path):
    decided = {name: (False, [("accepted", "deer", 0)]) for name in ("a.jpg", "b.jpg")}
    synthgen.recount(out, review=review_file(out, tmp_path / "review.json", decided))
    refusal = command("train", "--init", "quadruped", "--real", out / "labels", "-o", tmp_path / "run")
    assert refusal.exit_code == 1 and "check whole photos" in refusal.output


def test_a_second_review_replaces_only_the_images_that_it_names(reviewed, tmp_path):
    second = {"b.jpg": (False, []), "c.jpg": (True, [])}
    synthgen.recount(reviewed, review=review_file(reviewed, tmp_path / "second.json", second, threshold=0.75))
    assert counted(reviewed) == [*CORRECTED[:2], ("b.jpg", "deer", 1)]


def test_only_checked_photos_teach_background_and_the_models_boxes_say_so(reviewed, photos):
    checked, partly = read_data(reviewed / "labels").images
    assert (checked.path, checked.has_unmarked_animals) == (photos / "a.jpg", False)
    assert checked.animals.species.tolist() == ["deer", "hare"]
    assert checked.animals.boxes_xywh.tolist() == FOUND["a.jpg"].boxes_xywh[[0, 2]].tolist()
    assert (partly.path, partly.has_unmarked_animals) == (photos / "b.jpg", True)
    assert partly.animals.attribute("labelled_by") == ["review", "model"]


def test_corrections_carry_over_to_new_detections_but_not_to_a_new_card(reviewed, photos):
    moved = {name: found.with_columns(boxes_xywh=found.boxes_xywh + 2) for name, found in FOUND.items()}
    moved["b.jpg"] = Detections.concatenate([Detections.of([[102, 150, 50, 40]], species="deer"), moved["b.jpg"]])
    assert counted(results(photos, reviewed, moved)) == CORRECTED

    save_photo(photos / "a.jpg", "23:00:00")
    assert counted(results(photos, reviewed, moved)) == [("a.jpg", "deer", 2), *CORRECTED[2:]]
    assert "no longer in the input: 1" in command("recount", reviewed).output


def test_a_review_of_other_detections_or_a_damaged_one_changes_nothing(reviewed, photos, tmp_path):
    other = results(photos, tmp_path / "other", FOUND | {"b.jpg": herd(0.81, 0.7, 0.3)})
    good, before = (tmp_path / "review.json").read_text(), contents(reviewed)
    for text, cause in (
        (review_file(other, tmp_path / "other.json", DECISIONS).read_text(), "other detections"),
        (good.replace('"row": 2', '"row": 9'), "other detections"),
        (good.replace('"row": 2', '"row": 0'), "other detections"),
        (good.replace('"hare"', '" "'), "species"),
        (good.replace('"format_version": 1', '"format_version": 2'), "Upgrade"),
        (good[:-9], "not valid JSON"),
        ((reviewed / "images.json").read_text(), "is not a review"),
    ):
        (tmp_path / "bad.json").write_text(text)
        result = command("recount", reviewed, "--review", tmp_path / "bad.json")
        assert result.exit_code == 1 and cause in result.stderr, result.output
        assert contents(reviewed) == before


@pytest.fixture
def filmed(photos, tmp_path):
    write_video(photos / "v.mp4", [picture([colour]) for colour in COLOURS], 10)
    (photos / "z.jpg").write_bytes(b"not a photo")
    frames = [herd(), herd(0.9), herd(0.9, 0.8), herd(0.1)]
    return results(photos, tmp_path / "out", FOUND | {"v.mp4": frames, "z.jpg": None})


def test_a_reviewed_frame_of_a_video_becomes_a_labelled_picture(filmed, tmp_path):
    decisions = {("v.mp4", 2): (True, [("accepted", "fox", 0)])}
    synthgen.recount(filmed, review=review_file(filmed, tmp_path / "review.json", decisions))
    (frame,) = read_data(filmed / "labels").images
    assert frame.animals.species.tolist() == ["fox"]
    assert Image.open(frame.path).getpixel((40, 55)) == pytest.approx(COLOURS[2], abs=20)


def test_bursts_become_events_by_folder_camera_and_time(tmp_path):
    card = {
        "north/9999.jpg": ("06:00:00", None, herd(0.9)),
        "north/0001.jpg": ("06:00:50", None, herd(0.9, 0.8, 0.3)),
        "north/0002.jpg": ("06:01:50", None, herd(0.9, species="fox")),
        "north/0003.jpg": ("06:02:51", None, herd(0.9)),
        "north/0004.jpg": ("09:00:00", None, herd(0.2)),
        "north/no time 1.jpg": (None, None, herd(0.9)),
        "north/no time 2.jpg": (None, None, herd(0.9)),
        "south/0001.jpg": ("06:00:01", "A", herd(0.9)),
        "south/0002.jpg": ("06:00:02", "B", herd(0.9)),
    }
    for name, (time, serial, _) in card.items():
        save_photo(tmp_path / "card" / name, time, serial)
    out = results(tmp_path / "card", tmp_path / "out", {name: row[2] for name, row in card.items()}, overlays=False)
    events = [list(row.values()) for row in table(out / "events.csv")]
    burst = ["2024-05-01T06:00:00", "2024-05-01T06:01:50", "3", "north/9999.jpg"]
    assert events[:2] == [
        ["1", "north", "deer", "2", *burst, "north/0001.jpg"],
        ["1", "north", "fox", "1", *burst, "north/0002.jpg"],
    ]
    assert [list(row.values()) for row in table(out / "events_by_species.csv")] == [
        ["north", "deer", "4", "5", "2"],
        ["north", "empty", "1", "0", "0"],
        ["north", "fox", "1", "1", "1"],
        ["south", "deer", "2", "2", "1"],
    ]
    assert command("recount", out, "--event-gap", 1800).exit_code == 0
    assert table(out / "events_by_species.csv")[0]["events"] == "3"


def test_megadetectors_validator_takes_the_export(filmed, photos, tmp_path, monkeypatch):
    synthgen.recount(filmed, review=review_file(filmed, tmp_path / "review.json", DECISIONS))
    for output in ("md", "md.json"):
        assert command("export", filmed, "--format", "megadetector", "-o", tmp_path / output).exit_code == 0
    assert "left as it is" in command("export", filmed, "--format", "megadetector", "-o", tmp_path / "md.json").stderr
    written = json.loads((tmp_path / "md/megadetector.json").read_text())
    assert written == json.loads((tmp_path / "md.json").read_text())
    a, _, _, video, damaged = written["images"]
    assert a["detections"][1] == {
        "category": "1",
        "conf": 1.0,
        "bbox": [0.5, 0.16667, 0.125, 0.125],
        "classifications": [["3", 1.0]],
    }
    assert written["classification_categories"]["3"] == "hare" and damaged["failure"]
    assert [found["frame_number"] for found in video["detections"]] == [1, 2, 2, 3]

    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", False)  # importing the validator sets it for good
    validator = pytest.importorskip("megadetector.postprocessing.validate_batch_results")
    options = validator.ValidateBatchResultsOptions()
    options.check_image_existence, options.relative_path_base = True, str(photos)
    verdict = validator.validate_batch_results(str(tmp_path / "md.json"), options)["validation_results"]
    assert verdict["errors"] == verdict["warnings"] == []


def test_a_coco_export_holds_the_counted_animals_and_marks_what_nobody_checked(filmed, tmp_path):
    synthgen.recount(filmed, review=review_file(filmed, tmp_path / "review.json", DECISIONS))
    result = command("export", filmed, "--format", "coco", "-o", tmp_path / "coco")
    assert result.exit_code == 0 and "4 of 5 images are model-labelled" in result.stderr, result.output
    files = [COCO(tmp_path / "coco" / name) for name in ("train.json", "val.json")]
    labellers = [annotation["labelled_by"] for file in files for annotation in file.anns.values()]
    assert sorted(labellers) == ["model"] * 5 + ["review"] * 3
    assert sum(not image.has_unmarked_animals for image in read_data(tmp_path / "coco").images) == 1
