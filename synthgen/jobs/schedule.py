"""Hands scenes to a pool, tries failed ones again, and gives up on those that keep failing."""

import traceback
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import count

from synthgen.core.errors import UserError
from synthgen.jobs.pools import Pool
from synthgen.rendering.scene_maker import MadeScene

ATTEMPTS = 3
MAX_FAILURES_IN_A_ROW = 20


@dataclass(frozen=True)
class FailedScene:
    scene: int
    cause: str
    details: str  # tracebacks and the end of Blender's log


def run_scenes(pool: Pool, scenes: Iterable[int]) -> Iterator[MadeScene | FailedScene]:
    waiting = deque(scenes)
    running: dict[Future[MadeScene], tuple[int, int]] = {}
    attempts: Counter[int] = Counter()
    failures_in_a_row = 0

    def fill() -> None:
        slots = pool.slots()
        while waiting and len(running) < slots:
            busy = {slot for slot, _ in running.values()}
            slot, scene = next(slot for slot in count() if slot not in busy), waiting.popleft()
            running[pool.submit(slot, scene)] = slot, scene

    while waiting or running:
        fill()
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            _, scene = running.pop(future)
            error = future.exception()
            if error is None:
                failures_in_a_row = 0
                fill()  # before the scene is stored, so that no worker waits for the disk
                yield future.result()
                continue
            error = getattr(error, "cause", error)  # Ray wraps what a task raised
            attempts[scene] += 1
            # A plan that cannot be made will not be made next time either.
            if attempts[scene] < ATTEMPTS and not isinstance(error, UserError):
                waiting.appendleft(scene)
                continue
            cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            yield FailedScene(scene, cause, "".join(traceback.format_exception(future.exception())))
            failures_in_a_row += 1
            if failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                raise UserError(f"{failures_in_a_row} scenes in a row failed, so the run stopped. The last: {cause}")
