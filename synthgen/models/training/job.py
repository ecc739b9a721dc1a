"""One model to train: what the user asked for, and where the work is done."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import torch

from synthgen.models.card import ModelCard, read_card
from synthgen.models.run import Run
from synthgen.models.settings import DEFAULT_EPOCHS, Settings
from synthgen.models.shipped import SHIPPED_FOLDER
from synthgen.models.tasks import task_named
from synthgen.models.training.data.sources import Sources
from synthgen.models.training.loop import Schedule
from synthgen.models.training.request import Request
from synthgen.models.training.run_folder import RunFolder

# These change where the work is done, and not what is asked for.
FREE_SETTINGS = {"cache_gb"}
# These shape the network, so a model that goes on from another has that one's.
NETWORK_SETTINGS = ("model", "backbone", "five_labels")
# The shipped run knows far more than a few renders can teach, and at a higher rate would forget it.
FINE_TUNING_RATE_SHARE, ADAPTING_RATE_SHARE = 0.5, 0.1


@dataclass(frozen=True)
class Callbacks:
    progress: Callable[[str, float, str], None] = lambda task, done, note: None
    """Hears the task, the share of it that is done, and a note such as the loss."""
    notice: Callable[[str], None] = lambda message: print(message, file=sys.stderr)
    """Hears what the user should know, such as a photo that is left out."""


class TaskData(Protocol):
    def summary(self) -> dict[str, Any]:
        """Enough to tell whether a model was trained on this."""


@dataclass(frozen=True)
class TrainingJob:
    task: str
    sources: Sources
    settings: Settings
    seconds: float  # infinite if only the epochs count
    init: Run | None
    folder: RunFolder
    device: torch.device
    callbacks: Callbacks

    @property
    def init_model(self) -> ModelCard | None:
        """The model that this one goes on from."""
        return self.init.models.get(self.task) if self.init else None

    @cached_property
    def shipped_start(self) -> ModelCard | None:
        """The shipped model that gives this one its first weights, if it has the network that is asked for."""
        options, settings = task_named(self.task).options, self.settings
        if self.init_model or settings.fresh or settings.scratch or "fresh" not in options:
            return None
        model = read_card(SHIPPED_FOLDER).models.get(self.task)
        shaping = options.intersection(NETWORK_SETTINGS)
        return model if model and all(getattr(model, name) == getattr(settings, name) for name in shaping) else None

    @property
    def start(self) -> Run | None:
        """The run that the first weights come from."""
        if self.init_model:
            return self.init
        return Run(SHIPPED_FOLDER, self.device) if self.shipped_start else None

    @property
    def only_adapts(self) -> bool:
        """Whether it starts from the shipped run, and has nothing but more renders to learn from."""
        if not self.shipped_start or self.sources.unlabelled:
            return False
        return all(data.rendered for data in self.sources.splits.training)

    @property
    def rate_share(self) -> float:
        """Of the learning rate of a model that starts from nothing."""
        if self.only_adapts:
            return ADAPTING_RATE_SHARE
        return FINE_TUNING_RATE_SHARE if self.init_model or self.shipped_start else 1.0

    def run_with(self, task: str) -> Run | None:
        """Where another task's model is by now: in the run that is being trained, or else in the --init run."""
        if task in self.folder.models:
            return Run(self.folder.path, self.device)
        return self.init if self.init and task in self.init.models else None

    def request(self, data: TaskData) -> Request:
        settings = self.settings.model_dump(mode="json", include=set(task_named(self.task).options - FREE_SETTINGS))
        return settings | data.summary() | {"init": self.init_model.request if self.init_model else None}

    def shortened(self, share: float) -> "TrainingJob":
        return replace(self, seconds=share * self.seconds)

    def schedule(self, seconds: float, usual_rate: float) -> Schedule:
        settings = self.settings
        return Schedule(
            seconds=seconds,
            epochs=settings.epochs or (math.inf if settings.minutes else DEFAULT_EPOCHS),
            learning_rate=settings.learning_rate or usual_rate,
            pretrained=not settings.scratch,
            patience=settings.patience or math.inf,
            seed=settings.seed,
        )

    def report(self, done: float, note: str) -> None:
        self.callbacks.progress(self.task, done, note)
