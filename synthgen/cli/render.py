"""`synthgen render`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click
from rich import progress as bars
from rich.console import Console

from synthgen.cli._results import resumable

if TYPE_CHECKING:
    from synthgen.workflows.render import Progress


@click.command("render")
@click.argument("config")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The dataset's folder. [default: output/<name>]")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Override a key, as in herds.0.count=250.")
@click.option("--workers", type=click.IntRange(1, 10_000), help="Scenes made at once. [default: one a core]")
@click.option("--shard", default="0/1", metavar="I/N", help="Make every Nth scene, from scene I.")
@click.option("--ray", "ray_address", metavar="ADDRESS", help="Render on this Ray cluster.")
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "optix", "cuda", "hip", "metal"], case_sensitive=False),
    default="auto",
    help="What Cycles renders on.",
)
@click.option("--json-progress", is_flag=True, help="Print progress as a JSON object a line, for other programs.")
def command(
    config: str,
    output: Path | None,
    settings: tuple[str, ...],
    workers: int | None,
    shard: str,
    ray_address: str | None,
    device: str,
    json_progress: bool,
) -> None:
    """Render a labelled dataset from CONFIG, a YAML file or a shipped name such as zebra.

    Run the same command again to resume, or with more `scenes` to extend.
    """
    from synthgen.core.arrays import to_plain
    from synthgen.workflows.render import render

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), "scenes, time left", bars.TimeRemainingColumn())
    bar = bars.Progress(*columns, console=console, disable=json_progress, speed_estimate_period=3600)

    def show(progress: "Progress") -> None:
        if json_progress:
            click.echo(json.dumps(to_plain(progress), default=str))
            return
        if not bar.tasks:
            for notice in progress.notices:
                console.print(notice)
            console.print(
                f"Rendering {progress.scenes - progress.done} of {progress.scenes} scenes on {progress.device}."
            )
            if progress.on_gpu and progress.done < progress.scenes:
                console.print("The first time on a GPU, its driver may compile for ten minutes before a frame appears.")
            bar.add_task("", total=progress.scenes, completed=progress.done)
            bar.start()
        bar.update(bar.task_ids[0], completed=progress.done + len(progress.failed))

    try:
        with resumable("Finished scenes"):
            result = render(
                config,
                output,
                settings,
                workers=workers,
                shard=shard,
                ray_address=ray_address,
                device=device,
                on_progress=show,
            )
    finally:
        if bar.tasks:
            bar.stop()
    if not json_progress:
        ending = f"Open {result.report}" if result.report else "The last shard to finish writes the COCO files."
        click.echo(f"Wrote {result.frames} frames to {result.folder}. {ending}")
