"""Labelled data in a model's own terms: its species and its keypoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from synthgen.core.arrays import Bools, Floats
from synthgen.core.detections import Detections
from synthgen.core.records import Rle
from synthgen.core.skeleton import VIEWPOINTS, ZEBRAPOSE, Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.naming import may_have_side, mirror_pairs
from synthgen.models.card import ModelCard
from synthgen.models.networks.viewpoint import CLASS_WIDTH_DEG, apparent_azimuths_deg

FROM_ABOVE_DEG = 60.0
# A point label stands for a square as wide as close neighbours are apart, within the sizes of animals in surveys.
POINT_BOX_PX, CLOSE_PERCENTILE = (16.0, 40.0), 10
CLASS_AZIMUTHS_DEG = {name: CLASS_WIDTH_DEG * index for index, name in enumerate(VIEWPOINTS)}


@dataclass(frozen=True, eq=False)
class Photo:
    """A labelled picture, real or rendered."""

    path: Path
    size_px: tuple[int, int]
    rendered: bool
    weight: float  # its share of what is drawn
    animals: Detections
    has_unmarked_animals: bool = False

    @cached_property
    def visible_fractions(self) -> Floats:
        """Only a render knows."""
        return (
            np.array(self.animals.attribute("visible_fraction", 1.0)) if self.rendered else np.ones(len(self.animals))
        )

    def clear_animals(self, least_visible: float, least_px: float) -> Bools:
        is_clear = (self.visible_fractions >= least_visible) & (self.animals.lengths_px >= least_px)
        return is_clear & ~self.animals.is_crowd

    def exact_mask(self, row: int) -> Rle | None:
        """People's outlines are too rough to take boxes from."""
        return self.animals.masks[row] if self.rendered else None

    @cached_property
    def apparent_azimuths_deg(self) -> Floats:
        """From a render's exact azimuth, or else the middle of the class. NaN where unknown."""
        of_class = np.array([CLASS_AZIMUTHS_DEG.get(name, np.nan) for name in self.animals.viewpoints])
        exact = apparent_azimuths_deg(self.animals.azimuths_deg)
        return np.where(np.isnan(exact), of_class, exact) if self.rendered else of_class

    @cached_property
    def from_above(self) -> Bools:
        return seen_from_above(self.animals)


def seen_from_above(animals: Detections) -> Bools:
    is_high = np.array(animals.attribute("elevation_deg", 0), float) > FROM_ABOVE_DEG
    return np.array(animals.attribute("from_above", False), bool) | is_high


def species_in(datasets: Sequence[LabelledData], known: Sequence[str] = ()) -> tuple[str, ...]:
    """The known species, then the others that have an animal."""
    names = {normalise_name(name): name for name in known}
    for data in datasets:
        present = {name for image in data.images for name in image.animals.species.tolist()}
        for category in data.categories:
            if category.name in present:
                ours = data.names.category(category.name)
                names.setdefault(ours, category.name if ours == normalise_name(category.name) else ours)
    return tuple(names.values())


def keypoints_in(datasets: Sequence[LabelledData], known: Skeleton) -> Skeleton:
    """The known points, then the others that some animal has."""
    for data in datasets:
        is_labelled = {category.name: np.zeros(len(data.skeleton.names), bool) for category in data.categories}
        for image in data.images:
            for row in np.flatnonzero(image.animals.has_pose):
                is_labelled[image.animals.species[row]] |= image.animals.keypoints[row, :, 2] > 0
        for category in data.categories:
            theirs = category.skeleton
            seen = {name for name in theirs.names if is_labelled[category.name][data.skeleton.index(name)]}
            seen |= {name for pair in theirs.flip_pairs if seen & set(pair) for name in pair}  # flips teach the twin
            names = zip(theirs.names, data.our_points(category), strict=True)
            ours = {name: our for name, our in names if our and name in seen}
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


def photos_of(data: LabelledData, card: ModelCard, share: float) -> list[Photo]:
    """`share` is divided among the photos. Points that the model lacks are left out."""
    known = {normalise_name(name): name for name in card.categories}
    species = {
        category.name: known.get(data.names.category(category.name), category.name) for category in data.categories
    }
    columns = {}  # for each species (2, P): where its points are in the data's skeleton, and in the model's
    for category in data.categories:
        places = zip(data.columns_of(category), data.our_points(category), strict=True)
        pairs = [
            (theirs, card.keypoints.index(ours)) for theirs, ours in places if ours and ours in card.keypoints.names
        ]
        columns[category.name] = np.array(pairs, int).reshape(-1, 2).T

    point_box_px = _point_box_px(data) if data.geometry == "point" else None

    def translated(animals: Detections) -> Detections:
        if point_box_px:
            squares = np.column_stack([animals.centres_px - point_box_px / 2, np.full((len(animals), 2), point_box_px)])
            animals = animals.with_columns(boxes_xywh=np.where(animals.is_crowd[:, None], animals.boxes_xywh, squares))
        animals = animals[animals.boxes_xywh[:, 2:].min(axis=1) > 0]
        keypoints = np.zeros((len(animals), len(card.keypoints.names), 3))
        for row in np.flatnonzero(animals.has_pose):
            theirs, ours = columns[animals.species[row]]
            keypoints[row, ours] = animals.keypoints[row, theirs]
        return animals.with_columns(species=[species[name] for name in animals.species], keypoints=keypoints)

    return [
        Photo(
            image.path,
            image.size_px,
            data.rendered,
            share / len(data.images),
            translated(image.animals),
            image.has_unmarked_animals,
        )
        for image in data.images
    ]


def _point_box_px(data: LabelledData) -> float:
    herds = [image.animals.centres_px for image in data.images if len(image.animals) > 1]
    gaps_px = [gap for points in herds for gap in KDTree(points).query(points, k=2)[0][:, 1]]
    return float(np.clip(np.percentile(gaps_px or POINT_BOX_PX[1], CLOSE_PERCENTILE), *POINT_BOX_PX))
