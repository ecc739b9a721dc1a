"""`synthgen track`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar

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
@click.option("--boxes-only", is_flag=True, help="Leave out keypoints and viewpoints, which is quicker.")
@click.option("--flanks", is_flag=True, help="Save each track's best view of its left and of its right flank.")
@click.option("--video/--no-video", default=True, help="Draw the tracks on a copy of the video.")
@click.option("--overwrite", is_flag=True, help="Replace the results of another run or input in the folder.")
def command(run: Path, source: Path, output: Path, **options: Any) -> None:
    """Follow and count the animals in a video, a folder of frames or a MOTChallenge sequence."""
    from synthgen.workflows import track

    with progress_bar("Tracking") as advance:
        census = track.track(
            run, source, output, track.Options(**options), advance, lambda text: click.echo(text, err=True)
        )
    counts = [f"{n} {name} (at most {census.most_at_once[name]} at once)" for name, n in census.individuals.items()]
    click.echo(f"Individuals in {census.frames} frames: {', '.join(counts)}.")
    written = [track.INDIVIDUALS_FILE, track.TABLE_FILE, track.MOT_FILE]
    written += [track.VIDEO_FILE] * options["video"] + [f"{track.FLANKS_FOLDER}/"] * options["flanks"]
    click.echo(f"Wrote {', '.join(written)} in {output}.")
