"""A Blender subprocess whose functions the installed synthgen can call. This module does not import bpy."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil

from synthgen.blender import host, worker
from synthgen.core.errors import UserError
from synthgen.core.files import PACKAGE_DIR

# A Blender 4.2 executable to use in place of the bpy module.
BLENDER_VARIABLE = "SYNTHGEN_BLENDER"
STALLED_AFTER_S = 600.0


class BlenderFailure(Exception):
    """Blender crashed, or a call raised something unforeseen. The process is stopped; the next call starts another."""


@contextmanager
def _killed_if_stalled(pid: int) -> Iterator[None]:
    """A render may take hours, but one that uses no CPU time at all has hung."""
    answered = threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            blender, used_s = psutil.Process(pid), -1.0
            while not answered.wait(STALLED_AFTER_S):
                before_s, used_s = used_s, sum(blender.cpu_times()[:2])
                if used_s - before_s < 0.001 * STALLED_AFTER_S:
                    blender.kill()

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

    def call(self, function: str, **arguments: Any) -> Any:
        """Run `synthgen.blender.<module>.<function>`, named as "module.function". Paths arrive as strings."""
        process = self._process or self._start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            request = json.dumps({"function": function, "arguments": arguments}, default=os.fspath)
            print(request, file=process.stdin, flush=True)
        with _killed_if_stalled(process.pid):
            line = next((line for line in process.stdout if line.startswith(worker.REPLY_PREFIX)), None)
        reply = json.loads(line.removeprefix(worker.REPLY_PREFIX)) if line else self._last_words(process.wait())
        if "user_error" in reply:
            raise UserError(reply["user_error"])
        if "failure" in reply:
            failure = BlenderFailure(reply["failure"])
            failure.add_note("\n".join(self._last_log_lines()))
            self.stop()
            raise failure
        return reply["result"]

    def kill(self) -> None:
        """End a call in progress from another thread."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(BrokenPipeError), process:
                pass
        if self._scratch_dir:
            shutil.rmtree(self._scratch_dir, ignore_errors=True)
            self._scratch_dir = None

    @property
    def _log_path(self) -> Path:
        return self.log_path or self.scratch_dir / "blender.log"

    def _start(self) -> subprocess.Popen[str]:
        executable = os.environ.get(BLENDER_VARIABLE)
        command = [executable] if executable else host.host_command(host.make_host())
        # What `blenderproc run` passes, and a ban on scripts inside users' .blend files.
        command += ["--background", "--disable-autoexec", "--python-use-system-env", "--python-exit-code", "2"]
        command += ["--python", worker.__file__, "--", worker.__file__, str(self.scratch_dir)]
        # Only these two are made importable: the site-packages round them would shadow Blender's own numpy.
        imports_dir = self.scratch_dir / "imports"
        imports_dir.mkdir()
        (imports_dir / "blenderproc").symlink_to(host.blenderproc_dir())
        (imports_dir / "synthgen").symlink_to(PACKAGE_DIR)
        # A studio's OpenColorIO config lacks the colour spaces and view transform that we name.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OCIO")} | {
            "PYTHONPATH": str(imports_dir),
            "INSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "TMPDIR": str(self.scratch_dir),
        }
        with self._log_path.open("ab") as log:
            # Its own session, so that Ctrl-C reaches only the owner, which decides what stops.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        return self._process

    def _last_log_lines(self) -> list[str]:
        return self._log_path.read_text(errors="replace").splitlines()[-30:] or [""]

    def _last_words(self, status: int) -> dict[str, str]:
        last_line = self._last_log_lines()[-1]
        if status == 1 and last_line.startswith("Error: "):  # the host could not import bpy
            self.stop()
            return {"user_error": last_line.removeprefix("Error: ")}
        return {"failure": f"Blender ended with status {status}. Its last line: {last_line}"}
