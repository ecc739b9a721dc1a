import json
from pathlib import Path

import click


@click.command()
@click.argument("config")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default="preview.glb", show_default=True
)
@click.option("--scene", type=click.IntRange(0, 999_999), default=0, show_default=True, help="The scene's number.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Override a key, as in herds.0.count=250.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print what the scene holds as one JSON object.")
def command(config: str, output: Path, scene: int, settings: tuple[str, ...], overwrite: bool, as_json: bool) -> None:
    """Save one scene of CONFIG as a .glb, with its cameras, to look at before rendering."""
    from synthgen.blender.process import BlenderProcess
    from synthgen.config import find_config, load_config
    from synthgen.core.errors import UserError
    from synthgen.core.output import refuse_existing
    from synthgen.workflows.preview import write_preview

    if output.suffix.lower() != ".glb":
        raise UserError(f"{output}: the name must end in .glb.")
    refuse_existing([output], overwrite)
    path = find_config(config)
    checked = load_config(path, settings)
    with BlenderProcess() as blender:
        plan = write_preview(checked, path.name, scene, output, blender)
    if as_json:
        click.echo(json.dumps({"biome": plan.biome, "animals": len(plan.animals), "size_px": checked.image.size}))
    else:
        click.echo(f"Wrote {output}: scene {scene}, {plan.biome}, with {len(plan.animals)} animals.")
