"""What the runs in `released/N` answer. Their weights are too large to keep, so they are drawn from a seed.

`answers.json` is written by the release itself, with:

    cd CHECKOUT_OF_THE_RELEASE && python - PATH/TO/tests/released/N < PATH/TO/tests/released_answers.py
"""

import json
import shutil
import sys
import tempfile
import zlib
from importlib import import_module
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

import synthgen

BOXES = [[10, 10, 60, 40], [30.5, 0, 65.5, 64]]
PICTURE = "dataset/scenes/000001/0000.jpg"


def drawn(name, shape):
    """Of a size at which a network neither fades nor saturates."""
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)  # its stream never changes
    if name.endswith(("pixel_mean", "pixel_std")):
        return 90 + 10 * values
    if len(shape) > 1:
        gain = 1.5 if name.startswith("net.") else 1  # Ultralytics' networks are deep, and have few shortcuts
        return gain * values * np.sqrt(3 / np.prod(shape[1:]))
    return 1 + 0.2 * values if name.endswith(("weight", "std", "var")) else 0.2 * values


def with_weights(folder, *tasks):
    shapes = json.loads((folder / "shapes.json").read_bytes())
    for file in (f"{task}.safetensors" for task in tasks):
        save_file(
            {name: np.array(drawn(name, shape), np.float32) for name, shape in shapes[file].items()}, folder / file
        )
    return synthgen.Run(folder)


def detector(released, name="run"):
    run = with_weights(released / name, "detector").only("detector")
    found = run.predict(released / PICTURE, min_score=0)
    return {"best": found[:3], "heat": run.heat_map(released / PICTURE)[8::16, 8::16].astype(float).round(4).tolist()}


def crops(released):
    return with_weights(released / "run", "pose", "viewpoint").predict(released / PICTURE, BOXES)


def five_labels(released):
    run = with_weights(released / "five_labels", "viewpoint")
    (view,) = synthgen.ViewpointClassifier(run)([released / PICTURE])
    return {"name": view.name, "confidence": view.confidence, "animals": run.predict(released / PICTURE, BOXES)}


def lifter(released):
    module = import_module("synthgen.models.lifter" if __name__ == "__main__" else "synthgen.models.lifting.lifter")
    points_px = np.random.RandomState(0).uniform(0, (90, 60, 1), (20, 27, 3))
    model = module.Lifter.of(with_weights(released / "run", "lifter"))
    return model.lift(points_px).joints_cam[::10].round(4).tolist()


KINDS = {
    "vit": detector,
    "survey": lambda released: detector(released, "survey"),
    "yolo11n": lambda released: detector(released, "yolo11n"),
    "crops": crops,
    "five_labels": five_labels,
    "lifter": lifter,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(sys.argv[1], Path(folder) / "released")
        lines = [f"{json.dumps(kind)}: {json.dumps(answer(copy))}" for kind, answer in KINDS.items()]
    (Path(sys.argv[1]) / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
