"""COCO files, streamed so that memory does not grow with the dataset."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from synthgen import __version__
from synthgen.core.files import atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.store import ANNOTATIONS_FILE, Dataset, compact_json, damaged_scene, scene_folder

# Takes images and their annotations, each as an encoded JSON list.
AddToCoco = Callable[[bytes, bytes], None]


def coco_categories(names: Sequence[str], skeleton: Skeleton) -> list[dict[str, Any]]:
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


@contextmanager
def coco_writer(path: Path, categories: list[dict[str, Any]], assets: list[dict[str, Any]]) -> Iterator[AddToCoco]:
    head = {
        "info": {"description": "Written by synthgen", "version": __version__, "assets": assets},
        "licenses": [],
        "categories": categories,
    }
    # Images and annotations arrive together but are two lists. Images are the smaller, so they wait in a spare file.
    with atomic_write(path) as partial, partial.open("wb") as file, tempfile.TemporaryFile(dir=path.parent) as waiting:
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


def assemble(dataset: Dataset) -> None:
    """Write train.json, val.json and, if it has a share, test.json from the scenes that are finished."""
    categories = coco_categories(dataset.header.categories, dataset.header.skeleton)
    with dataset.locked():
        for split in dataset.splits:
            with coco_writer(dataset.folder / f"{split}.json", categories, dataset.header.assets) as add:
                for scene in dataset.finished_scenes(split):
                    frames = dataset.scene_outline(scene)["frames"]
                    path = dataset.folder / scene_folder(scene) / ANNOTATIONS_FILE
                    annotations = path.read_bytes() if path.is_file() else b""
                    if annotations != b"[]" and not annotations.endswith(b"}]"):
                        raise damaged_scene(path)
                    add(compact_json(frames), annotations)
