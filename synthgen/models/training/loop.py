"""The training loop of every task: to a number of steps or of seconds, resumable, on one process or several."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import torch

from synthgen.models.networks.layers import Batch, Network
from synthgen.models.training.data.feature_bank import FeatureBank
from synthgen.models.training.distributed import broadcast, process_count, rank
from synthgen.models.training.trainer import Trainer, TrainingProgress

# With a frozen backbone: the share of the time that goes into its features, or else how often each is used.
ENCODING_SHARE, USES_PER_VIEW = 0.5, 4
CHECKPOINT_EVERY_S = 30.0


@dataclass(frozen=True)
class Schedule:
    """Training ends at whichever of `seconds`, `epochs` and `patience` comes first. Any two may be infinite."""

    seconds: float
    epochs: float
    patience: float  # epochs without a lower validation loss
    learning_rate: float
    pretrained: bool  # whether the backbone is, if there is one
    seed: int


@dataclass(frozen=True)
class Feed:
    """What a network learns from."""

    epoch_size: int
    batch_size: int  # for each process
    batch: Callable[[int, float], Batch]  # for a step, and the share of the training that is done
    bank: FeatureBank | None = None  # if the batches are its features, for the loop to fill
    validation: Callable[[], Iterable[Batch]] | None = None  # the same batches each time

    def samples_in(self, steps: int) -> int:
        return steps * self.batch_size * process_count()


def fit(
    network: Network, feed: Feed, schedule: Schedule, checkpoint: Path, on_progress: Callable[[float, str], None]
) -> TrainingProgress:
    """Train `network` in place. A bank that another task has filled is used as it is."""
    bank = feed.bank
    trainer = Trainer(network, schedule.learning_rate, schedule.pretrained, is_encoded=bank is not None)
    progress = trainer.restore(checkpoint)
    if broadcast(bank is not None and not bank.made):
        progress.encoding_s, progress.encoding_share = 0.0, ENCODING_SHARE
    trainer.save(checkpoint, progress)
    steps_per_epoch = math.ceil(feed.epoch_size / feed.samples_in(1))
    steps = schedule.epochs * steps_per_epoch
    saved_at, note = time.monotonic(), "caching features"

    while progress.epochs_since_best < schedule.patience:
        started, share = time.monotonic(), progress.encoding_share
        learned = max(progress.steps / steps, progress.learning_s / (schedule.seconds * (1 - share)))
        encoded, should_encode = 1.0, False
        if bank and share:
            wanted_views = steps * feed.batch_size / USES_PER_VIEW
            encoded = max(bank.made / wanted_views, progress.encoding_s / (schedule.seconds * share))
            # The bank is filled first. Once it is full, new views replace the oldest at the pace of the learning.
            should_encode = encoded < (learned if bank.full else 1)
        learned, encoded, should_encode = broadcast((learned, encoded, should_encode))
        if learned >= 1:
            break
        if bank and should_encode:
            bank.grow()
            progress.encoding_s += time.monotonic() - started
        else:
            torch.manual_seed(hash((schedule.seed, rank(), progress.steps)))  # a resumed run goes on as it would have
            note = f"loss {trainer.step(feed.batch(progress.steps, learned), learned, progress.steps):.2f}"
            progress.steps += 1
            if feed.validation and math.isfinite(schedule.patience) and progress.steps % steps_per_epoch == 0:
                trainer.validate(feed.validation(), progress)
            progress.learning_s += time.monotonic() - started
        on_progress(share * min(encoded, 1) + (1 - share) * learned, note)
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            trainer.save(checkpoint, progress)
            saved_at = time.monotonic()
    trainer.save(checkpoint, progress)
    trainer.finish()
    return progress
