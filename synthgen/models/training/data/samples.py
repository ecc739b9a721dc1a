"""Labelled data in a model's own terms: its species, its keypoints, and one row per photo and animal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import VIEWPOINTS, ZEBRAPOSE, Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labelled import Labelled, Row
from synthgen.dataset.naming import may_have_side, mirror_pairs
from synthgen.models.card import ModelCard

FROM_ABOVE_DEG = 60.0
# A body is longer than it is wide, so its flank fills the picture over more than its share of the circle.
# These azimuths look like the edges between the classes, from the front round to the back.
TRUE_EDGES_DEG = (0, 16, 49, 131, 164, 180)
CLASS_EDGES_DEG = (0, 22.5, 67.5, 112.5, 157.5, 180)


@dataclass(frozen=True)
class Animal:
    category: int
    box: Floats  # corners
    crowd: bool
    visible_fraction: float
    mask: dict[str, Any] | None  # compressed RLE
    keypoints: Floats | None  # (K, 3) in the model's order; the third is 0 where unlabelled
    azimuth_deg: float  # NaN where unknown
    from_above: bool

    @property
    def size_px(self) -> float:
        return float(max(self.box[2:] - self.box[:2]))


@dataclass(frozen=True)
class Photo:
    path: Path
    size_px: tuple[int, int]
    rendered: bool
    weight: float  # its share of what is drawn
    animals: tuple[Animal, ...]


@dataclass(frozen=True)
class FalseAlarm:
    photo: Photo
    middle_px: Floats
    score: float


def species_in(datasets: Sequence[Labelled], known: Sequence[str] = ()) -> tuple[str, ...]:
    """The known species, then the others that have an animal."""
    names = {normalise_name(name): name for name in known}
    for data in datasets:
        present = {one["category_id"] for one in data.annotations}
        for category in data.categories:
            if category["id"] in present:
                ours = data.names.category(category["name"])
                names.setdefault(ours, category["name"] if ours == normalise_name(category["name"]) else ours)
    return tuple(names.values())


def keypoints_in(datasets: Sequence[Labelled], known: Skeleton) -> Skeleton:
    """The known points, then the others that some animal has."""
    for data in datasets:
        for category in data.categories:
            flags = [one["keypoints"][2::3] for one in _posed(data, category)]
            if not flags:
                continue
            theirs = data.skeleton_of(category)
            ours = {name: our for name, our in zip(theirs.names, data.our_points(category), strict=True) if our}
            seen = {name for name, labelled in zip(theirs.names, np.any(flags, axis=0), strict=True) if labelled}
            seen |= {name for pair in theirs.flip_pairs if seen & set(pair) for name in pair}  # flips teach the twin
            ours = {name: our for name, our in ours.items() if name in seen}
            edges, pairs = (
                tuple((ours[a], ours[b]) for a, b in links if a in ours and b in ours)
                for links in (theirs.edges, theirs.flip_pairs)
            )
            sigmas = tuple(theirs.sigmas[theirs.index(name)] for name in ours)
            known = known.extended(Skeleton(tuple(ours.values()), sigmas, edges, pairs))
    paired = {name for pair in known.flip_pairs for name in pair}
    more_pairs = mirror_pairs([name for name in known.names if name not in paired])
    return Skeleton(known.names, known.sigmas, known.edges, (*known.flip_pairs, *more_pairs))


def can_mirror(skeleton: Skeleton) -> bool:
    paired = {name for pair in skeleton.flip_pairs for name in pair}
    # Numbered points come with all of their pairs or with none.
    unsure = [name for name in skeleton.names if name not in paired and may_have_side(name)]
    numbered_pairs = any(name.startswith("point_") for name in paired - set(ZEBRAPOSE.names))
    return all(numbered_pairs and name.startswith("point_") for name in unsure)


def photos_of(data: Labelled, card: ModelCard, share: float) -> list[Photo]:
    """`share` is divided among the photos. Species and points that the model lacks are left out."""
    species = {normalise_name(name): index for index, name in enumerate(card.categories)}
    place = {name: index for index, name in enumerate(card.keypoints.names)}
    numbers = {one["id"]: species.get(data.names.category(one["name"]), -1) for one in data.categories}
    columns = {
        one["id"]: np.array([place.get(name or "", -1) for name in data.our_points(one)]) for one in data.categories
    }

    def animal(row: Row) -> Animal:
        x, y, width, height = row["bbox"]
        keypoints, ours = None, columns[row["category_id"]]
        if row["num_keypoints"] and place:
            keypoints = np.zeros((len(place), 3), np.float32)
            keypoints[ours[ours >= 0]] = np.reshape(row["keypoints"], (-1, 3))[ours >= 0]
        class_deg = 45.0 * VIEWPOINTS.index(row["viewpoint"]) if "viewpoint" in row else np.nan
        return Animal(
            numbers[row["category_id"]],
            np.array([x, y, x + width, y + height], dtype=float),
            bool(row["iscrowd"]),
            row.get("visible_fraction", 1.0) if data.rendered else 1.0,
            row.get("segmentation") if data.rendered else None,
            keypoints,
            apparent_azimuth_deg(row["azimuth_deg"]) if data.rendered and "azimuth_deg" in row else class_deg,
            bool(row.get("from_above")) or row.get("elevation_deg", 0) > FROM_ABOVE_DEG,
        )

    return [
        Photo(
            data.path_of(image),
            (image["width"], image["height"]),
            data.rendered,
            share / len(data.images),
            tuple(
                animal(row)
                for row in data.by_image[image["id"]]
                if min(row["bbox"][2:]) > 0 and (card.task != "detector" or numbers[row["category_id"]] >= 0)
            ),
        )
        for image in data.images
    ]


def apparent_azimuth_deg(azimuth_deg: float) -> float:
    """How far round an animal looks to be turned, which is what photos are labelled by."""
    signed_deg = (azimuth_deg + 180) % 360 - 180
    return float(np.sign(signed_deg) * np.interp(abs(signed_deg), TRUE_EDGES_DEG, CLASS_EDGES_DEG))


def _posed(data: Labelled, category: Row) -> list[Row]:
    return [one for one in data.annotations if one["category_id"] == category["id"] and one["num_keypoints"]]
