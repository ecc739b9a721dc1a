"""Times the released synthgen, this one and tiled YOLO11n on the same inputs, in CPU-seconds on one core.

    python tools/bench_predict.py RELEASED_RUN RUN drone_frames/ photo.jpg herd.mp4

RELEASED_RUN was trained by the release, and RUN by this code; it may be quadruped. Photos are searched, and a video
is tracked, with boxes only. `--crops` times a pose with its viewpoint instead. "command" is a whole process, with its
imports and its files; "python" is what each further picture costs once the model is loaded. YOLO has random weights,
which cost the same.
"""

import json
import tempfile
from pathlib import Path

import click
from against_release import REPOSITORY, released_source, timed
from rich.console import Console
from rich.table import Table

WORKER = Path(__file__).with_name("bench_predict_worker.py")
CONTENDERS = ("release", "synthgen", "yolo-torch", "yolo-onnx")
WAYS = ("python", "command")


def seconds(contender: str, way: str, model: Path, source: Path, path: Path, crops: bool) -> float:
    is_video = path.suffix.lower() == ".mp4"
    if way == "python" or contender.startswith("yolo"):
        job = contender if contender.startswith("yolo") else "crops" if crops else "track" if is_video else "boxes"
        whole_s, printed = timed([WORKER, job, model, path, *(["--warm"] if way == "python" else [])], source)
        return json.loads(printed.splitlines()[-1]) if way == "python" else whole_s
    with tempfile.TemporaryDirectory() as output:
        # The release's `predict` has no --boxes-only, so give it a run with a detector alone.
        options = ["--boxes-only"] if is_video or contender != "release" else []
        command = ["-m", "synthgen", "track" if is_video else "predict", model, path, "-o", Path(output, "found")]
        return timed([*command, *options], source)[0]


@click.command(help=__doc__)
@click.argument("released_run", type=click.Path(exists=True, path_type=Path))
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("inputs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", "contenders", multiple=True, default=CONTENDERS, type=click.Choice(CONTENDERS))
@click.option("--through", "ways", multiple=True, default=WAYS, type=click.Choice(WAYS))
@click.option("--crops", is_flag=True)
def main(
    released_run: Path, run: Path, inputs: list[Path], contenders: list[str], ways: list[str], crops: bool
) -> None:
    if crops:
        contenders, ways = [name for name in contenders if not name.startswith("yolo")], ["python"]
    table = Table("input", "through", "contender", "CPU-s", "over synthgen")
    with tempfile.TemporaryDirectory() as folder:
        models = {
            "release": released_run,
            "synthgen": run,
            "yolo-torch": Path(),
            "yolo-onnx": Path(folder, "yolo.onnx"),
        }
        sources = dict.fromkeys(CONTENDERS, REPOSITORY) | {"release": released_source(Path(folder))}
        if "yolo-onnx" in contenders:
            timed([WORKER, "export-yolo", models["yolo-onnx"], ""], REPOSITORY)
        for path in inputs:
            for way in ways:
                times = {name: seconds(name, way, models[name], sources[name], path, crops) for name in contenders}
                for name, time_s in times.items():
                    ratio = f"{time_s / times['synthgen']:.1f}" if "synthgen" in times else ""
                    table.add_row(path.name, way, name, f"{time_s:.2f}", ratio)
    Console().print(table)


if __name__ == "__main__":
    main()
