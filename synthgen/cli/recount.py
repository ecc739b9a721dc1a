"""`synthgen recount`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar
from synthgen.cli._results import print_predictions, print_survey, print_tracks, resumable


@click.command("recount")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--threshold", type=float, help="The score from which an animal is counted. [default: as before]")
@click.option("--review", type=click.Path(path_type=Path), metavar="FILE", help="The decisions that review.html saved.")
@click.option(
    "--event-gap",
    "event_gap_s",
    type=float,
    metavar="SECONDS",
    help="A longer pause starts a new event. [default: as before]",
)
@click.option(
    "--overlays/--no-overlays", default=None, help="Draw the pictures again, or remove them. [default: as before]"
)
@click.option("--overwrite", is_flag=True, help="Replace results that you have edited, too.")
def command(folder: Path, **options: Any) -> None:
    """Write the results of `predict`, `track` or `survey` in DIR again, from stored detections. No network is run."""
    from synthgen.workflows.recount import recount
    from synthgen.workflows.results.predictions import Predictions
    from synthgen.workflows.results.survey import Survey

    with resumable("The earlier results"), progress_bar("Recounting") as advance:
        results = recount(folder, on_progress=advance, **options)
    if isinstance(results, Predictions):
        print_predictions(results)
    elif isinstance(results, Survey):
        print_survey(results)
    else:
        print_tracks(results)
