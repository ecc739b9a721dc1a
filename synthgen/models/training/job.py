"""One model to train: what the user asked for, and where the work is done."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import torch

from synthgen.models.card import ModelCard
from synthgen.models.run import Run
from synthgen.models.settings import DEFAULT_EPOCHS, Settings
from synthgen.models.tasks import task_named
from synthgen.models.training.data.sources import Sources
from synthgen.models.training.loop import Schedule
from synthgen.models.training.request import Request
from synthgen.models.training.run_folder import RunFolder

# These change where the work is done, and not what is asked for.
FREE_SETTINGS = {"cache_gb"}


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
