"""Where the models run, at what precision, and how the processes that torchrun starts keep in step."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import cache
from typing import Any

import torch
from torch import Tensor, distributed


@cache
def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


@cache
def low_precision() -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device().type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def fuses_attention() -> bool:
    """The fused kernel is up to 2.5 times as quick, but for bfloat16 on a CPU, where it is the slower one."""
    return device().type != "cpu" or low_precision() == torch.float32


def mixed_precision() -> AbstractContextManager[Any]:
    return torch.autocast(device().type, torch.bfloat16, enabled=low_precision() == torch.bfloat16)


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if process_count() > 1 else 0


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def _joined() -> bool:
    if process_count() > 1 and not distributed.is_initialized():
        if device().type == "cuda":
            torch.cuda.set_device(device())
        # The others wait while the first one scores a model.
        distributed.init_process_group("nccl" if device().type == "cuda" else "gloo", timeout=timedelta(hours=2))
    return process_count() > 1


def agreed(*values: float) -> list[float]:
    """The first process's values, since each has a clock of its own. All wait for each other here."""
    if not _joined():
        return list(values)
    shared = torch.tensor(values, dtype=torch.float64, device=device()) * (rank() == 0)
    distributed.all_reduce(shared)
    return shared.tolist()


def average_over_processes(tensors: Iterable[Tensor]) -> None:
    if _joined():
        tensors = list(tensors)
        flat = torch.cat([tensor.flatten() for tensor in tensors]) / process_count()
        distributed.all_reduce(flat)
        for tensor, part in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(part.view(tensor.shape))
