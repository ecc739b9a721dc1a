import base64
import re

import cv2
import numpy as np
import pytest

from synthgen.dataset.store import Dataset
from synthgen.report import dataset_page
from synthgen.report.dataset_page import write_report
from tests.made_up_dataset import ASSET, awkward_animals, header, made_up_dataset, scene


def figures(page):
    return {name: value for value, name in re.findall(r"<div><b>(.*?)</b>(.*?)</div>", page)}


def test_the_page_stands_alone_and_counts_everything(tmp_path):
    page = write_report(made_up_dataset(tmp_path)).read_text()
    assert figures(page) == {
        "scenes finished": "3 of 3",
        "frames": "6",
        "labelled animals": "15",
        "frames with no animal": "3",
        "frames dropped": "3",
    }
    assert all(text in page for text in ("too dark", "A. Modeller", "CC0-1.0", "Viewpoint", "Visibility"))
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}
    assert "this dataset: 40.0%" in page  # two of five animals are under 8 px


def pictures(page):
    jpegs = map(base64.b64decode, re.findall(r'<img src="data:image/jpeg;base64,(.*?)"', page))
    return [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1] for jpeg in jpegs]


def test_the_page_shows_no_empty_field_and_hides_no_animal(tmp_path):
    dataset, ids = Dataset.claim(tmp_path, header()), np.zeros((1500, 2000), np.uint16)
    ids[1200:1212, 300:320] = 1
    dataset.add_scene(*scene(0, [ids * 0] * 3 + [ids]))
    close_up, frame = pictures(write_report(dataset).read_text())
    plain, labelled = np.hsplit(close_up, 2)
    for view in (plain, labelled):
        assert view[120:160, 100:180].mean(axis=(0, 1)) == pytest.approx(plain[140, 140], abs=3)
    is_coat = np.abs(frame.astype(int) - plain[140, 140]).max(axis=2) < 40
    assert is_coat.sum(axis=1).max() >= 30  # it would be 8 px long in the whole frame


def test_users_text_stays_text(tmp_path):
    text = '"><script>alert(1)</script>'
    dataset = made_up_dataset(tmp_path, categories=[text], assets=[ASSET | {"credit": text}], name=text)
    page = write_report(dataset, {text: [[10, 10, 99, 99]]}).read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_a_big_dataset_is_sampled_but_totalled_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset_page, "SAMPLED_ANIMALS", 40)
    page = write_report(made_up_dataset(tmp_path, scenes=30)).read_text()
    assert figures(page)["labelled animals"] == "150"
    assert "sample of 40 animals" in page
    assert page.count("<img") <= 36


def test_a_dataset_with_no_scenes_or_no_pixels_has_a_page(tmp_path):
    dataset = Dataset.claim(tmp_path, header())
    assert figures(write_report(dataset).read_text())["scenes finished"] == "0 of 3"
    dataset.add_scene(scene(0, [awkward_animals()])[0], {})
    assert figures(write_report(dataset).read_text())["labelled animals"] == "5"
