"""What a task's file must say."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from synthgen.models.tasks import TASK_NAMES, task_named

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

    from synthgen.core.arrays import Floats, Pixels
    from synthgen.core.detections import Detections
    from synthgen.dataset.labels import LabelledData
    from synthgen.models.card import ModelCard
    from synthgen.models.networks.layers import Network
    from synthgen.models.run import Run
    from synthgen.models.training.data.crops import Crop
    from synthgen.models.training.data.samples import Photo
    from synthgen.models.training.data.views import Sampling, Views
    from synthgen.models.training.job import TaskData, TrainingJob
    from synthgen.models.training.validation import Validation

# The options of `train` that every task obeys, and those that every task obeys that looks at pictures.
COMMON_OPTIONS = frozenset({"minutes", "epochs", "batch", "learning_rate", "seed", "init", "val"})
PICTURE_OPTIONS = COMMON_OPTIONS | {
    *("backbone", "fresh", "scratch", "unfreeze", "input_px", "patience", "greyscale", "cache_gb"),
    *("real", "real_fraction", "holdout", "unlabelled", "keypoint_map"),
}


def _card_of_views(job: TrainingJob, views: Views, network: Network) -> ModelCard:
    return views.card


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    options: frozenset[str]
    time_share: float
    """The minutes are divided among the chosen tasks in proportion to this."""
    network: Callable[[ModelCard, bool], Network]
    """The network that a card describes, and whether its backbone is to have its pretrained weights."""
    select: Callable[[TrainingJob], TaskData]
    """What it learns from, out of all that the user gave. Bad input is refused here, before any task is trained."""
    train: Callable[[TrainingJob, Any], tuple[ModelCard, Network]]
    """From what `select` gave."""
    next_command: str = "predict RUN PHOTOS -o DIR"


@dataclass(frozen=True, kw_only=True)
class PictureTask(Task):
    """Learns from augmented views of labelled pictures."""

    labels: str
    """What it needs, as in "a pose model needs labelled keypoints"."""
    has_labels: Callable[[LabelledData], bool]
    is_default: bool = True
    """Whether it is trained unasked, where the data has its labels."""
    output_rows: Callable[[ModelCard], Sequence[str]] = lambda card: ()
    """The names of the rows of its network's output layers, by which they are taken from another model."""
    card: Callable[[TrainingJob, Sequence[LabelledData], ModelCard], ModelCard]
    """Adds what is its own to the card of the untrained model."""
    sampling: Callable[[Sequence[Photo], ModelCard], Sampling]
    """What its views are cut from, and how."""
    prepare: Callable[[TrainingJob, Views, Network], ModelCard] = _card_of_views
    """Its last step before training, which may look at the views or add to them."""
    preparing_share: Callable[[TrainingJob, ModelCard], float] = lambda job, card: 0.0
    """Of the time, what that is given. It is planned and not measured, so that a resumed run keeps its schedule."""
    finish: Callable[[TrainingJob, ModelCard, Network, Views], ModelCard] = lambda job, card, *_: card
    """Its first step after training, which may look at the photos again."""
    scores: tuple[str, ...]
    calibrate: Callable[[TrainingJob, ModelCard, Validation], ModelCard] = lambda job, card, validation: card
    """Sets in the card what is chosen on the validation images."""
    pseudo_label: Callable[[Run, Pixels, Detections], Detections] = lambda run, image, animals: animals
    """The labels that a run is confident of, for the animals that were found in an unlabelled photo."""


@dataclass(frozen=True, kw_only=True)
class CropTask(PictureTask):
    """Says more about an animal whose box is known, from a crop round it."""

    targets: Callable[[Crop, ModelCard], dict[str, np.ndarray]]
    decode: Callable[[Detections, Sequence[Tensor], ModelCard, Sequence[Floats], tuple[int, int]], Detections]
    """The animals, with what the network's outputs say. Those are for their crops, and then for the mirror images
    if the card `mirrors`. The transforms are from the image to each crop; the last argument is the image's size."""
    is_predicted_unasked: bool = True


def picture_tasks() -> dict[str, PictureTask]:
    return {task.name: task for task in map(task_named, TASK_NAMES) if isinstance(task, PictureTask)}


def crop_tasks() -> dict[str, CropTask]:
    return {name: task for name, task in picture_tasks().items() if isinstance(task, CropTask)}
