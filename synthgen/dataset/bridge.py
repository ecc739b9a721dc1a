"""Between `Labelled` and `LabelledData`, until nothing takes the former."""

import numpy as np

from synthgen.core.detections import Detections
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.labels import Category, LabelledData, LabelledImage, joint_skeleton

IMAGE_KEYS = ("id", "file_name", "width", "height", "split", "group")
ANIMAL_KEYS = ("id", "image_id", "category_id", "bbox", "keypoints", "num_keypoints", "iscrowd", "viewpoint")


def typed(data: Labelled) -> LabelledData:
    categories = {one["id"]: Category(one["id"], one["name"], data.skeleton_of(one)) for one in data.categories}
    skeleton = joint_skeleton(categories.values())
    columns = {key: [skeleton.index(name) for name in one.skeleton.names] for key, one in categories.items()}

    def image_of(image: Row) -> LabelledImage:
        rows = data.by_image[image["id"]]
        keypoints = np.zeros((len(rows), len(skeleton.names), 3))
        for points, row in zip(keypoints, rows, strict=True):
            if row.get("keypoints"):
                points[columns[row["category_id"]]] = np.reshape(row["keypoints"], (-1, 3))
        animals = Detections.of(
            [row["bbox"] for row in rows],
            species=[categories[row["category_id"]].name for row in rows],
            keypoints=keypoints,
            viewpoints=[row.get("viewpoint", "") for row in rows],
            azimuths_deg=[row.get("azimuth_deg", np.nan) for row in rows],
            track_ids=[row.get("track_id", 0) if data.rendered else 0 for row in rows],
            is_crowd=[row["iscrowd"] for row in rows],
            masks=[row.get("segmentation") if data.rendered else None for row in rows],
            attributes=[{key: value for key, value in row.items() if key not in ANIMAL_KEYS} for row in rows],
        )
        group = str(image["group"]) if "group" in image else None
        attributes = {key: value for key, value in image.items() if key not in IMAGE_KEYS}
        size_px = image["width"], image["height"]
        facts = image["id"], image["file_name"], data.path_of(image), size_px, animals, image.get("split"), group
        return LabelledImage(*facts, attributes=attributes)

    images = [image_of(image) for image in data.images]
    return LabelledData(
        data.source, tuple(categories.values()), images, "box" if data.has_boxes else "none", data.rendered, data.names
    )
