import pytest
import yaml

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.workflows.export import export
from tests.label_files import boxes, coco, files, poses, species

ROW, BOX = "0 0.5 0.5 0.2 0.4", [80, 30, 40, 40]


def read(folder, rows, more=""):
    named = {"data.yaml": f"train: images\nnames: [yak]\n{more}", "labels/a.txt": rows}
    return read_data(files(folder, "images/a.jpg", **named))


def test_boxes_polygons_and_empty_images(tmp_path):
    named = {
        "labels/train/a.txt": "1 0.5 0.5 0.2 0.4\r\n\r\n0 0.1 0.1 0.3 0.1 0.2 0.5\r\n1 .5 .5 .2 .4",
        "d.yaml": "path: /elsewhere\ntrain: images/train\nvalidation: images/val\nnames: [zebra, yak]\n",
    }
    data = read_data(files(tmp_path, "images/train/a.jpg", "images/train/b.jpg", "images/val/c.jpg", **named))
    assert (species(data), boxes(data)) == ([["yak", "zebra"], [], []], [[BOX, [20, 10, 40, 40]], [], []])
    assert [image.split for image in data.images] == ["train", "train", "val"]
    assert len(read_data(tmp_path / "d.yaml", split="val").images) == 1


LAYOUTS = {
    "Roboflow, with no test split": (
        "train/images/a.jpg",
        {"data.yaml": "train: ../train/images\ntest: ../test/images\nnames: [yak]", "train/labels/a.txt": ROW},
    ),
    "CVAT": (
        "images/train/a.jpg",
        {
            "data.yaml": "{path: ., train: train.txt, names: {0: yak}}",
            "train.txt": "data/images/train/a.jpg",
            "labels/train/a.txt": ROW,
        },
    ),
    "CVAT's Darknet": ("obj_train_data/a.jpg", {"obj.names": "yak\n", "obj_train_data/a.txt": ROW}),
    "Label Studio": ("images/a.jpg", {"classes.txt": "yak\n", "labels/a.txt": ROW}),
    "another name": ("images/a.jpg", {"dataset.yml": "{train: images, names: [yak]}", "labels/a.txt": ROW}),
    "accents in a list": (
        "images/e\u0301.jpg",
        {"data.yaml": "{names: [yak], train: t.txt}", "t.txt": "./images/é.jpg", "labels/e\u0301.txt": ROW},
    ),
    "accents in a folder": ("e\u0301/a.jpg", {"data.yaml": "{names: [yak], train: é}", "e\u0301/a.txt": ROW}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout):
    picture, named = LAYOUTS[layout]
    data = read_data(files(tmp_path, picture, **named))
    assert (species(data), boxes(data), data.images[0].path) == ([["yak"]], [[BOX]], tmp_path / picture)


def test_classes_may_be_only_counted(tmp_path):
    data = read_data(files(tmp_path, "images/a.jpg", **{"data.yaml": "{train: images, nc: 2}", "labels/a.txt": ROW}))
    assert [category.name for category in data.categories] == ["class_0", "class_1"]


@pytest.mark.parametrize(
    ("row", "more"), [(ROW, ""), ("0 .4 .3 .6 .3 .6 .7", ""), (f"{ROW} .5 .6 2 0 0 0", "kpt_shape: [2, 3]")]
)
def test_cvat_ends_a_row_with_its_track(tmp_path, row, more):
    data = read(tmp_path, f"{row} 0\n{row} 4", more)
    assert (boxes(data), data.images[0].animals.track_ids.tolist()) == ([[BOX, BOX]], [1, 5])


@pytest.mark.parametrize(("points", "columns"), [("0.5 0.6 2 0 0 0", 3), ("0.5 0.6 -1 -1", 2)])
def test_poses(tmp_path, points, columns):
    data = read(tmp_path, f"{ROW} {points}", f"kpt_shape: [2, {columns}]\nflip_idx: [1, 0]")
    assert (poses(data), data.skeleton.flip_order) == ([[[[100, 60, 2], [0, 0, 0]]]], [1, 0])


@pytest.mark.parametrize(
    ("row", "more", "message"),
    [
        ("0 100 50 20 20", "", "line 1: .* box .* Are these pixels"),
        (f"{ROW} 50 40 2 55 42 2", "kpt_shape: [2, 3]", "line 1: .* keypoints .* Are these pixels"),
        (f"{ROW} 0.93", "", "6 numbers are not"),
        ("0 nan 0.5 0.2 0.4", "", "expected the box"),
        ("1 0.5 0.5 0.2 0.4", "", "class 1"),
        (ROW, "val: imagse", "there is no imagse"),
    ],
)
def test_faults_are_named(tmp_path, row, more, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, row, more)


def test_ultralytics_is_not_told_to_mirror_points_whose_twins_are_unknown(tmp_path):
    categories = [{"id": 3, "name": "horse", "keypoints": ["near_fore", "off_fore"]}]
    labels = coco({"bbox": BOX, "keypoints": [90, 40, 2, 99, 50, 2]}, categories=categories)
    export(files(tmp_path / "set", "a.jpg", **{"annotations.json": labels}), "yolo-pose", tmp_path / "out")
    assert "flip_idx" not in yaml.safe_load((tmp_path / "out/data.yaml").read_text())
