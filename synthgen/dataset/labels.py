"""The one in-memory dataset: what every reader gives, and what writers, training and scoring take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from synthgen.core.arrays import Ints, Pixels
from synthgen.core.detections import ANY_SPECIES, Detections
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.naming import NameMap

SPLITS = ("train", "val", "test")
UNKNOWN_SIZE = (1, 1)  # of a picture that cannot be read
NO_SKELETON = Skeleton((), ())

# What `boxes_xywh` holds. "point": each animal is one point, the centre of a placeholder box. "none": boxes are guessed
# from the keypoints, or are the whole image.
Geometry = Literal["box", "point", "none"]


@dataclass(frozen=True)
class Category:
    id: int | str  # the source's own, which COCO results must repeat
    name: str  # what `Detections.species` holds; no two categories share one
    skeleton: Skeleton = NO_SKELETON  # its points, in the source's order
    other_ids: tuple[int | str, ...] = ()  # of the source's further categories of this name


@dataclass(frozen=True)
class LabelledImage:
    id: int | str  # the source's own
    file_name: str  # as the source names it
    path: Path
    size_px: tuple[int, int]  # upright
    animals: Detections = field(default_factory=Detections.of)  # keypoints follow `LabelledData.skeleton`
    split: str | None = None  # one of SPLITS
    group: str | None = None  # the video, scene, burst or site; such images give each other away
    has_unmarked_animals: bool = False  # then it is neither empty nor fully boxed, and no use to a detector
    attributes: dict[str, Any] = field(default_factory=dict)  # the source's further fields, such as a render's camera
    pixels: Pixels | None = field(default=None, compare=False)  # in place of `path`'s, for a crop that has no file yet


class StreamedImages(Sequence[LabelledImage]):
    """Images that are made as they are gone through, so that an export's memory does not grow with the dataset."""

    def __init__(self, make: Callable[[], Iterable[LabelledImage]], count: int | None = None) -> None:
        self._make, self._count = make, count

    def __iter__(self) -> Iterator[LabelledImage]:
        return iter(self._make())

    def __len__(self) -> int:
        return sum(1 for _ in self) if self._count is None else self._count

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return next(islice(self, chosen, None)) if isinstance(chosen, int) else [self[number] for number in chosen]


@dataclass(frozen=True)
class LabelledData:
    source: Path
    categories: tuple[Category, ...]
    images: Sequence[LabelledImage]
    geometry: Geometry = "box"
    rendered: bool = False
    names: NameMap = field(default_factory=NameMap)
    notes: tuple[str, ...] = ()  # what the user should be told about the reading
    attributes: dict[str, Any] = field(default_factory=dict)  # the source's further facts, such as a render's assets

    @cached_property
    def skeleton(self) -> Skeleton:
        return joint_skeleton(self.categories)

    @cached_property
    def tasks(self) -> tuple[str, ...]:
        """What these labels can teach or score."""
        has = {
            "detector": self.geometry != "none" and any(len(image.animals) for image in self.images),
            "pose": any(image.animals.has_pose.any() for image in self.images),
            "viewpoint": any((image.animals.viewpoints != "").any() for image in self.images),
            "mask": any(any(image.animals.masks[~image.animals.is_crowd]) for image in self.images),
        }
        return tuple(task for task, present in has.items() if present)

    def columns_of(self, category: Category) -> Ints:
        """Where each of the category's points is in `skeleton`."""
        return np.array([self.skeleton.index(name) for name in category.skeleton.names], int)

    def our_points(self, category: Category) -> list[str | None]:
        """Our name for each of the category's points; None where the keypoint map leaves it out."""
        return self.names.points(category.skeleton.names)

    def with_images(self, images: Iterable[LabelledImage]) -> "LabelledData":
        return replace(self, images=list(images))

    def as_any_species(self) -> "LabelledData":
        """For scoring whether animals are found, under whatever name."""
        images = [replace(image, animals=image.animals.with_columns(species=ANY_SPECIES)) for image in self.images]
        return replace(self, categories=(Category(1, ANY_SPECIES, self.skeleton),), images=images)

    def in_split(self, split: str) -> "LabelledData":
        return self.with_images(image for image in self.images if image.split == split)


def joint_skeleton(categories: Iterable[Category]) -> Skeleton:
    """Every category's points, joined by name."""
    return reduce(Skeleton.extended, (category.skeleton for category in categories), NO_SKELETON)
