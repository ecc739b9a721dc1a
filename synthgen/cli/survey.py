"""`synthgen survey`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar
from synthgen.cli._results import notice, print_survey, resumable, species_option

PATH = click.Path(path_type=Path)


def _number_or_word(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text.lower()


@click.command("survey")
@click.argument("run", type=PATH)
@click.argument("source", metavar="PHOTOS|GEOTIFF", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the results.")
@species_option
@click.option("--animal-px", type=float, help="A typical animal's length in the photos. [default: search all sizes]")
@click.option("--threshold", type=float, help="The score from which a sighting is used. [default: the run's]")
@click.option("--height-m", type=float, help="Above the ground. [default: each photo's, above the take-off]")
@click.option("--fov-deg", type=float, help="The field of view across a photo's longer side. [default: its tags']")
@click.option("--sensor-width-mm", type=float, help="Gives the field of view, with the focal length in the tags.")
@click.option(
    "--heading",
    type=_number_or_word,
    metavar="DEGREES|track",
    help="Where the top of a photo points: clockwise from north, or along the flight. [default: its tags']",
)
@click.option("--pitch-deg", type=float, help="The camera's; -90 is straight down. [default: each photo's]")
@click.option("--interval-s", type=float, help="Between photos, in the order of their names. [default: their times]")
@click.option(
    "--overlays/--no-overlays", default=None, help="Draw the sightings on copies. [default: only for a GeoTIFF]"
)
@click.option("--overwrite", is_flag=True, help="Replace the results of another run or input in the folder.")
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
@click.option("--workers", type=int, help="Pictures looked at at once. [default: one a core]")
@click.option("--shard", default="0/1", metavar="I/N", help="Do the Ith of N shares, counted from 0.")
@click.option("--ray", "ray_address", metavar="ADDRESS", help="Detect on this Ray cluster.")
def command(run: Path, source: Path, output: Path, device: str, species: str, **options: Any) -> None:
    """Count each animal once in a drone's photos or an orthomosaic, and map it. The same command again resumes."""
    with resumable("The detections so far"), progress_bar("Surveying") as advance:
        from synthgen.models.run import Run
        from synthgen.workflows.survey import survey

        loaded = Run(run, device="cpu" if options["ray_address"] else device, species=species)  # the nodes', under Ray
        found = survey(loaded, source, output, ray_device=device, on_progress=advance, on_notice=notice, **options)
    print_survey(found)
