"""What a run can learn. Each task is a file here that defines `TASK`, and a name in `TASK_NAMES`.

The names need no torch, so a task's file is imported only when the task is asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from synthgen.models.tasks.task import Task

# In the order in which they are trained: a task may use the models before it.
TASK_NAMES = ("detector", "pose", "viewpoint", "mask", "lifter", "behaviour")


def task_named(name: str) -> "Task":
    return import_module(f"{__name__}.{name}").TASK
