"""A run's card: what each model is, what it was trained on, and how it scored. This imports no torch."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.models.settings import Detector, Task
from synthgen.models.traits import Traits, traits_of
from synthgen.schema import Schema, validate

FORMAT_VERSION = 1
CARD_FILE = "card.json"


class ModelCard(Schema):
    task: Task
    model: Detector = "vit"
    backbone: str
    input_px: int = Field(ge=28, le=4096)
    greyscale: bool = False
    categories: tuple[str, ...]
    keypoints: Skeleton = Skeleton((), ())
    mirrors: bool = True
    """Whether the side of every keypoint is known, so that images may be flipped."""
    five_labels: bool = False
    animal_px: tuple[float, float, float] = (16.0, 96.0, 336.0)
    """The small, typical and large animal that a detector saw, as its longer side in input pixels."""
    threshold: float = 0.5
    """The score from which a detection is counted."""

    request: dict[str, Any] = Field(default_factory=dict)
    """The settings and data that were asked for."""
    synthetic_only: bool = False
    """Whether all of its labels, and those of the run that it started from, were rendered."""
    minutes: float = 0.0
    samples_seen: int = 0
    scored_on: str | None = None
    scores: dict[str, float] = Field(default_factory=dict)
    scores_before: dict[str, float] | None = None
    """On the same photos, before it saw real data."""

    @property
    def traits(self) -> Traits:
        return traits_of(self.model)


class LifterCard(Schema):
    """The lifter looks at no picture, so it stands apart from the other models."""

    task: Literal["lifter"] = "lifter"
    categories: tuple[str, ...]
    clips: tuple[str, ...]
    bodies: tuple[str, ...]
    """Those that it was trained on."""
    pose_errors: dict[str, float]
    """A summary of the 2D errors that it was trained with."""

    request: dict[str, Any] = Field(default_factory=dict)
    minutes: float = 0.0
    samples_seen: int = 0
    scored_on: str | None = None
    scores: dict[str, float] = Field(default_factory=dict)


class Card(Schema):
    format_version: int = FORMAT_VERSION
    models: dict[Task, ModelCard] = Field(default_factory=dict)
    lifter: LifterCard | None = None

    @property
    def requests(self) -> dict[str, dict[str, Any]]:
        """What was asked of each finished model, by task."""
        return {model.task: model.request for model in (*self.models.values(), self.lifter) if model}


def weights_file(run: Path, task: str) -> Path:
    return run / f"{task}.safetensors"


def read_card(run: Path) -> Card:
    path = run / CARD_FILE
    if not path.is_file():
        cause = f"it has no {CARD_FILE}" if run.exists() else "there is no such folder"
        raise UserError(f"{run} is not a trained run: {cause}. Give a folder that `synthgen train` has finished.")
    try:
        content = json.loads(path.read_bytes())
        newer = content["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged, or was not written by synthgen.") from None
    if newer:
        version = content["format_version"]
        raise UserError(f"{path} has format version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade it.")
    return validate(Card, content, path)


def write_card(run: Path, card: Card) -> None:
    with atomic_write(run / CARD_FILE) as partial:
        partial.write_text(card.model_dump_json(indent=1), encoding="utf-8")
