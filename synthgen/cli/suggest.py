"""`synthgen suggest`."""

from pathlib import Path

import click

from synthgen.cli._progress import progress_bar

PATH = click.Path(path_type=Path)


@click.command("suggest")
@click.argument("run", type=PATH)
@click.argument("photos", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="A new folder for the chosen photos and their labels.")
@click.option("-n", "--count", type=click.IntRange(1, 9999), default=50, show_default=True, help="Photos to choose.")
@click.option("--labelled", type=PATH, metavar="DATA", multiple=True, help="Photos that have labels already.")
@click.option("--animal-px", type=click.FloatRange(1), help="A typical animal's length. [default: search all sizes]")
def command(
    run: Path, photos: Path, output: Path, count: int, labelled: tuple[Path, ...], animal_px: float | None
) -> None:
    """Choose the photos in the folder PHOTOS that are most worth labelling, with RUN's predictions, for CVAT."""
    from synthgen.dataset.formats.cvat import ARCHIVE
    from synthgen.workflows.suggest import suggest

    with progress_bar("Predicting") as advance:
        picks = suggest(
            run,
            photos,
            output,
            count,
            labelled=labelled,
            animal_px=animal_px,
            on_progress=advance,
            warn=lambda text: click.echo(text, err=True),
        )
    animals = sum(len(pick.animals) for pick in picks)
    click.echo(f"Chose {len(picks)} photos, with {animals} model-labelled animals. Import {output / ARCHIVE} in CVAT.")
