"""Render a shipped config, train all three models on it, and score them on real photos. docs/results.md has figures."""

import json
import time
from pathlib import Path

import click

from synthgen.core.errors import UserError
from synthgen.dataset.read_data import load_data
from synthgen.models.run import Run
from synthgen.models.settings import Settings
from synthgen.models.training import Listener
from synthgen.workflows.evaluate import evaluate
from synthgen.workflows.render import render
from synthgen.workflows.train import train

# Scenes that two cores render in a minute.
SCENES_PER_MINUTE = {"zebra": 16, "horse": 22, "cattle": 16}
RENDERING_SHARE, TRAINING_SHARE = 0.3, 0.55
# The model that each recipe is judged by gets this share of the training time, and the others share the rest.
MAIN_TASK, MAIN_SHARE = {"zebra": "detector", "horse": "pose", "cattle": "detector"}, 0.65


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(MAIN_TASK)))
@click.argument("real_sets", metavar="[REAL]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="Gets data/, run/ and scores.json."
)
@click.option(
    "--minutes", type=click.FloatRange(0.1), default=90, show_default=True, help="For all of it, on two cores."
)
def main(name: str, real_sets: tuple[Path, ...], output: Path, minutes: float) -> None:
    started = time.monotonic()
    try:
        real = [load_data(path) for path in real_sets]
        scenes = max(4, round(RENDERING_SHARE * minutes * SCENES_PER_MINUTE[name]))
        click.echo(f"Rendering {scenes} scenes.", err=True)
        render(name, output / "data", [f"scenes={scenes}", "split.val=0.1"])

        shares = {("detector",): MAIN_SHARE, ("pose", "viewpoint"): 1 - MAIN_SHARE}
        for tasks, share in shares.items():
            budget = TRAINING_SHARE * minutes * (share if MAIN_TASK[name] == "detector" else 1 - share)
            click.echo(f"Training {' and '.join(tasks)} for {budget:.1f} minutes.", err=True)
            settings = Settings.model_validate({"tasks": tasks, "minutes": budget})
            train([output / "data"], output / "run", settings, listener=Listener(notice=click.echo))

        run, scores = Run(output / "run"), {}
        for data in real:
            # Sets with poses, and crops with viewpoints, are judged on their own boxes.
            crops = "viewpoint" in data.tasks and len(data.annotations) == len(data.images)
            species = name if any(one["name"].lower() == name for one in data.categories) else None
            outcome = evaluate(run, data, category=species, given_boxes="pose" in data.tasks or crops)
            scores[str(data.source)] = outcome.evaluation.scores
    except UserError as error:
        raise click.ClickException(str(error)) from None
    report = json.dumps(
        {"scenes": scenes, "minutes": round((time.monotonic() - started) / 60, 1), "scores": scores}, indent=1
    )
    (output / "scores.json").write_text(report)
    click.echo(report)


if __name__ == "__main__":
    main()
