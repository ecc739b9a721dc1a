"""Predictions as a starting point for labelling, in the two COCO layouts that CVAT imports."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from synthgen.core.skeleton import Skeleton
from synthgen.dataset.coco import coco_categories
from synthgen.dataset.export.source import Frame, points_in_frame
from synthgen.dataset.labelled import Row

ARCHIVE = "cvat.zip"
INFO = {"description": "Model-labelled by synthgen, to be corrected"}
MIN_VISIBLE_CONFIDENCE = 0.2


def write_cvat(frames: Sequence[Frame], species: Sequence[str], skeleton: Skeleton | None, folder: Path) -> list[str]:
    """A frame's annotations are a run's predictions. Returns the names that the images were given."""
    images: list[Row] = []
    boxes: list[Row] = []
    poses: list[Row] = []
    for image_id, frame in enumerate(frames, 1):
        images.append(frame.record | {"id": image_id, "file_name": frame.save(folder / "images/default", frame.name)})
        for one in frame.annotations:
            box: Row = {"id": len(boxes) + 1, "image_id": image_id, "category_id": species.index(one["category"]) + 1}
            # With no segmentation, CVAT makes a rectangle.
            box |= {"bbox": one["bbox"], "area": one["bbox"][2] * one["bbox"][3], "iscrowd": 0, "segmentation": []}
            boxes.append(box)
            if "keypoints" in one:
                poses.append(box | _pose(one["keypoints"], frame.record))

    files = {"instances": (boxes, [{"id": number, "name": name} for number, name in enumerate(species, 1)])}
    if skeleton:
        files["person_keypoints"] = poses, coco_categories(species, skeleton)
    (folder / "annotations").mkdir()
    for kind, (annotations, categories) in files.items():
        # CVAT would look for a label that is named after the supercategory.
        categories = [one | {"supercategory": ""} for one in categories]
        coco = {"info": INFO, "licenses": [], "categories": categories, "images": images, "annotations": annotations}
        (folder / "annotations" / f"{kind}_default.json").write_text(json.dumps(coco))
    with zipfile.ZipFile(folder / ARCHIVE, "w") as archive:
        for path in (*folder.glob("annotations/*"), *folder.glob("images/*/*")):
            archive.write(path, path.relative_to(folder))
    return [image["file_name"] for image in images]


def _pose(predicted: list[float], image: Row) -> Row:
    """A doubtful point is marked hidden and not dropped, so that there is something to drag into place."""
    points = points_in_frame(predicted, image).tolist()
    flagged = [(x, y, 2 if sure >= MIN_VISIBLE_CONFIDENCE else int(sure > 0)) for x, y, sure in points]
    return {
        "keypoints": [value for point in flagged for value in point],
        "num_keypoints": sum(flag > 0 for *_, flag in flagged),
    }
