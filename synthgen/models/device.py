"""Where a model runs, and at what precision."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch

from synthgen.core.errors import UserError


def resolve_device(name: str | torch.device = "auto") -> torch.device:
    """From auto, cpu, cuda, cuda:N or mps. Under torchrun, each process takes a GPU of its own."""
    name, gpus = str(name).strip().lower(), torch.cuda.device_count() if torch.cuda.is_available() else 0
    present = [f"cuda:{number}" for number in range(gpus)]
    if torch.backends.mps.is_available():
        present.append("mps")
    present.append("cpu")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise UserError(f'"{name}" is not a device. Give auto, cpu, cuda, cuda:N or mps.')
    chosen = present[0].partition(":")[0] if name == "auto" else name
    if chosen == "cuda":
        chosen = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    if chosen not in present:
        raise UserError(f"There is no device {chosen} that torch can use. It has: {', '.join(present)}.")
    return torch.device(chosen)


@cache
def low_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        is_native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


def fuses_attention(device: torch.device) -> bool:
    """The fused kernel is up to 2.5 times as quick, but for bfloat16 on a CPU, where it is the slower one."""
    return device.type != "cpu" or low_precision(device) == torch.float32


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16) if low_precision(device) == torch.bfloat16 else nullcontext()
