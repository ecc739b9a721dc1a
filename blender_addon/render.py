"""Runs `synthgen render` in the background, and follows it."""

import atexit
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy import props

from .preview import write_config
from .program import Problem, cause_of, environment, find_program
from .settings import Action, Settings, folder_of, notice, redraw

POLL_S = 0.5


@dataclass
class Job:
    """Outside the .blend file, so that undo cannot lose a running process."""

    process: subprocess.Popen[bytes] | None = None
    log: Path | None = None  # its errors; its progress is in the .jsonl beside it
    cancelled: bool = False
    progress: dict[str, Any] = field(default_factory=dict)


job = Job()


def dataset_of(settings: Settings) -> Path:
    if not settings.dataset.strip():
        raise Problem("Give the dataset a name.")
    return folder_of(settings) / settings.dataset


def follow() -> float | None:
    """A timer's step: the seconds until the next, or None once the job has ended."""
    if job.process is None:
        return None
    status = job.process.poll()
    with job.log.with_suffix(".jsonl").open("rb") as lines:
        lines.seek(max(0, lines.seek(0, 2) - 1_000_000))
        # A worker that is cancelled while it starts prints a traceback among the reports.
        whole = [line for line in lines.read().split(b"\n")[:-1] if line.startswith(b"{")]
    job.progress = json.loads(whole[-1]) if whole else {}
    if status is not None:
        job.process = None
        if status and not job.cancelled:
            notice.error = cause_of(job.log.read_text(encoding="utf-8", errors="replace"))
    redraw()
    return POLL_S if status is None else None


def cancel() -> None:
    if job.process:
        job.cancelled = True
        job.process.terminate()


def shut_down() -> None:
    cancel()
    atexit.unregister(cancel)
    if bpy.app.timers.is_registered(follow):
        bpy.app.timers.unregister(follow)


class Render(Action, bpy.types.Operator):
    """Render the dataset in the background. Scenes that are already there are kept"""

    bl_idname = "synthgen.render"
    bl_label = "Render"

    wait: props.BoolProperty(name="Wait", description="Return only when it has ended", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return job.process is None

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        dataset, path = dataset_of(settings), write_config(context, settings, "render")
        job.log, job.cancelled, job.progress = path.with_suffix(".log"), False, {}
        command = [find_program(), "render", path, "-o", dataset, "--json-progress"]
        with job.log.open("wb") as log, job.log.with_suffix(".jsonl").open("wb") as lines:
            job.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=lines, stderr=log, env=environment()
            )
        atexit.unregister(cancel)
        atexit.register(cancel)  # nothing could stop it once Blender has closed
        if not self.wait:
            bpy.app.timers.register(follow, first_interval=POLL_S, persistent=True)
            return
        job.process.wait()
        follow()
        if notice.error:
            raise Problem(notice.error)


class Cancel(Action, bpy.types.Operator):
    """Stop rendering. Finished scenes are kept, and Resume goes on from them"""

    bl_idname = "synthgen.cancel"
    bl_label = "Cancel"
    bl_options: ClassVar = set()

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        cancel()


class OpenReport(Action, bpy.types.Operator):
    """Open the dataset's report in the browser"""

    bl_idname = "synthgen.open_report"
    bl_label = "Open Report"
    bl_options: ClassVar = set()

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        report = dataset_of(settings) / "report.html"
        if not report.is_file():
            raise Problem("There is no report yet. It is written when the render ends.")
        bpy.ops.wm.url_open(url=report.as_uri())


CLASSES = (Render, Cancel, OpenReport)
