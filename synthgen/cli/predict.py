"""`synthgen predict`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar
from synthgen.cli._results import notice, print_predictions, resumable, species_option

PATH = click.Path(path_type=Path)


@click.command("predict")
@click.argument("run", type=PATH)
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the results.")
@click.option("--boxes-only", is_flag=True, help="Leave out keypoints and viewpoints, which is quicker.")
@click.option("--masks", is_flag=True, help="Also outline each animal, and fit its box to the outline.")
@species_option
@click.option("--given-boxes", is_flag=True, help="Use the boxes of labelled INPUT, and detect nothing.")
@click.option("--animal-px", type=float, help="A typical animal's length in INPUT. [default: search all sizes]")
@click.option("--threshold", type=float, help="The score from which an animal is counted. [default: the run's]")
@click.option("--every", type=int, default=1, help="Look at every Nth frame of a video.")
@click.option(
    "--event-gap", "event_gap_s", type=float, metavar="SECONDS", help="A longer pause starts a new event. [default: 60]"
)
@click.option("--keypoint-map", type=PATH, help="A YAML file of `their_name: our_name`, for labelled INPUT.")
@click.option("--overlays/--no-overlays", default=True, help="Draw the animals on a copy of each image.")
@click.option("--overwrite", is_flag=True, help="Replace the results of another run or input in the folder.")
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
@click.option("--workers", type=int, help="Pictures looked at at once. [default: one a core]")
@click.option("--shard", default="0/1", metavar="I/N", help="Do the Ith of N shares, counted from 0.")
@click.option("--ray", "ray_address", metavar="ADDRESS", help="Predict on this Ray cluster.")
def command(run: Path, source: Path, output: Path, device: str, species: str, **options: Any) -> None:
    """Find and count the animals in a photo, a folder, a video or labelled data. The same command again resumes.

    RUN is a folder that `train` wrote, or the word quadruped.
    """
    with resumable("The detections so far"), progress_bar("Predicting") as advance:
        from synthgen.models.run import Run
        from synthgen.workflows.predict import predict

        loaded = Run(run, device="cpu" if options["ray_address"] else device, species=species)  # the nodes', under Ray
        found = predict(loaded, source, output, ray_device=device, on_progress=advance, on_notice=notice, **options)
    print_predictions(found)
