"""Each export is read back by the tool that it is for."""

import configparser
import csv
import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

from synthgen.cli import main
from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, ZEBRAPOSE, Skeleton
from synthgen.dataset.formats import read_data
from synthgen.dataset.outlines import outline
from synthgen.dataset.store import Dataset
from synthgen.workflows.export import export
from tests.made_up_dataset import SIZE, awkward_animals, header, made_up_dataset, scene

# Raised inside pycocotools and PyTables.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation", "ignore:.*pickle")


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("mes zèbres"))


def animals_of(dataset, split=None):
    return [
        one for record in dataset.scene_records(split) for frame in record["frames"] for one in frame["annotations"]
    ]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def read_yolo():
    pytest.importorskip(
        "synthgen.models.networks.detectors.yolo", reason="needs the ultralytics extra"
    )  # which takes it offline
    import ultralytics.data

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ultralytics.data.utils.check_font", lambda *_: None)  # it would download one

        def read(folder, task, split="train"):
            data = ultralytics.data.utils.check_det_dataset(str(folder / "data.yaml"), autodownload=False)
            return data, ultralytics.data.YOLODataset(data[split], data=data, task=task, augment=False).labels

        yield read


def test_coco_keeps_every_label_and_can_be_moved(dataset, tmp_path):
    export(dataset.folder, "coco", tmp_path / "out")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    for split in ("train", "val"):
        coco, renumbered = COCO(moved / f"{split}.json"), {"id": 0, "image_id": 0}
        assert [one | renumbered for one in coco.anns.values()] == [a | renumbered for a in animals_of(dataset, split)]
        assert all(Image.open(moved / image["file_name"]).size == SIZE for image in coco.imgs.values())
        assert all(np.array_equal(coco.annToMask(a), awkward_animals() == a["track_id"]) for a in coco.anns.values())
    assert len(coco.imgs) == 2  # the empty frame too
    assert "A. Modeller" in (moved / "CREDITS.txt").read_text()


def test_ap10k_takes_its_neck_from_the_withers(dataset, tmp_path):
    export(dataset.folder, "coco", tmp_path, keypoints="ap10k")
    coco, ours = COCO(tmp_path / "train.json"), animals_of(dataset)[0]
    assert coco.cats[1]["keypoints"] == list(AP10K.names)
    points, original = (np.reshape(one["keypoints"], (-1, 3)) for one in (coco.anns[1], ours))
    for theirs, our in {"neck": "back_front", "left_shoulder": "left_front_thigh", "nose": "nose"}.items():
        assert (points[AP10K.index(theirs)] == original[ZEBRAPOSE.index(our)]).all()
        assert coco.anns[1]["keypoints_3d"][AP10K.index(theirs)] == ours["keypoints_3d"][ZEBRAPOSE.index(our)]
    assert coco.anns[1]["num_keypoints"] == 16


@pytest.mark.parametrize(("name", "task"), [("yolo", "detect"), ("yolo-seg", "segment"), ("yolo-pose", "pose")])
def test_ultralytics_reads_every_animal_after_a_move(dataset, tmp_path, read_yolo, name, task):
    export(dataset.folder, name, tmp_path / "out")
    data, labels = read_yolo((tmp_path / "out").rename(tmp_path / "ailleurs é"), task)
    assert data["names"] == {0: "zebra", 1: "horse"}
    assert [len(one["cls"]) for one in labels] == [0, 5, 0, 5]

    found = labels[1]
    for index, animal in enumerate(animals_of(dataset)[:5]):
        centre, size = found["bboxes"][index].reshape(2, 2) * SIZE
        assert [*(centre - size / 2), *size] == pytest.approx(animal["bbox"], abs=0.11)
        assert found["cls"][index] == animal["category_id"] - 1
        if task == "pose":
            assert data["flip_idx"] == ZEBRAPOSE.flip_order
            assert (found["keypoints"][index] * (*SIZE, 1)).ravel() == pytest.approx(animal["keypoints"], abs=0.01)
        if task == "segment":
            from ultralytics.data.utils import polygon2mask

            wrong = polygon2mask(SIZE[::-1], [found["segments"][index] * SIZE]) != (awkward_animals() == index + 1)
            # Ultralytics also paints the line that joins the two sides of a trunk 7 px wide.
            assert wrong.sum() == (7 if animal["track_id"] == 3 else 0)


def test_an_outline_encloses_exactly_its_mask():
    from shapely import Polygon, contains_xy

    rng, (rows, columns) = np.random.default_rng(0), np.mgrid[:24, :31]
    for _ in range(60):
        mask = cv2.blur(rng.random((24, 31)), (rng.integers(1, 5),) * 2) > rng.uniform(0.4, 0.55)
        polygon = Polygon(outline(rle.encode(np.asfortranarray(mask))))
        # Just off the pixel centres, through which a joining line can pass.
        assert np.array_equal(contains_xy(polygon, columns + 0.5013, rows + 0.5007), mask)


def test_outside_coco_with_sparse_ids_and_an_animal_half_out_of_frame(tmp_path, read_yolo):
    exif = Image.Exif()
    exif[274] = 6
    for number in range(5):
        Image.new("RGB", (80, 100)).save(tmp_path / f"{number}.jpg", exif=exif)
    animal = {"bbox": [60, -20, 80, 60], "keypoints": [70, 10, 2, 130, -10, 1]}
    coco = {
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 100, "height": 80} for n in range(5)],
        "categories": [{"id": n, "name": f"../{n}", "keypoints": ["left_eye", "right_eye"]} for n in (90, 3, 12)],
        "annotations": [animal | {"image_id": n, "category_id": c} for n in range(5) for c in (3, 12, 90)],
    }
    coco["categories"][0]["keypoints"] = ["Left Eye", "Right Eye"]
    (tmp_path / "labels.json").write_text(json.dumps(coco))
    assert export(tmp_path / "labels.json", "yolo-pose", tmp_path / "out").images == {"train": 4, "val": 1}
    data, labels = read_yolo(tmp_path / "out", "pose")
    assert (data["names"], data["flip_idx"]) == ({0: "../3", 1: "../12", 2: "../90"}, [1, 0])
    assert [one["cls"].ravel().tolist() for one in labels] == [[0, 1, 2]] * 4
    assert labels[0]["bboxes"][0] == pytest.approx([0.8, 0.25, 0.4, 0.5])
    assert labels[0]["keypoints"][0].ravel() == pytest.approx([0.7, 0.125, 2, 0, 0, 0])
    assert Image.open(labels[0]["im_file"]).size == (100, 80)
    with pytest.raises(UserError, match="no mask"):
        export(tmp_path / "labels.json", "yolo-seg", tmp_path / "seg")
    assert not (tmp_path / "seg").exists()


def test_sleap_io_reads_every_pose_of_the_deeplabcut_project(dataset, tmp_path):
    dlc, pd = pytest.importorskip("sleap_io.io.dlc"), pytest.importorskip("pandas")
    summary = export(dataset.folder, "dlc", tmp_path)
    assert (summary.animals, summary.left_out) == (9, {"no keypoints": 6})
    labels = dlc.load_dlc_project(tmp_path / "config.yaml")
    assert len(labels.skeleton.edges) == 29
    assert len(labels) == summary.images.total() == len(list(tmp_path.rglob("*.jpg"))) == 3
    assert summary.notes == ["Frames left out, no keypoints: 3"]
    order = [labels.skeleton.index(name) for name in ZEBRAPOSE.names]
    read = [one.numpy()[order] for frame in labels for one in frame.instances]
    posed = [one for split in ("train", "val") for one in animals_of(dataset, split) if one["num_keypoints"]]
    expected = np.reshape([one["keypoints"] for one in posed], (9, 27, 3))
    np.testing.assert_array_equal(read, np.where(expected[..., 2:] > 0, expected[..., :2], np.nan))

    table = tmp_path / "labeled-data/val_000001/CollectedData_synthgen.csv"
    from_csv = pd.read_csv(table, header=[0, 1, 2, 3], index_col=[0, 1, 2])
    pd.testing.assert_frame_equal(pd.read_hdf(table.with_suffix(".h5"), "df_with_missing"), from_csv)


def test_one_animal_a_frame_makes_a_single_animal_project_with_no_formula(tmp_path):
    dataset = Dataset.claim(tmp_path / "set", header(skeleton=ZEBRAPOSE.extended(Skeleton(("=1+1",), (0.05,)))))
    dataset.add_scene(*scene(0, [awkward_animals() * (awkward_animals() == 1)], points=28))
    export(dataset.folder, "dlc", tmp_path / "out")
    table = tmp_path / "out/labeled-data/train_000000/CollectedData_synthgen.csv"
    rows = list(csv.reader(table.read_text().splitlines()))
    assert [row[0] for row in rows] == ["scorer", "bodyparts", "coords", "labeled-data"]
    assert rows[1][-1] == "_=1+1"


def test_crops_carry_labels_that_match_their_pixels(tmp_path):
    dataset, ids = Dataset.claim(tmp_path / "set", header()), awkward_animals()
    ids[150:190, 122:220] = 6  # a neighbour, which crops will cut
    for number in range(3):
        dataset.add_scene(*scene(number, [ids]))
    tmp_path /= "out"
    summary = export(dataset.folder, "coco", tmp_path, crop_min_area=2500)
    assert summary.images == {"train": 2 * (1 + 4), "val": 1 + 4}
    coco = COCO(tmp_path / "train.json")
    cut = 0
    for image in (one for one in coco.imgs.values() if "crop" in one):
        animals, bright = coco.imgToAnns[image["id"]], np.array(Image.open(tmp_path / image["file_name"]))[..., 0] > 135
        labelled = np.any([coco.annToMask(one) for one in animals], axis=0)
        assert (bright & labelled).sum() / (bright | labelled).sum() > 0.97
        assert image["crop"][2] / image["crop"][3] == pytest.approx(320 / 240, abs=0.02)
        for one in animals:
            points = np.reshape(one["keypoints"], (-1, 3))
            shown = points[:, 2] > 0
            projected = np.array(one["keypoints_3d"]) @ np.transpose(image["camera"]["K"])
            assert points[shown, :2] == pytest.approx(projected[shown, :2] / 10, abs=0.01)
            assert coco.annToMask(one)[tuple(points[shown, 1::-1].astype(int).T)].all()
            assert one["bbox"] == rle.toBbox(one["segmentation"]).tolist()
            assert one["num_keypoints"] == shown.sum()
            cut += one["track_id"] == 6 and one["visible_fraction"] < 1 and one["num_keypoints"] < 26
    assert cut


def test_mot_counts_from_one_and_keeps_the_id_of_an_animal_that_returns(tmp_path):
    dataset = Dataset.claim(tmp_path / "set", header(cameras=[{"kind": "near"}, {"kind": "flight", "fps": 12.5}]))
    ids = awkward_animals() * (awkward_animals() <= 2)
    record, files = scene(0, [ids, ids, ids * (ids == 1), ids], kind="flight")
    for frame in record["frames"]:
        frame["view"] += 371
    record["frames"][0]["camera_kind"] = "near"
    dataset.add_scene(record, files)
    export(dataset.folder, "mot", tmp_path / "out")

    sequence = tmp_path / "out/synthgen-train/scene-000000"
    rows = np.loadtxt(sequence / "gt/gt.txt", delimiter=",")
    assert rows[:, :2].tolist() == [[1, 1], [1, 2], [2, 1], [3, 1], [3, 2]]
    assert rows[1, 2:].tolist() == [61, 151, 60, 50, 1, 1, 1]
    info = configparser.ConfigParser()
    info.read(sequence / "seqinfo.ini")
    assert (info["Sequence"]["seqLength"], info["Sequence"]["frameRate"]) == ("3", "12.5")
    assert sorted(path.name for path in sequence.glob("img1/*")) == ["000001.jpg", "000002.jpg", "000003.jpg"]
    assert json.loads((sequence / "gt/species.json").read_text()) == {"1": "zebra", "2": "horse"}
    assert (tmp_path / "out/seqmaps/synthgen-train.txt").read_text().split() == ["name", "scene-000000"]


def test_viewpoint_crops_are_filed_under_their_class(dataset, tmp_path):
    summary = export(dataset.folder, "viewpoint", tmp_path)
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text().splitlines()))
    assert [row["pose"] for row in rows] == [one["viewpoint"] for one in animals_of(dataset) if one["track_id"] <= 3]
    assert {row["image_path"] for row in rows} == {f"{p.parent.name}/{p.name}" for p in tmp_path.glob("*/*.jpg")}
    assert all(row["image_path"].startswith(row["pose"] + "/") for row in rows)
    assert Image.open(tmp_path / rows[1]["image_path"]).size == (72, 62)
    assert summary.left_out == {"under 30 px": 6}


def test_an_export_replaces_only_an_untouched_export(dataset, tmp_path):
    export(dataset.folder, "yolo", tmp_path)
    (tmp_path / "labels/train.cache").write_text("left by Ultralytics")
    export(dataset.folder, "coco", tmp_path)
    assert not (tmp_path / "labels").exists()

    before = contents(tmp_path)
    with pytest.raises(UserError, match="kind: flight"):
        export(dataset.folder, "mot", tmp_path)
    with pytest.raises(UserError, match="being exported"):
        export(tmp_path / "train.json", "yolo", tmp_path)
    assert contents(tmp_path) == before

    for name, message in (("images/train/mine.jpg", "not from `synthgen export`"), ("train.json", "has changed")):
        (tmp_path / name).write_text("my work")
        before = contents(tmp_path)
        with pytest.raises(UserError, match=message):
            export(dataset.folder, "coco", tmp_path)
        assert contents(tmp_path) == before
        (tmp_path / name).unlink()


def test_labels_without_their_pictures_are_refused(dataset, tmp_path):
    bare = made_up_dataset(tmp_path / "bare", image={"pixels": False})
    with pytest.raises(UserError, match="no pictures"):
        export(bare.folder, "coco", tmp_path / "out")
    coco = json.loads((dataset.folder / "val.json").read_text())
    for image in coco["images"]:
        image |= {"file_name": str(dataset.folder / image["file_name"]), "width": 240, "height": 320}
    (tmp_path / "turned.json").write_text(json.dumps(coco))
    with pytest.raises(UserError, match="labels are for 240 x 320"):
        export(tmp_path / "turned.json", "yolo", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command_reports_and_refuses_in_one_line(dataset, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["export", str(dataset.folder), *map(str, arguments)], catch_exceptions=False)

    assert "9 images (6 train, 3 val)" in run("--format", "YOLO", "--crop-scale", "-o", tmp_path).output
    before = contents(dataset.folder)
    refused = run("--format", "coco", "-o", dataset.folder)
    assert (refused.exit_code, refused.output.count("\n")) == (1, 1)
    assert contents(dataset.folder) == before


def test_specks_and_points_behind_the_body_can_be_left_out(tmp_path):
    dataset, (record, pictures) = Dataset.claim(tmp_path / "set", header()), scene(0, [awkward_animals()])
    labels = record["frames"][0]["annotations"]
    for animal in labels:
        animal["self_occluded"] = [name == "left_eye" for name in ZEBRAPOSE.names]
    dataset.add_scene(record, pictures)
    summary = export(str(dataset.folder), "COCO", str(tmp_path / "out"), min_size=30, drop_self_occluded=True)
    assert (summary.animals, summary.left_out) == (3, {"under 30 px": 2})
    for written, animal in zip(COCO(tmp_path / "out/train.json").anns.values(), labels[:3], strict=True):
        expected = np.reshape(animal["keypoints"], (-1, 3))
        expected[ZEBRAPOSE.index("left_eye")] = 0
        assert (written["keypoints"], written["num_keypoints"]) == (
            expected.ravel().tolist(),
            animal["num_keypoints"] - 1,
        )
    with pytest.raises(UserError, match='Did you mean "yolo"'):
        export(dataset.folder, "yollo", tmp_path / "out")


def test_the_crops_of_one_scene_read_back_as_one_group(dataset, tmp_path):
    export(dataset.folder, "viewpoint", tmp_path)
    for path in (tmp_path, tmp_path / "labels.csv"):
        scenes = {(image.group, image.split) for image in read_data(path).images}
        assert scenes == {("000000", "train"), ("000001", "val"), ("000002", "train")}
