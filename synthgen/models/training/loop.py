"""The training loop: to a number of steps or of seconds, resumable, on one process or several."""

import json
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from synthgen.core.errors import UserError
from synthgen.models.device import (
    agreed,
    average_over_processes,
    device,
    low_precision,
    mixed_precision,
    process_count,
    rank,
)
from synthgen.models.networks.build import save_tensors
from synthgen.models.networks.layers import Network, Targets
from synthgen.models.training.data.feature_bank import FeatureBank
from synthgen.models.training.data.views import Views
from synthgen.models.training.muon import Muon

# With a frozen backbone: the share of the time that goes into its features, or else how often each is used.
ENCODING_SHARE, USES_PER_VIEW = 0.5, 4
ENCODING_BATCH = 8
WARM_UP = 0.04
WEIGHT_DECAY = 0.05
# Pretrained weights learn this much more slowly than the head.
BACKBONE_RATE = 0.02
# Weights are averaged over about this last share of the steps.
AVERAGED_SHARE = 0.1
CHECKPOINT_EVERY_S = 30.0
VALIDATION_VIEWS = 128


@dataclass(frozen=True)
class Schedule:
    """Training ends at whichever of `seconds` and `epochs` comes first."""

    seconds: float | None
    epochs: float | None
    batch: int  # for each process
    learning_rate: float
    pretrained: bool = True
    patience: int | None = None
    seed: int = 0


@dataclass
class Tally:
    steps: int = 0
    learning_s: float = 0.0
    encoding_s: float = 0.0
    encoding_share: float = 0.0
    best_loss: float = math.inf
    epochs_since_best: int = 0


def batch_of(views: Views, numbers: Sequence[int]) -> tuple[Tensor, Targets]:
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        made = [
            {key: torch.from_numpy(one).to(device()) for key, one in view.items()} for view in pool.map(views, numbers)
        ]
    return torch.stack([view.pop("pixels") for view in made]), made


def fit(
    network: Network,
    views: Views,
    schedule: Schedule,
    checkpoint: Path,
    bank: FeatureBank | None = None,
    validation: Views | None = None,
    on_progress: Callable[[float, str], None] = lambda done, note: None,
) -> Tally:
    """Train `network` in place. A bank that another task has filled is used as it is."""
    learner = Learner(network, schedule)
    tally = Tally(encoding_share=ENCODING_SHARE if bank and not bank.made else 0.0)
    tally = learner.restore(checkpoint) if checkpoint.exists() else tally
    learner.save(checkpoint, tally)
    steps_per_epoch = math.ceil(len(views) / (schedule.batch * process_count()))
    steps = (schedule.epochs or math.inf) * steps_per_epoch
    seconds, saved_at, loss = schedule.seconds or math.inf, time.monotonic(), math.nan

    while tally.epochs_since_best < (schedule.patience or math.inf):
        started = time.monotonic()
        learned = max(tally.steps / steps, tally.learning_s / (seconds * (1 - tally.encoding_share)))
        encoded = 1.0
        if bank and tally.encoding_share:
            wanted_views = steps * schedule.batch / USES_PER_VIEW
            encoded = max(bank.made / wanted_views, tally.encoding_s / (seconds * tally.encoding_share))
        # The bank is filled first. Once it is full, new views replace the oldest at the pace of the learning.
        encode: float = bank is not None and (not bank.made or encoded < (learned if bank.full else 1))
        learned, encoded, encode = agreed(learned, encoded, encode)
        if learned >= 1:
            break
        if bank and (encode or not bank.made):
            _encode_more(network, views, bank)
            tally.encoding_s += time.monotonic() - started
        if not encode:
            torch.manual_seed(hash((schedule.seed, rank(), tally.steps)))  # a resumed run goes on as it would have
            loss = learner.step(*_next_batch(network, views, schedule, bank, tally.steps), learned, tally.steps)
            tally.steps += 1
            if schedule.patience and validation and tally.steps % steps_per_epoch == 0:
                learner.review(validation, tally)
            tally.learning_s += time.monotonic() - started
        done = tally.encoding_share * min(encoded, 1) + (1 - tally.encoding_share) * learned
        on_progress(done, "caching features" if math.isnan(loss) else f"loss {loss:.2f}")
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            learner.save(checkpoint, tally)
            saved_at = time.monotonic()
    learner.save(checkpoint, tally)
    network.load_state_dict(learner.best or learner.averaged, strict=False)
    network.eval()
    return tally


def _own_numbers(first: int, count: int) -> range:
    """Each process makes views of its own."""
    return range(first * process_count() + rank() * count, first * process_count() + (rank() + 1) * count)


def _encode_more(network: Network, views: Views, bank: FeatureBank) -> None:
    pixels, targets = batch_of(views, _own_numbers(bank.made, ENCODING_BATCH))
    with torch.no_grad(), mixed_precision():
        # Larger batches outgrow the caches of a CPU, and are slower.
        encoded = [network.encode(some) for some in pixels.split(2 if device().type == "cpu" else len(pixels))]
    for features, target in zip(torch.cat(encoded), targets, strict=True):
        bank.add(features, target)


def _next_batch(
    network: Network, views: Views, schedule: Schedule, bank: FeatureBank | None, step: int
) -> tuple[Tensor, Targets]:
    if bank:
        features, targets = bank.draw(schedule.batch, np.random.default_rng([schedule.seed, step]), low_precision())
        return features.to(device()), [{key: one.to(device()) for key, one in target.items()} for target in targets]
    pixels, targets = batch_of(views, _own_numbers(step * schedule.batch, schedule.batch))
    with mixed_precision():
        return network.train().encode(pixels), targets


class Learner:
    """A network's optimisers, and the running average of its weights, which is what is kept."""

    def __init__(self, network: Network, schedule: Schedule) -> None:
        self.network = network
        self.weights = {name: one for name, one in network.named_parameters() if one.requires_grad}
        frozen = {name for name, one in network.named_parameters() if not one.requires_grad}
        self.live = {name: one for name, one in network.state_dict().items() if name not in frozen}
        self.averaged = {name: one.clone() for name, one in self.live.items()}
        self.best: dict[str, Tensor] = {}
        matrices, kernels, vectors, pretrained = (list[Tensor]() for _ in range(4))
        for name, weight in self.weights.items():
            if name.startswith("backbone.") and schedule.pretrained:
                pretrained.append(weight)
            elif weight.ndim == 2 and min(weight.shape) >= 32 and "named_" not in name:
                matrices.append(weight)
            else:
                (kernels if weight.ndim > 1 else vectors).append(weight)
        rate = schedule.learning_rate
        groups: list[dict[str, Any]] = [
            {"params": kernels},
            {"params": vectors, "weight_decay": 0.0},
            {"params": pretrained, "lr": rate * BACKBONE_RATE},
        ]
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, rate, weight_decay=WEIGHT_DECAY, fused=True)
        ]
        if matrices:
            self.optimisers.append(Muon(matrices, rate, WEIGHT_DECAY))
        self.rates = [(group, group["lr"]) for optimiser in self.optimisers for group in optimiser.param_groups]

    def step(self, encoded: Tensor, targets: Targets, learned: float, steps: int) -> float:
        self.network.train().zero_grad()
        with mixed_precision():
            loss = self.network.loss(encoded, targets)
        loss.backward()
        for weight in self.weights.values():
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
        average_over_processes(weight.grad for weight in self.weights.values() if weight.grad is not None)
        if not torch.nn.utils.clip_grad_norm_(self.weights.values(), 5.0).isfinite():
            raise UserError("Training diverged. Train into a new folder with a lower --learning-rate.")
        for group, rate in self.rates:
            group["lr"] = rate * min(0.05 + learned / WARM_UP, 1, 0.02 + 1.5 * (1 - learned))
        for optimiser in self.optimisers:
            optimiser.step()
        for name, now in self.live.items():
            if now.is_floating_point():
                self.averaged[name].lerp_(now, 1 / (1 + AVERAGED_SHARE * steps))
        return loss.item()

    @torch.no_grad()
    def review(self, validation: Views, tally: Tally) -> None:
        """Note whether the loss on the same validation views has fallen."""
        torch.manual_seed(0)
        total = 0.0
        for first in range(0, min(VALIDATION_VIEWS, 4 * len(validation)), ENCODING_BATCH):
            pixels, targets = batch_of(validation, range(first, first + ENCODING_BATCH))
            with mixed_precision():
                total += self.network.eval().loss(self.network.encode(pixels), targets).item()
        (total,) = agreed(total)
        tally.epochs_since_best += 1
        if total < tally.best_loss:
            tally.best_loss, tally.epochs_since_best = total, 0
            self.best = {name: one.clone() for name, one in self.live.items()}

    def save(self, path: Path, tally: Tally) -> None:
        if rank() == 0:
            parts = {"live": self.live, "averaged": self.averaged, "best": self.best}
            for name, weight in self.weights.items():
                parts[name] = next((one.state[weight] for one in self.optimisers if weight in one.state), {})
            tensors = {f"{part}/{key}": one for part, content in parts.items() for key, one in content.items()}
            save_tensors(path, tensors, {"tally": json.dumps(asdict(tally))})

    def restore(self, path: Path) -> Tally:
        owners = {weight: one for one in self.optimisers for group in one.param_groups for weight in group["params"]}
        with safe_open(path, "pt", str(device())) as file:
            for name in file.keys():  # noqa: SIM118
                (part, key), tensor = name.split("/"), file.get_tensor(name).clone()
                if part == "live":
                    self.live[key].copy_(tensor)
                elif part in ("averaged", "best"):
                    getattr(self, part)[key] = tensor
                else:
                    owners[self.weights[part]].state[self.weights[part]][key] = tensor
            return Tally(**json.loads(file.metadata()["tally"]))
