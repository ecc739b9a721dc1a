from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from synthgen.models.card import ModelCard
from synthgen.models.settings import ADAPTING_MINUTES, BACKBONES, DEFAULT_MINUTES, Detector
from synthgen.models.tasks import TASK_NAMES, task_named

PATH = click.Path(path_type=Path)
DETECTORS = click.Choice(get_args(get_args(Detector)[0]), case_sensitive=False)


@click.command("train")
@click.argument("data", nargs=-1, type=PATH)
@click.option("-o", "--output", type=PATH, help="The run's folder. [default: runs/<name of DATA>]")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    type=click.Choice(TASK_NAMES, case_sensitive=False),
    help="[default: detector and pose]",
)
@click.option(
    "--minutes",
    type=float,
    help=f"For all tasks together. [default: {ADAPTING_MINUTES:g} for renders alone, else at most {DEFAULT_MINUTES:g}]",
)
@click.option("--real", multiple=True, type=PATH, help="Labelled photos to mix in.")
@click.option("--unlabelled", type=PATH, help="A folder of photos for the models to label and then learn from.")
@click.option("--init", type=PATH, help="A run to fine-tune, keeping its species and its other models.")
@click.option("--fresh", is_flag=True, help="Start from the backbone alone. [default: from the shipped run, quadruped]")
@click.option("--val", type=PATH, help="Score and calibrate on this, and hold nothing else out.")
@click.option("--keypoint-map", type=PATH, help="A YAML file of `their_name: our_name`.")
@click.option("--holdout", type=float, help="The share of photos kept for scoring. [default: 0.2]")
@click.option("--real-fraction", type=float, help="Use only this share of the real training photos.")
@click.option("--model", type=DETECTORS, help="The detector. [default: vit, a head on the backbone]")
@click.option("--backbone", help=f"{', '.join(BACKBONES)}, or a timm name. [default: the first]")
@click.option("--unfreeze", type=int, help="Also train the backbone's last N blocks.")
@click.option("--scratch", is_flag=True, help="Train the whole backbone from random weights.")
@click.option("--greyscale", is_flag=True, help="See everything in grey, when predicting too.")
@click.option("--five-labels", is_flag=True, help="Viewpoint as up, front, back, right and left.")
@click.option("--epochs", type=int, help="Train for this many epochs. The result is then repeatable.")
@click.option("--input-px", type=int, help="The side of a training view. [default: 336 to detect, 252 for crops]")
@click.option("--batch", type=int, help="[default: 16]")
@click.option(
    "--learning-rate", type=float, help="[default: 0.003; less from another run or random weights; lifter 0.008]"
)
@click.option("--patience", type=int, help="Stop after this many epochs without a lower validation loss.")
@click.option("--cache-gb", type=float, help="The most disk that cached features take. [default: 4]")
@click.option(
    "--leave-out", multiple=True, metavar="NAME", help="A clip or body that a lifter or behaviour model is not to see."
)
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--onnx", is_flag=True, help="Also write each model as ONNX, checked in onnxruntime.")
@click.option("--device", help="auto, cpu, cuda, cuda:N or mps. [default: auto]")
def command(**options: Any) -> None:
    """Train models on DATA, by default the only dataset in output/. The same command again resumes.

    DATA is a rendered dataset, a COCO JSON, a YOLO yaml, a DeepLabCut project, or for viewpoints a folder per class
    or a CSV of `image_path, pose`.
    """
    from synthgen.models.training.distributed import is_main_process
    from synthgen.models.training.job import Callbacks
    from synthgen.workflows.train import train

    given = {name: value for name, value in options.items() if value is not None}
    with _progress() as (progress, notice):
        run = train(**given, callbacks=Callbacks(progress, notice))
    if is_main_process():
        for model in run.models.values():
            click.echo(_report(model))
        last_task = task_named(max(options["tasks"] or TASK_NAMES[:1], key=TASK_NAMES.index))
        click.echo(f"The run is in {run.folder}. Next: synthgen {last_task.next_command}")


def _report(model: ModelCard) -> str:
    if model.is_borrowed:
        return f"{model.task}: copied from the run that this one started from"
    earlier = model.scores_before
    lines = [f"{model.task}: {model.minutes:.1f} minutes, {model.samples_seen:,} samples"]
    if model.scores:
        lines[0] += f". On {model.scored_on}{', before and after' if earlier else ''}:"
    for name, value in model.scores.items():
        before = f"{earlier[name]:6.3f} -> " if earlier and name in earlier else ""
        lines.append(f"  {name:34}{before}{value:6.3f}")
    return "\n".join(lines)


@contextmanager
def _progress() -> Iterator[tuple[Callable[[str, float, str], None], Callable[[str], None]]]:
    """A bar on a terminal; in a log, a line for each tenth."""
    console, shown = Console(stderr=True), dict[str, int]()
    text = TextColumn("{task.description}"), TextColumn("{task.fields[note]}")
    columns = text[0], BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text[1]
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        row = bar.add_task("Loading", total=1, note="")

        def progress(task: str, done: float, note: str) -> None:
            bar.update(row, description=task, completed=min(done, 0.999), note=note)
            if not console.is_terminal and shown.get(task) != int(10 * done):
                shown[task] = int(10 * done)
                click.echo(f"{task}: {done:.0%}, {note}", err=True)

        yield progress, lambda message: console.print(message, markup=False, highlight=False, soft_wrap=True)
