"""`synthgen eval`."""

import json
from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar
from synthgen.cli._results import species_option


@click.command("eval")
@click.argument("run_folder", metavar="RUN", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--category", metavar="NAME", help="Score this species alone. [default: all that RUN and DATA share]")
@species_option
@click.option("--given-boxes", is_flag=True, help="Score poses and viewpoints on the true boxes, with no detector.")
@click.option("--without", metavar="POINT,...", multiple=True, help="Keypoints to leave out, by DATA's names.")
@click.option("--keypoint-map", type=click.Path(path_type=Path), help="A YAML file that matches DATA's names to ours.")
@click.option(
    "--split",
    type=click.Choice(["train", "val", "test", "all"], case_sensitive=False),
    help="The part of DATA to score. [default: val, or all where there is none]",
)
@click.option("--threshold", type=click.FloatRange(0, 1), help="The score from which to count. [default: the run's]")
@click.option("--animal-px", type=click.FloatRange(min=1), help="The typical animal's longer side in DATA's images.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The HTML page. [default: RUN/eval/<name>.html]")
@click.option("--overwrite", is_flag=True, help="Replace a file at -o that is not one of synthgen's pages.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as one JSON object.")
def command(run_folder: Path, data: Path, as_json: bool, species: str, **options: Any) -> None:
    """Score the models of RUN on the labelled images of DATA, and write a page of plots and worst cases."""
    from synthgen.models.run import Run
    from synthgen.workflows.evaluate import evaluate

    with progress_bar("Predicting") as advance:
        evaluation = evaluate(Run(run_folder, species=species), data, on_progress=advance, **options)
    for note in evaluation.notes:
        click.echo(note, err=True)
    if as_json:
        click.echo(json.dumps(evaluation.as_json()))
    else:
        for name, value in evaluation.scores.items():
            interval = evaluation.intervals.get(name)
            click.echo(f"{name:<34}{value:7.3f}" + ("   {:.3f} to {:.3f}".format(*interval) if interval else ""))
    click.echo(f"Open {evaluation.page}", err=True)
