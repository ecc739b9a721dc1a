"""How the processes that torchrun starts keep in step. A process that is alone passes straight through."""

import atexit
import os
from collections.abc import Iterable
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")

# The others wait while the first process scores a model.
TIMEOUT = timedelta(hours=2)


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if process_count() > 1 else 0


def is_main_process() -> bool:
    """The one that writes the run, and speaks to the user."""
    return rank() == 0


def join_processes(device: torch.device) -> None:
    if process_count() > 1 and not distributed.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        backend = "nccl" if device.type == "cuda" and distributed.is_nccl_available() else "gloo"
        distributed.init_process_group(backend, timeout=TIMEOUT)
        atexit.register(distributed.destroy_process_group)


def barrier() -> None:
    if process_count() > 1:
        distributed.barrier()


def broadcast(value: T) -> T:
    """The main process's value. Each has a clock of its own, and they must decide alike."""
    values = [value]
    if process_count() > 1:
        distributed.broadcast_object_list(values)
    return values[0]


def average_over_processes(tensors: Iterable[Tensor]) -> None:
    if process_count() > 1:
        for tensor in tensors:
            distributed.all_reduce(tensor.div_(process_count()))
