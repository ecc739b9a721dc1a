"""A Blender subprocess whose functions the installed synthgen can call. This module does not import bpy."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil

from synthgen.blender import start_worker
from synthgen.blender.finding import blender_program, blenderproc_dir
from synthgen.blender.worker import REPLY_PREFIX
from synthgen.core.errors import UserError

T = TypeVar("T")

STALLED_AFTER_S = 600.0
KILL_TIMEOUT_S = 10
# Out of the terminal's reach, so that Ctrl-C goes only to the owner, which decides what stops.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NO_WINDOW}


class BlenderFailure(Exception):
    """Blender crashed, or a call raised something unforeseen. The process is stopped; the next call starts another."""


def _each_of_family(process: subprocess.Popen[str], act: Callable[[psutil.Process], T]) -> list[T]:
    """What we start may be only a launcher, as a venv's python.exe is, and Blender its child."""
    family, results = [], []
    with suppress(psutil.Error):
        if process.poll() is None:  # or its number may be another's by now
            started = psutil.Process(process.pid)
            family = [*started.children(recursive=True), started]
    for member in family:
        with suppress(psutil.Error):
            results.append(act(member))
    return results


def _kill(member: psutil.Process) -> None:
    member.kill()
    if sys.platform == "win32":  # where its files cannot be deleted until it has gone
        member.wait(KILL_TIMEOUT_S)


@contextmanager
def _killed_if_stalled(process: subprocess.Popen[str]) -> Iterator[None]:
    """A render may take hours, but one that uses no CPU time at all has hung."""
    answered = threading.Event()

    def watch() -> None:
        used_s = -1.0
        while not answered.wait(STALLED_AFTER_S):
            before_s, used_s = used_s, sum(_each_of_family(process, lambda member: sum(member.cpu_times()[:2])))
            if abs(used_s - before_s) < 0.001 * STALLED_AFTER_S:
                _each_of_family(process, _kill)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        answered.set()


class BlenderProcess:
    """Starts on the first call. Arguments and results are JSON; arrays cross as files, for example in `scratch_dir`."""

    def __init__(self, log_path: Path | None = None) -> None:
        self.log_path = log_path
        self._process: subprocess.Popen[str] | None = None
        self._scratch_dir: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def scratch_dir(self) -> Path:
        """Removed when the process stops."""
        if self._scratch_dir is None:
            self._scratch_dir = Path(tempfile.mkdtemp(prefix="synthgen-"))
        return self._scratch_dir

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def memory_bytes(self) -> int:
        return sum(_each_of_family(self._process, lambda member: member.memory_info().rss)) if self._process else 0

    def call(self, function: str, **arguments: Any) -> Any:
        """Run `synthgen.blender.<module>.<function>`, named as "module.function". Paths arrive as strings."""
        process = self._process or self._start()
        assert process.stdin and process.stdout
        with suppress(OSError):  # it has died; Windows calls a broken pipe an invalid argument
            request = json.dumps({"function": function, "arguments": arguments}, default=os.fspath)
            print(request, file=process.stdin, flush=True)
        with _killed_if_stalled(process):
            line = next((line for line in process.stdout if line.startswith(REPLY_PREFIX)), None)
        reply = json.loads(line.removeprefix(REPLY_PREFIX)) if line else self._last_words(process.wait())
        if "user_error" in reply:
            raise UserError(reply["user_error"])
        if "failure" in reply:
            failure = BlenderFailure(reply["failure"])
            failure.add_note("\n".join(self._last_log_lines()))
            self.stop()
            raise failure
        return reply["result"]

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            _each_of_family(process, _kill)
            with suppress(OSError), process:
                pass
        if self._scratch_dir:
            shutil.rmtree(self._scratch_dir, ignore_errors=True)
            self._scratch_dir = None

    @property
    def _log_path(self) -> Path:
        return self.log_path or self.scratch_dir / "blender.log"

    def _start(self) -> subprocess.Popen[str]:
        program = blender_program()
        # -P: the script's neighbours must not shadow other modules.
        command = [sys.executable, "-P"]
        if program:
            # Without the user's add-ons and start-up file, and with a ban on scripts inside .blend files.
            command = [str(program), "--background", "--factory-startup", "--disable-autoexec"]
            command += ["--python-exit-code", "2", "--python"]
        command += [start_worker.__file__, "--", str(blenderproc_dir()), str(self.scratch_dir)]
        # A studio's OpenColorIO config lacks the colour spaces and view transform that we name.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OCIO")}
        environment |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.scratch_dir))
        with self._log_path.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                encoding="utf-8",
                errors="replace",
                **APART,
            )
        return self._process

    def _last_log_lines(self) -> list[str]:
        return self._log_path.read_text(encoding="utf-8", errors="replace").splitlines()[-30:] or [""]

    def _last_words(self, status: int) -> dict[str, str]:
        last_line = self._last_log_lines()[-1]
        if status == 1 and last_line.startswith("Error: "):  # bpy could not be imported
            self.stop()
            return {"user_error": last_line.removeprefix("Error: ")}
        return {"failure": f"Blender ended with status {status}. Its last line: {last_line}"}
