"""The files are written by sleap-io."""

import numpy as np
import pytest
import sleap_io as sio
from PIL import Image

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.media.photos import read_photo
from synthgen.media.video import write_video
from tests.label_files import files, poses

SKELETON = sio.Skeleton(["ear_a", "ear_b", "nose"], edges=[("ear_a", "nose")], symmetries=[("ear_a", "ear_b")])
POINTS = np.array([[10.5, 20], [np.nan, np.nan], [30, 25]])
FRAMES = [np.full((48, 64, 3), (60 * n, 30, 200), np.uint8) for n in range(4)]


def labels_of(video):
    by_user = sio.Instance.from_numpy(POINTS, SKELETON, track=sio.Track("Bella"))
    by_model = sio.PredictedInstance.from_numpy(POINTS + 1, SKELETON, score=0.9)
    return sio.Labels([sio.LabeledFrame(video, 2, [by_user, by_model]), sio.LabeledFrame(video, 3, [by_model])])


@pytest.mark.parametrize("kind", ["images", "video", "embedded"])
def test_users_instances_on_their_own_frames(tmp_path, kind):
    old = tmp_path / "old"
    old.mkdir()
    if kind == "video":
        write_video(old / "clip.mp4", FRAMES, 10)
    else:
        for number, frame in enumerate(FRAMES):
            Image.fromarray(frame).save(old / f"{number}.png")
    video = sio.load_video(str(old / "clip.mp4") if kind == "video" else sorted(map(str, old.iterdir())))
    sio.save_slp(labels_of(video), str(old / "labels.slp"), embed=kind == "embedded", verbose=False)
    moved = old.rename(tmp_path / "moved é")
    for picture in moved.glob("*.png") if kind == "embedded" else ():
        picture.unlink()

    data = read_data(moved / "labels.slp")
    assert (data.tasks, poses(data)) == (("pose",), [[[[11, 20.5, 2], [0, 0, 0], [30.5, 25.5, 2]]]])
    assert (data.skeleton.flip_order, data.skeleton.edges) == ([1, 0, 2], (("ear_a", "nose"),))
    assert np.abs(read_photo(data.images[0].path) - FRAMES[2].astype(int)).max() < 15
    assert data.notes == (f"{moved / 'labels.slp'}: predicted instances left out: 2",)


def test_a_missing_video_and_a_damaged_file_are_named(tmp_path):
    sio.save_slp(labels_of(sio.Video("D:/films/gone.mp4", open_backend=False)), str(tmp_path / "labels.slp"))
    with pytest.raises(UserError, match=r"gone\.mp4 is missing"):
        read_data(tmp_path)
    with pytest.raises(UserError, match="damaged"):
        read_data(files(tmp_path, **{"labels.slp": "text"}))
