"""What `train` keeps, remakes and leaves out. The light detector serves, as it takes a moment to train."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

from synthgen.cli import main
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.models.device import resolve_device
from synthgen.models.run import Run
from synthgen.models.trained_on import content_hash, without_trained_on
from synthgen.models.training import loop
from synthgen.models.training.job import Callbacks
from synthgen.workflows.train import train

QUICK = {"model": "survey", "epochs": 1, "batch": 4, "input_px": 64}
BOX = [20, 20, 20, 12]


def labelled(folder, numbers, val=()):
    """Photo n is always the same, and its first pixel is n. Those in `val` are the validation split."""
    for split, members in (("train", [number for number in numbers if number not in val]), ("val", val)):
        (folder / "images" / split).mkdir(parents=True)
        (folder / "labels" / split).mkdir(parents=True)
        for number in members:
            pixels = np.random.default_rng(number).integers(256, size=(64, 64, 3), dtype=np.uint8)
            pixels[0, 0] = number
            Image.fromarray(pixels).save(folder / f"images/{split}/{folder.name}{number}.png")
            (folder / f"labels/{split}/{folder.name}{number}.txt").write_text("0 0.46875 0.40625 0.3125 0.1875")
    (folder / "data.yaml").write_text("{train: images/train, val: images/val, names: [deer]}")
    return folder / "data.yaml"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return labelled(tmp_path_factory.mktemp("photos"), range(10), val=(8, 9))


@pytest.fixture(scope="module")
def trained(photos, tmp_path_factory):
    return train(str(photos), str(tmp_path_factory.mktemp("run")), **QUICK).folder


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


def notices_of(*arguments, **options):
    notices = []
    train(*arguments, **QUICK | options, callbacks=Callbacks(notice=notices.append))
    return "\n".join(notices)


def stop_training(photos, folder, monkeypatch):
    def stop(task, done, note):
        if done >= 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        train(photos, folder, **QUICK, callbacks=Callbacks(stop))


def weights(run):
    return (run / "detector.safetensors").read_bytes()


@pytest.mark.parametrize("place", [slice(-4000, None), slice(-9000, -8000)])
def test_zeroed_weights_are_refused_and_then_trained_again(run, trained, photos, place):
    content = bytearray(weights(run))
    content[place] = bytes(len(content[place]))
    (run / "detector.safetensors").write_bytes(content)
    with pytest.raises(UserError, match=r"detector\.safetensors is missing, damaged"):
        Run(run).network("detector")
    assert "trained again" in notices_of(photos, run)
    assert weights(run) == weights(trained)


def test_deleted_weights_are_trained_again(run, trained, photos):
    assert "already has" in notices_of(photos, run)
    (run / "detector.safetensors").unlink()
    assert "trained again" in notices_of(photos, run)
    assert weights(run) == weights(trained)


@pytest.mark.parametrize("kept_bytes", [0, 5000, -10])
def test_a_checkpoint_that_is_cut_short_is_made_again(photos, trained, tmp_path, monkeypatch, kept_bytes):
    stop_training(photos, tmp_path, monkeypatch)
    (checkpoint,) = tmp_path.rglob("*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:kept_bytes])
    train(photos, tmp_path, **QUICK)
    assert weights(tmp_path) == weights(trained)


def test_work_in_the_folder_of_format_version_1_is_resumed(photos, trained, tmp_path, monkeypatch):
    stop_training(photos, tmp_path, monkeypatch)
    next(tmp_path.glob("*.work")).rename(tmp_path / ".training")
    for lock in tmp_path.glob("*.lock"):
        lock.unlink()
    assert "Resuming" in notices_of(photos, tmp_path)
    assert weights(tmp_path) == weights(trained) and not (tmp_path / ".training").exists()


def test_a_full_disk_is_one_line_and_a_kill_while_saving_leaves_no_litter(photos, trained, tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_disk(path, content):
        write_bytes(path, content[:100] if path.suffix == ".safetensors" else content)
        if path.suffix == ".safetensors":
            shutil.copy(path, tmp_path / path.name)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    options = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_disk)
        result = CliRunner().invoke(main, ["train", str(photos), "-o", str(tmp_path / "run"), *options])
    assert result.stderr.endswith(f"Error: {tmp_path / 'run/detector.safetensors'}: No space left on device.\n")
    assert not list((tmp_path / "run").glob("*.safetensors"))

    (half_written,) = tmp_path.glob("*.safetensors")  # what a kill at that moment leaves
    half_written.rename(tmp_path / "run" / half_written.name)
    assert "Resuming" in notices_of(photos, tmp_path / "run")
    left = {path.name for path in (tmp_path / "run").iterdir() if path.suffix != ".lock"}
    assert left == {"card.json", "detector.safetensors"} and weights(tmp_path / "run") == weights(trained)


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_the_umask_decides_who_may_read_the_weights(photos, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        train(photos, tmp_path, **QUICK)
    finally:
        os.umask(before)
    assert (tmp_path / "detector.safetensors").stat().st_mode & 0o777 == mode


def test_a_setting_that_a_run_never_knew_counts_as_its_default(run, photos):
    card = json.loads((run / "card.json").read_text())
    del card["models"]["detector"]["request"]["holdout"]
    (run / "card.json").write_text(json.dumps(card))
    assert "already has" in notices_of(photos, run)
    with pytest.raises(UserError, match=r"holdout 0\.2, not 0\.5"):
        train(photos, run, **QUICK, holdout=0.5)


def test_other_labels_are_not_taken_for_those_of_the_run(run, photos, tmp_path):
    moved = shutil.copytree(photos.parent, tmp_path / "moved")
    assert "already has" in notices_of(moved, run)
    next(moved.glob("labels/train/*")).write_text("0 0.5 0.5 0.3 0.2")
    with pytest.raises(UserError, match="other data"):
        train(moved, run, **QUICK)


def test_photos_that_an_earlier_run_learned_from_are_left_out_of_the_scores(trained, tmp_path):
    second = train(
        real=labelled(tmp_path / "second", range(20, 26), val=(25,)), output=tmp_path / "2", init=trained, **QUICK
    )
    larger = labelled(tmp_path / "larger", range(34), val=(1, 2, 21, 32, 33))
    assert "3 of the 5 held-out images" in notices_of((), tmp_path / "3", real=larger, init=second.folder)
    model = Run(tmp_path / "3").models["detector"]
    unseen = [path.name for path in sorted(larger.parent.rglob("*.png")) if content_hash(path) not in model.trained_on]
    assert unseen == ["larger32.png", "larger33.png"]


def test_a_resized_copy_of_a_training_photo_is_left_out_and_a_fixed_cameras_next_photo_is_not(trained, tmp_path):
    later = labelled(tmp_path / "later", (1, 2, 3, 40, 41), val=(1, 2, 3, 40))
    for number in (1, 2, 40):
        path = later.parent / f"images/val/later{number}.png"
        Image.open(path).resize((256, 192), Image.Resampling.BOX).save(path.with_suffix(".jpg"), quality=90)
        path.unlink()
    with Image.open(path := later.parent / "images/val/later3.png") as photo:
        photo.putpixel((30, 30), (255, 255, 255))
        photo.save(path)
    unseen = without_trained_on(read_data(later, split="val"), Run(trained).models.values())
    assert sorted(image.path.stem for image in unseen.images) == ["later3", "later40"]
    assert "2 of the 4 held-out images" in notices_of((), tmp_path / "run", real=later, init=trained)


def test_the_threshold_is_calibrated_and_its_scores_come_from_other_images(tmp_path, monkeypatch):
    def detect(self, picture, animal_px=None, min_score=None, **_):
        """Animals score 0.3 and logs 0.1, but for one faint animal."""
        return Detections.of(
            [BOX, [0, 45, 20, 12]], species="deer", scores=[0.12 if picture[0, 0, 0] == 9 else 0.3, 0.1]
        )

    monkeypatch.setattr(Run, "detect", detect)
    model = train(labelled(tmp_path / "photos", range(10), val=range(5, 10)), tmp_path / "run", **QUICK).models[
        "detector"
    ]
    assert 0.1 < model.threshold <= 0.12  # at which all five are counted right
    assert (model.scores["count_error"], model.scores["recall"], len(model.calibrated_on)) == (0.2, 0.8, 5)


def test_what_the_reader_noticed_is_shown(tmp_path):
    labels = labelled(tmp_path / "photos", range(5), val=(4,))
    images = [{"id": number, "file_name": f"images/train/photos{number}.png"} for number in range(5)]
    boxes = [{"image_id": number, "category_id": 1, "bbox": BOX} for number in range(5)]
    coco = {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "deer"}]}
    labels.with_name("coco.json").write_text(json.dumps(coco))
    assert "photos4.png" in notices_of(labels.with_name("coco.json"), tmp_path / "run")


def test_the_fingerprint_follows_the_weights_and_the_threshold(run, trained, photos, tmp_path):
    assert (
        Run(run).fingerprint == Run(trained).fingerprint != train(photos, tmp_path / "b", **QUICK, seed=1).fingerprint
    )
    card = json.loads((run / "card.json").read_text())
    card["models"]["detector"]["threshold"] = 0.77
    (run / "card.json").write_text(json.dumps(card))
    assert Run(run).fingerprint != Run(trained).fingerprint


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "no device cuda:99.*cpu"), ("gpu", "is not a device")])
def test_an_absent_device_is_refused_before_any_work(photos, tmp_path, device, message):
    with pytest.raises(UserError, match=message):
        train(photos, tmp_path / "run", device=device)
    assert not (tmp_path / "run").exists()


def test_each_process_takes_a_gpu_of_its_own(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert [str(resolve_device(name)) for name in ("auto", "CUDA", "cuda:0", "cpu")] == [
        "cuda:1",
        "cuda:1",
        "cuda:0",
        "cpu",
    ]
