from pathlib import Path

import click


@click.command()
@click.argument("name")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: NAME.glb]")
@click.option("--body", metavar="NAME", help="Such as mare, stag or calf.  [default: the species' first]")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Picks the individual's coat.")
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def command(name: str, output: Path | None, body: str | None, seed: int, overwrite: bool) -> None:
    """Save a built-in animal, rigged and animated, as .glb or .fbx.

    NAME is a built-in species, such as zebra, horse or deer, or a species file (.yaml).
    """
    from synthgen.workflows.animal import save_animal

    output = output or Path(f"{Path(name).stem}.glb")
    saved = save_animal(name, output, body, seed, overwrite)
    click.echo(f"Wrote {output}: {saved.name}, {saved.height:g} m at the withers")
