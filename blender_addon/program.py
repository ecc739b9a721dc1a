"""Finds and runs the installed synthgen."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy


class Problem(Exception):
    """Something that the artist can mend. The panel shows it."""


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: bpy.props.StringProperty(
        name="synthgen Program",
        description="The synthgen command in its environment's bin or Scripts folder. If empty, it is looked for",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")
        try:
            self.layout.label(text=f"Using {find_program()}", icon="CHECKMARK")
        except Problem as problem:
            self.layout.label(text=str(problem), icon="ERROR")


def find_program() -> str:
    chosen = bpy.context.preferences.addons[__package__].preferences.program
    if chosen:
        found = shutil.which(bpy.path.abspath(os.path.expanduser(chosen)))  # noqa: PTH111
        if not found:
            raise Problem(f"{chosen} is not a program. Correct it in the add-on's preferences.")
        return found
    # A Blender started from the desktop has a shorter PATH than a terminal.
    usual = [Path.home() / ".local" / "bin", Path(sys.executable).parent, "/opt/homebrew/bin", "/usr/local/bin"]
    found = shutil.which("synthgen", path=os.pathsep.join(map(str, [*os.get_exec_path(), *usual])))
    if not found:
        raise Problem("synthgen was not found. Install it, then give its path in the add-on's preferences.")
    return found


def environment() -> dict[str, str]:
    """Without what points a Python or the bpy module at this Blender's own files."""
    own = ("PYTHONHOME", "PYTHONPATH", "BLENDER_")
    return {key: value for key, value in os.environ.items() if not key.startswith(own)} | {"PYTHONUTF8": "1"}


def cause_of(errors: str) -> str:
    return errors.partition("Error: ")[2].strip() or errors.strip()[-400:] or "synthgen stopped without a message."


def run(*arguments: str | Path, send: Any = None) -> Any:
    """`send` goes to its input as JSON, and its output is read as JSON."""
    done = subprocess.run(
        [find_program(), *arguments],
        input=json.dumps(send, ensure_ascii=False),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(),
        cwd=Path(bpy.data.filepath).parent if bpy.data.filepath else None,
    )
    if done.returncode:
        raise Problem(cause_of(done.stderr))
    return json.loads(done.stdout or "null")


CLASSES = (Preferences,)
