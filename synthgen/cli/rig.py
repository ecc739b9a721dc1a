import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from synthgen.core.arrays import Floats
    from synthgen.rigging.stance import Stance
    from synthgen.workflows.rig import RigRequest, SetUp


@click.command()
@click.argument("model", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--species", metavar="NAME", help="The category that its labels get.")
@click.option("--height", type=click.FloatRange(0.01, 10), metavar="METRES", help="From the ground to the withers.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: <model's name>.yaml]")
@click.option("--plan", metavar="NAME", help="Its body plan, such as cat.  [default: by its species, or its shape]")
@click.option("--lender", metavar="SPECIES", help="The built-in species that lends the clips that it lacks.")
@click.option("--facing", metavar="AXIS", help="Where its head points in Blender, as in --facing=-y or 0.6,-0.8,0.")
@click.option("--up", metavar="AXIS", help="Where its back points, in the same way.")
@click.option("--stance", metavar="CLIP[:PHASE]", help="The frame that serves as its rest pose: idle:0.5, or rest.")
@click.option("--armature", metavar="NAME", help="Which is the animal, if the model has several.")
@click.option("--mesh", "meshes", metavar="NAME", multiple=True, help="Use exactly these meshes. Repeat it for each.")
@click.option("--sheet/--no-sheet", default=True, help="Whether to draw the contact sheet.")
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier run.")
@click.option("--json", "as_json", is_flag=True, help="Print what was found as one JSON object.")
def command(model: Path, output: Path | None, sheet: bool, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Find the keypoints and clip roles of a rigged quadruped.

    MODEL is a .glb, .gltf, .fbx or .blend file. This writes a rig file, a config that renders it, and a contact sheet
    to check it by. Given a rig file in place of MODEL, it checks that file and draws its sheet again. Given -, it
    checks a rig file on standard input, as YAML or JSON, and saves it.
    """
    if str(model) == "-":
        from synthgen.workflows.save_rig import save_rig

        if output is None:
            raise click.UsageError("a rig file on standard input needs -o.")
        save_rig(sys.stdin.buffer.read(), output, overwrite)
        return
    from synthgen.blender.process import BlenderProcess
    from synthgen.core.arrays import to_plain
    from synthgen.core.errors import UserError
    from synthgen.workflows.rig import YAML_SUFFIXES, set_up_rig

    if model.suffix.lower() in YAML_SUFFIXES:
        if output or any(options.values()):
            raise click.UsageError("a rig file is only checked and drawn. To change it, edit it.")
        _check(model, as_json)
        return
    request = _request(model, **options)
    with BlenderProcess() as blender:
        done = set_up_rig(request, output or Path(f"{model.stem}.yaml"), blender, overwrite, sheet)
    found = done.findings
    if as_json:
        paths = {"rig_path": done.rig_path, "config_path": done.config_path, "sheet_path": done.sheet_path}
        click.echo(json.dumps(to_plain(found) | paths | {"plan": found.guess.plan, "notes": found.notes}, default=str))
    else:
        _describe(done)
    if found.refusal:
        raise UserError(
            f"{model}: {found.refusal} Try again with --overwrite and --facing, --up, --mesh or --stance. Or correct "
            f"{done.rig_path}, by hand or in the Blender add-on."
        )


def _request(
    model: Path,
    species: str | None,
    height: float | None,
    plan: str | None,
    lender: str | None,
    facing: str | None,
    up: str | None,
    stance: str | None,
    armature: str | None,
    meshes: tuple[str, ...],
) -> "RigRequest":
    import numpy as np

    from synthgen.animals.builtin import builtin_species
    from synthgen.animals.builtin.species_file import body_plans
    from synthgen.rigging.guess import Hints
    from synthgen.workflows.rig import RigRequest

    if not species or not species.strip() or height is None:
        raise click.UsageError("a model needs --species and --height, as in: --species zebra --height 1.35")
    hints = Hints(_one_of(plan, list(body_plans()), "--plan"), _axis(facing, "--facing"), _axis(up, "--up"))
    if hints.facing is not None and hints.up is not None and np.linalg.norm(np.cross(hints.facing, hints.up)) < 0.5:
        raise click.UsageError("--facing and --up must be different axes.")
    lender = _one_of(lender, list(builtin_species()), "--lender")
    return RigRequest(model, species.strip(), height, armature, meshes, hints, _stance(stance), lender)


def _one_of(name: str | None, known: list[str], option: str) -> str | None:
    if name is not None and name.lower() not in known:
        raise click.BadParameter(f'"{name}" is not one of {", ".join(known)}.', param_hint=option)
    return name and name.lower()


def _axis(text: str | None, option: str) -> "Floats | None":
    import numpy as np

    from synthgen.animals.rig_file import direction_of

    if text is None:
        return None
    try:
        direction = np.array(text.strip("[] ").split(",") if "," in text else direction_of(text), float).reshape(3)
    except ValueError:
        direction = np.zeros(3)
    if not 0 < np.linalg.norm(direction) < np.inf:
        raise click.BadParameter(f'"{text}" is not an axis such as -y, or a direction x,y,z.', param_hint=option)
    return direction / np.linalg.norm(direction)


def _stance(text: str | None) -> "Stance | None":
    from synthgen.rigging.stance import Stance

    if text is None:
        return None
    with_phase = re.fullmatch(r"(.+):(0?\.\d+|0|1|1\.0*)", text)
    return Stance(with_phase[1], float(with_phase[2])) if with_phase else Stance(text, 0.0)


def _check(rig_path: Path, as_json: bool) -> None:
    from synthgen.blender.process import BlenderProcess
    from synthgen.workflows.rig import check_rig, sheet_path_of

    with BlenderProcess() as blender:
        rejected = check_rig(rig_path, blender)
    if as_json:
        click.echo(json.dumps({"sheet_path": str(sheet_path_of(rig_path)), "rejected": rejected}))
        return
    click.echo(f"Contact sheet: {sheet_path_of(rig_path)}")
    for name, fault in rejected.items():
        click.echo(f'The clip "{name}" is left out: it {fault}.')


def _describe(done: "SetUp") -> None:
    found = done.findings
    click.echo(f"Rig file: {done.rig_path}" + (f"\nContact sheet: {done.sheet_path}" if done.sheet_path else ""))
    for note in found.notes:
        click.echo(note)
    if found.refusal:
        return
    click.echo(f"Body plan: {found.guess.plan}")
    click.echo(
        "Clips: " + ", ".join(name if name == role else f"{name} ({role})" for name, role in found.roles.items())
    )
    if borrowed := [clip.role for clip in found.borrowed.values() if clip.needed]:
        click.echo(f"Borrowed from the built-in {found.lender}: {', '.join(borrowed)}")
    for reason in dict.fromkeys(found.guess.doubts.values()):
        names = [name for name, own in found.guess.doubts.items() if own == reason]
        click.echo(f"Unsure of {', '.join(names)}: {reason}.")
    click.echo(f'Look at the sheet, then run: synthgen render "{done.config_path}"')
