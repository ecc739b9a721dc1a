"""Makes the bpy module stand in for the Blender that BlenderProc would download.

A host folder holds a `blender` script that runs this module with Blender's own arguments.
"""

import getpass
import hashlib
import json
import os
import runpy
import shlex
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, cache_dir

MARKER = "synthgen-host"
SYSTEM_PACKAGES = "libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"


def blenderproc_dir() -> Path:
    """Found without importing it, which it allows only inside Blender."""
    spec = find_spec("blenderproc")
    if spec is None or spec.origin is None:
        raise UserError("BlenderProc is not installed. Run: pip install blenderproc==2.8.0")
    return Path(spec.origin).parent


def default_blender_dir() -> Path:
    """Where `blenderproc run` looks before it downloads Blender."""
    if sys.platform != "linux":
        raise UserError("--as-default works on Linux only. Let BlenderProc download its Blender instead.")
    home = Path("/home_local", getpass.getuser()) if Path("/home_local").exists() else Path.home()
    return home / "blender" / "blender-4.2.1-linux-x64"


def make_host(folder: Path | None = None) -> Path:
    """Write a host for this Python, by default into the cache. It replaces nothing but another host."""
    folder = folder or cache_dir("hosts") / hashlib.sha256(os.fsencode(sys.executable)).hexdigest()[:12]
    if folder.exists() and not (folder / MARKER).exists() and any(folder.iterdir()):
        raise UserError(f"{folder} already holds a Blender, which BlenderProc will use. It was left as it is.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    (folder / "4.2" / "python" / "bin").mkdir(parents=True, exist_ok=True)
    stop_pip_installs(folder)
    with atomic_write(folder / "blender") as script:
        script.write_text(f'#!/bin/sh\nexec {shlex.join(host_command(folder))} "$@"\n', encoding="utf-8")
        script.chmod(0o755)
    return folder


def host_command(folder: Path) -> list[str]:
    # -P: a folder called synthgen or bpy in the working directory must not shadow the installed one.
    return [sys.executable, "-P", "-m", "synthgen.blender.host", str(folder)]


def stop_pip_installs(blender_dir: Path) -> None:
    """BlenderProc pip-installs at run time whatever its cache file does not list at the pinned version."""
    defaults = runpy.run_path(str(blenderproc_dir() / "python" / "utility" / "DefaultConfig.py"))["DefaultConfig"]
    pins = (package.lower().partition("==") for package in defaults.default_pip_packages)
    packages_dir = blender_dir / "custom-python-packages"
    packages_dir.mkdir(exist_ok=True)
    with atomic_write(packages_dir / "installed_packages_cache_v2.json") as cache:
        cache.write_text(json.dumps({name: version for name, _, version in pins}))


def import_bpy() -> None:
    try:
        import bpy
    except ImportError as error:
        if error.name == "bpy" and isinstance(error, ModuleNotFoundError):
            raise UserError("Blender's module is missing. With Python 3.11, run: pip install 'bpy==4.2.*'") from None
        raise UserError(
            f"Blender cannot load a system library ({error}). "
            f"On Debian or Ubuntu, run: sudo apt-get install {SYSTEM_PACKAGES}"
        ) from None

    # The module has no translations, so `bproc.init()` would fail on setting the language unless it reads as set.
    view = bpy.types.PreferencesView
    read = view.__getattribute__
    view.__getattribute__ = lambda self, name: "en_US" if name == "language" else read(self, name)


def run_as_blender(folder: Path, arguments: list[str]) -> int:
    try:
        import_bpy()
        # BlenderProc finds its folders from sys.executable, and drops its own site-packages from sys.path once.
        sys.path.append(str(blenderproc_dir().parent))
        sys.executable = str(folder / "4.2" / "python" / "bin" / "python3.11")
        sys.argv = [str(folder / "blender"), *arguments]
        runpy.run_path(arguments[arguments.index("--python") + 1], run_name="__main__")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        return 2
    return 0


if __name__ == "__main__":
    status = run_as_blender(Path(sys.argv[1]), sys.argv[2:])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # the module segfaults in a normal exit
