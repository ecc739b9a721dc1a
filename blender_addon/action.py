"""The bases of the operators: problems go to the panel, and slow commands leave Blender free."""

import time
from collections.abc import Callable, Collection, Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from .program import Call, Problem
from .settings import Settings, home_of

POLL_S = 0.5
# Each call is answered with the settings, found again since an undo may have freed them, and with its JSON.
Steps = Generator[Call, tuple[Settings, Any], None]


@dataclass
class Notice:
    """Outside the .blend file, because a failed operator makes no undo step."""

    error: str = ""
    news: str = ""


@dataclass
class Busy:
    """The one slow command that is under way."""

    call: Call | None = None
    activity: str = ""
    since_s: float = 0.0

    @property
    def text(self) -> str:
        return f"{self.activity}: {time.monotonic() - self.since_s:.0f} s"


notice, busy = Notice(), Busy()


def redraw(regions: Collection[str] = ("UI",)) -> None:
    """By default the sidebar alone, since a heavy scene is slow to draw."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type in regions:
                    region.tag_redraw()


def stop() -> None:
    if busy.call:
        busy.call.process.terminate()
        busy.call = None


class Action:
    """An operator whose problems appear in the panel."""

    bl_options: ClassVar = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        notice.error = notice.news = ""
        return self.attempt(lambda: self.act(context, home_of(context).synthgen))

    def attempt(self, work: Callable[[], None]) -> set[str]:
        try:
            work()
        except (Problem, OSError) as problem:
            notice.error = str(problem)
            self.report({"WARNING"}, notice.error)
            return {"CANCELLED"}
        finally:
            redraw(("UI", "WINDOW"))
        return {"FINISHED"}


class SlowAction(Action):
    """Its `steps` yield commands. In a window they run while the artist works on; a script waits for them."""

    activity: ClassVar[str]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return busy.call is None

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        self._home, self._steps = settings.id_data.session_uid, self.steps(bpy.context, settings)
        busy.call, busy.activity, busy.since_s = next(self._steps), self.activity, time.monotonic()
        while busy.call and not self._leaves_blender_free:
            self._advance()

    @property
    def _leaves_blender_free(self) -> bool:
        return self.options.is_invoke and not bpy.app.background

    def _advance(self) -> None:
        call, busy.call = busy.call, None
        found = call.answer()
        home = next((scene for scene in bpy.data.scenes if scene.session_uid == self._home), None)
        if home is None:
            raise Problem("The scene that held the panel's settings is gone.")
        with suppress(StopIteration):
            busy.call = self._steps.send((home.synthgen, found))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        outcome = super().execute(context)
        if not busy.call:
            return outcome
        self._timer = context.window_manager.event_timer_add(POLL_S, window=context.window)
        self._since_s = busy.since_s
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        outcome = {"CANCELLED"}
        if busy.call and busy.since_s == self._since_s:  # or else it was stopped
            if event.type != "TIMER":
                return {"PASS_THROUGH"}
            redraw()
            # Replacing a scene under an edit or a drag would crash Blender.
            dragging = any(other.bl_idname.startswith("TRANSFORM_") for other in context.window.modal_operators)
            if busy.call.process.poll() is None or context.mode != "OBJECT" or dragging:
                return {"PASS_THROUGH"}
            outcome = self.attempt(self._advance)
            if busy.call:
                return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self._timer)
        return outcome | {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when it closes or opens another file, and when a dialog is dismissed."""
        if hasattr(self, "_timer"):
            context.window_manager.event_timer_remove(self._timer)
            stop()


class Stop(Action, bpy.types.Operator):
    """Stop waiting, and leave everything as it was"""

    bl_idname = "synthgen.stop"
    bl_label = "Stop"
    bl_options: ClassVar = set()

    def act(self, context: bpy.types.Context, settings: Settings) -> None:
        stop()


CLASSES = (Stop,)
