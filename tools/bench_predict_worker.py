"""One contender of bench_predict.py, in a process of its own. It prints the CPU-seconds for each picture or crop.

It runs against the release too, so it uses only what the released docs name.
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

TILE_PX, STEP_PX = 640, 512
YOLO_SCORE, YOLO_OVERLAP = 0.25, 0.5
CROPS = 8


def photos_in(path: Path) -> list[Path]:
    return sorted(path.glob("*.jpg")) if path.is_dir() else [path]


def frames_in(path: Path) -> Iterator[Any]:
    if path.suffix.lower() != ".mp4":
        yield from (cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB) for photo in photos_in(path))
        return
    video = cv2.VideoCapture(str(path))
    while (frame := video.read()[1]) is not None:
        yield frame


def yolo_network() -> Any:
    from synthgen.models.networks.detectors.yolo import DetectionModel

    return DetectionModel("yolo11n.yaml", nc=1, verbose=False).eval().fuse(verbose=False).requires_grad_(False)


def yolo_in_torch(model: Path) -> Callable[[Any], Any]:
    import torch

    network = yolo_network()
    return lambda tile: network(torch.from_numpy(tile))[0].numpy()


def yolo_in_onnxruntime(model: Path) -> Callable[[Any], Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda tile: session.run(None, {"tile": tile})[0]


def export_yolo(model: Path) -> None:
    import torch

    torch.onnx.export(yolo_network(), (torch.zeros(1, 3, TILE_PX, TILE_PX),), model, input_names=["tile"])


def tiled(frame: Any, network: Callable[[Any], Any]) -> Any:
    """The boxes of a frame, from tiles that overlap by a fifth."""
    found = []
    starts = ([*range(0, side - TILE_PX, STEP_PX), max(side - TILE_PX, 0)] for side in frame.shape[:2])
    for top, left in product(*starts):
        part, tile = frame[top : top + TILE_PX, left : left + TILE_PX], np.zeros((TILE_PX, TILE_PX, 3), np.uint8)
        tile[: part.shape[0], : part.shape[1]] = part
        rows = network(cv2.dnn.blobFromImage(tile, 1 / 255))[0].T
        found.append(rows[rows[:, 4] >= YOLO_SCORE] + [left, top, 0, 0, 0])
    rows = np.concatenate(found)
    return rows[list(cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, 4].tolist(), YOLO_SCORE, YOLO_OVERLAP))]


def contender(job: str, model: Path, path: Path) -> tuple[Callable[[Any], object], Callable[[], int]]:
    """What loads everything, given a small picture, and the work, which returns how many things it did."""
    if job.startswith("yolo"):
        network = {"yolo-torch": yolo_in_torch, "yolo-onnx": yolo_in_onnxruntime}[job](model)
        return lambda picture: tiled(picture, network), lambda: len(
            [tiled(frame, network) for frame in frames_in(path)]
        )
    from synthgen import Run

    run = Run(model)
    if job == "crops":
        frames = list(frames_in(path))
        return lambda picture: run.predict(picture, [[0, 0, 50, 50]]), lambda: sum(
            len(run.predict(frame, [[0, 0, *frame.shape[1::-1]]] * CROPS)) for frame in frames
        )
    detector = run.only("detector")
    if job == "track":
        from synthgen.dataset.footage import open_footage
        from synthgen.models.tracking import track_animals

        return detector.predict, lambda: len(track_animals(detector, open_footage(path)))
    return detector.predict, lambda: len([detector.predict(photo) for photo in photos_in(path)])


def main(job: str, model: str, path: str, *flags: str) -> None:
    if job == "export-yolo":
        export_yolo(Path(model))
        return
    warm_up, work = contender(job, Path(model), Path(path))
    if "--warm" in flags:
        warm_up(np.zeros((64, 256, 3), np.uint8))
    started = time.process_time()
    count = work()
    print((time.process_time() - started) / count)


if __name__ == "__main__":
    main(*sys.argv[1:])
