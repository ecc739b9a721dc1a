"""`synthgen track`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar
from synthgen.cli._results import notice, print_tracks, resumable, species_option

PATH = click.Path(path_type=Path)


@click.command("track")
@click.argument("run", type=PATH)
@click.argument("source", metavar="VIDEO", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the results.")
@click.option("--fps", type=float, help="Frames a second. A folder of frames needs it. [default: the video's]")
@click.option("--every", type=click.IntRange(1), default=1, help="Look at every Nth frame. Keep 5 or more a second.")
@click.option(
    "--animal-px", type=click.FloatRange(1), help="A typical animal's length in VIDEO. [default: search all sizes]"
)
@click.option(
    "--threshold", type=click.FloatRange(0, 1), help="The score that a track must reach. [default: the run's]"
)
@species_option
@click.option("--boxes-only", is_flag=True, help="Leave out keypoints and viewpoints, which is quicker.")
@click.option("--flanks", is_flag=True, help="Save each track's best view of its left and of its right flank.")
@click.option("--video/--no-video", default=True, help="Draw the tracks on a copy of the video.")
@click.option("--overwrite", is_flag=True, help="Replace the results of another run or input in the folder.")
@click.option("--device", default="auto", help="auto, cpu, cuda, cuda:N or mps.")
def command(run: Path, source: Path, output: Path, device: str, species: str, **options: Any) -> None:
    """Follow and count the animals in a video, a folder of frames or a MOTChallenge sequence.

    The same command again resumes.
    """
    with resumable("The detections so far"), progress_bar("Tracking") as advance:
        from synthgen.models.run import Run
        from synthgen.workflows.track import track

        counts = track(Run(run, device, species), source, output, on_progress=advance, on_notice=notice, **options)
    print_tracks(counts)
