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
@click.option("--rest", is_flag=True, help="CONFIG is a rig file: save its animal at rest, upright and in metres.")
@click.option("--clip", metavar="NAME", help="CONFIG is a rig file: save its animal with this clip, as it renders.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print what the file holds as one JSON object.")
def command(
    config: str,
    output: Path,
    scene: int,
    settings: tuple[str, ...],
    rest: bool,
    clip: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Save one scene of CONFIG as a .glb, with its cameras, to look at before rendering."""
    from synthgen.blender.process import BlenderProcess
    from synthgen.config import find_config, load_config
    from synthgen.core.arrays import to_plain
    from synthgen.core.errors import UserError
    from synthgen.core.output import refuse_existing
    from synthgen.workflows.preview import write_preview
    from synthgen.workflows.rig_preview import write_clip, write_rest

    if [rest, clip is not None, bool(scene or settings)].count(True) > 1:
        raise click.UsageError("give --rest or --clip for a rig file, or else --scene and --set for a config.")
    if output.suffix.lower() != ".glb":
        raise UserError(f"{output}: the name must end in .glb.")
    refuse_existing([output], overwrite)
    with BlenderProcess() as blender:
        if rest:
            found, content = to_plain(write_rest(Path(config), output, blender)), "the animal at rest"
        elif clip is not None:
            found, content = to_plain(write_clip(Path(config), clip, output, blender)), f"the clip {clip}"
        else:
            path = find_config(config)
            checked = load_config(path, settings)
            plan = write_preview(checked, path.name, scene, output, blender)
            found = {"biome": plan.biome, "animals": len(plan.animals), "size_px": checked.image.size}
            content = f"scene {scene}, {plan.biome}, with {len(plan.animals)} animals"
    click.echo(json.dumps(found) if as_json else f"Wrote {output}: {content}.")
