import json

import numpy as np
import pytest
from PIL import Image

from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, ZEBRAPOSE
from synthgen.dataset.labelled import share_of, split_off
from synthgen.dataset.naming import NameMap, mirror_pairs
from synthgen.dataset.read_data import check_map_is_used, load_data
from tests.made_up_dataset import made_up_dataset


def photo(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path)


def coco(folder, **changes):
    photo(folder / "images" / "a.jpg")
    content = {
        "images": [{"id": 7, "file_name": "a.jpg"}],
        "annotations": [{"image_id": 7, "category_id": 3, "bbox": [10, 20, 30, 40], "keypoints": [15, 25, 2, 0, 0, 0]}],
        "categories": [{"id": 3, "name": "Zebra", "keypoints": ["Nose", "Left Eye"]}],
    }
    (folder / "labels.json").write_text(json.dumps(content | changes), encoding="utf-8-sig")
    return folder / "labels.json"


def test_coco_without_sizes_ids_or_areas_is_completed(tmp_path):
    data = load_data(coco(tmp_path))
    (image,), (animal,) = data.images, data.annotations
    assert (image["width"], image["height"], data.path_of(image).is_file()) == (200, 100, True)
    assert (animal["id"], animal["area"], animal["iscrowd"], animal["num_keypoints"]) == (1, 1200, 0, 1)
    assert data.our_points(data.categories[0]) == ["nose", "left_eye"]
    assert data.tasks == ("detector", "pose")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"images": [{"id": 7, "file_name": "b.jpg"}]}, "such as b.jpg, are not in"),
        ({"images": [{"id": 7, "file_name": "a.jpg"}] * 2}, "2 of them have the id 7"),
        ({"annotations": [{"image_id": 8, "category_id": 3}]}, r"annotations\[0\]: its image_id, 8"),
        ({"annotations": [{"image_id": 7, "category_id": 3, "bbox": [1, 2, 3]}]}, r"annotations\[0\].bbox"),
        ({"annotations": [{"image_id": 7, "category_id": 3, "keypoints": [1, 2, 2]}]}, "expected 6"),
        ({"annotations": [{"image_id": 7, "category_id": 3, "viewpoint": "lef"}]}, 'Did you mean "left"'),
    ],
)
def test_faults_in_coco_are_named(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        load_data(coco(tmp_path, **changes))


def test_a_keypoint_map_renames_and_drops_points(tmp_path):
    (tmp_path / "map.yaml").write_text("NOSE: skull\nleft eye:\ncategories: {zebra: horse}\n")
    data = load_data(coco(tmp_path), tmp_path / "map.yaml")
    assert (data.our_points(data.categories[0]), data.names.category("Zebra")) == (["skull", None], "horse")

    (tmp_path / "map.yaml").write_text("noze: skull\n")
    with pytest.raises(UserError, match='Did you mean "nose"'):
        check_map_is_used(tmp_path / "map.yaml", [load_data(coco(tmp_path), tmp_path / "map.yaml")])
    (tmp_path / "map.yaml").write_text("left_eye: nose\n")
    with pytest.raises(UserError, match='2 points of Zebra are called "nose"'):
        load_data(coco(tmp_path), tmp_path / "map.yaml")


def test_ap10k_is_known_only_as_a_whole():
    ours = dict(zip(AP10K.names, NameMap().points(AP10K.names), strict=True))
    assert (ours["neck"], ours["left_elbow"], ours["right_hip"]) == (
        "back_front",
        "left_front_knee",
        "right_back_thigh",
    )
    short = [name.replace("left_", "L_").replace("front_", "F_").replace("_of_", " of ") for name in AP10K.names]
    assert NameMap().points(short) == list(ours.values())
    assert NameMap().points(["neck", "left_elbow"]) == ["neck", "left_elbow"]


def test_sides_are_found_in_names():
    names = ["lf_hoof", "rf_hoof", "earleft", "earright", "forelegl1", "forelegr1", "tail", "shoulder", "l_eye"]
    assert mirror_pairs(names) == [("lf_hoof", "rf_hoof"), ("earleft", "earright"), ("forelegl1", "forelegr1")]
    assert {frozenset(pair) for pair in mirror_pairs(ZEBRAPOSE.names)} == set(map(frozenset, ZEBRAPOSE.flip_pairs))


def test_published_skeletons_are_read(shared):
    data = load_data(shared / "real/other_skeletons")
    points = {one["name"]: set(data.our_points(one)) for one in data.categories}
    assert points["ap10k/jaguar"] <= set(ZEBRAPOSE.names)
    assert points["horse10/horse"] & set(ZEBRAPOSE.names) == {"nose"}


def test_yolo_boxes_polygons_and_empty_images(tmp_path):
    for name in ("train/a", "train/b", "val/c"):
        photo(tmp_path / f"images/{name}.jpg")
    (tmp_path / "labels/train").mkdir(parents=True)
    (tmp_path / "labels/train/a.txt").write_text("1 0.5 0.5 0.2 0.4\r\n\r\n0 0.1 0.1 0.3 0.1 0.2 0.5\r\n")
    (tmp_path / "d.yaml").write_text("path: /elsewhere\ntrain: images/train\nval: images/val\nnames: [zebra, yak]\n")
    data = load_data(tmp_path / "d.yaml")
    assert [(one["category_id"], one["bbox"]) for one in data.annotations] == [
        (1, [80, 30, 40, 40]),
        (0, [20, 10, 40, 40]),
    ]
    assert [image["split"] for image in data.images] == ["train", "train", "val"]
    assert len(load_data(tmp_path / "d.yaml", split="val").images) == 1

    (tmp_path / "labels/train/b.txt").write_text("0 100 50 20 20\n")
    with pytest.raises(UserError, match=r"b\.txt, line 1: .* Are these pixels"):
        load_data(tmp_path / "d.yaml")


def test_yolo_poses(tmp_path):
    photo(tmp_path / "images/a.jpg")
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/a.txt").write_text("0 0.5 0.5 0.2 0.4 0.5 0.6 2 0 0 0\n")
    (tmp_path / "d.yaml").write_text("train: images\nnames: {0: yak}\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\n")
    data = load_data(tmp_path / "d.yaml")
    assert data.annotations[0]["keypoints"] == [100, 60, 2, 0, 0, 0]
    assert data.skeleton_of(data.categories[0]).flip_order == [1, 0]


@pytest.mark.parametrize(
    ("table", "animals"),
    [
        ("scorer,me,me,me,me\nbodyparts,nose,nose,tail,tail\ncoords,x,y,x,y\nlabeled-data\\v\\a.png,10.5,20,,\n", 1),
        (
            "scorer;;;me;me;me;me\nbodyparts;;;nose;nose;tail;tail\ncoords;;;x;y;x;y\nlabeled-data;v;a.png;10,5;20;;\n",
            1,
        ),
        (
            "scorer,me,me,me,me,me,me,me,me\nindividuals,a,a,a,a,b,b,single,single\n"
            "bodyparts,nose,nose,tail,tail,nose,nose,rock,rock\ncoords,x,y,x,y,x,y,x,y\nv/a.png,10.5,20,,,50,60,1,1\n",
            2,
        ),
    ],
)
def test_deeplabcut_has_points_and_no_boxes(tmp_path, table, animals):
    photo(tmp_path / "labeled-data/v/a.png")
    (tmp_path / "labeled-data/v/CollectedData_me.csv").write_text(table)
    data = load_data(tmp_path)
    assert (data.tasks, data.categories[0]["keypoints"], len(data.annotations)) == (
        ("pose",),
        ["nose", "tail"],
        animals,
    )
    assert data.annotations[0]["keypoints"] == [10.5, 20, 2, 0, 0, 0]
    assert data.images[0]["group"] == "v"


@pytest.mark.parametrize(
    "table",
    [
        None,
        "image_path,pose\nback/b.jpg,back\nfront-left/é a.jpg,front-left\n",
        "\ufeffSurvey 3\r\n\r\nPose;Image Path\r\nBACK;back\\b.jpg\r\n;\r\nFront Left; front-left/é a.jpg\r\n",
        "image_path,pose\nback/b.jpg,back\nfront-left/e\u0301 a.jpg,front-left\n",
    ],
)
def test_viewpoints_from_folders_or_a_table(tmp_path, table):
    for name in ("front-left/é a.jpg", "back/b.jpg", "_reference.png"):
        photo(tmp_path / name)
    if table:
        (tmp_path / "poses.csv").write_text(table, encoding="utf-8")
    data = load_data(tmp_path / "poses.csv" if table else tmp_path)
    assert [image["file_name"] for image in data.images] == ["back/b.jpg", "front-left/é a.jpg"]
    assert [one["viewpoint"] for one in data.annotations] == ["back", "front-left"]
    assert data.tasks == ("viewpoint",)


def test_accents_match_however_they_are_stored(tmp_path):
    photo(tmp_path / "images" / "e\u0301.jpg")
    data = load_data(coco(tmp_path, images=[{"id": 7, "file_name": "é.jpg"}]))
    assert data.path_of(data.images[0]).is_file()
    assert NameMap().category("Ze\u0300bre") == "zèbre"


@pytest.mark.parametrize(
    ("picture", "files"),
    [
        (
            "images/e\u0301.jpg",
            {"data.yaml": "{names: [a], train: t.txt}", "t.txt": "images/é.jpg", "labels/e\u0301.txt": "0 .5 .5 .1 .1"},
        ),
        ("e\u0301/a.jpg", {"data.yaml": "{names: [a], train: é}", "e\u0301/a.txt": "0 .5 .5 .1 .1"}),
        (
            "labeled-data/v/e\u0301.png",
            {"labeled-data/v/CollectedData_me.csv": "scorer,me,me\nbodyparts,nose,nose\ncoords,x,y\né.png,1,2"},
        ),
    ],
)
def test_accents_match_in_yolo_and_deeplabcut_files_too(tmp_path, picture, files):
    photo(tmp_path / picture)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    data = load_data(tmp_path)
    assert data.path_of(data.images[0]).is_file() and len(data.annotations) == 1


def test_a_rendered_dataset_agrees_with_its_coco_files(tmp_path):
    made_up_dataset(tmp_path)
    ours, theirs = load_data(tmp_path, split="val"), load_data(tmp_path / "val.json")
    assert ours.rendered and theirs.rendered
    assert [one["bbox"] for one in ours.annotations] == [one["bbox"] for one in theirs.annotations]


def test_whole_videos_are_held_out(tmp_path):
    frames = [{"id": n, "file_name": "a.jpg", "video_id": n // 10} for n in range(50)]
    data = load_data(coco(tmp_path, images=frames))
    for seed in range(5):
        rest, held = ({image["group"] for image in part.images} for part in split_off(data, 0.2, seed))
        assert (len(rest), len(held), rest & held) == (4, 1, set())
    one_video = data.subset(range(10))
    assert list(split_off(one_video, 0.2, 0)[1].by_image) == [8, 9]
    assert not split_off(data, 0, 0)[1].images
    assert np.isin(*(list(share_of(data, share, 3).by_image) for share in (0.1, 0.5))).sum() == 5
