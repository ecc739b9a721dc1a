"""Inside a Blender or on the bpy module: answers calls, one JSON line each, until its input closes."""

import importlib
import json
import os
import shutil
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from synthgen.core.errors import UserError

REPLY_PREFIX = "synthgen-reply "
SYSTEM_PACKAGES = "libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"
MENDS = {
    "linux": f"On Debian or Ubuntu, run: sudo apt-get install {SYSTEM_PACKAGES}",
    "win32": "Install Microsoft's Visual C++ Redistributable: https://aka.ms/vs/17/release/vc_redist.x64.exe",
    "darwin": "It needs macOS 11.2 or later, and a Python that is built for this Mac's processor.",
}


def serve() -> None:
    scratch_dir = sys.argv[-1]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Blender's own chatter goes to the log
    try:
        for line in sys.stdin:
            call = json.loads(line)
            module, _, function = call["function"].rpartition(".")
            try:
                handler = getattr(importlib.import_module(f"synthgen.blender.{module}"), function)
                reply = {"result": handler(**call["arguments"])}
            except UserError as error:
                reply = {"user_error": str(error)}
            except Exception as error:
                traceback.print_exc()
                reply = {"failure": f"{type(error).__name__}: {error}"}
            print(f"\n{REPLY_PREFIX}{json.dumps(reply)}", file=replies, flush=True)
    finally:
        shutil.rmtree(scratch_dir, ignore_errors=True)  # its owner may have been killed


def run_and_exit(work: Callable[[], object]) -> NoReturn:
    """With bpy loaded, and with the status that Blender would give."""
    status = 0
    try:
        _import_bpy()
        work()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        status = 1
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        status = 2
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # the module segfaults in a normal exit


def _import_bpy() -> None:
    try:
        import bpy
    except ImportError as error:
        raise UserError(f"Blender cannot load a system library ({error}). {MENDS.get(sys.platform, '')}") from None

    # The module has no translations, so `bproc.init()` would fail on setting the language unless it reads as set.
    view = bpy.types.PreferencesView
    read = view.__getattribute__
    view.__getattribute__ = lambda self, name: "en_US" if name == "language" else read(self, name)
