"""Finds and runs the installed synthgen."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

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


def _environment() -> dict[str, str]:
    """Without what points a Python or the bpy module at this Blender's own files."""
    own = ("PYTHONHOME", "PYTHONPATH", "BLENDER_")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(own)}
    # A synthgen without the bpy module looks on the PATH for a Blender 4.2, which this one may be.
    folders = [*os.get_exec_path(), *([str(Path(bpy.app.binary_path).parent)] if bpy.app.binary_path else [])]
    return kept | {"PYTHONUTF8": "1", "PATH": os.pathsep.join(folders)}


def start(arguments: Sequence[str | Path], stdin: Any, stdout: IO[bytes], stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [find_program(), *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env=_environment(),
        cwd=Path(bpy.data.filepath).parent if bpy.data.filepath else None,
        creationflags=subprocess.CREATE_NO_WINDOW if sys.platform == "win32" else 0,
    )


def cause_of(errors: str) -> str:
    return errors.partition("Error: ")[2].strip() or errors.strip()[-400:] or "synthgen stopped without a message."


class Call:
    """A running command. `send` goes to its input as JSON. Files stand in for pipes, which would fill up unread."""

    def __init__(self, *arguments: str | Path, send: Any = None) -> None:
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as sent:
            sent.write(json.dumps(send, ensure_ascii=False).encode())
            sent.seek(0)
            self.process = start(arguments, sent, self._output, self._errors)

    def answer(self) -> Any:
        """Waits for its JSON. A refusal that comes with some is the caller's to report."""
        status = self.process.wait()
        output, errors = _drained(self._output), _drained(self._errors)
        if status and not output:
            raise Problem(cause_of(errors))
        return json.loads(output or "null")


def _drained(file: IO[bytes]) -> str:
    with file:
        file.seek(0)
        return file.read().decode(errors="replace")


def run(*arguments: str | Path, send: Any = None) -> Any:
    """For commands that answer at once."""
    return Call(*arguments, send=send).answer()


CLASSES = (Preferences,)
