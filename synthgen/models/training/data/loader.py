"""Batches of views. On a GPU, worker processes cut the next ones while the network is busy."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import cv2
import torch
from torch.utils.data import DataLoader, Dataset

from synthgen.models.networks.layers import Batch
from synthgen.models.training.data.views import View, Views
from synthgen.models.training.distributed import process_count, rank

MAX_WORKERS = 12


class _Batches(Dataset[list[View]]):
    """Item n holds the views from number n on. Each process has a series of views of its own."""

    def __init__(self, views: Views, size: int) -> None:
        self.views, self.size = views, size

    def __getitem__(self, first: int) -> list[View]:
        numbers = [number * process_count() + rank() for number in range(first, first + self.size)]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return list(pool.map(self.views.__getitem__, numbers))


class ViewLoader:
    def __init__(self, views: Views, size: int, device: torch.device, workers: int | None = None) -> None:
        self.size, self.device = size, device
        self._batches = _Batches(views, size)
        self._workers = _spare_cores(device) if workers is None else workers
        self._stream: Iterator[Batch] | None = None
        self._next = 0

    def __call__(self, first: int) -> Batch:
        """The batch that starts at this view. Those that follow it are fetched ahead."""
        if self._stream is None or first != self._next:
            loader = DataLoader(
                self._batches,
                batch_size=None,
                sampler=count(first, self.size),
                collate_fn=_collated,
                num_workers=self._workers,
                worker_init_fn=lambda _: cv2.setNumThreads(0),
                multiprocessing_context="fork" if self._workers else None,
                generator=torch.Generator(),  # or it would draw from the one that the network uses
            )
            self._stream = iter(loader)
        self._next = first + self.size
        pixels, targets = next(self._stream)
        return pixels.to(self.device), [
            {key: torch.as_tensor(array, device=self.device) for key, array in target.items()} for target in targets
        ]


def _collated(views: Sequence[View]) -> tuple[torch.Tensor, Sequence[View]]:
    """Targets stay arrays: each tensor that a worker hands over takes a file descriptor."""
    return torch.stack([torch.from_numpy(view.pop("pixels")) for view in views]), views


def _spare_cores(device: torch.device) -> int:
    """On a CPU the network has them all. Only Linux can start workers without running the user's script again."""
    if device.type == "cpu" or sys.platform != "linux":
        return 0
    return min(MAX_WORKERS, max(len(os.sched_getaffinity(0)) // process_count() - 1, 0))
