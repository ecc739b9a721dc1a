"""Muon, which gets further than AdamW in the few thousand steps that a CPU has time for.

torch's own always works in bfloat16, which most CPUs only emulate, and slowly.
"""

from typing import Any

import torch
from torch import Tensor

from synthgen.models.device import low_precision

MOMENTUM = 0.95
# Makes a step about as large as AdamW's, so that one learning rate serves both.
ADAMW_SCALE = 0.2


class Muon(torch.optim.Optimizer):
    """For matrices: momentum, with every singular value of the step brought near to 1."""

    def __init__(self, matrices: list[Tensor], learning_rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learning_rate, "weight_decay": weight_decay})

    def step(self, closure: None = None) -> Any:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                average = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                direction = orthogonalised(weight.grad.lerp(average.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM))
                weight.data.mul_(1 - group["lr"] * group["weight_decay"])
                weight.data.sub_(direction, alpha=group["lr"] * ADAMW_SCALE * max(weight.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the coefficients of Muon's authors."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = ((matrix.T if tall else matrix) / matrix.norm().clamp(min=1e-7)).to(low_precision(matrix.device))
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T if tall else wide
