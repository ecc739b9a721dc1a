import base64
import re

import cv2
import numpy as np

from synthgen.dataset.store import Dataset
from synthgen.media.video import Video
from synthgen.report import previews
from synthgen.report.dataset_page import write_report
from tests.made_up_dataset import awkward_animals, header, made_up_dataset, scene


def videos_in(page):
    return [
        base64.b64decode(text) for text in re.findall(r'<video[^>]*"data:video/mp4;base64,(.*?)"', page.read_text())
    ]


def test_flights_get_a_few_bounded_videos_that_browsers_play(tmp_path, monkeypatch):
    monkeypatch.setattr(previews, "SHOWN_FRAMES", 6)
    monkeypatch.setattr(previews, "MAX_BYTES", 60_000)
    dataset, rng = Dataset.claim(tmp_path, header(cameras=[{"kind": "flight", "fps": 2}])), np.random.default_rng(0)
    for number in range(3):
        record, files = scene(number, [awkward_animals()[:239]] * 8, kind="flight")
        for frame in record["frames"]:  # noise is the dearest thing to encode
            files[frame["file_name"]] = cv2.imencode(".jpg", rng.integers(0, 99, (239, 320, 3), np.uint8))[1].tobytes()
        dataset.add_scene(record, files)

    videos = videos_in(write_report(dataset))
    assert len(videos) == 2
    assert all(len(video) <= 60_000 and video.index(b"avc1") < video.index(b"mdat") for video in videos)
    (tmp_path / "preview.mp4").write_bytes(videos[0])
    video = Video.open(tmp_path / "preview.mp4")
    frames = [frame.pixels for frame in video.frames()]
    assert (len(frames), video.frames_per_s) == (6, 2)
    top_of_a_box = frames[0][300, 160:220].max(axis=1)
    assert top_of_a_box.mean() > 110 > frames[0][290, 160:220].max(axis=1).mean()


def test_stills_get_no_video(tmp_path):
    assert not videos_in(write_report(made_up_dataset(tmp_path)))
