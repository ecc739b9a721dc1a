"""Runs `synthgen render` in the background, and follows it."""

import atexit
import json
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy import props

from .action import Action, notice, redraw
from .preview import write_config
from .program import Problem, cause_of, start
from .settings import Settings, folder_of

POLL_S = 0.5
WANTS_ANOTHER_FOLDER = "folder with -o"  # how synthgen refuses to mix two datasets


@dataclass
class Job:
    """Outside the .blend file, so that undo cannot lose a running process."""

    process: subprocess.Popen[bytes] | None = None
    config: Path | None = None  # its errors are in the .log beside it, and its progress in the .jsonl
    dataset: Path | None = None
    cancelled: bool = False
    progress: dict[str, Any] = field(default_factory=dict)


job = Job()


def dataset_of(settings: Settings) -> Path:
    if not settings.dataset.strip():
        raise Problem("Give the dataset a name.")
    return folder_of(settings) / settings.dataset


def _unused_beside(dataset: Path) -> Path:
    stem = re.sub(r"-\d+$", "", dataset.name)
    return next(path for number in count(2) if not (path := dataset.with_name(f"{stem}-{number}")).exists())


def _launch(config: Path, dataset: Path) -> None:
    job.config, job.dataset, job.cancelled, job.progress = config, dataset, False, {}
    with config.with_suffix(".log").open("wb") as log, config.with_suffix(".jsonl").open("wb") as lines:
        job.process = start(["render", config, "-o", dataset, "--json-progress"], subprocess.DEVNULL, lines, log)


def _point_panels_at(new: Path, old: Path) -> None:
    for settings in (scene.synthgen for scene in bpy.data.scenes):
        with suppress(Problem):
            if settings.form and dataset_of(settings) == old:
                settings.dataset = str(Path(settings.dataset).with_name(new.name))


def _report_failure() -> None:
    cause = cause_of(job.config.with_suffix(".log").read_text(encoding="utf-8", errors="replace"))
    if WANTS_ANOTHER_FOLDER not in cause:
        notice.error = cause
        return
    old, new = job.dataset, _unused_beside(job.dataset)
    notice.news = f'"{old.name}" holds other work, and stays as it is. This render goes to "{new.name}".'
    _point_panels_at(new, old)
    _launch(job.config, new)


def follow() -> float | None:
    """A timer's step: the seconds until the next, or None once the job has ended."""
    if job.process is None:
        return None
    status = job.process.poll()
    with job.config.with_suffix(".jsonl").open("rb") as lines:
        lines.seek(max(0, lines.seek(0, 2) - 1_000_000))
        # A worker that is cancelled while it starts prints a traceback among the reports.
        whole = [line for line in lines.read().split(b"\n")[:-1] if line.startswith(b"{")]
    job.progress = json.loads(whole[-1]) if whole else {}
    if status is not None:
        job.process = None
        if status and not job.cancelled:
            _report_failure()
    redraw()
    return POLL_S if job.process else None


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
    anew: props.BoolProperty(name="Anew", description="Start another dataset beside this one", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return "Render from the first scene, into a new dataset. The old one stays" if properties.anew else cls.__doc__

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return job.process is None

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        dataset, path = dataset_of(settings), write_config(context, settings, "render")
        _launch(path, _unused_beside(dataset) if self.anew else dataset)
        _point_panels_at(job.dataset, dataset)
        atexit.unregister(cancel)
        atexit.register(cancel)  # nothing could stop it once Blender has closed
        if not self.wait:
            bpy.app.timers.register(follow, first_interval=POLL_S, persistent=True)
            return
        while job.process:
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
