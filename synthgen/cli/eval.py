"""`synthgen eval`."""

import json
from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar


@click.command("eval")
@click.argument("run_folder", metavar="RUN", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--category", metavar="NAME", help="Score this species alone. [default: all that RUN and DATA share]")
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
@click.option("--json", "as_json", is_flag=True, help="Print the scores as one JSON object.")
def command(
    run_folder: Path,
    data: Path,
    category: str | None,
    given_boxes: bool,
    without: tuple[str, ...],
    keypoint_map: Path | None,
    split: str | None,
    threshold: float | None,
    animal_px: float | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Score the models of RUN on the labelled images of DATA, and write a page of curves and worst cases."""
    from synthgen.models.run import Run
    from synthgen.workflows.evaluate import evaluate, labels_to_score, page_path, write_page
    from synthgen.workflows.evaluate_lifter import evaluate_lifter_alone, is_lifter_alone, write_lifter_page

    run, page = Run(run_folder), page_path(run_folder, data, output)
    title = f"{run_folder} on {data}"
    if is_lifter_alone(run, data):
        scores, note = evaluate_lifter_alone(run, data, split, category)
        _print([note], scores, scores if as_json else None)
        write_lifter_page(page, title, scores, note)
        click.echo(f"Open {page}", err=True)
        return
    with progress_bar("Predicting") as advance:
        outcome = evaluate(
            run,
            labels_to_score(data, keypoint_map, split),
            category=category,
            given_boxes=given_boxes,
            without=[name.strip() for names in without for name in names.split(",") if name.strip()],
            threshold=threshold,
            animal_px=animal_px,
            on_image=advance,
        )
    _print(outcome.notes, outcome.evaluation.scores, outcome.evaluation.as_json() if as_json else None)
    write_page(page, title, run, outcome)
    click.echo(f"Open {page}", err=True)


def _print(notes: list[str], scores: dict[str, float], as_json: dict[str, Any] | None) -> None:
    for note in notes:
        click.echo(note, err=True)
    if as_json is not None:
        click.echo(json.dumps(as_json))
    else:
        for name, value in scores.items():
            click.echo(f"{name:<34}{value:7.3f}")
