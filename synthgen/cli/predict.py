from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar

PATH = click.Path(path_type=Path)


@click.command("predict")
@click.argument("run", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the results.")
@click.option("--given-boxes", is_flag=True, help="Use the boxes of labelled INPUT, and detect nothing.")
@click.option(
    "--animal-px", type=click.FloatRange(1), help="A typical animal's length in INPUT. [default: search all sizes]"
)
@click.option(
    "--threshold", type=click.FloatRange(0, 1), help="The score from which an animal is counted. [default: the run's]"
)
@click.option("--every", type=click.IntRange(1), default=1, help="Look at every Nth frame of a video.")
@click.option("--keypoint-map", type=PATH, help="A YAML file of `their_name: our_name`, for labelled INPUT.")
@click.option("--overlays/--no-overlays", default=True, help="Draw the animals on a copy of each image.")
@click.option("--overwrite", is_flag=True, help="Replace the results of another run or input in the folder.")
def command(run: Path, source: Path, output: Path, **options: Any) -> None:
    """Find and count the animals in a photo, a folder, a video or labelled data."""
    from synthgen.workflows.predict import COUNTS_FILE, RESULTS_FILE, Options, predict

    with progress_bar("Predicting") as advance:
        found = predict(run, source, output, Options(**options), advance, lambda text: click.echo(text, err=True))
    totals = ", ".join(f"{count} {name}" for name, count in found.totals.items())
    skipped = f"; {len(found.unreadable)} could not be read" if found.unreadable else ""
    click.echo(f"{totals} at a score of {found.threshold:.2f} or more. Images: {len(found.images)}{skipped}.")
    click.echo(f"Wrote {RESULTS_FILE}, {COUNTS_FILE}{' and overlays' if options['overlays'] else ''} in {output}.")
