import json
import shlex
import sys
from pathlib import Path

import click


@click.command()
@click.argument("model", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--species", metavar="NAME", help="The category that its labels get.")
@click.option("--height", type=click.FloatRange(0.01, 10), metavar="METRES", help="From the ground to the withers.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: <model's name>.yaml]")
@click.option("--armature", metavar="NAME", help="Which is the animal, if the model has several.")
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier run.")
@click.option("--json", "as_json", is_flag=True, help="Print what was found as one JSON object.")
def command(
    model: Path,
    species: str | None,
    height: float | None,
    output: Path | None,
    armature: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Find the keypoints and clip roles of a rigged quadruped.

    MODEL is a .glb, .gltf, .fbx or .blend file. This writes a rig file, a config that renders it, and a contact sheet
    to check it by. Given a rig file in place of MODEL, it checks that file and draws its sheet again. Given -, it
    checks a rig file on standard input, as YAML or JSON, and saves it.
    """
    from synthgen.blender.process import BlenderProcess
    from synthgen.core.arrays import to_plain
    from synthgen.workflows.rig import YAML_SUFFIXES, draw_sheet, save_rig, set_up_rig

    if str(model) == "-":
        if output is None:
            raise click.UsageError("a rig file on standard input needs -o.")
        save_rig(sys.stdin.buffer.read(), output, overwrite)
        return
    with BlenderProcess() as blender:
        if model.suffix.lower() in YAML_SUFFIXES:
            if species or height or output or armature:
                raise click.UsageError("a rig file is only checked and drawn. To change it, edit it.")
            sheet_path = draw_sheet(model, blender)
            click.echo(json.dumps({"sheet_path": str(sheet_path)}) if as_json else f"Contact sheet: {sheet_path}")
            return
        if not species or not species.strip() or height is None:
            raise click.UsageError("a model needs --species and --height, as in: --species zebra --height 1.35")
        output = output or Path(f"{model.stem}.yaml")
        done = set_up_rig(model, species.strip(), height, output, blender, armature, overwrite)
    if as_json:
        click.echo(json.dumps(to_plain(done), default=str))
        return
    click.echo(f"Rig file: {done.rig_path}\nContact sheet: {done.sheet_path}")
    click.echo("Clips: " + ", ".join(name if name == role else f"{name} ({role})" for name, role in done.roles.items()))
    for name, clip in done.borrowed.items():
        if clip.needed:
            click.echo(f"It has no {name}, so it borrows that of the built-in {clip.lender}.")
    for reason in dict.fromkeys(done.guess.doubts.values()):
        names = [name for name, own in done.guess.doubts.items() if own == reason]
        click.echo(f"Unsure of {', '.join(names)}: {reason}.")
    click.echo(f"Look at the sheet, then run: synthgen render {shlex.quote(str(done.config_path))}")
