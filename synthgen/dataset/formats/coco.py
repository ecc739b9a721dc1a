"""COCO files, as pycocotools reads them and as Roboflow, CVAT, Label Studio and COCO Camera Traps write them."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from synthgen import __version__
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.spelling import normalise_name
from synthgen.dataset.formats.coco_parsing import coco_data, parse_coco
from synthgen.dataset.formats.coco_records import coco_annotations, coco_categories, coco_image_record
from synthgen.dataset.formats.coco_schema import GUESSED_BOXES, Json
from synthgen.dataset.formats.files import Disk, files_in, only_one, size_or_unknown, usual_folders
from synthgen.dataset.formats.marks import Mark, MarkedImage, with_poses_in_boxes
from synthgen.dataset.formats.parsing import holds, read_json
from synthgen.dataset.formats.writing import ExportSummary, class_names, save_image
from synthgen.dataset.labels import Category, LabelledData, LabelledImage
from synthgen.dataset.naming import split_named
from synthgen.dataset.store import compact_json

# Takes images and their annotations, each as an encoded JSON list.
AddToCoco = Callable[[bytes, bytes], None]

SOLE_FILES = ("annotations.json", "_annotations.coco.json")
PHOTO_LIST = "images.json"  # of `predict`, which has no labels
KINDS_OF_FILE = re.compile("^(instances|person_keypoints)_")  # two files of one subset hold the same animals
LOCAL_STORAGE = "/data/local-files/?d="  # Label Studio's address for a file on its disk


def is_coco(path: Path) -> bool:
    return bool(_label_files(path)) if path.is_dir() else path.suffix.lower() == ".json"


def read_coco(path: Path) -> LabelledData:
    files = _label_files(path) if path.is_dir() else [path]
    if len(files) > 1:
        return _read_together(files, path)
    content = read_json(files[0])
    return coco_data(files[0], *parse_coco(content, files[0], partial(_located, files[0])), content.get("info"))


def _label_files(folder: Path) -> list[Path]:
    if sole := files_in(folder, *SOLE_FILES):
        return sole[:1]
    nearby = [
        path
        for path in files_in(folder, "*.json", "*/*.json")
        if path.parent == folder or path.parent.name.lower() == "annotations" or split_named(path.parent.name)
    ]
    return [path for path in nearby if path.name != PHOTO_LIST and holds(path, b'"annotations"', b'"categories"')]


def _located(file: Path, images: list[LabelledImage]) -> list[LabelledImage]:
    if nameless := [image.id for image in images if not image.file_name]:
        raise UserError(f"{file}: the image with the id {nameless[0]} has no file_name.")
    names = [image.file_name for image in images]
    names = [unquote(name.removeprefix(LOCAL_STORAGE)) if name.startswith(LOCAL_STORAGE) else name for name in names]
    return [
        replace(image, path=path, size_px=image.size_px if min(image.size_px) > 0 else size_or_unknown(path))
        for image, path in zip(images, Disk().pictures(names, usual_folders(file), file), strict=True)
    ]


def _read_together(files: list[Path], folder: Path) -> LabelledData:
    """A file for each split, or CVAT's two for boxes and for poses."""
    subsets: dict[str, list[Path]] = defaultdict(list)
    for file in files:
        split = split_named(file.stem) or (file.parent != folder and split_named(file.parent.name))
        subsets[split or (KINDS_OF_FILE.sub("", file.stem) if KINDS_OF_FILE.match(file.stem) else "")].append(file)

    categories: dict[str, Category] = {}
    images: dict[Path, MarkedImage] = {}
    for subset, together in sorted(subsets.items(), key=lambda item: item[0] != "train"):
        if len({KINDS_OF_FILE.sub("", file.stem) for file in together}) > 1 or len(together) > 2:
            only_one(together, folder)
        earlier = set(images)
        for file in together:
            content = read_json(file)
            own_categories, marked = parse_coco(content, file, partial(_located, file))
            ids = {category.id: _join(category, categories, file) for category in own_categories}
            for image, marks in marked:
                marks = [replace(mark, category_id=ids[mark.category_id]) for mark in marks]
                if image.path not in images:
                    images[image.path] = replace(image, split=image.split or split_named(subset)), marks
                elif image.path not in earlier:
                    images[image.path] = images[image.path][0], _with_poses(images[image.path][1], marks)
    marked = list(images.values())
    if len({image.id for image, _ in marked}) < len(marked):
        marked = [(replace(image, id=number), marks) for number, (image, marks) in enumerate(marked, 1)]
    return coco_data(folder, list(categories.values()), marked, content.get("info"))


def _join(category: Category, known: dict[str, Category], file: Path) -> int | str:
    """Add a file's category to those of the other files, by name. Returns its id there."""
    name = normalise_name(category.name)
    if name not in known:
        taken = {other.id for other in known.values()}
        free_id = next(number for number in count(1) if number not in taken) if category.id in taken else category.id
        known[name] = replace(category, id=free_id)
    elif not known[name].skeleton.names:
        known[name] = replace(known[name], skeleton=category.skeleton)
    elif category.skeleton.names not in ((), known[name].skeleton.names):
        raise UserError(f"{file}: {category.name} has other keypoints here than in the files beside it.")
    return known[name].id


def _with_poses(boxes: list[Mark], poses: list[Mark]) -> list[Mark]:
    """A pose that repeats a box is that animal's. CVAT's have the hull of their points instead."""
    marks = [replace(mark, keypoints=None) for mark in boxes]
    by_box = {tuple(mark.box_xywh): mark for mark in marks if mark.box_xywh}
    for pose in poses:
        if twin := by_box.pop(tuple(pose.box_xywh or ()), None):
            twin.keypoints = pose.keypoints
        elif pose.keypoints is not None and (pose.keypoints[:, 2] > 0).any():
            marks.append(replace(pose, box_xywh=None))
    return with_poses_in_boxes(marks)


def write_coco(data: LabelledData, folder: Path, summary: ExportSummary) -> None:
    """With its images beside it, so that the folder can be moved."""
    names, annotation_ids = class_names(data), count(1)
    category_ids = {name: number for number, name in enumerate(names, 1)}
    info = {"assets": data.attributes.get("assets", [])} | (GUESSED_BOXES if data.geometry == "none" else {})
    with ExitStack() as files:
        add_to = {
            split: files.enter_context(
                coco_writer(folder / f"{split}.json", coco_categories(names, data.skeleton), info)
            )
            for split in data.attributes["splits"]
        }
        for image_id, image in enumerate(data.images, 1):
            file_name = f"images/{image.split}/{save_image(image, folder / 'images' / str(image.split))}"
            annotations = coco_annotations(image.animals, category_ids)
            for annotation, centre_px in zip(annotations, image.animals.centres_px.tolist(), strict=True):
                annotation |= {"id": next(annotation_ids), "image_id": image_id}
                annotation |= {"point": centre_px} if data.geometry == "point" else {}
            record = coco_image_record(replace(image, id=image_id, file_name=file_name))
            add_to[image.split](_encoded([record]), _encoded(annotations))
            summary.count(image, len(annotations))


def _encoded(records: list[Json]) -> bytes:
    try:
        return compact_json(records)
    except ValueError:  # a field that passes through holds NaN, which JSON lacks
        return compact_json(json.loads(json.dumps(records), parse_constant=lambda name: None))


@contextmanager
def coco_writer(path: Path, categories: list[Json], info: dict[str, Any]) -> Iterator[AddToCoco]:
    """Streamed, so that memory does not grow with the dataset."""
    head = {
        "info": {"description": "Written by synthgen", "version": __version__, **info},
        "licenses": [],
        "categories": categories,
    }
    # Images and annotations arrive together but are two lists. Images are the smaller, so they wait in a spare file.
    with (
        atomic_write(path) as unfinished,
        unfinished.open("wb") as file,
        tempfile.TemporaryFile(dir=path.parent) as waiting,
    ):
        file.write(compact_json(head)[:-1] + b',\n"annotations":[')
        start = file.tell()

        def add(images: bytes, annotations: bytes) -> None:
            _extend(waiting, 0, images)
            _extend(file, start, annotations)

        yield add
        file.write(b'],\n"images":[')
        waiting.seek(0)
        shutil.copyfileobj(waiting, file)
        file.write(b"]}\n")


def _extend(file: IO[bytes], list_start: int, encoded_list: bytes) -> None:
    if items := encoded_list[1:-1]:
        file.write(b",\n" + items if file.tell() > list_start else items)
