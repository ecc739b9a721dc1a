import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from pycocotools.coco import COCO

from synthgen.core.errors import UserError
from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset
from tests.made_up_dataset import ASSET, awkward_animals, header, made_up_dataset, scene
from tests.scenes import TINY, config_with


def test_a_scene_comes_back_as_it_was_stored(tmp_path):
    record, files = scene(12, [awkward_animals(), awkward_animals() * 0, awkward_animals()])
    Dataset.claim(tmp_path / "zèbre set", header()).add_scene(record, files)
    dataset = Dataset.open(tmp_path / "zèbre set")
    assert dataset.header == header()
    assert list(dataset.scene_records()) == [record]
    assert {name: (dataset.folder / name).read_bytes() for name in files} == files


def test_scenes_may_grow_but_never_shrink(tmp_path):
    stored = [Dataset.claim(tmp_path, header(scenes=n)).header.config["scenes"] for n in (3, 9, 5)]
    assert stored == [3, 9, 9]


def test_other_settings_are_refused_by_key(tmp_path):
    Dataset.claim(tmp_path, header())
    other = header(seed=8, cameras=[{"kind": "near", "views": 5}], assets=[ASSET | {"sha256": "b" * 64}])
    with pytest.raises(UserError, match=r"(?s)seed was 7, and is now 8.*cameras.0.views was 2.*hash of animal zebra"):
        Dataset.claim(tmp_path, other)
    assert Dataset.open(tmp_path).header == header()


@pytest.mark.parametrize("name", ["notes.txt", "dataset.json", "train.json"])
def test_a_folder_of_something_else_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(UserError, match="Choose"):
        Dataset.claim(tmp_path, header())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, '{"mine": 1}')]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text('{"format_version": 2}')
    with pytest.raises(UserError, match="format version 2"):
        Dataset.open(tmp_path)


@pytest.mark.parametrize(("val", "test"), [(0.2, 0.0), (0.1, 0.1), (0.15, 0.25), (0.0, 0.0), (0.0, 0.3)])
def test_shares_are_met_at_every_size(tmp_path, val, test):
    dataset = Dataset.claim(tmp_path, header(split={"val": val, "test": test}))
    splits = [dataset.split_of(number) for number in range(200)]
    assert splits[0] == "train"
    assert (splits[1] == "val") == (val > 0)
    for size in range(1, 200):
        counts = Counter(splits[:size])
        assert abs(counts["val"] - val * size) <= 1
        assert abs(counts["test"] - test * size) <= 1.5


def test_runs_that_race_leave_one_whole_dataset(tmp_path):
    def run(shard):
        dataset = Dataset.claim(tmp_path / "set", header(scenes=3 + shard))
        for number in range(4):
            record, files = scene(number, [awkward_animals()])
            dataset.add_scene(record, dict.fromkeys(files, str(shard).encode()))
        assemble(dataset)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(6)))
    dataset = Dataset.open(tmp_path / "set")
    assert dataset.header.config["scenes"] == 8
    assert dataset.finished_scenes() == [0, 1, 2, 3]
    for folder in dataset.folder.glob("scenes/*"):
        assert len({(folder / name).read_bytes() for name in ("plan.json", "0000.jpg", "0000_mask.png")}) == 1
    assert len(COCO(dataset.folder / "train.json").imgs) == 3
    assert not list(dataset.folder.glob(".partial/*"))


def test_a_full_disk_leaves_no_part_of_a_scene(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    dataset = Dataset.claim(tmp_path, header())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        dataset.add_scene(*scene(0, [awkward_animals()]))
    assert dataset.finished_scenes() == []
    assert not list(tmp_path.glob(".partial/*"))


def test_what_a_killed_run_left_goes_and_what_a_live_one_writes_stays(tmp_path):
    (tmp_path / ".partial-dead.json").write_text("{")
    dataset = Dataset.claim(tmp_path, header())
    for name in ("000000-dead", "000001-live"):
        (tmp_path / ".partial" / name).mkdir(parents=True)
    dataset.add_scene(*scene(0, [awkward_animals()]))
    assert [path.name for path in tmp_path.glob(".partial/*")] == ["000001-live"]
    assert not (tmp_path / ".partial-dead.json").exists()


def test_assembled_files_hold_each_split_whole(tmp_path):
    dataset = made_up_dataset(tmp_path, scenes=5, split={"val": 0.2, "test": 0.2})
    for split, scenes in {"train": {0, 3, 4}, "val": {1}, "test": {2}}.items():
        coco = COCO(tmp_path / f"{split}.json")
        stored = [one for record in dataset.scene_records(split) for f in record["frames"] for one in f["annotations"]]
        assert {image["scene"] for image in coco.imgs.values()} == scenes
        assert len(coco.imgs) == 2 * len(scenes)
        assert list(coco.anns.values()) == stored
        assert coco.cats[1]["skeleton"][0] == [1, 2]


def test_a_damaged_scene_is_named_and_the_last_good_file_stays(tmp_path):
    dataset = made_up_dataset(tmp_path)
    path = tmp_path / "scenes/000002/annotations.json"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UserError, match=r"000002.+ is missing or damaged"):
        assemble(dataset)
    assert len(json.loads((tmp_path / "train.json").read_text())["images"]) == 4


@pytest.mark.parametrize("name", ["0001.jpg", "0000_mask.png", "frames.json", "annotations.json"])
@pytest.mark.parametrize("deleted", [True, False])
def test_a_scene_that_lost_a_file_is_mended_and_the_users_file_stays(tmp_path, name, deleted):
    dataset, folder = made_up_dataset(tmp_path), tmp_path / "scenes/000001"
    (folder / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    (folder / name).unlink() if deleted else (folder / name).write_bytes(b"")
    assert [dataset.is_whole(number) for number in range(4)] == [True, False, True, False]
    dataset.add_scene(*scene(1, [awkward_animals() * 0, awkward_animals()]))
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_key_that_a_stored_config_lacks_counts_as_its_default(tmp_path):
    now, other = (config_with(*settings).model_dump(mode="json") for settings in ([], ["sensor.noise=0.5"]))
    then = {key: value for key, value in now.items() if key != "sensor"} | {"cameras": TINY["cameras"]}
    Dataset.claim(tmp_path, header(**then))
    assert Dataset.claim(tmp_path, header(**now | {"scenes": 9})).header.config["scenes"] == 9
    with pytest.raises(UserError, match=r"sensor.noise was \[0.0, 0.015\]"):
        Dataset.claim(tmp_path, header(**other))
