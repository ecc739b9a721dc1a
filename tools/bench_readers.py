"""CPU time of reading each format, at two numbers of animals. A ratio near theirs shows that a reader is linear.

python tools/bench_readers.py SCRATCH_FOLDER [--animals N]...
"""

import json
import tempfile
import time
from pathlib import Path

import click
from PIL import Image

from synthgen.dataset.formats import read_data

HERD = range(100)  # each animal's left edge


def coco(stems):
    images = [{"id": stem, "file_name": f"img1/{stem}.jpg", "width": 200, "height": 100} for stem in stems]
    animals = [{"image_id": stem, "category_id": 1, "bbox": [x, 9, 20, 30]} for stem in stems for x in HERD]
    labels = {"images": images, "annotations": animals, "categories": [{"id": 1, "name": "yak"}]}
    return {"annotations.json": json.dumps(labels)}


def yolo(stems):
    rows = "".join(f"0 {x / 200} 0.5 0.1 0.3\n" for x in HERD)
    return {"data.yaml": "{train: img1, names: [yak]}"} | {f"img1/{stem}.txt": rows for stem in stems}


def cvat(stems):
    boxes = "".join(f'<box label="yak" xtl="{x}" ytl="9" xbr="{x + 20}" ybr="39"/>' for x in HERD)
    images = "".join(f'<image name="img1/{stem}.jpg" width="200" height="100">{boxes}</image>' for stem in stems)
    return {"annotations.xml": f"<annotations>{images}</annotations>"}


def voc(stems):
    edges = (f"<xmin>{x}</xmin><ymin>9</ymin><xmax>{x + 20}</xmax><ymax>39</ymax>" for x in HERD)
    objects = "".join(f"<object><name>yak</name><bndbox>{box}</bndbox></object>" for box in edges)
    return {f"img1/{stem}.xml": f"<annotation>{objects}</annotation>" for stem in stems}


def labelme(stems):
    shapes = [{"label": "yak", "shape_type": "rectangle", "points": [[x, 9], [x + 20, 39]]} for x in HERD]
    return {f"img1/{stem}.json": json.dumps({"imagePath": f"{stem}.jpg", "shapes": shapes}) for stem in stems}


def points(stems):
    return {"img1.csv": "images,x,y\n" + "".join(f"{stem}.jpg,{x},9\n" for stem in stems for x in HERD)}


def mot(stems):
    return {"gt/gt.txt": "".join(f"{stem},{x},{x},9,20,30,1,1,1\n" for stem in stems for x in HERD)}


def dlc(stems):
    header = {"individuals": "{0},{0}", "bodyparts": "nose,nose", "coords": "x,y"}
    rows = [*header.items(), *((f"{stem}.jpg", "{0},9") for stem in stems)]
    return {"img1/CollectedData_me.csv": "\n".join(",".join([name, *map(cells.format, HERD)]) for name, cells in rows)}


def seconds_to_read(make_files, animals, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder, stems = Path(name), [f"{number + 1:06d}" for number in range(animals // len(HERD))]
        (folder / "img1").mkdir()
        for stem in stems:
            Image.new("RGB", (200, 100)).save(folder / f"img1/{stem}.jpg")
        for file, text in make_files(stems).items():
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text)
        start = time.process_time()
        data = read_data(folder)
        seconds = time.process_time() - start
    assert sum(len(image.animals) for image in data.images) == animals
    return seconds


@click.command(help=__doc__)
@click.argument("scratch", type=click.Path(exists=True, path_type=Path))
@click.option("--animals", multiple=True, default=[20_000, 200_000])
def main(scratch, animals):
    for make_files in (coco, yolo, cvat, voc, labelme, points, mot, dlc):
        seconds = [seconds_to_read(make_files, count, scratch) for count in animals]
        times = "  ".join(f"{taken:5.2f} s" for taken in seconds)
        print(f"{make_files.__name__:<8} {times}  x {seconds[-1] / seconds[0]:.1f}", flush=True)


if __name__ == "__main__":
    main()
