"""A person's decisions about stored detections. They are kept beside the store, and applied as it is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pycocotools import mask as rle
from pydantic import Field, StringConstraints, model_validator

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, fingerprint
from synthgen.core.spelling import normalise_name
from synthgen.dataset.detection_store import STORE_FOLDER, DetectionStore, Index, Piece, Source, StoredFrame
from synthgen.dataset.formats.parsing import read_json
from synthgen.dataset.labels import Category
from synthgen.schema import Schema, validate

FORMAT_VERSION = 1
REVIEW_FILE = f"{STORE_FOLDER}/review.json"
ID_LENGTH = 16
SAME_ANIMAL_IOU = 0.5
LABELLED_BY = "labelled_by"  # an animal's attribute: "review" or "model"

Side = Annotated[float, Field(ge=0)]


class Decision(Schema):
    verdict: Literal["accepted", "rejected", "added"]
    species: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    bbox: tuple[float, float, Side, Side]
    row: Annotated[int, Field(ge=0)] | None = None
    """Among the frame's stored detections."""

    @model_validator(mode="after")
    def _has_row_unless_added(self) -> Self:
        if (self.row is None) != (self.verdict == "added"):
            raise ValueError("an added animal has no row, and every other has one.")
        return self


class ImageReview(Schema):
    image: str
    frame: int | None = None
    picture: str
    """`picture_id`."""
    detections: str
    """`detections_id` of what the person saw."""
    checked: bool = False
    """The whole picture was searched, so it holds the accepted and added animals and no other."""
    changed_ms: int = 0
    """Since 1970. By it the page chooses between this and what the browser remembers."""
    decisions: tuple[Decision, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not (self.checked or self.decisions)


class Review(Schema):
    format_version: int = FORMAT_VERSION
    run: str
    threshold: Annotated[float, Field(ge=0, le=1)]
    images: tuple[ImageReview, ...]


@dataclass(frozen=True)
class ReviewedStore(DetectionStore):
    """Gives frames without their rejected animals. Those that a person accepted or added have a score of 1."""

    reviews: Mapping[str, ImageReview] = field(default_factory=dict)  # by `picture_id`

    @classmethod
    def open(cls, results: Path) -> Self:
        review = _kept_review(results)
        return cls(results, {image.picture: image for image in review.images} if review else {})

    def read(self, source: Source, number: int) -> Piece | None:
        piece = super().read(source, number)
        if piece is None or not self.reviews:
            return piece
        frames = (_corrected(frame, self.review_of(source, piece, frame)) for frame in piece.frames)
        return replace(piece, frames=tuple(frames))

    def as_detected(self, source: Source) -> Iterator[tuple[Piece, StoredFrame]]:
        return ((piece, frame) for piece in DetectionStore(self.results).pieces(source) for frame in piece.frames)

    def review_of(self, source: Source, piece: Piece, frame: StoredFrame) -> ImageReview | None:
        return self.reviews.get(picture_id(source, piece, frame))

    def categories(self, index: Index) -> tuple[Category, ...]:
        """The index's, and then the names that the review brings."""
        decisions = (decision for image in self.reviews.values() for decision in image.decisions)
        names = {decision.species for decision in decisions if decision.verdict != "rejected"}
        new = sorted(names - {category.name for category in index.categories})
        taken = {number for category in index.categories for number in (category.id, *category.other_ids)}
        free_ids = (number for number in count(1) if number not in taken)
        return (*index.categories, *(Category(next(free_ids), name, index.skeleton) for name in new))


def picture_id(source: Source, piece: Piece, frame: StoredFrame) -> str:
    """It outlasts copying, and tags that another program adds, but not a new card's photo of the same name."""
    facts = source.name, frame.index, tuple(frame.size_px), piece.capture.get("time") or source.file_bytes
    return fingerprint(ascii(facts))[:ID_LENGTH]


def detections_id(animals: Detections) -> str:
    facts = animals.boxes_xywh.tolist(), animals.species.tolist(), animals.scores.tolist()
    return fingerprint(ascii(facts))[:ID_LENGTH]


def decisions_about(animals: Detections, review: ImageReview) -> tuple[Decision, ...]:
    """If the picture was searched again since, the person's boxes stand, and replace the new ones in their places."""
    if review.detections == detections_id(animals) or not review.decisions:
        return review.decisions
    kept = [decision for decision in review.decisions if decision.verdict != "rejected"]
    decided_xywh = np.array([decision.bbox for decision in review.decisions])
    overlaps = np.reshape(rle.iou(animals.boxes_xywh, decided_xywh, [0] * len(decided_xywh)), (-1, len(decided_xywh)))
    return (
        *(Decision(verdict="added", species=decision.species, bbox=decision.bbox) for decision in kept),
        *(
            Decision(verdict="rejected", species=animals.species[row], bbox=animals.boxes_xywh[row].tolist(), row=row)
            for row in np.flatnonzero((overlaps >= SAME_ANIMAL_IOU).any(axis=1)).tolist()
        ),
    )


def read_review(path: Path) -> Review:
    if not path.is_file():
        raise UserError(f"{path}: there is no such file. Give the one that review.html saves.")
    content = read_json(path)
    if not isinstance(content, dict) or not {"format_version", "run", "images"} <= content.keys():
        raise UserError(f"{path} is not a review. Give the file that review.html saves.")
    if isinstance(version := content["format_version"], int) and version > FORMAT_VERSION:
        raise UserError(f"{path} has format version {version}; this synthgen reads {FORMAT_VERSION}. Upgrade it.")
    return validate(Review, content, path)


def refuse_other_detections(review: Review, path: Path, store: ReviewedStore, index: Index) -> None:
    waiting = {image.picture: image for image in review.images}
    for source in index.sources:
        for piece, frame in store.as_detected(source):
            image = waiting.get(picture_id(source, piece, frame))
            if image and image.detections == detections_id(frame.animals) and _fits(image, frame):
                del waiting[image.picture]
    if waiting or (not review.images and review.run != index.run):
        example = f", such as those of {next(iter(waiting.values())).image}" if waiting else ""
        raise UserError(
            f"{path} is a review of other detections than {store.results} holds{example}. "
            f"Give the folder that it was made in, or review {store.results / 'review.html'}."
        )


def keep_review(store: ReviewedStore, index: Index, review: Review | None) -> None:
    """Pictures that `review` says nothing about keep their earlier decisions. The threshold is the index's."""
    if review is None and not (store.results / REVIEW_FILE).exists():
        return
    spellings = {_plain(category.name): category.name for category in store.categories(index)}
    added = [_respelled(image, spellings) for image in (review.images if review else ())]
    images = {**store.reviews, **{image.picture: image for image in added}}
    kept = Review(run=index.run, threshold=index.threshold, images=tuple(images[key] for key in sorted(images)))
    with atomic_write(store.results / REVIEW_FILE) as partial:
        partial.write_text(kept.model_dump_json(), encoding="utf-8")


def reviewed_threshold(results: Path, run: Path) -> float | None:
    """A threshold that was chosen by eye is one of the corrections."""
    review = _kept_review(results)
    return review.threshold if review and review.run == str(run.resolve()) else None


def _plain(species: str) -> str:
    return normalise_name(species.rstrip(". "))


def _respelled(review: ImageReview, spellings: dict[str, str]) -> ImageReview:
    """A species keeps its first spelling, so that Red deer and red_deer are counted together."""
    names = (spellings.setdefault(_plain(decision.species), decision.species) for decision in review.decisions)
    decisions = (
        decision.model_copy(update={"species": name}) for decision, name in zip(review.decisions, names, strict=True)
    )
    return review.model_copy(update={"decisions": tuple(decisions)})


def _kept_review(results: Path) -> Review | None:
    return read_review(results / REVIEW_FILE) if (results / REVIEW_FILE).is_file() else None


def _fits(review: ImageReview, frame: StoredFrame) -> bool:
    rows = [decision.row for decision in review.decisions if decision.row is not None]
    return len(set(rows)) == len(rows) and all(row < len(frame.animals) for row in rows)


def _corrected(frame: StoredFrame, review: ImageReview | None) -> StoredFrame:
    if review is None or review.is_blank:
        return frame
    decisions = decisions_about(frame.animals, review)
    accepted = [decision for decision in decisions if decision.verdict == "accepted"]
    added = [decision for decision in decisions if decision.verdict == "added"]
    confirmed = Detections.concatenate(
        [
            frame.animals[[decision.row for decision in accepted if decision.row is not None]],
            Detections.of([decision.bbox for decision in added]),
        ]
    ).with_columns(
        species=[decision.species for decision in (*accepted, *added)],
        scores=1.0,
        attributes=[{LABELLED_BY: "review"}] * (len(accepted) + len(added)),
    )
    is_open = np.full(len(frame.animals), not review.checked)
    is_open[[decision.row for decision in decisions if decision.row is not None]] = False
    return replace(frame, animals=Detections.concatenate([confirmed, frame.animals[is_open]]))
