"""A network while it learns: its optimisers, the running average of its weights, and its checkpoint."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from synthgen.core.errors import UserError
from synthgen.models.device import mixed_precision
from synthgen.models.networks.build import save_tensors
from synthgen.models.networks.layers import Batch, Network, OutputLayer, Targets
from synthgen.models.training.distributed import (
    average_over_processes,
    barrier,
    broadcast,
    is_main_process,
    process_count,
)
from synthgen.models.training.muon import Muon

# The learning rate rises over the first share of the training and falls over the last, from and to a share of itself.
WARM_UP_SHARE, FIRST_RATE = 0.04, 0.05
DECAY_SHARE, LAST_RATE = 2 / 3, 0.02
WEIGHT_DECAY = 0.05
MAX_GRADIENT_NORM = 5.0
# Pretrained weights learn this much more slowly than the head.
BACKBONE_RATE = 0.02
MIN_MUON_SIDE = 32
# Weights are averaged over about this last share of the steps.
AVERAGED_SHARE = 0.1
PROGRESS_KEY = "tally"  # in a checkpoint's metadata


@dataclass
class TrainingProgress:
    steps: int = 0
    learning_s: float = 0.0
    encoding_s: float = 0.0
    encoding_share: float = 0.0
    best_loss: float = math.inf
    epochs_since_best: int = 0


class _Loss(nn.Module):
    """A network whose `forward` is its loss, since that is the only call that DistributedDataParallel follows."""

    def __init__(self, network: Network, is_encoded: bool) -> None:
        super().__init__()
        self.network, self.is_encoded = network, is_encoded

    def forward(self, inputs: Tensor, targets: Targets) -> Tensor:
        loss = self.network.loss(inputs if self.is_encoded else self.network.encode(inputs), targets)
        if process_count() > 1:
            # It waits for a gradient of every weight, also of those that this batch does not reach.
            loss = loss + 0 * sum(weight.sum() for weight in self.parameters() if weight.requires_grad)
        return loss


class Trainer:
    def __init__(self, network: Network, learning_rate: float, pretrained: bool, is_encoded: bool) -> None:
        self.network = network
        self.loss: nn.Module = _Loss(network, is_encoded)
        if process_count() > 1:
            self.loss = DistributedDataParallel(self.loss, forward_sync_buffers=False)
        self.weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        frozen = {name for name, weight in network.named_parameters() if not weight.requires_grad}
        self.live = {name: tensor for name, tensor in network.state_dict().items() if name not in frozen}
        # AveragedModel would also copy a frozen backbone and go through it at each step, which takes 40 times as long.
        self.averaged = {name: tensor.clone() for name, tensor in self.live.items()}
        self.best: dict[str, Tensor] = {}
        self.optimisers = _optimisers(network, learning_rate, pretrained)
        self.rates = [(group, group["lr"]) for optimiser in self.optimisers for group in optimiser.param_groups]

    def step(self, batch: Batch, learned: float, steps: int) -> float:
        self.loss.train().zero_grad()
        with mixed_precision(self.network.device):
            loss = self.loss(*batch)
        loss.backward()
        if not nn.utils.clip_grad_norm_(self.weights.values(), MAX_GRADIENT_NORM).isfinite():
            raise UserError("Training diverged. Train into a new folder with a lower --learning-rate.")
        for group, rate in self.rates:
            group["lr"] = rate * min(FIRST_RATE + learned / WARM_UP_SHARE, 1, LAST_RATE + (1 - learned) / DECAY_SHARE)
        for optimiser in self.optimisers:
            optimiser.step()
        for name, tensor in self.live.items():
            if tensor.is_floating_point():
                self.averaged[name].lerp_(tensor, 1 / (1 + AVERAGED_SHARE * steps))
        return loss.item()

    @torch.no_grad()
    def validate(self, batches: Iterable[Batch], progress: TrainingProgress) -> None:
        """Note whether the loss on the validation views has fallen, and keep the weights if so."""
        torch.manual_seed(0)
        network = self.network.eval()
        with mixed_precision(network.device):
            loss = broadcast(sum(network.loss(network.encode(pixels), targets).item() for pixels, targets in batches))
        progress.epochs_since_best += 1
        if loss < progress.best_loss:
            progress.best_loss, progress.epochs_since_best = loss, 0
            self.best = {name: tensor.clone() for name, tensor in self.live.items()}

    def finish(self) -> None:
        """Each process has BatchNorm statistics of its own views. They are means, so their mean is that of all."""
        self.network.load_state_dict(self.best or self.averaged, strict=False)
        norms = [module for module in self.network.modules() if isinstance(module, nn.BatchNorm2d)]
        average_over_processes(buffer for norm in norms for buffer in norm.buffers() if buffer.is_floating_point())
        self.network.eval()

    def save(self, path: Path, progress: TrainingProgress) -> None:
        if is_main_process():
            parts = {"live": self.live, "averaged": self.averaged, "best": self.best} | self._optimiser_states()
            tensors = {f"{part}/{key}": tensor for part, content in parts.items() for key, tensor in content.items()}
            save_tensors(path, tensors, {PROGRESS_KEY: json.dumps(asdict(progress))})

    def restore(self, path: Path) -> TrainingProgress:
        """With no checkpoint, or a damaged one, training starts from the beginning."""
        try:
            with safe_open(path, "pt") as file:
                progress = TrainingProgress(**json.loads(file.metadata()[PROGRESS_KEY]))
                tensors = {
                    name: file.get_tensor(name).to(self.network.device, copy=True) for name in file.offset_keys()
                }
        except (FileNotFoundError, SafetensorError):
            progress, tensors = TrainingProgress(), {}
        if not all(f"live/{key}" in tensors for key in self.live):  # it is of an earlier design
            progress, tensors = TrainingProgress(), {}
        barrier()  # before the main process saves again
        parts = {"averaged": self.averaged, "best": self.best} | self._optimiser_states()
        for name, tensor in tensors.items():
            part, key = name.split("/")
            if part != "live":
                parts[part][key] = tensor
            elif key in self.live:
                self.live[key].copy_(tensor)
        return progress

    def _optimiser_states(self) -> dict[str, dict[str, Tensor]]:
        states = {
            weight: optimiser.state[weight]
            for optimiser in self.optimisers
            for group in optimiser.param_groups
            for weight in group["params"]
        }
        return {name: states[weight] for name, weight in self.weights.items()}


def _optimisers(network: Network, rate: float, pretrained: bool) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' matrices, and AdamW for the rest."""
    slow = set(network.backbone.parameters()) if network.backbone and pretrained else set()
    outputs = {module.weight for module in network.modules() if isinstance(module, OutputLayer)}
    matrices, kernels, vectors, backbone = (list[Tensor]() for _ in range(4))
    for weight in network.parameters():
        if not weight.requires_grad:
            continue
        if weight in slow:
            backbone.append(weight)
        elif weight.ndim == 2 and min(weight.shape) >= MIN_MUON_SIDE and weight not in outputs:
            matrices.append(weight)
        elif weight.ndim > 1:
            kernels.append(weight)
        else:
            vectors.append(weight)
    groups: list[dict[str, Any]] = [
        {"params": kernels},
        {"params": vectors, "weight_decay": 0.0},
        {"params": backbone, "lr": rate * BACKBONE_RATE},
    ]
    adamw = torch.optim.AdamW(groups, rate, weight_decay=WEIGHT_DECAY, fused=True)
    return [adamw, Muon(matrices, rate, WEIGHT_DECAY)] if matrices else [adamw]
