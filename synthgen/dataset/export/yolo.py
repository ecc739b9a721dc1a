"""Ultralytics' layouts for detection, segmentation and pose."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from pycocotools import mask as rle

from synthgen.dataset.export.outline import outline
from synthgen.dataset.export.source import Source, Tally, box_in_frame, points_in_frame
from synthgen.dataset.labelled import Row


def _box(animal: Row, image: Row) -> str:
    left, top, right, bottom = box_in_frame(animal["bbox"], image)
    width, height = image["width"], image["height"]
    centre = f"{(left + right) / 2 / width:.6f} {(top + bottom) / 2 / height:.6f}"
    return f"{centre} {(right - left) / width:.6f} {(bottom - top) / height:.6f}"


def _polygon(animal: Row, image: Row) -> str:
    corners = outline(animal["segmentation"]) / (image["width"], image["height"])
    return " ".join(f"{value:.6f}" for value in corners.ravel().tolist())


def _pose(animal: Row, image: Row) -> str:
    # One coordinate outside the frame would make Ultralytics drop the whole image.
    points = points_in_frame(animal["keypoints"], image) / (image["width"], image["height"], 1)
    return " ".join([_box(animal, image), *(f"{x:.6f} {y:.6f} {flag:.0f}" for x, y, flag in points.tolist())])


ROW_OF_TASK: dict[str, Callable[[Row, Row], str]] = {"detect": _box, "segment": _polygon, "pose": _pose}


def write_yolo(task: str, source: Source, folder: Path, tally: Tally) -> None:
    for split in source.splits:
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
    no_mask = {"no mask": lambda one: "segmentation" not in one or not rle.area(one["segmentation"])}
    for frame in source.frames:
        frame.save(folder / "images" / frame.split, frame.name)
        animals = tally.kept(frame, no_mask if task == "segment" else {})
        rows = [f"{one['category_id'] - 1} {ROW_OF_TASK[task](one, frame.record)}\n" for one in animals]
        (folder / "labels" / frame.split / f"{frame.name}.txt").write_text("".join(rows))
        tally.count(frame, len(rows))

    # With no `path`, Ultralytics starts from this file's folder, wherever that has been moved.
    description: dict[str, Any] = {split: f"images/{split}" for split in source.splits}
    description["names"] = dict(enumerate(source.categories))
    if task == "pose":
        skeleton = source.skeleton
        description |= {
            "kpt_shape": [len(skeleton.names), 3],
            "flip_idx": skeleton.flip_order,
            "kpt_oks_sigmas": list(skeleton.sigmas),
            "kpt_names": {number: list(skeleton.names) for number in description["names"]},
        }
    text = yaml.safe_dump(description, sort_keys=False, allow_unicode=True, default_flow_style=None)
    (folder / "data.yaml").write_text(text, encoding="utf-8")
    if not tally.images["val"]:
        tally.notes.append(
            "No frame is in the validation split, and Ultralytics needs one to train. Render more scenes."
        )
