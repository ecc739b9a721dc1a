from pathlib import Path

import click


@click.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A model (.glb, .fbx) or a preview sheet (.png, .jpg).  [default: NAME.glb and NAME.sheet.png]",
)
@click.option("--body", metavar="NAME", help="Such as mare, stag or calf.  [default: the species' first]")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Picks the individual's coat.")
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def command(name: str, output: Path | None, body: str | None, seed: int, overwrite: bool) -> None:
    """Draw a preview of an animal, and save it rigged and animated.

    NAME is a built-in species, such as zebra, giraffe or fox, or a species file (.yaml).
    """
    from synthgen.workflows.animal import save_animal

    outputs = [output] if output else [Path(Path(name).stem + ending) for ending in (".glb", ".sheet.png")]
    saved = save_animal(name, outputs, body, seed, overwrite)
    click.echo(f"Wrote {' and '.join(map(str, outputs))}: {saved.name}, {saved.height:g} m at the withers")
