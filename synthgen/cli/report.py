"""`synthgen report`."""

from pathlib import Path

import click


@click.command("report")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--compare",
    type=click.Path(path_type=Path),
    metavar="DATA",
    multiple=True,
    help="Labelled photos or another dataset, whose box sizes are drawn beside these. May be repeated.",
)
def command(data: Path, compare: tuple[Path, ...]) -> None:
    """Write report.html for the rendered dataset DATA."""
    from synthgen.workflows.report import report

    click.echo(f"Wrote {report(data, compare, lambda text: click.echo(text, err=True))}")
