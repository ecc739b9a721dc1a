"""Labelled images from any source, held as COCO."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.skeleton import DEFAULT_SIGMA, ZEBRAPOSE, Skeleton
from synthgen.dataset.naming import NameMap, mirror_pairs

Row = dict[str, Any]

# The category of data that does not say what its animals are. It matches any species.
ANY_SPECIES = "animal"
# How far a body reaches beyond its points, as a share of their longer extent.
POINTS_MARGIN = 0.08


@dataclass(frozen=True)
class Labelled:
    """Beside COCO's fields, an image may have `split`, and `group`: the video or scene that it comes from."""

    source: Path
    root: Path  # file names are relative to this, or absolute
    truth: dict[str, Any]
    has_boxes: bool = True  # if not, boxes are guessed from the points or are the whole image
    rendered: bool = False
    names: NameMap = field(default_factory=NameMap)

    @property
    def images(self) -> list[Row]:
        return self.truth["images"]

    @property
    def annotations(self) -> list[Row]:
        return self.truth["annotations"]

    @property
    def categories(self) -> list[Row]:
        return self.truth["categories"]

    @cached_property
    def by_image(self) -> dict[Any, list[Row]]:
        grouped: dict[Any, list[Row]] = {image["id"]: [] for image in self.images}
        for annotation in self.annotations:
            grouped[annotation["image_id"]].append(annotation)
        return grouped

    @cached_property
    def tasks(self) -> tuple[str, ...]:
        """What these labels can teach or score."""
        has = {
            "detector": self.has_boxes and bool(self.annotations),
            "pose": any(one["num_keypoints"] for one in self.annotations),
            "viewpoint": any("viewpoint" in one for one in self.annotations),
        }
        return tuple(task for task, present in has.items() if present)

    def path_of(self, image: Row) -> Path:
        return self.root / image["file_name"]

    def subset(self, image_ids: Iterable[Any]) -> "Labelled":
        kept = set(image_ids)
        images = [image for image in self.images if image["id"] in kept]
        annotations = [one for one in self.annotations if one["image_id"] in kept]
        return replace(self, truth=self.truth | {"images": images, "annotations": annotations})

    def in_split(self, split: str) -> "Labelled":
        return self.subset(image["id"] for image in self.images if image.get("split") == split)

    def our_points(self, category: Row) -> list[str | None]:
        """Our name for each of the category's keypoints; None where the map leaves it out."""
        return self.names.points(category.get("keypoints", ()))

    def skeleton_of(self, category: Row) -> Skeleton:
        """The category's own names and order."""
        names, ours = tuple(category.get("keypoints", ())), self.our_points(category)
        known: dict[str | None, float] = dict(zip(ZEBRAPOSE.names, ZEBRAPOSE.sigmas, strict=True))
        sigmas = category.get("sigmas") or [known.get(name, DEFAULT_SIGMA) for name in ours]
        theirs = {our: name for name, our in zip(names, ours, strict=True) if our}
        pairs = category.get("flip_pairs") or [(theirs[a], theirs[b]) for a, b in mirror_pairs(list(theirs))]
        # COCO counts an edge's ends from 1, but many files count from 0.
        edges = category.get("skeleton", ())
        first = 0 if any(0 in edge for edge in edges) else 1
        return Skeleton(
            names,
            tuple(sigmas),
            tuple((names[a - first], names[b - first]) for a, b in edges if max(a, b) - first < len(names)),
            tuple((a, b) for a, b in pairs),
        )


def coco_of(images: list[Row], annotations: list[Row], categories: list[Row]) -> dict[str, Any]:
    """Number the annotations that have no id of their own, and fill in the fields that scoring needs."""
    ids = [one.get("id") for one in annotations]
    keep_ids = len(set(ids)) == len(ids) and all(isinstance(number, int) and number > 0 for number in ids)
    for number, one in enumerate(annotations, 1):
        one["id"] = one["id"] if keep_ids else number
        one.setdefault("iscrowd", 0)
        one["area"] = one.get("area") or one["bbox"][2] * one["bbox"][3]
        one["num_keypoints"] = sum(flag > 0 for flag in one.get("keypoints", ())[2::3])
    return {"info": {}, "images": images, "annotations": annotations, "categories": categories}


def box_around(keypoints: list[float], image: Row) -> list[float]:
    points = np.reshape(keypoints, (-1, 3))
    points = points[points[:, 2] > 0, :2]
    margin = max(POINTS_MARGIN * np.ptp(points, axis=0).max(), 4)
    size = (image["width"], image["height"])
    low, high = np.clip(points.min(axis=0) - margin, 0, size), np.clip(points.max(axis=0) + margin, 0, size)
    return [round(float(value), 2) for value in (*low, *np.maximum(high - low, 1))]


def split_off(data: Labelled, share: float, seed: int) -> tuple[Labelled, Labelled]:
    """The rest, and about `share` of the images: whole videos, since neighbouring frames give each other away."""
    groups = defaultdict(list)
    for image in data.images:
        groups[image.get("group", ("alone", image["id"]))].append(image["id"])
    wanted = min(math.ceil(share * len(data.images)), len(data.images) - 1)
    taken: list[Any] = []
    if len(groups) == 1:
        taken = [image["id"] for image in data.images[len(data.images) - wanted :]]  # the end of the only video
    elif wanted > 0:
        members = list(groups.values())
        for index in np.random.default_rng(seed).permutation(len(members))[:-1]:
            if abs(len(taken) + len(members[index]) - wanted) < abs(len(taken) - wanted):
                taken += members[index]
        taken = taken or min(members, key=len)
    return data.subset(data.by_image.keys() - set(taken)), data.subset(taken)


def share_of(data: Labelled, share: float, seed: int) -> Labelled:
    """Images at random, at least one. With one seed, a smaller share is part of a larger."""
    chosen = np.random.default_rng(seed).permutation(len(data.images))[: max(1, round(share * len(data.images)))]
    return data.subset(data.images[index]["id"] for index in chosen)
