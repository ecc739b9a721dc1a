"""Crops of single animals, as a folder per viewpoint and as tables of `image_path,pose`."""

import csv
import math
from contextlib import ExitStack
from pathlib import Path

from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.export.source import Source, Tally, box_in_frame, save_jpeg

MARGIN_SHARE = 0.1
MIN_SIDE_PX = 30
MIN_VISIBLE_FRACTION = 0.3

TOO_POOR = {
    "no viewpoint": lambda one: one.get("viewpoint") not in VIEWPOINTS,
    f"under {MIN_SIDE_PX} px": lambda one: max(one["bbox"][2:]) < MIN_SIDE_PX,
    f"under {MIN_VISIBLE_FRACTION:.0%} visible": lambda one: one.get("visible_fraction", 1) < MIN_VISIBLE_FRACTION,
}


def write_viewpoints(source: Source, folder: Path, tally: Tally) -> None:
    with ExitStack() as files:
        tables = {
            name: csv.writer(files.enter_context((folder / f"{name}.csv").open("w", newline="", encoding="utf-8")))
            for name in ("labels", *source.splits)
        }
        for table in tables.values():
            table.writerow(["image_path", "pose"])
        for frame in source.frames:
            if not (animals := tally.kept(frame, TOO_POOR)):
                continue
            pixels = frame.pixels()
            for number, animal in enumerate(animals, 1):
                x, y, width, height = animal["bbox"]
                margin = MARGIN_SHARE * max(width, height)
                widened = [x - margin, y - margin, width + 2 * margin, height + 2 * margin]
                left, top, right, bottom = box_in_frame(widened, frame.record)
                name = f"{animal['viewpoint']}/{frame.name}_{number:03d}.jpg"
                (folder / name).parent.mkdir(exist_ok=True)
                save_jpeg(folder / name, pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)])
                for table_name in ("labels", frame.split):
                    tables[table_name].writerow([name, animal["viewpoint"]])
            tally.count(frame, len(animals), images=len(animals))
