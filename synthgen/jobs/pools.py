"""Where tasks run: in threads, in worker processes on this machine, or on a Ray cluster."""

import gc
import logging
import os
import pickle
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import loky
import psutil

from synthgen import __version__
from synthgen.core.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")

TASKS_PER_GPU = 2  # so that one is prepared while the other runs
WATCH_PARENT_S = 0.1


@dataclass(frozen=True)
class Pool(Generic[Task, Result]):
    submit: Callable[[int, Task], Future[Result]]  # a slot below `slots()`, and a task
    slots: Callable[[], int]  # how many tasks can be under way now


def core_count() -> int:
    """Those that this process may use, which in a container or a batch job are fewer than the machine has."""
    return int(loky.cpu_count())


def affordable_workers(wanted: int, worker_bytes: float) -> int:
    return max(min(wanted, int(psutil.virtual_memory().available // worker_bytes)), 1)


@contextmanager
def thread_pool(work: Callable[[Task], Result], workers: int) -> Iterator[Pool[Task, Result]]:
    """For work that leaves Python's lock alone. All workers then share one copy of a model."""
    executor = ThreadPoolExecutor(workers)
    try:
        yield Pool(lambda _, task: executor.submit(work, task), lambda: workers)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def process_pool(
    work: Callable[[Task], Result], workers: int, on_exit: Callable[[], None] | None = None
) -> Iterator[Pool[Task, Result]]:
    """Unlike Python's own, loky's workers do not run the caller's script again."""
    # An executor each, since one dead process breaks a whole executor.
    executors: dict[int, Any] = {}

    def submit(slot: int, task: Task) -> Future[Result]:
        if slot not in executors:
            executors[slot] = loky.ProcessPoolExecutor(
                1, initializer=_start_worker, initargs=(os.getpid(), running, on_exit)
            )
        try:
            written = executors[slot].submit(_into_file, work, task, Path(folder, str(slot)))
        except loky.BrokenProcessPool:
            del executors[slot]
            return submit(slot, task)
        return readers.submit(lambda: pickle.loads(written.result().read_bytes()))

    with tempfile.TemporaryDirectory(prefix="synthgen-") as folder, ThreadPoolExecutor(workers) as readers:
        running = Path(folder, "running")  # workers leave when it goes; on Windows a signal would run no handler
        running.mkdir()
        try:
            yield Pool(submit, lambda: workers)
        finally:
            running.rmdir()
            for executor in executors.values():
                executor.shutdown()


def _into_file(work: Callable[[Task], Result], task: Task, path: Path) -> Path:
    """A worker that died while sending a long result through the pipe would be waited for without end."""
    path.write_bytes(pickle.dumps(work(task)))
    return path


def _start_worker(parent_pid: int, running: Path, on_exit: Callable[[], None] | None) -> None:
    """The run's own process decides what Ctrl-C stops. However that ends, its workers follow."""

    def leave(*_: object) -> None:
        try:
            if on_exit:
                on_exit()
        finally:
            os._exit(0)

    def follow_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE and running.exists():
                time.sleep(WATCH_PARENT_S)
        leave()  # not by a signal, which this thread might take itself while the main one sleeps on

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, leave)
    gc.freeze()  # or each full collection would walk all that is imported
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def ray_pool(
    work: Callable[[Task], Result], address: str, workers: int | None, device: str, worker_bytes: int
) -> Iterator[Pool[Task, Result]]:
    """Results come back through Ray, so only this machine writes. Ray reruns the tasks of a node that dies.

    With the device `auto`, nodes that have GPUs work on those, and the other nodes on their CPUs.
    """
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:400]
        mend = "Run this on a node of a cluster that `ray start` made, with the same versions of Ray and Python."
        raise UserError(f"--ray {address}: the cluster cannot be joined ({cause}). {mend}") from None

    def gpu_shares() -> list[float]:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        return sorted((share for node in nodes for share in node_slots(node, device, worker_bytes)), reverse=True)

    def submit(slot: int, task: Task) -> Future[Result]:
        shares = gpu_shares() or [0]
        return remote.options(num_gpus=shares[slot % len(shares)]).remote(work, task, __version__).future()

    try:
        remote: Any = ray.remote(memory=worker_bytes, max_calls=0)(_on_node)
        if not gpu_shares():
            needs = "a CPU" if device in ("auto", "cpu") else f"a GPU for --device {device}"
            raise UserError(f"--ray {address}: no node has {needs} and {worker_bytes / 1e9:.1f} GB of free memory.")
        yield Pool(submit, lambda: workers or max(len(gpu_shares()), 1))
    finally:
        ray.shutdown()


def node_slots(resources: dict[str, float], device: str, worker_bytes: int) -> list[float]:
    """For each task that a Ray node can take at once, its share of a GPU."""
    room = int(min(resources.get("CPU", 0), resources.get("memory", 0) // worker_bytes))
    if device != "cpu" and resources.get("GPU"):
        return [1 / TASKS_PER_GPU] * min(int(TASKS_PER_GPU * resources["GPU"]), room)
    return [0.0] * room if device in ("auto", "cpu") else []


def _on_node(work: Callable[[Task], Result], task: Task, version: str) -> Result:
    from synthgen import __version__ as installed

    if installed != version:
        raise UserError(f"a node has synthgen {installed}, and this machine {version}. Install the same on all.")
    return work(task)
