"""`synthgen sweep`."""

from pathlib import Path

import click

from synthgen.cli._progress import progress_bar


@click.command("sweep")
@click.argument("experiment")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A folder. [default: runs/sweep-<name>]")
@click.option("--data", multiple=True, metavar="NAME=PATH", help="Where one of the experiment's datasets is.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Override a key, as in settings.epochs=2.")
def command(experiment: str, output: Path | None, data: tuple[str, ...], overrides: tuple[str, ...]) -> None:
    """Train and score every combination in EXPERIMENT, a YAML file or a shipped name such as zebrapose_pose.

    Run the same command again to resume.
    """
    from synthgen.workflows.experiment import find_experiment, load_experiment
    from synthgen.workflows.sweep import sweep

    path = find_experiment(experiment)
    output = output or Path("runs", f"sweep-{path.stem}")
    with progress_bar("Training") as advance:
        result = sweep(load_experiment(path, overrides, data), output, click.echo, advance)
    click.echo(f"Wrote {output / 'results.csv'}. Open {output / 'results.html'}")
    if result.failures:
        raise click.ClickException("these failed:\n  " + "\n  ".join(result.failures))
