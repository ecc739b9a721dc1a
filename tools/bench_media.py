"""CPU time to read a photo and a video, beside the usual other ways: python tools/bench_media.py PHOTO VIDEO."""

import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from synthgen.media.photos import read_photo
from synthgen.media.video import Video


def opencv_frames(path: Path) -> None:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    while (read := capture.read())[0]:
        cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)


def best_cpu_s(work: Callable[[], object]) -> float:
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return min(times_s)


if __name__ == "__main__":
    photo, video = map(Path, sys.argv[1:])
    ways = {
        "photo, synthgen": lambda: read_photo(photo),
        "photo, Pillow": lambda: np.array(Image.open(photo).convert("RGB")),
        "video, synthgen": lambda: deque(Video.open(video).frames(), maxlen=0),
        "video, OpenCV": lambda: opencv_frames(video),
    }
    for name, work in ways.items():
        print(f"{name}: {best_cpu_s(work):.3f} s")
