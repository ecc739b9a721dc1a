"""A rendered dataset as labels, and the COCO files at its top."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from synthgen.core.errors import UserError
from synthgen.dataset.formats.coco import coco_writer
from synthgen.dataset.formats.coco_parsing import coco_image, coco_mark
from synthgen.dataset.formats.coco_records import coco_categories
from synthgen.dataset.formats.marks import labelled_data
from synthgen.dataset.labels import Category, LabelledData, LabelledImage, StreamedImages
from synthgen.dataset.store import ANNOTATIONS_FILE, HEADER_FILE, Dataset, compact_json, damaged_scene, scene_folder

# These would be most of the memory, and only an export uses them.
BULKY_FIELDS = ("keypoints_3d", "keypoints_cam", "joints", "self_occluded", "position_m", "body_bbox")


def is_rendered(path: Path) -> bool:
    if path.name == HEADER_FILE and path.is_file():
        return (path.parent / "scenes").is_dir()
    return (path / HEADER_FILE).is_file()


def read_rendered(path: Path) -> LabelledData:
    data = stream_rendered(path, without=BULKY_FIELDS)
    return data.with_images(data.images)


def stream_rendered(path: Path, without: Iterable[str] = ()) -> LabelledData:
    """One scene is in memory at a time."""
    dataset = Dataset.open(path if path.is_dir() else path.parent)
    header, scenes = dataset.header, dataset.finished_scenes()
    if header.config.get("image", {}).get("pixels") is False:
        raise UserError(f"{dataset.folder} has labels and no pictures. Render it again with --set image.pixels=true.")
    frame_count = sum(len(dataset.scene_outline(scene)["frames"]) for scene in scenes)
    if not frame_count:
        raise UserError(f"{dataset.folder} has no images yet. Run `synthgen render` first.")
    categories = tuple(Category(number, name, header.skeleton) for number, name in enumerate(header.categories, 1))

    def images_of(scene: int) -> Iterable[LabelledImage]:
        frames: list[Any] = dataset.scene_record(scene)["frames"]
        marked = []
        for frame in frames:
            annotations = frame.pop("annotations")
            marks = [coco_mark({key: fields[key] for key in fields if key not in without}) for fields in annotations]
            image = replace(coco_image(frame, dataset.folder), split=dataset.split_of(scene), group=f"{scene:06d}")
            marked.append((image, marks))
        return labelled_data(dataset.folder, categories, marked, rendered=True).images

    attributes = {"assets": header.assets, "splits": dataset.splits, "cameras": header.config.get("cameras", ())}
    images = StreamedImages(lambda: (image for scene in scenes for image in images_of(scene)), frame_count)
    return LabelledData(dataset.folder, categories, images, rendered=True, attributes=attributes)


def assemble(dataset: Dataset) -> None:
    """Write train.json, val.json and, if it has a share, test.json from the scenes that are finished."""
    categories = coco_categories(dataset.header.categories, dataset.header.skeleton)
    with dataset.locked():
        for split in dataset.splits:
            with coco_writer(dataset.folder / f"{split}.json", categories, {"assets": dataset.header.assets}) as add:
                for scene in dataset.finished_scenes(split):
                    frames = dataset.scene_outline(scene)["frames"]
                    path = dataset.folder / scene_folder(scene) / ANNOTATIONS_FILE
                    annotations = path.read_bytes() if path.is_file() else b""
                    if annotations != b"[]" and not annotations.endswith(b"}]"):
                        raise damaged_scene(path)
                    add(compact_json(frames), annotations)
