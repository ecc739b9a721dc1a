"""`synthgen animate`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar

PATH = click.Path(path_type=Path)


@click.command("animate")
@click.argument("run", type=PATH)
@click.argument("source", metavar="VIDEO", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The .fbx or .glb file to write.")
@click.option("--animal", metavar="NAME|RIG", help="What to animate. [default: the built-in of the species found]")
@click.option("--track", type=click.IntRange(1), help="An id from `synthgen track`. [default: the most prominent]")
@click.option("--fps", type=float, help="Frames a second. A folder of frames needs it. [default: the video's]")
@click.option("--every", type=click.IntRange(1), default=1, help="Look at every Nth frame. Keep 5 or more a second.")
@click.option("--animal-px", type=click.FloatRange(1), help="The animal's length in VIDEO. [default: search all sizes]")
@click.option(
    "--threshold", type=click.FloatRange(0, 1), help="The score that a track must reach. [default: the run's]"
)
@click.option("--smoothing", "smoothing_s", type=click.FloatRange(0, 2), help="In seconds. [default: 0.03]")
@click.option("--preview/--no-preview", default=True, help="Write the video beside the rig as FILE.preview.mp4.")
@click.option("--overwrite", is_flag=True, help="Replace the files if they exist.")
def command(run: Path, source: Path, output: Path, **options: Any) -> None:
    """Capture an animal's motion from a video or a folder of frames, and save it on a rig.

    RUN needs a detector, a pose model and a lifter.
    """
    from synthgen.workflows.animate import Options, animate, joints_path, preview_path

    chosen = Options(**{name: value for name, value in options.items() if value is not None})
    with progress_bar("Animating") as advance:
        made = animate(run, source, output, chosen, advance)
    name = "species unknown" if made.is_species_guessed else made.species
    click.echo(f"Followed track {made.track_id} ({name}) from frame {made.first_frame} to {made.last_frame}.")
    if made.is_species_guessed:
        click.echo(f"The rig with the nearest proportions is {made.species}. Choose another with --animal.")
    if made.other_track_ids:
        click.echo(f"Other tracks: {len(made.other_track_ids)}. `synthgen track` shows their ids, for --track.")
    click.echo(f"Wrote {output}: {made.fit.times_s[-1]:.1f} s, at {1 / made.fit.times_s[1]:.4g} keys a second.")
    click.echo(f"Its joints are in {joints_path(output)}")
    if chosen.preview:
        click.echo(f"Watch {preview_path(output)}")
