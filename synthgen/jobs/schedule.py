"""Hands tasks to a pool, tries failed ones again, and gives up on those that keep failing."""

import traceback
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import count, islice
from typing import Generic

from synthgen.core.errors import UserError
from synthgen.jobs.pools import Pool, Result, Task

ATTEMPTS = 3
WAKE_S = 0.5  # on Windows, Ctrl-C does not end a wait
MAX_FAILURES_IN_A_ROW = 20


@dataclass(frozen=True)
class Failure(Generic[Task]):
    task: Task
    cause: str
    details: str  # tracebacks, and the end of Blender's log
    is_users_to_mend: bool


def run_tasks(pool: Pool[Task, Result], tasks: Iterable[Task], plural: str) -> Iterator[Result | Failure[Task]]:
    """Outcomes come as they are ready. A task is taken from `tasks` only when there is a slot for it."""
    waiting = iter(tasks)
    running: dict[Future[Result], tuple[int, Task, int]] = {}  # the slot, the task and which attempt this is
    failures_in_a_row = 0

    def fill() -> None:
        for task in islice(waiting, max(pool.slots() - len(running), 0)):
            busy = {slot for slot, _, _ in running.values()}
            slot = next(slot for slot in count() if slot not in busy)
            running[pool.submit(slot, task)] = slot, task, 1

    fill()
    while running:
        for future in wait(running, WAKE_S, return_when=FIRST_COMPLETED).done:
            slot, task, attempt = running.pop(future)
            error = future.exception()
            if error is None:
                failures_in_a_row = 0
                fill()  # before the result is stored, so that no worker waits for the disk
                yield future.result()
                continue
            error = getattr(error, "cause", error)  # Ray wraps what a task raised
            if not isinstance(error, Exception):
                raise error
            # What the user must mend will not go better next time.
            if attempt < ATTEMPTS and not isinstance(error, UserError):
                running[pool.submit(slot, task)] = slot, task, attempt + 1
                continue
            cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            details = "".join(traceback.format_exception(future.exception()))
            yield Failure(task, cause, details, isinstance(error, UserError))
            failures_in_a_row += 1
            if failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                raise UserError(f"{failures_in_a_row} {plural} in a row failed, so the run stopped. The last: {cause}")
            fill()
