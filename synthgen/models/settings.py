"""What a user can choose about training. This imports no torch."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from synthgen.models.tasks import TASK_NAMES
from synthgen.schema import AnyCase, Schema, suggestion

BACKBONES = {
    "dinov2-small": "vit_small_patch14_dinov2.lvd142m",
    "dinov2-base": "vit_base_patch14_dinov2.lvd142m",
    "dinov2-large": "vit_large_patch14_dinov2.lvd142m",
    "vit-base-mae": "vit_base_patch16_224.mae",
    "vit-large-mae": "vit_large_patch16_224.mae",
    "efficientnet-b4": "efficientnet_b4.ra2_in1k",
}
# Given neither minutes nor epochs, training ends at whichever of these comes first.
DEFAULT_MINUTES, DEFAULT_EPOCHS = 20.0, 100
# In place of those minutes, for renders alone and models that all start from the shipped run.
ADAPTING_MINUTES = 2.0


def _known_task(name: str) -> str:
    if name not in TASK_NAMES:
        raise ValueError(f'"{name}" is not a task. {suggestion(name, TASK_NAMES)}')
    return name


TaskName = Annotated[str, AnyCase, AfterValidator(_known_task)]
Detector = Annotated[Literal["vit", "survey", "yolov5s", "yolov8s", "yolo11n", "rtdetr-l"], AnyCase]


class Settings(Schema):
    tasks: tuple[TaskName, ...] = ()
    """By default detector and pose, as far as the data has labels for them."""
    model: Detector = "vit"
    """The detector: our head on the backbone, or from random weights our light one or one of Ultralytics'."""
    backbone: str = "dinov2-small"
    """One of BACKBONES, or a timm model's name."""
    fresh: bool = False
    """Start from the backbone alone, and not from the shipped run."""
    scratch: bool = False
    """Start the backbone from random weights, and train all of it."""
    unfreeze: int = Field(default=0, ge=0)
    """How many of the backbone's last blocks learn. As many as it has, or more, means all of it."""
    minutes: float | None = Field(default=None, gt=0)
    """For all tasks together."""
    epochs: int | None = Field(default=None, gt=0)
    input_px: int | None = Field(default=None, ge=56, le=2048)
    batch: int = Field(default=16, gt=0, le=4096)
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    patience: int | None = Field(default=None, gt=0)
    """Stop after this many epochs without a lower validation loss, and keep the best weights."""
    greyscale: bool = False
    five_labels: bool = False
    """Viewpoint as five independent labels (up, front, back, right, left), and not as one of 8 classes."""
    real_fraction: float = Field(default=1.0, gt=0, le=1)
    """The share of the real training photos that is used."""
    holdout: float = Field(default=0.2, ge=0, lt=1)
    """The share of photos kept for scoring, where the data has no validation split."""
    cache_gb: float = Field(default=4.0, gt=0)
    """The most disk that cached features take."""
    seed: int = Field(default=0, ge=0, lt=2**32)
