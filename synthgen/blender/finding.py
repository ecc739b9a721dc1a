"""Which Blender runs: the one that is given, the bpy module, or one that is installed on this machine."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from synthgen.core.errors import UserError

BLENDER_VARIABLE = "SYNTHGEN_BLENDER"
VERSION = "4.2"  # the only one that BlenderProc 2.8 works with
VERSION_TIMEOUT_S = 120  # a virus scanner or Gatekeeper may first read all of it
# Where each system has the program, inside a Blender's folder.
PROGRAM = Path({"darwin": "Contents/MacOS/Blender", "win32": "blender.exe"}.get(sys.platform, "blender"))


def blenderproc_dir() -> Path:
    """Found without importing it, which it allows only inside Blender."""
    spec = find_spec("blenderproc")
    if spec is None or spec.origin is None:
        raise UserError("BlenderProc is not installed. Run: pip install blenderproc==2.8.0")
    return Path(spec.origin).parent


def has_bpy_module() -> bool:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("bpy").startswith(f"{VERSION}.")
    return False


def blender_program() -> Path | None:
    """None stands for the bpy module."""
    if given := os.environ.get(BLENDER_VARIABLE, "").strip('"'):  # cmd.exe keeps the quotes of `set NAME="..."`
        program = _program_at(Path(given).expanduser())
        if program is None:
            raise UserError(f"{BLENDER_VARIABLE} is {given}, but there is no Blender there. {_how_to_get()}")
        if not _is_right_version(program):
            raise UserError(f'{BLENDER_VARIABLE} is {given}, which says "{_version_line(program)}". {_how_to_get()}')
        return program
    if has_bpy_module():
        return None
    for program in filter(None, map(_program_at, _usual_places())):
        if _is_right_version(program):
            return program
    raise UserError(f"This needs Blender {VERSION}, and none was found. {_how_to_get()}")


def _how_to_get() -> str:
    if (sys.platform, platform.machine()) == ("linux", "aarch64"):
        return f"Blender publishes none for Linux ARM: render elsewhere, or set {BLENDER_VARIABLE} to a build of it."
    return (
        f"Install Blender {VERSION} LTS from https://www.blender.org/download/lts/4-2/ (in an unusual place, set "
        f"{BLENDER_VARIABLE} to it), or install synthgen with Python 3.11, which brings its own."
    )


def _program_at(place: Path) -> Path | None:
    found = shutil.which(place / PROGRAM if place.is_dir() else place)
    return Path(found).absolute() if found else None


def _usual_places() -> Iterator[Path]:
    """The PATH, then the installers' folders, BlenderProc's download and an unpacked archive."""
    yield from (Path(folder, PROGRAM.name) for folder in os.get_exec_path() if folder)
    home, program_files = Path.home(), Path(os.environ.get("PROGRAMFILES", "C:/Program Files"))
    downloaded, unpacked = home / "blender", f"blender-{VERSION}*"
    places = {
        "win32": [(program_files / "Blender Foundation", "Blender*"), (downloaded, f"{unpacked}/{unpacked}")],
        "darwin": [
            (Path("/Applications"), "Blender*.app"),
            (home / "Applications", "Blender*.app"),
            (downloaded, f"{unpacked}/Blender.app"),
        ],
    }.get(sys.platform, [(Path("/opt"), "blender*"), (downloaded, unpacked)])
    for folder, pattern in [*places, (home, unpacked)]:
        yield from sorted(folder.glob(pattern))


def _is_right_version(program: Path) -> bool:
    return _version_line(program).startswith(f"Blender {VERSION}.")


@cache
def _version_line(program: Path) -> str:
    """Such as "Blender 4.2.1 LTS", or else the cause."""
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=VERSION_TIMEOUT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    lines = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines() or ["nothing"]
    return next((line for line in lines if line.startswith("Blender ")), lines[-1])[:200]
