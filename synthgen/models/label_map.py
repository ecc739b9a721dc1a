"""A run's predictions in a dataset's own species and keypoints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from synthgen.core.arrays import Ints, Pixels
from synthgen.core.detections import ANY_SPECIES, Detections
from synthgen.core.skeleton import Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labels import Category, LabelledData, joint_skeleton
from synthgen.dataset.naming import no_match
from synthgen.models.run import Run


@dataclass(frozen=True)
class LabelMap:
    run: Run
    data: LabelledData
    categories: tuple[Category, ...]  # the data's that the run knows. One with no keypoints has the run's
    point_pairs: dict[str, Ints]  # for each of those, (P, 2): a point's column in `skeleton`, and in the run's

    @classmethod
    def between(cls, run: Run, data: LabelledData) -> Self:
        """If no species matches, or no keypoint, an error lists both sides."""
        shared = _shared_categories(run, data)
        if run.skeleton is None:
            return cls(run, data, shared, {})
        categories = tuple(
            category if category.skeleton.names else replace(category, skeleton=run.skeleton) for category in shared
        )
        skeleton, point_pairs = joint_skeleton([*data.categories, *categories]), {}
        for labelled, category in zip(shared, categories, strict=True):
            names = zip(category.skeleton.names, data.our_points(labelled) or run.skeleton.names, strict=True)
            pairs = [
                (skeleton.index(theirs), run.skeleton.index(ours))
                for theirs, ours in names
                if ours and ours in run.skeleton.names
            ]
            point_pairs[category.name] = np.array(pairs, int).reshape(-1, 2)
        posed = [category for category in shared if category.skeleton.names]
        if posed and not any(point_pairs[category.name].size for category in posed):
            raise no_match("keypoint", data.source, joint_skeleton(posed).names, run.folder, run.skeleton.names)
        return cls(run, data, categories, point_pairs)

    @property
    def species(self) -> tuple[str, ...]:
        return tuple(category.name for category in self.categories)

    @cached_property
    def skeleton(self) -> Skeleton:
        """The data's keypoints, then any that its categories take from the run."""
        return joint_skeleton([*self.data.categories, *self.categories])

    def detect(self, image: Pixels, animal_px: float | None = None, tasks: Sequence[str] | None = None) -> Detections:
        """Down to low scores."""
        self.refuse_ambiguous_species()
        found = self._renamed(self.run.detect(image, animal_px, min_score=0))
        return self._reordered(self.run.predict_clear_crops(image, found, tasks))

    def predict_given(self, image: Pixels, animals: Detections, tasks: Sequence[str] | None = None) -> Detections:
        """Poses and viewpoints in the boxes of the labelled animals that the run knows."""
        known = animals[np.isin(animals.species, self.species) & ~animals.is_crowd]
        boxes = Detections.of(known.boxes_xywh, species=known.species)
        return self._reordered(self.run.predict_crops(image, boxes, tasks))

    def translate(self, found: Detections) -> Detections:
        """Species that the data lacks are dropped. Points that the run lacks are 0, 0, 0."""
        return self._reordered(self._renamed(found))

    def refuse_ambiguous_species(self) -> None:
        """A run that names no species cannot detect one of several."""
        if not self._their_species:
            raise no_match("category", self.data.source, self.species, self.run.folder, self.run.categories)

    @cached_property
    def _their_species(self) -> dict[str, str]:
        """The data's name for each of the run's species that it has."""
        by_our_name = {self.data.names.category(name): name for name in reversed(self.species)}
        named = {ours: by_our_name[key] for ours in self.run.categories if (key := normalise_name(ours)) in by_our_name}
        is_unnamed = list(by_our_name) == [ANY_SPECIES] or self.run.categories == (ANY_SPECIES,)
        return (
            dict.fromkeys(self.run.result_categories, self.species[0])
            if is_unnamed and len(self.species) == 1
            else named
        )

    def _renamed(self, found: Detections) -> Detections:
        known = found[np.isin(found.species, list(self._their_species))]
        return known.with_columns(species=[self._their_species[ours] for ours in known.species])

    def _reordered(self, found: Detections) -> Detections:
        if not self.data.rendered:  # only the tracks of a render are scored, and choose among them
            found = found.with_columns(keypoint_peaks=None)
        if not self.point_pairs:
            return found
        keypoints = np.zeros((len(found), len(self.skeleton.names), 3))
        for species, pairs in self.point_pairs.items():
            for row in np.flatnonzero((found.species == species) & found.has_pose):
                keypoints[row, pairs[:, 0]] = found.keypoints[row, pairs[:, 1]]
        return found.with_columns(keypoints=keypoints)


def _shared_categories(run: Run, data: LabelledData) -> tuple[Category, ...]:
    ours, theirs = {normalise_name(name) for name in run.categories}, [category.name for category in data.categories]
    if shared := tuple(category for category in data.categories if data.names.category(category.name) in ours):
        return shared
    if ours == {ANY_SPECIES} or theirs == [ANY_SPECIES]:
        return data.categories
    raise no_match("category", data.source, theirs, run.folder, run.categories)
