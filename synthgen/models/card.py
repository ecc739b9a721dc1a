"""A run's card: what each model is, what it was trained on, and how it scored. This imports no torch."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer

from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write
from synthgen.core.skeleton import Skeleton
from synthgen.models.migration import card_from_version_1
from synthgen.models.settings import Detector, TaskName
from synthgen.models.traits import Traits, traits_of
from synthgen.schema import Schema, validate

FORMAT_VERSION = 2
CARD_FILE = "card.json"

# Of pictures' content. There may be thousands, so they are stored as one line.
Hashes = Annotated[
    frozenset[str],
    BeforeValidator(lambda value: value.split() if isinstance(value, str) else value),
    PlainSerializer(lambda hashes: " ".join(sorted(hashes))),
]


class ModelCard(Schema):
    """A task sets the fields that it has a use for, and only those are stored."""

    task: TaskName
    categories: tuple[str, ...]
    model: Detector = "vit"
    backbone: str | None = Field(default=None, pattern=r"^[\w.-]+$")
    shares_backbone: bool = False
    """Whether its backbone is frozen and stored once for the run, and not among its own weights."""
    input_px: int = Field(default=252, ge=28, le=4096)
    greyscale: bool = False
    keypoints: Skeleton = Skeleton((), ())
    mirrors: bool = True
    """Whether the side of every keypoint is known, so that images may be flipped."""
    five_labels: bool = False
    animal_px: tuple[float, float, float] = (16.0, 96.0, 336.0)
    """The small, typical and large animal that a detector saw, as its longer side in input pixels."""
    has_scout: bool = False
    """Whether a detector has a first stage, and scores presence, species and fit apart."""
    known_species: tuple[str, ...] = ()
    """Those that such a detector tells apart. One that is not among its `categories` is counted as `animal`."""
    prototypes: int = Field(default=0, ge=0, le=100_000)
    """How many it has of those species together."""
    picture_kinds: tuple[str, ...] = ()
    """Those in which it has seen its species; none if that is not recorded."""
    scout_recall: float = 0.0
    """The share of the small animals in its training pictures that its scout leads to."""
    threshold: float = 0.5
    """The score from which a detection is counted."""
    clips: tuple[str, ...] = ()
    bodies: tuple[str, ...] = ()
    """The motions and the bodies that a lifter was trained on."""
    pose_errors: dict[str, float] = Field(default_factory=dict)
    """A summary of the 2D errors that a lifter was trained with."""

    is_borrowed: bool = False
    """Whether a model that reads keypoints was copied from the run that this one started from. It may be replaced."""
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
    weights_sha256: str | None = None
    """Format version 1 has none."""
    backbone_sha256: str | None = None
    """Of the file of a shared backbone."""
    calibrated_on: Hashes = frozenset()
    """The pictures that chose its threshold."""
    trained_on: Hashes = frozenset()
    """The marks of the pictures that it learned from, and those of the runs that it started from."""

    @property
    def traits(self) -> Traits:
        return traits_of(self.model)

    def updated(self, **fields: Any) -> "ModelCard":
        return self.model_copy(update=fields)


class Card(Schema):
    format_version: int = FORMAT_VERSION
    models: dict[TaskName, ModelCard] = Field(default_factory=dict)


def weights_file(run: Path, task: str) -> Path:
    return run / f"{task}.safetensors"


def backbone_file(run: Path, card: ModelCard) -> Path:
    return run / f"backbone-{card.backbone}.safetensors"


def read_card(run: Path) -> Card:
    path = run / CARD_FILE
    if not path.is_file():
        cause = f"it has no {CARD_FILE}" if run.exists() else "there is no such folder"
        raise UserError(f"{run} is not a trained run: {cause}. Give a folder that `synthgen train` has finished.")
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise UserError(f"{path} has format version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade it.")
        if version == 1:
            content = card_from_version_1(content)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UserError(f"{path} is damaged, or was not written by synthgen.") from None
    return validate(Card, content, path)


def write_card(run: Path, models: dict[str, ModelCard]) -> None:
    card = Card(format_version=FORMAT_VERSION, models=models)
    with atomic_write(run / CARD_FILE) as partial:
        partial.write_text(card.model_dump_json(indent=1, exclude_unset=True), encoding="utf-8")
