"""Makes the bpy module stand in for the Blender that BlenderProc would download.

A host folder holds a launcher, under Blender's name, that runs `main` with Blender's own arguments.
"""

import getpass
import hashlib
import json
import os
import runpy
import sys
from pathlib import Path

from distlib.scripts import ScriptMaker

from synthgen.blender.finding import PROGRAM, blenderproc_dir, has_bpy_module
from synthgen.blender.worker import run_and_exit
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, cache_dir

MARKER = "synthgen-host"


def default_blender_dir() -> Path:
    """Where `blenderproc run` looks before it downloads Blender."""
    if sys.platform != "linux":
        raise UserError("--as-default works on Linux only. Let BlenderProc download its Blender instead.")
    home = Path("/home_local", getpass.getuser()) if Path("/home_local").exists() else Path.home()
    return home / "blender" / "blender-4.2.1-linux-x64"


def make_host(folder: Path | None = None) -> Path:
    """Write a host for this Python, by default into the cache. It replaces nothing but another host."""
    if not has_bpy_module():
        raise UserError("A host needs the bpy module, which needs Python 3.11. Let BlenderProc download its Blender.")
    folder = folder or cache_dir("hosts") / hashlib.sha256(os.fsencode(sys.executable)).hexdigest()[:12]
    if folder.exists() and not (folder / MARKER).exists() and any(folder.iterdir()):
        raise UserError(f"{folder} already holds a Blender, which BlenderProc will use. It was left as it is.")
    (folder / PROGRAM).parent.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    (folder / "4.2" / "python" / "bin").mkdir(parents=True, exist_ok=True)
    stop_pip_installs(folder)
    launchers = ScriptMaker(None, str((folder / PROGRAM).parent))  # as pip makes them: an .exe on Windows
    launchers.clobber, launchers.variants = True, {""}
    launchers.make(f"{PROGRAM.stem} = {__name__}:main")
    return folder


def stop_pip_installs(blender_dir: Path) -> None:
    """BlenderProc pip-installs at run time whatever its cache file does not list at the pinned version."""
    defaults = runpy.run_path(str(blenderproc_dir() / "python" / "utility" / "DefaultConfig.py"))["DefaultConfig"]
    pins = (package.lower().partition("==") for package in defaults.default_pip_packages)
    packages_dir = blender_dir / "custom-python-packages"
    packages_dir.mkdir(exist_ok=True)
    with atomic_write(packages_dir / "installed_packages_cache_v2.json") as cache:
        cache.write_text(json.dumps({name: version for name, _, version in pins}))


def main() -> None:
    folder = Path(sys.argv[0]).absolute().parents[len(PROGRAM.parts) - 1]
    # BlenderProc finds its folders from sys.executable, and drops its own site-packages from sys.path once.
    sys.path.append(str(blenderproc_dir().parent))
    sys.executable = str(folder / "4.2" / "python" / "bin" / "python3.11")
    run_and_exit(lambda: runpy.run_path(sys.argv[sys.argv.index("--python") + 1], run_name="__main__"))
