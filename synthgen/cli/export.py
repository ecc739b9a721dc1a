"""`synthgen export`."""

from pathlib import Path
from typing import Any

import click

from synthgen.cli._progress import progress_bar


class FormatChoice(click.Choice):
    """Reads the table of formats only when it is needed, which `synthgen --help` does not."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from synthgen.workflows.export import ALL_FORMATS

        return ALL_FORMATS


@click.command("export")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--format", type=FormatChoice(), required=True)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder, or an earlier export."
)
@click.option(
    "--keypoints",
    type=click.Choice(["all", "ap10k"], case_sensitive=False),
    default="all",
    show_default=True,
    help="All of DATA's keypoints, or AP-10K's 17.",
)
@click.option("--crop-scale", is_flag=True, help="Add an upscaled crop around each large animal, as ZebraPose does.")
@click.option(
    "--crop-min-area",
    type=click.IntRange(min=0),
    metavar="PIXELS",
    help="The box area above which an animal gets a crop. Implies --crop-scale.  [default: 5000]",
)
@click.option(
    "--min-size",
    type=click.IntRange(min=0),
    default=0,
    metavar="PIXELS",
    help="Leave out specks: animals whose box's longer side is shorter than this.",
)
@click.option("--drop-self-occluded", is_flag=True, help="Leave out keypoints that the animal's own body hides.")
def command(output: Path, **options: Any) -> None:
    """Write DATA, with its images, in another tool's format.

    DATA is a rendered dataset, labelled images in any format that synthgen reads, or what `predict`, `track` or
    `survey` wrote. Tracks as `dlc` or `slp` are poses without images, as those tools predict them.
    """
    from synthgen.workflows.export import export

    with progress_bar("Exporting") as advance:
        summary = export(output=output, on_progress=advance, **options)
    splits = ", ".join(f"{count:,} {split}" for split, count in summary.images.items())
    click.echo(
        f"Wrote {summary.images.total():,} images ({splits or 'none'}) with {summary.animals:,} animals to {output}"
    )
    for reason, count in summary.left_out.items():
        click.echo(f"Animals left out, {reason}: {count:,}")
    for note in summary.notes:
        click.echo(note, err=True)
