"""`synthgen host`."""

import click

from synthgen.blender.finding import blender_program
from synthgen.blender.host import default_blender_dir, make_host
from synthgen.blender.process import BlenderProcess


@click.command("host")
@click.option("--as-default", is_flag=True, help="Put it where `blenderproc run` looks by default.")
@click.option("--check", is_flag=True, help="Start Blender once, and say what is missing if it cannot.")
def command(as_default: bool, check: bool) -> None:
    """Print a folder for BlenderProc's --custom-blender-path, so that it runs on the installed bpy module."""
    if check:
        with BlenderProcess() as blender:
            blender.call("devices.choose", wanted="cpu")
    if check and not as_default and (program := blender_program()):
        click.echo(program)
        return
    click.echo(make_host(default_blender_dir() if as_default else None))
