"""Pairing predictions with true animals."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Bools, Floats, Ints
from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.dataset.labels import Category, LabelledData, joint_skeleton

MATCH_IOU = 0.5
MAX_SIZE_RATIO = 3
UNMATCHED = -1

# From found boxes (F, 4), true boxes (T, 4) and which of those are crowds: how well each pair fits (F, T), or -inf.
MatchRule = Callable[[Floats, Floats, Bools], Floats]


def box_overlaps(first_xywh: Floats, second_xywh: Floats) -> Floats:
    """The IoU of each pair."""
    return np.reshape(rle.iou(first_xywh, second_xywh, [0] * len(second_xywh)), (len(first_xywh), len(second_xywh)))


def by_overlap(found_xywh: Floats, true_xywh: Floats, is_crowd: Bools) -> Floats:
    overlaps = rle.iou(found_xywh, true_xywh, is_crowd.astype(np.uint8))
    return np.where(overlaps >= MATCH_IOU, overlaps, -np.inf)


def by_centre(found_xywh: Floats, true_xywh: Floats, is_crowd: Bools) -> Floats:
    """For loose boxes: the found centre lies in the true box, and their longer sides are alike."""
    found_px, true_px = found_xywh[:, 2:].max(axis=1)[:, None], true_xywh[:, 2:].max(axis=1)
    alike = (found_px < true_px * MAX_SIZE_RATIO) & (true_px < found_px * MAX_SIZE_RATIO)
    return np.where(alike | is_crowd, _nearness_inside(found_xywh, true_xywh), -np.inf)


def by_point(found_xywh: Floats, true_xywh: Floats, is_crowd: Bools) -> Floats:
    """For point labels: the true point lies in the found box."""
    return np.where(is_crowd, _nearness_inside(found_xywh, true_xywh), _nearness_inside(true_xywh, found_xywh).T)


def _nearness_inside(inner_xywh: Floats, outer_xywh: Floats) -> Floats:
    """Minus the distance between centres, or -inf where the inner centre is not in the outer box."""
    offsets = (inner_xywh[:, :2] + inner_xywh[:, 2:] / 2)[:, None] - outer_xywh[:, :2] - outer_xywh[:, 2:] / 2
    is_inside = (np.abs(offsets) <= outer_xywh[:, 2:] / 2).all(axis=2)
    return np.where(is_inside, -np.linalg.norm(offsets, axis=2), -np.inf)


@dataclass(frozen=True)
class Comparison:
    """Truth and predictions of the categories being scored, each as one table over all images.

    Confident predictions choose first, so dropping those under a threshold changes no other pair.
    """

    data: LabelledData
    categories: tuple[Category, ...]
    truth: Detections  # crowds included
    truth_images: Ints  # each row's place in `data.images`
    found: Detections
    found_images: Ints
    rule: MatchRule

    def of_species(self, species: Collection[str]) -> Self:
        categories = tuple(category for category in self.categories if category.name in species)
        in_truth, in_found = (np.isin(side.species, list(species)) for side in (self.truth, self.found))
        return replace(self._with_rows(in_truth, in_found), categories=categories)

    @cached_property
    def is_countable(self) -> Bools:
        """For each image, whether all of its animals are marked. Only such images can judge a detector."""
        has_places = self.data.geometry != "none"
        return np.array([has_places and not image.has_unmarked_animals for image in self.data.images], bool)

    @cached_property
    def countable(self) -> Self:
        """Without the rows of the other images."""
        if self.is_countable.all():
            return self
        return self._with_rows(self.is_countable[self.truth_images], self.is_countable[self.found_images])

    @cached_property
    def by_centres(self) -> Self:
        """Paired as a count needs it: a loose box is as good as a tight one."""
        return replace(self, rule=by_centre) if self.rule is by_overlap else self

    @property
    def animal_count(self) -> int:
        return int(np.count_nonzero(~self.truth.is_crowd))

    @property
    def claims(self) -> Ints:
        """For each row of `truth`, the row of `found` that claimed it, or UNMATCHED."""
        return self._matches[0]

    @property
    def is_false_alarm(self) -> Bools:
        """For each row of `found`, whether it claimed no animal and lies in no crowd."""
        return self._matches[1]

    @cached_property
    def is_hit(self) -> Bools:
        return np.isin(np.arange(len(self.found)), self.claims)

    @cached_property
    def partners(self) -> Detections:
        """For each row of `truth`, the prediction that claimed it, or a row in which nothing is known."""
        nothing = Detections.of(np.full(4, np.nan), scores=-np.inf)
        return Detections.concatenate([self.found, nothing])[
            np.where(self.claims == UNMATCHED, len(self.found), self.claims)
        ]

    @cached_property
    def _matches(self) -> tuple[Ints, Bools]:
        claims, is_false_alarm = np.full(len(self.truth), UNMATCHED), np.ones(len(self.found), bool)
        found_at = rows_by(zip(self.found_images.tolist(), self.found.species.tolist(), strict=True))
        truth_at = rows_by(zip(self.truth_images.tolist(), self.truth.species.tolist(), strict=True))
        for place in truth_at.keys() & found_at.keys():
            true_rows, found_rows = truth_at[place], found_at[place]
            found_rows = found_rows[np.argsort(-self.found.scores[found_rows], kind="stable")]
            is_crowd = self.truth.is_crowd[true_rows]
            fits = self.rule(self.found.boxes_xywh[found_rows], self.truth.boxes_xywh[true_rows], is_crowd)
            is_false_alarm[found_rows] = ~np.isfinite(fits[:, is_crowd]).any(axis=1)
            fits[:, is_crowd] = -np.inf
            for index in np.flatnonzero(np.isfinite(fits).any(axis=1)):
                best = fits[index].argmax()
                if np.isfinite(fits[index, best]):
                    claims[true_rows[best]], is_false_alarm[found_rows[index]] = found_rows[index], False
                    fits[:, best] = -np.inf
        return claims, is_false_alarm

    def _with_rows(self, in_truth: Bools, in_found: Bools) -> Self:
        return replace(
            self,
            truth=self.truth[in_truth],
            truth_images=self.truth_images[in_truth],
            found=self.found[in_found],
            found_images=self.found_images[in_found],
        )


def compare(data: LabelledData, found: Sequence[Detections], species: Collection[str] | None = None) -> Comparison:
    """`found` has one entry for each image, in the data's species and keypoints. By default all species are scored."""
    if len(found) != len(data.images):
        raise ValueError(f"there are predictions for {len(found)} images, and labels for {len(data.images)}")
    merged = _merged_categories(data)
    truth = [image.animals for image in data.images]
    rule = by_point if data.geometry == "point" else by_overlap
    whole = Comparison(
        data, tuple(dict.fromkeys(merged.values())), *_joined(truth, merged), *_joined(found, merged), rule
    )
    return whole.of_species([merged[name].name for name in (merged if species is None else species)])


def species_named(name: str, categories: Sequence[Category]) -> list[str]:
    """As the labels spell it."""
    names = [category.name for category in categories]
    chosen = [known for known in names if known.casefold() == name.casefold()]
    if not chosen:
        raise UserError(f'"{name}" is not a category of the labels. They have: {", ".join(names)}.')
    return chosen


def rows_by(keys: Iterable[Hashable]) -> dict[Hashable, Ints]:
    """Where each key occurs, in the order of their first occurrences."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return {key: np.array(members) for key, members in rows.items()}


def _merged_categories(data: LabelledData) -> dict[str, Category]:
    """Categories that the keypoint map gives one name are scored as one, since no run could tell them apart."""
    merged: dict[str, Category] = {}
    for rows in rows_by(data.names.category(category.name) for category in data.categories).values():
        members = [data.categories[row] for row in rows]
        names = [category.name for category in members]
        merged |= dict.fromkeys(names, replace(members[0], name=" + ".join(names), skeleton=joint_skeleton(members)))
    return merged


def _joined(by_image: Sequence[Detections], merged: Mapping[str, Category]) -> tuple[Detections, Ints]:
    animals, counts = Detections.concatenate(by_image), np.array([len(part) for part in by_image], int)
    species = [merged[name].name if name in merged else name for name in animals.species.tolist()]
    return animals.with_columns(species=species), np.repeat(np.arange(len(by_image)), counts)
