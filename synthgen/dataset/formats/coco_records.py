"""Our labels, as the images, categories and annotations of a COCO file."""

from collections.abc import Mapping, Sequence

import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.formats.coco_schema import GROUP_KEYS, Json
from synthgen.dataset.labels import LabelledImage
from synthgen.dataset.store import FILE_KEYS

# As a rendered dataset has them. Any others follow.
ANNOTATION_ORDER = (
    *("id", "image_id", "category_id", "track_id", "iscrowd", "bbox", "area", "segmentation", "body_bbox"),
    *("visible_fraction", "keypoints", "num_keypoints", "keypoints_3d", "self_occluded", "viewpoint", "azimuth_deg"),
)


def coco_image_record(image: LabelledImage) -> Json:
    # A render's mask, depth and normal files stay with its dataset.
    further = {key: value for key, value in image.attributes.items() if key not in FILE_KEYS}
    record = {"id": image.id, "width": image.size_px[0], "height": image.size_px[1], **further}
    record["file_name"] = image.file_name
    if image.group is not None and not further.keys() & set(GROUP_KEYS):
        record["group"] = image.group
    return record | ({"has_unmarked_animals": True} if image.has_unmarked_animals else {})


def coco_categories(names: Sequence[str], skeleton: Skeleton) -> list[Json]:
    """Numbered from 1."""
    return [
        {
            "id": number,
            "name": name,
            "supercategory": "animal",
            "keypoints": list(skeleton.names),
            "skeleton": [[a + 1, b + 1] for a, b in skeleton.edge_indices],
            "sigmas": list(skeleton.sigmas),
            "flip_pairs": [list(pair) for pair in skeleton.flip_pairs],
        }
        for number, name in enumerate(names, 1)
    ]


def coco_annotations(animals: Detections, category_ids: Mapping[str, int | str]) -> list[Json]:
    """Labels, with all of their keypoints. The caller fills in `id` and `image_id`."""
    annotations = []
    all_flags = np.ceil(animals.keypoints[..., 2]).astype(int).tolist()
    for row, (box, flags) in enumerate(zip(animals.boxes_xywh.tolist(), all_flags, strict=True)):
        keypoints = animals.keypoints[row].ravel().tolist()
        keypoints[2::3] = flags
        fields: Json = {"id": None, "image_id": None, "category_id": category_ids[animals.species[row]]}
        fields |= {
            "iscrowd": int(animals.is_crowd[row]),
            "bbox": [int(side) if side.is_integer() else side for side in box],
            "area": box[2] * box[3],
            "keypoints": keypoints,
            "num_keypoints": len(flags) - flags.count(0),
        }
        optional = {
            "track_id": int(animals.track_ids[row]),
            "segmentation": animals.masks[row],
            "viewpoint": str(animals.viewpoints[row]),
        }
        fields |= {key: value for key, value in optional.items() if value} | (animals.attributes[row] or {})
        if not np.isnan(animals.azimuths_deg[row]):
            fields["azimuth_deg"] = float(animals.azimuths_deg[row])
        annotations.append({key: fields[key] for key in ANNOTATION_ORDER if key in fields} | fields)
    return annotations
