"""`synthgen host`."""

import click

from synthgen.blender.host import default_blender_dir, make_host


@click.command("host")
@click.option("--as-default", is_flag=True, help="Put it where `blenderproc run` looks by default.")
def command(as_default: bool) -> None:
    """Print a folder for BlenderProc's --custom-blender-path, so that it runs on the installed bpy module."""
    click.echo(make_host(default_blender_dir() if as_default else None))
