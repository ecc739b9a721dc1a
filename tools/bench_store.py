"""Time and peak memory of assembling, reporting on and exporting a large dataset's records.

    python tools/bench_store.py SCRATCH_FOLDER [--frames N]... [--animals N]

Each step runs in a fresh process. Images are 8 x 8 stand-ins: this measures the records, not copying pictures.
"""

import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import click
import cv2
import numpy as np

from synthgen.dataset.formats.rendered import assemble
from synthgen.dataset.store import Dataset, scene_folder
from synthgen.report.dataset_page import write_report
from synthgen.workflows.export import export

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from made_up_dataset import header, scene

VIEWS = 4
STEPS = ("assemble", "report", "coco", "yolo-pose")


def build(folder, frames, animals):
    ids = np.zeros((1080, 1920), np.uint16)
    for number in range(animals):
        cv2.ellipse(ids, (40 + number % 24 * 80, 40 + number // 24 * 80), (30, 15), 20, 0, 360, number + 1, -1)
    template = scene(0, [ids])[0]["frames"][0]
    for label in template["annotations"]:
        label["keypoints_3d"] = np.round(label["keypoints_3d"], 4).tolist()
    picture = cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1].tobytes()
    dataset = Dataset.claim(folder, header(scenes=frames // VIEWS))
    for number in range(frames // VIEWS):
        names = [f"{scene_folder(number)}/{view}.jpg" for view in range(VIEWS)]
        views = [
            template | {"id": number * VIEWS + view + 1, "scene": number, "view": view, "file_name": name}
            for view, name in enumerate(names)
        ]
        with mock.patch("os.fsync"):  # building is not what is timed
            dataset.add_scene({"scene": number, "frames": views, "drops": {}}, dict.fromkeys(names, picture))


def run(step, folder):
    start = time.perf_counter()
    if step == "assemble":
        assemble(Dataset.open(folder))
    elif step == "report":
        write_report(Dataset.open(folder))
    else:
        export(folder, step, folder / "export")
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@click.command(help=__doc__)
@click.argument("scratch", type=click.Path(exists=True, path_type=Path))
@click.option("--frames", multiple=True, default=[10_000, 100_000])
@click.option("--animals", default=10)
def main(scratch, frames, animals):
    for count in frames:
        with tempfile.TemporaryDirectory(dir=scratch) as name:
            folder = Path(name)
            build(folder, count, animals)
            for step in STEPS:
                with multiprocessing.get_context("spawn").Pool(1) as process:
                    seconds, peak_mb = process.apply(run, (step, folder))
                each = f"{1e3 * seconds / count:.2f} ms a frame"
                print(f"{count:>7} frames  {step:<10} {seconds:6.1f} s  {each}  {peak_mb:.0f} MB", flush=True)
                shutil.rmtree(folder / "export", ignore_errors=True)
                for split in ("train", "val"):
                    (folder / f"{split}.json").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
