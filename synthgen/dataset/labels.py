"""The one in-memory dataset: what every reader gives, and what writers, training and scoring take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, Literal

import numpy as np

from synthgen.core.arrays import Ints
from synthgen.core.detections import Detections
from synthgen.core.skeleton import Skeleton
from synthgen.dataset.naming import NameMap

SPLITS = ("train", "val", "test")
NO_SKELETON = Skeleton((), ())

# What `boxes_xywh` holds. "point": each animal is one point, the centre of a placeholder box. "none": boxes are guessed
# from the keypoints, or are the whole image.
Geometry = Literal["box", "point", "none"]


@dataclass(frozen=True)
class Category:
    id: int | str  # the source's own, which COCO results must repeat
    name: str  # what `Detections.species` holds; no two categories share one
    skeleton: Skeleton = NO_SKELETON  # its points, in the source's order


@dataclass(frozen=True)
class LabelledImage:
    id: int | str  # the source's own
    file_name: str  # as the source names it
    path: Path
    size_px: tuple[int, int]  # upright
    animals: Detections  # keypoints follow `LabelledData.skeleton`
    split: str | None = None  # one of SPLITS
    group: str | None = None  # the video, scene, burst or site; such images give each other away
    has_unmarked_animals: bool = False  # then it is neither empty nor fully boxed, and no use to a detector
    attributes: dict[str, Any] = field(default_factory=dict)  # the source's further fields, such as a render's camera


@dataclass(frozen=True)
class LabelledData:
    source: Path
    categories: tuple[Category, ...]
    images: Sequence[LabelledImage]
    geometry: Geometry = "box"
    rendered: bool = False
    names: NameMap = field(default_factory=NameMap)
    notes: tuple[str, ...] = ()  # what the user should be told about the reading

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

    def in_split(self, split: str) -> "LabelledData":
        return self.with_images(image for image in self.images if image.split == split)


def joint_skeleton(categories: Iterable[Category]) -> Skeleton:
    """Every category's points, joined by name."""
    return reduce(Skeleton.extended, (category.skeleton for category in categories), NO_SKELETON)
