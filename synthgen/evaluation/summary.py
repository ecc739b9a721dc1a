"""Everything that `synthgen eval` says about one set of predictions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from synthgen.core.arrays import Bools, Floats
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.counting import ImageCounts, best_threshold, cross_validated_thresholds, image_counts
from synthgen.evaluation.intervals import detection_intervals, pose_intervals, viewpoint_intervals
from synthgen.evaluation.masks import mask_scores
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.poses import errors_by_keypoint, oks_scores, pck, point_errors
from synthgen.evaluation.resampling import Intervals, Scores, rounded
from synthgen.evaluation.scores import detection_scores
from synthgen.evaluation.viewpoints import viewpoint_confusion, viewpoint_scores

GIVEN_BOXES, AT_BEST = "_given_boxes", "_at_best_threshold"
SCORES_AT_BEST = ("f1", "count_error", "count_bias")

Value = TypeVar("Value")


@dataclass(frozen=True)
class Summary:
    """At least one of `detected` and `given` is there. Poses and viewpoints are judged on the first that is."""

    tasks: Collection[str]  # of pose, viewpoint and mask, those to score
    detected: Comparison | None  # with the detector's boxes
    given: Comparison | None  # with the true boxes
    threshold: float
    without: Collection[str] = ()
    chose_threshold: Bools | bool = False  # for each image. Such an image would flatter it, so is cross-validated

    @property
    def main(self) -> Comparison:
        comparison = self.detected or self.given
        assert comparison is not None
        return comparison

    @property
    def by_suffix(self) -> dict[str, Comparison]:
        """The comparisons, under the ending that their scores' names get."""
        return {"": self.main} | ({GIVEN_BOXES: self.given} if self.detected and self.given else {})

    @cached_property
    def thresholds(self) -> Floats:
        """What each image is counted at; NaN for a lone image that chose the threshold."""
        return np.where(self.chose_threshold, self._held_out_thresholds, self.threshold)

    @cached_property
    def counts(self) -> ImageCounts:
        return image_counts(self.main, self.thresholds)

    @cached_property
    def scores(self) -> Scores:
        scores = self._core_scores(self.counts, by_size=True)
        if self.detected:
            scores["threshold"] = self.threshold
            if (best := best_threshold(self.detected)) is not None:
                at_best = image_counts(self.detected, self._held_out_thresholds).scores()
                scores["best_threshold"] = best
                scores |= {name + AT_BEST: at_best[name] for name in SCORES_AT_BEST if name in at_best}
        if "pose" in self.tasks:
            for suffix, comparison in self.by_suffix.items():
                scores |= _suffixed(oks_scores(comparison, self.without), suffix)
        return rounded(scores)

    @cached_property
    def intervals(self) -> Intervals:
        intervals = detection_intervals(self.detected, self.counts) if self.detected else {}
        for suffix, comparison in self.by_suffix.items():
            if "pose" in self.tasks:
                intervals |= _suffixed(pose_intervals(comparison, self.without), suffix)
            if "viewpoint" in self.tasks:
                intervals |= _suffixed(viewpoint_intervals(comparison), suffix)
        return intervals

    @cached_property
    def by_category(self) -> dict[str, Scores]:
        if len(self.main.categories) == 1:
            return {}
        table = {}
        for category in self.main.categories:
            detected, given = (
                None if side is None else side.of_species([category.name]) for side in (self.detected, self.given)
            )
            without = [name for name in self.without if name in category.skeleton.names]
            part = replace(self, detected=detected, given=given, without=without)
            table[category.name] = rounded(part._core_scores(image_counts(part.main, self.thresholds), by_size=False))
        return table

    @cached_property
    def by_keypoint(self) -> dict[str, Scores]:
        if "pose" not in self.tasks:
            return {}
        table: dict[str, Scores] = {}
        for suffix, comparison in self.by_suffix.items():
            for name, errors in errors_by_keypoint(comparison, self.without).items():
                table.setdefault(name, {"labelled": len(errors)}).update(_suffixed(rounded(pck(errors)), suffix))
        return table

    @cached_property
    def by_viewpoint(self) -> dict[str, Scores]:
        if "viewpoint" not in self.tasks:
            return {}
        table: dict[str, Scores] = {}
        for suffix, comparison in self.by_suffix.items():
            for index, counts in enumerate(viewpoint_confusion(comparison).tolist()):
                if labelled := sum(counts):
                    accuracy = rounded({"view" + suffix: counts[index] / labelled})
                    table.setdefault(VIEWPOINTS[index], {"labelled": labelled}).update(accuracy)
        return table

    @property
    def tables(self) -> dict[str, Any]:
        """Those that have a row."""
        tables = {
            "by_category": self.by_category,
            "by_keypoint": self.by_keypoint,
            "by_viewpoint": self.by_viewpoint,
            "confusion": viewpoint_confusion(self.main).tolist() if self.by_viewpoint else [],
        }
        return {name: table for name, table in tables.items() if table}

    @cached_property
    def _held_out_thresholds(self) -> Floats:
        return cross_validated_thresholds(self.main)

    def _core_scores(self, counts: ImageCounts, by_size: bool) -> Scores:
        scores = detection_scores(self.detected, by_size=by_size) | counts.scores() if self.detected else {}
        for suffix, comparison in self.by_suffix.items():
            if "pose" in self.tasks:
                scores |= _suffixed(pck(point_errors(comparison, self.without)), suffix)
            if "viewpoint" in self.tasks:
                scores |= _suffixed(viewpoint_scores(comparison), suffix)
            if "mask" in self.tasks:
                scores |= _suffixed(mask_scores(comparison), suffix)
        return scores


def _suffixed(values: Mapping[str, Value], suffix: str) -> dict[str, Value]:
    return {name + suffix: value for name, value in values.items()}
