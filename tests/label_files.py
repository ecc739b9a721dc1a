"""Small photos and label files, as the readers' tests need them."""

import json

from PIL import Image


def photo(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path)
    return path


def files(folder, *photos, **named):
    """Writes the photos, and each text or JSON value under its name. Returns the folder."""
    for name in photos:
        photo(folder / name)
    for name, content in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return folder


def coco(*annotations, **changes):
    """Annotations are of image 7, `a.jpg`, and category 3, unless they say otherwise."""
    return {
        "images": [{"id": 7, "file_name": "a.jpg"}],
        "annotations": [{"image_id": 7, "category_id": 3} | annotation for annotation in annotations],
        "categories": [{"id": 3, "name": "Zebra", "keypoints": ["Nose", "Left Eye"]}],
    } | changes


def boxes(data):
    return [image.animals.boxes_xywh.tolist() for image in data.images]


def poses(data):
    return [image.animals.keypoints.tolist() for image in data.images]


def species(data):
    return [image.animals.species.tolist() for image in data.images]
