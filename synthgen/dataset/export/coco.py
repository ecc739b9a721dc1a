"""COCO with its images beside it, so that the folder can be moved."""

from contextlib import ExitStack
from itertools import count
from pathlib import Path

from synthgen.dataset.coco import coco_categories, coco_writer
from synthgen.dataset.export.source import Source, Tally
from synthgen.dataset.store import compact_json


def write_coco(source: Source, folder: Path, tally: Tally) -> None:
    categories, annotation_ids = coco_categories(source.categories, source.skeleton), count(1)
    with ExitStack() as files:
        add_to = {
            split: files.enter_context(coco_writer(folder / f"{split}.json", categories, source.assets))
            for split in source.splits
        }
        for image_id, frame in enumerate(source.frames, 1):
            name = frame.save(folder / "images" / frame.split, frame.name)
            # Mask, depth and normal files stay with the dataset.
            image = {key: value for key, value in frame.record.items() if not key.endswith("_file")}
            image |= {"id": image_id, "file_name": f"images/{frame.split}/{name}"}
            annotations = [one | {"id": next(annotation_ids), "image_id": image_id} for one in frame.annotations]
            add_to[frame.split](compact_json([image]), compact_json(annotations))
            tally.count(frame, len(annotations))
