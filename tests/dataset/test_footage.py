import numpy as np
import pytest
from PIL import Image

from synthgen.core.errors import UserError
from synthgen.dataset.footage import open_footage
from synthgen.media.video import write_video


def save_frames(folder, names):
    folder.mkdir(exist_ok=True)
    for shade, name in enumerate(names):
        Image.fromarray(np.full((6, 8), shade, np.uint8)).save(folder / name)


def test_frames_come_in_counting_order(tmp_path):
    save_frames(tmp_path, ["Vol é 1.png", "vol é 2.PNG", "vol é 9.png", "vol é 10.png", "vol é 100.png"])
    (tmp_path / "._vol é 1.png").write_text("macOS")
    assert [frame.pixels[0, 0, 0] for frame in open_footage(tmp_path, 10).frames()] == [0, 1, 2, 3, 4]

    footage = open_footage(tmp_path, 10, every=2)
    assert [frame.pixels[0, 0, 0] for frame in footage.frames()] == [0, 2, 4]
    assert (footage.frame_count, footage.size_px) == (3, (8, 6))
    assert [(frame.index, frame.time_s) for frame in footage.frames(start=1)] == [(2, 0.2), (4, 0.4)]


def test_a_damaged_frame_is_named_and_leaves_a_gap(tmp_path):
    save_frames(tmp_path, ["1.png", "2.png", "3.png"])
    (tmp_path / "1.png").write_bytes(b"")
    losses = []
    assert [frame.index for frame in open_footage(str(tmp_path), 10).frames(on_loss=losses.append)] == [1, 2]
    assert losses == [f"{tmp_path / '1.png'}: this is damaged, or is not a photo."]


def test_a_given_rate_replaces_a_videos_own_times(tmp_path):
    write_video(tmp_path / "a.mp4", np.zeros((3, 16, 16, 3), np.uint8), 10)
    assert [frame.time_s for frame in open_footage(tmp_path / "a.mp4").frames()] == [0, 0.1, 0.2]
    assert [frame.time_s for frame in open_footage(tmp_path / "a.mp4", 2, every=2).frames()] == [0, 1]


def test_a_mot_sequence_saved_on_windows_states_its_rate(tmp_path):
    save_frames(tmp_path / "img1", ["000001.png", "000002.png"])
    (tmp_path / "seqinfo.ini").write_bytes(
        b"\xef\xbb\xbf[Sequence]\r\nname=50%\r\nimDir='img1'\r\nframerate='12.5'\r\n"
    )
    assert (open_footage(tmp_path).frames_per_s, open_footage(tmp_path, 5).frames_per_s) == (12.5, 5)
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=5\nimDir=frames\n")
    with pytest.raises(UserError, match="imDir is 'frames', and there is no such folder"):
        open_footage(tmp_path)
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=fast\n")
    with pytest.raises(UserError, match="frameRate above 0"):
        open_footage(tmp_path)


def test_what_is_not_footage_is_refused_with_its_cause(tmp_path):
    def refused(path, cause, fps=10):
        with pytest.raises(UserError, match=cause):
            open_footage(path, fps)

    refused(tmp_path / "absent.mp4", "no such file")
    (tmp_path / "a.MP4").write_text("not a video")
    refused(tmp_path / "a.MP4", "damaged")
    refused(tmp_path, "one video at a time")
    save_frames(tmp_path, ["1.png"])
    refused(tmp_path / "1.png", "one photo")
    refused(tmp_path, "Add --fps", None)
    refused(tmp_path, "above 0", float("nan"))
    Image.new("L", (3, 3)).save(tmp_path / "2.png")
    refused(tmp_path, r"2\.png is 3 x 3 pixels")
    (tmp_path / "1.dng").touch()
    (tmp_path / "3.dng").touch()
    refused(tmp_path, r"3\.dng: raw camera files")
    (tmp_path / "dataset.json").write_text("{}")
    refused(tmp_path, "export --format mot")
