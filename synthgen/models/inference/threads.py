"""Running one model from several threads: cores are shared between pictures, which beats sharing them within one."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import torch

from synthgen.jobs.pools import core_count


def inference_cores() -> int:
    """torch counts real cores and obeys OMP_NUM_THREADS, but knows nothing of a container's limit."""
    return min(torch.get_num_threads(), core_count())


class InferenceThreads:
    """Worker threads do their work inside `working()`. `close()` ends it at the next layer, and waits for that."""

    def __init__(self, cores_each: int) -> None:
        self._cores_each, self._cores_before = cores_each, torch.get_num_threads()
        self._busy: set[int] = set()
        self._changed, self._stopped = threading.Condition(), False

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._changed:
            if self._stopped:
                raise CancelledError
            self._busy.add(threading.get_ident())
        try:
            torch.set_num_threads(self._cores_each)
            yield
        finally:
            with self._changed:
                self._busy.remove(threading.get_ident())
                self._changed.notify_all()

    def close(self) -> None:
        def interrupt(*_: object) -> None:
            if threading.get_ident() in self._busy:
                raise CancelledError

        with self._changed, torch.nn.modules.module.register_module_forward_pre_hook(interrupt):
            self._stopped = True
            self._changed.wait_for(lambda: not self._busy)
        torch.set_num_threads(self._cores_before)
