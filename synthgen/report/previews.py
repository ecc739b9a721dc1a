"""Short videos of a dataset's sequences, small enough to sit inside its page."""

import base64
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Pixels
from synthgen.core.records import FrameRecord
from synthgen.dataset.store import Dataset, frame_rate_of
from synthgen.media.photos import UnreadablePhoto, read_photo
from synthgen.media.video import write_video
from synthgen.report.overlay import draw_view, drawable
from synthgen.report.page import Picture

SHOWN_SEQUENCES, SHOWN_FRAMES = 2, 100
SIDE_PX = 640, 1200  # the least and the most
MAX_BYTES = 1_500_000  # of one video


def previews(dataset: Dataset, frames: Sequence[FrameRecord]) -> list[Picture]:
    """The starts of the first sequences among `frames`, which are in order of scene and view."""
    cameras = dataset.header.config["cameras"]
    filmed = (
        frame
        for frame in frames
        if frame_rate_of(frame, cameras) and "file_name" in frame and not frame.get("ring_camera")
    )
    sequences = (list(islice(group, SHOWN_FRAMES)) for _, group in groupby(filmed, lambda frame: frame["scene"]))
    videos = (_preview(dataset, sequence) for sequence in sequences if len(sequence) > 1)
    return list(islice(filter(None, videos), SHOWN_SEQUENCES))


def _preview(dataset: Dataset, sequence: Sequence[FrameRecord]) -> Picture | None:
    if not all((dataset.folder / frame["file_name"]).is_file() for frame in sequence):
        return None
    first = sequence[0]
    fps = frame_rate_of(first, dataset.header.config["cameras"])
    assert fps is not None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "preview.mp4"
        # The encoder may run ahead of its rate by one second's worth.
        write_video(path, _drawn(dataset, sequence), fps, int(8 * MAX_BYTES / (len(sequence) / fps + 1)))
        uri = f"data:video/mp4;base64,{base64.b64encode(path.read_bytes()).decode()}"
    animals = {animal["track_id"] for frame in sequence for animal in frame["annotations"]}
    return Picture(uri, f"scene {first['scene']}, {len(sequence)} frames at {fps:g} a second, animals: {len(animals)}")


def _drawn(dataset: Dataset, sequence: Sequence[FrameRecord]) -> Iterator[Pixels]:
    for frame in sequence:
        try:
            image = read_photo(dataset.folder / frame["file_name"])
        except UnreadablePhoto:
            image = np.zeros((frame["height"], frame["width"], 3), np.uint8)
        animals = drawable(frame["annotations"])
        side_px = int(np.clip(max(image.shape), *SIDE_PX))
        yield draw_view(
            image,
            animals,
            dataset.header.skeleton,
            side_px,
            captions=animals.track_ids.astype(str).tolist(),
            is_truth=True,
        )
