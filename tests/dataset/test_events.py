import csv

import av
import numpy as np
import pytest

from synthgen.dataset.events import Triggers, write_event_tables
from synthgen.media.metadata import video_time
from synthgen.media.video import write_video


def events_of(*files):
    """Each is a name, a time and a duration. Photos have a serial number, as a trap's do."""
    triggers = Triggers()
    for name, time, duration_s in files:
        serial = {"camera_serial": "7"} if name.endswith(".jpg") else {}
        triggers.add(name, {"time": f"2024-05-01T{time}"} | serial, ["deer"], duration_s)
    return [[trigger.name for trigger in event] for event in triggers.events(60)]


def test_a_visit_in_photos_and_videos_is_one_event():
    visit = [("1.mp4", "06:00:00", 59.9), ("2.jpg", "06:00:01", 0), ("3.mp4", "06:01:50", 10)]
    assert events_of(*visit, ("4.jpg", "06:03:01", 0)) == [["1.mp4", "2.jpg", "3.mp4"], ["4.jpg"]]


def test_videos_that_one_camera_cannot_have_filmed_stay_apart():
    assert events_of(("1.mp4", "06:00:00", 20), ("2.mp4", "06:00:04", 20)) == [["1.mp4"], ["2.mp4"]]


@pytest.mark.parametrize(
    ("pictures", "rows"),
    [
        (["deer", "animal", ""], ["deer 1"]),
        (["deer", "deer animal"], ["animal 1", "deer 1"]),
        (["deer deer", "animal animal animal"], ["animal 1", "deer 2"]),
        (["deer", "fox", "animal"], ["deer 1", "fox 1"]),
        (["animal", ""], ["animal 1"]),
    ],
)
def test_an_animal_that_loses_its_name_in_one_picture_is_not_counted_again(tmp_path, pictures, rows):
    triggers = Triggers()
    for second, species in enumerate(pictures):
        triggers.add(f"{second}.jpg", {"time": f"2024-05-01T06:00:0{second}"}, species.split(), 0)
    write_event_tables(tmp_path, triggers.events(60))
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as file:
        assert [f"{row['species']} {row['count']}" for row in csv.DictReader(file)] == rows


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_a_video_has_the_time_that_it_states(tmp_path, suffix):
    write_video(tmp_path / "undated.mp4", [np.zeros((16, 16, 3), np.uint8)], 10)
    with av.open(tmp_path / "undated.mp4") as source, av.open(tmp_path / f"dated{suffix}", "w") as copy:
        copy.metadata["creation_time"] = "2024-05-01T06:30:00Z"
        packet = next(source.demux())
        packet.stream = copy.add_stream_from_template(source.streams.video[0])
        copy.mux(packet)
    assert video_time(tmp_path / "undated.mp4") is None
    assert video_time(tmp_path / f"dated{suffix}") == "2024-05-01T06:30:00"
