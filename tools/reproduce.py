"""Render a shipped config, train all three models on it, and score them on real photos. docs/results.md has figures."""

import json
import time
from pathlib import Path

import click

from synthgen.core.errors import UserError
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.evaluation.resampling import Scores
from synthgen.models.run import Run
from synthgen.models.settings import Settings
from synthgen.models.training.job import Callbacks
from synthgen.workflows.evaluate import score_run
from synthgen.workflows.render import render
from synthgen.workflows.train import train

# The rest of the time is left for scoring.
RENDERING_SHARE, TRAINING_SHARE = 0.3, 0.52
# Of the training time. Pose and viewpoint, which read the same features, get the rest.
DETECTOR_SHARE = {"zebra": 0.6, "horse": 0.15, "cattle": 0.85}
FIRST_SCENES, MAX_GROWTH = 8, 6


def render_for(name: str, folder: Path, seconds: float) -> None:
    """Extends the dataset in rounds, each sized by the speed of the last, so that it ends on time on any machine."""
    deadline, scenes = time.monotonic() + seconds, FIRST_SCENES
    while True:
        click.echo(f"Rendering up to scene {scenes}.", err=True)
        began = time.monotonic()
        before = len(Dataset.open(folder).finished_scenes()) if (folder / HEADER_FILE).exists() else 0
        render(name, folder, [f"scenes={scenes}", "split.val=0.1"])
        scene_s = (time.monotonic() - began) / max(scenes - before, 1)
        more = min(int((deadline - time.monotonic()) / scene_s), MAX_GROWTH * scenes)
        if more < FIRST_SCENES:
            return
        scenes += more


def scores_on(run: Run, data: LabelledData, name: str) -> Scores:
    """Each model by itself. A set with poses is judged by those alone, on its own boxes."""
    tasks = ("pose",) if "pose" in data.tasks else data.tasks
    species = name if any(category.name.lower() == name for category in data.categories) else None
    by_task = (score_run(run.only(task), data, category=species).scores for task in tasks)
    return {key: score for scores in by_task for key, score in scores.items()}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(DETECTOR_SHARE)))
@click.argument("real_sets", metavar="[REAL]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="Gets data/, run/, scores.json.")
@click.option("--minutes", type=click.FloatRange(0.1), default=90, show_default=True, help="For all of it.")
def main(name: str, real_sets: tuple[Path, ...], output: Path, minutes: float) -> None:
    started = time.monotonic()
    try:
        real = [read_data(path) for path in real_sets]
        if not (output / "run").exists():  # training resumes only on the data that it began with
            render_for(name, output / "data", 60 * RENDERING_SHARE * minutes)
        for tasks, share in ((("detector",), DETECTOR_SHARE[name]), (("pose", "viewpoint"), 1 - DETECTOR_SHARE[name])):
            settings = Settings.model_validate({"tasks": tasks, "minutes": TRAINING_SHARE * minutes * share})
            click.echo(f"Training {' and '.join(tasks)} for {settings.minutes:.1f} minutes.", err=True)
            train([output / "data"], output / "run", **settings.model_dump(), callbacks=Callbacks(notice=click.echo))
        scores = {str(data.source): scores_on(Run(output / "run"), data, name) for data in real}
    except UserError as error:
        raise click.ClickException(str(error)) from None
    scenes, spent = len(Dataset.open(output / "data").finished_scenes()), round((time.monotonic() - started) / 60, 1)
    report = json.dumps({"scenes": scenes, "minutes": spent, "scores": scores}, indent=1)
    (output / "scores.json").write_text(report)
    click.echo(report)


if __name__ == "__main__":
    main()
