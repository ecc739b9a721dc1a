"""Where scenes are made: in worker processes on this machine, or on a Ray cluster."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass

from synthgen.core.errors import UserError
from synthgen.rendering.scene_maker import Job, MadeScene, make_scene, stop_blender


@dataclass(frozen=True)
class Pool:
    submit: Callable[[int, int], Future[MadeScene]]  # a slot below `slots()`, and a scene
    slots: Callable[[], int]  # how many scenes can be under way now


def _leave(*_: object) -> None:
    stop_blender()
    os._exit(0)


def _start_worker() -> None:
    """The run's own process decides what Ctrl-C stops. However that ends, its workers follow."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    gc.freeze()  # or each full collection would walk all that is imported

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def local_pool(job: Job, workers: int) -> Iterator[Pool]:
    # An executor each, since one dead process breaks a whole executor.
    executors: dict[int, ProcessPoolExecutor] = {}
    others = set(multiprocessing.active_children())

    def submit(slot: int, scene: int) -> Future[MadeScene]:
        if slot not in executors:
            executors[slot] = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)
        try:
            future = executors[slot].submit(make_scene, job, scene)
        except BrokenProcessPool:
            del executors[slot]
            return submit(slot, scene)
        # With this end open, Python would wait for ever for the rest of a scene whose worker died while sending it.
        executors[slot]._result_queue._writer.close()  # type: ignore[attr-defined]
        return future

    try:
        yield Pool(submit, lambda: workers)
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        for executor in executors.values():
            executor.shutdown()


@contextmanager
def ray_pool(job: Job, address: str, workers: int | None) -> Iterator[Pool]:
    """Scenes come back through Ray, so only this machine writes the dataset. Ray reruns those of a node that dies."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise UserError(
            f"--ray {address}: no cluster answers there ({error}). Start one with `ray start --head`."
        ) from None
    try:
        on_gpus = job.device != "cpu" and ray.cluster_resources().get("GPU", 0) > 0
        if job.device not in ("auto", "cpu") and not on_gpus:
            raise UserError(f"--device {job.device}: the cluster at {address} has no GPU.")
        # Two scenes to a GPU, so that one is prepared while the other is traced.
        task = ray.remote(num_gpus=0.5 if on_gpus else 0, max_calls=0)(make_scene)

        def slots() -> int:
            resources = ray.cluster_resources()
            return workers or max(int(2 * resources.get("GPU", 0) if on_gpus else resources.get("CPU", 0)), 1)

        yield Pool(lambda _, scene: task.remote(job, scene).future(), slots)
    finally:
        ray.shutdown()
