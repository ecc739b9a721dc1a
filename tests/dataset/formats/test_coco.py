import json
from pathlib import Path

import numpy as np
import pytest
from pycocotools import mask as rle

from synthgen.core.errors import UserError
from synthgen.dataset.formats import is_data, read_data
from synthgen.dataset.formats.coco_parsing import data_from_coco
from synthgen.dataset.formats.coco_results import coco_results, detections_from_results
from synthgen.workflows.export import export
from tests.label_files import boxes, coco, files, photo, poses, species
from tests.made_up_dataset import made_up_dataset

BOX = {"bbox": [10, 20, 30, 40]}


def read(folder, *annotations, **changes):
    return read_data(files(folder, "images/a.jpg", **{"labels.json": coco(*annotations, **changes)}) / "labels.json")


def test_a_file_with_a_bom_and_no_sizes_or_ids(tmp_path):
    text = "\ufeff" + json.dumps(coco(BOX | {"keypoints": [15, 25, 2, float("nan"), None, 0]}))
    data = read_data(files(tmp_path, "images/a.jpg", **{"labels.json": text}))
    assert (data.images[0].size_px, data.tasks, data.notes) == ((200, 100), ("detector", "pose"), ())
    assert poses(data) == [[[[15, 25, 2], [0, 0, 0]]]]
    assert data.our_points(data.categories[0]) == ["nose", "left_eye"]


@pytest.mark.parametrize(
    ("annotation", "changes", "message"),
    [
        (BOX, {"images": [{"id": 7, "file_name": "b.jpg"}]}, "such as b.jpg, are not in"),
        (BOX, {"images": [{"id": 7, "file_name": "a.jpg"}] * 2}, "2 of them have the id 7"),
        ({"image_id": 8}, {}, r"annotations\[0\]: its image_id, 8"),
        ({"bbox": [1, 2, 3]}, {}, r"annotations\[0\].bbox"),
        ({"bbox": [0.1, 0.2, 0.3, 0.4]}, {}, "Expected pixels"),
        ({"bbox": [1e300, 2, 3, 4]}, {}, "no place in a picture"),
        ({"keypoints": [1, 2, 2]}, {}, "expected 6"),
        ({"viewpoint": "lef"}, {}, 'Did you mean "left"'),
        (BOX | {"segmentation": {"size": [100, 200], "counts": [5, 9]}}, {}, "do not add up"),
        (BOX | {"note": json.loads("[" * 300 + "]" * 300)}, {}, "nested too deeply"),
    ],
)
def test_faults_are_named_in_one_line(tmp_path, annotation, changes, message):
    with pytest.raises(UserError, match=message) as refusal:
        read(tmp_path, annotation, **changes)
    assert "labels.json" in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize("heading", ["zebra", "my-animals"])
def test_roboflows_heading_is_no_species(tmp_path, heading):
    categories = [
        {"id": 0, "name": heading, "supercategory": "none"},
        {"id": 3, "name": "zebra", "supercategory": heading},
    ]
    for split in ("train", "valid", "test"):
        files(tmp_path / split, "a.jpg", **{"_annotations.coco.json": coco(BOX, categories=categories)})
    data = read_data(tmp_path)
    assert [(category.id, category.name) for category in data.categories] == [(3, "zebra")]
    assert sorted((image.split, image.path.parent.name) for image in data.images) == [
        ("test", "test"),
        ("train", "train"),
        ("val", "valid"),
    ]
    assert len({image.id for image in data.images}) == 3


def test_categories_of_one_name_are_one(tmp_path):
    data = read(
        tmp_path,
        BOX,
        BOX,
        BOX | {"category_id": 1},
        categories=[{"id": 1, "name": "Zebra"}, {"id": 3, "name": "zebra"}],
    )
    assert (species(data), data.categories[0].id) == ([["zebra"] * 3], 3)
    found = detections_from_results([BOX | {"image_id": 7, "category_id": 1, "score": 1}], data)
    assert found[7].species.tolist() == ["zebra"]


def test_cvat_turns_boxes_and_calls_brushed_animals_crowds(tmp_path):
    mask = {"size": [100, 200], "counts": [1020, 40, 20000 - 1060]}
    turned = {"bbox": [39, 3, 59, 95], "attributes": {"occluded": False, "rotation": 90.0, "track_id": 0}}
    crowd = {"iscrowd": 1, "segmentation": mask}
    data = read(tmp_path, turned, crowd | {"attributes": {"occluded": False}}, crowd)
    assert boxes(data) == [[[21, 21, 95, 59], [10, 20, 1, 40], [10, 20, 1, 40]]]
    assert data.images[0].animals.is_crowd.tolist() == [False, False, True]
    assert data.images[0].animals.track_ids.tolist() == [1, 0, 0]
    export(tmp_path / "labels.json", "coco", tmp_path / "out")
    assert boxes(read_data(tmp_path / "out")) == boxes(data)  # and are not turned twice


def test_a_polygon_gives_a_mask_and_a_box(tmp_path):
    (animals,) = (
        image.animals for image in read(tmp_path, {"segmentation": [[10, 10, 30, 10, 30, 40, 10, 40]]}).images
    )
    assert (animals.boxes_xywh.tolist(), rle.area(animals.masks[0])) == ([[10, 10, 20, 30]], 600)


@pytest.mark.parametrize("box", [[20, 30, 40, 0], [20, 28, 40, 2], None])
def test_the_hull_of_the_points_is_no_box(tmp_path, box):
    data = read(tmp_path, {"bbox": box, "keypoints": [20, 30, 2, 60, box[1] if box else 30, 1]})
    assert (data.tasks, data.geometry) == (("pose",), "none") and min(boxes(data)[0][0]) > 0
    export(tmp_path / "labels.json", "coco", tmp_path / "out")
    assert read_data(tmp_path / "out").tasks == ("pose",)


def test_cvats_files_of_boxes_and_of_poses_are_joined(tmp_path):
    hull = {"bbox": [115, 25, 10, 10], "keypoints": [115, 25, 2, 125, 35, 1]}
    named = {
        "annotations/instances_default.json": coco(
            BOX, {"bbox": [110, 20, 30, 40]}, categories=[{"id": 3, "name": "Zebra"}]
        ),
        "annotations/person_keypoints_default.json": coco(hull),
    }
    data = read_data(files(tmp_path, "images/default/a.jpg", **named))
    assert (data.tasks, boxes(data)) == (("detector", "pose"), [[[10, 20, 30, 40], [110, 20, 30, 40]]])
    assert data.images[0].animals.has_pose.tolist() == [False, True]
    assert read_data(tmp_path / "annotations/person_keypoints_default.json").notes == ()


def test_a_camera_trap_animal_without_a_box_is_not_background(tmp_path):
    images = [{"id": name, "file_name": "a.jpg"} for name in ("boxed", "named", "empty", "unseen", "some")]
    annotations = [
        *[BOX | {"image_id": "boxed"}, {"image_id": "boxed"}, {"image_id": "named"}],
        *[{"image_id": "empty", "category_id": 0}, BOX | {"image_id": "some"}, {"image_id": "some", "count": 3}],
    ]
    data = read(
        tmp_path, *annotations, images=images, categories=[{"id": 0, "name": "empty"}, {"id": 3, "name": "deer"}]
    )
    assert [image.has_unmarked_animals for image in data.images] == [False, True, False, True, True]
    assert [category.name for category in data.categories] == ["deer"]
    assert export(tmp_path / "labels.json", "yolo", tmp_path / "yolo").images.total() == 2
    export(tmp_path / "labels.json", "coco", tmp_path / "coco")
    assert sum(image.has_unmarked_animals for image in read_data(tmp_path / "coco").images) == 3


def test_points_stay_points(tmp_path):
    data = read(tmp_path, {"bbox": [0, 0, 2, 2], "point": [50, 60]})
    assert (data.geometry, data.tasks, data.images[0].animals.centres_px.tolist()) == (
        "point",
        ("detector",),
        [[50, 60]],
    )
    with pytest.raises(UserError, match="no boxes"):
        export(tmp_path / "labels.json", "yolo", tmp_path / "out")


@pytest.mark.parametrize(
    "name",
    [
        "..\\..\\label-studio\\media\\upload\\4\\é a.jpg",
        "/home/anna/é a.jpg",
        "/data/local-files/?d=site/%C3%A9%20a.jpg",
        "Images/E\u0301 A.JPG",
    ],
)
def test_a_picture_is_found_under_another_machines_name(tmp_path, name):
    picture = photo(tmp_path / "images/é a.jpg")
    assert read(tmp_path, images=[{"id": 7, "file_name": name}]).images[0].path == picture


def test_a_missing_picture_is_named_and_takes_no_namesake(tmp_path):
    photo(tmp_path / "north/a.jpg")
    data = read(tmp_path, images=[{"id": n, "file_name": f"{site}/a.jpg"} for n, site in enumerate(("north", "south"))])
    assert [image.file_name for image in data.images] == ["north/a.jpg"]
    assert "1 of 2 images are missing" in data.notes[0] and "south/a.jpg" in data.notes[0]


@pytest.mark.parametrize("name", ["../../elsewhere/private.jpg", "link.jpg"])
def test_outside_folders_are_named(tmp_path, name):
    private, labels = photo(tmp_path / "elsewhere/private.jpg"), tmp_path / "shared/set"
    files(labels, **{"labels.json": coco(BOX, images=[{"id": 7, "file_name": name}])})
    (labels / "link.jpg").symlink_to(private)
    (note,) = export(labels / "labels.json", "coco", tmp_path / "out").notes
    assert note.endswith(f"outside its own folder: {private.parent}")


def test_a_folder_with_two_sets_is_refused_and_one_of_photos_is_no_data(tmp_path):
    files(
        tmp_path,
        "a.jpg",
        **{"settings.json": {"a": 1}, "notes.csv": "a,b", "a.jpg.aux.xml": "<PAMDataset/>", "x.yaml": "a: 1"},
    )
    assert not is_data(tmp_path)
    files(tmp_path, **{"anna.json": coco(BOX), "ben.json": coco()})
    assert is_data(tmp_path) and not is_data(tmp_path, labels_wanted=False)
    with pytest.raises(UserError, match=r"anna\.json and ben\.json"):
        read_data(tmp_path)


def test_a_rendered_dataset_agrees_with_its_coco_files(tmp_path):
    made_up_dataset(tmp_path)
    ours, theirs = read_data(tmp_path, split="val"), read_data(tmp_path / "val.json")
    assert ours.rendered and theirs.rendered
    assert (boxes(ours), poses(ours)) == (boxes(theirs), poses(theirs))


def test_results_follow_each_categorys_own_order_of_points():
    categories = [
        {"id": 3, "name": "zebra", "keypoints": ["nose", "tail"]},
        {"id": 9, "name": "yak", "keypoints": ["Tail", "horn"]},
    ]
    data = data_from_coco(coco(categories=categories), Path("nowhere/labels.json"))
    result = BOX | {
        "image_id": 7,
        "category_id": 9,
        "score": 0.5,
        "keypoints": [1, 2, 0.9, 3, 4, 0.8],
        "viewpoint": "left",
    }
    found = detections_from_results([result, result | {"category_id": 1}], data)[7]
    assert np.array_equal(found.keypoints, [[[0, 0, 0], [1, 2, 0.9], [3, 4, 0.8]]])
    assert coco_results(found, 7, data.categories, data.skeleton) == [result]
    with pytest.raises(UserError, match="image 8"):
        detections_from_results([result | {"image_id": 8}], data)
