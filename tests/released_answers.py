"""What the runs and results in `released/N` answer. Weights are too large to keep, so they are drawn from a seed.

`answers.json` is written by the release itself, with:

    cd CHECKOUT_OF_THE_RELEASE && python - PATH/TO/tests/released/N < PATH/TO/tests/released_answers.py
"""

import csv
import hashlib
import json
import shutil
import sys
import tempfile
import zlib
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

import synthgen

BOXES = [[10, 10, 60, 40], [30.5, 0, 65.5, 64]]
PICTURE = "dataset/scenes/000001/0000.jpg"


def drawn(name, shape):
    """Of a size at which a network neither fades nor saturates."""
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)  # its stream never changes
    if name.endswith(("pixel_mean", "pixel_std")):
        return 90 + 10 * values
    if name.endswith("owners"):
        return np.arange(shape[0]) % 3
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
    card = json.loads((folder / "card.json").read_bytes())
    if card["format_version"] > 1:  # it vouches for the weights
        for task in tasks:
            content = (folder / f"{task}.safetensors").read_bytes()
            card["models"][task]["weights_sha256"] = hashlib.sha256(content).hexdigest()
        (folder / "card.json").write_text(json.dumps(card))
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
    is_first_release = synthgen.__version__ == "0.1.0"
    module = import_module("synthgen.models.lifter" if is_first_release else "synthgen.models.lifting.lifter")
    points_px = np.random.RandomState(0).uniform(0, (90, 60, 1), (20, 27, 3))
    model = module.Lifter.of(with_weights(released / "run", "lifter"))
    return model.lift(points_px).joints_cam[::10].round(4).tolist()


@torch.no_grad()
def sampled(decode, shape, scale=1):
    """A few values of each output, for an input that is drawn too."""
    outputs = decode(torch.tensor(scale * np.random.RandomState(0).uniform(0, 1, shape), dtype=torch.float32))
    return [output.flatten()[:: -(-output.numel() // 7)].double().round(decimals=4).tolist() for output in outputs]


def head(task):
    """Without the shared backbone, whose 8 bits round differently from one CPU to another."""

    def answer(released):
        network = with_weights(released / "run", task).network(task)
        shape = 1, 18, 18, network.backbone.channels
        return sampled(lambda features: network.decode(network.backbone.standardised(features)), shape)

    return answer


def scout(released):
    return sampled(with_weights(released / "run", "detector").network("detector").scout.decode, (1, 64, 64, 3), 255)


def behaviour(released):
    return sampled(with_weights(released / "run", "behaviour").network("behaviour").decode, (1, 20, 142))


def card(released):
    run = synthgen.Run(released / "run")
    return [list(run.models), run.threshold, list(run.result_categories), list(run.skeleton.names)]


def rows(path, *columns):
    with path.open(encoding="utf-8-sig") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


def predicted(released):
    """Its store holds a review, and `review.json` is a later one as the page saved it."""
    folder, answers = released / "predicted", []
    for review in (None, released / "review.json"):
        synthgen.recount(folder, review=review)
        answers.append([row for row in rows(folder / "counts.csv", "image", "species", "count") if row[2] != "0"])
    results = json.loads((folder / "predictions.json").read_bytes())
    posed = next(result for result in results if any(result["keypoints"]))
    return [*answers, rows(folder / "events.csv", "species", "count", "start", "files"), posed]


def surveyed(released):
    """Not its individuals, which a later release may join better."""
    found = synthgen.recount(released / "surveyed")
    return [found.photos, found.registered_photos, found.sightings]


def tracked(released):
    synthgen.recount(released / "tracked")
    return rows(released / "tracked/individuals.csv", "species", "first_frame", "last_frame")


KINDS = {
    "1": {
        "vit": detector,
        "survey": lambda released: detector(released, "survey"),
        "yolo11n": lambda released: detector(released, "yolo11n"),
        "crops": crops,
        "five_labels": five_labels,
        "lifter": lifter,
    },
    "2": {
        **{task: head(task) for task in ("detector", "pose", "viewpoint", "mask")},
        **{answer.__name__: answer for answer in (scout, behaviour, lifter, card, predicted, surveyed, tracked)},
    },
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(sys.argv[1], Path(folder) / "released")
        lines = [
            f"{json.dumps(kind)}: {json.dumps(answer(copy))}" for kind, answer in KINDS[Path(sys.argv[1]).name].items()
        ]
    (Path(sys.argv[1]) / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
