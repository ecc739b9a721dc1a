"""Everything that `synthgen eval` says about one set of predictions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.matching import Comparison, Row, compare
from synthgen.evaluation.scores import (
    Scores,
    box_scores,
    counting_scores,
    errors_by_keypoint,
    oks_scores,
    pck,
    pck_scores,
    rounded,
    viewpoint_confusion,
    viewpoint_scores,
)


@dataclass(frozen=True)
class Evaluation:
    """At least one of `detected` and `given` is there. Poses and viewpoints are judged on the first that is."""

    tasks: Collection[str]
    detected: Comparison | None  # with the detector's boxes
    given: Comparison | None  # with the true boxes
    threshold: float
    without: Collection[str] = ()
    scores: Scores = field(default_factory=dict)
    by_category: dict[str, Scores] = field(default_factory=dict)
    by_keypoint: dict[str, Scores] = field(default_factory=dict)
    by_viewpoint: dict[str, Scores] = field(default_factory=dict)

    @property
    def main(self) -> Comparison:
        comparison = self.detected or self.given
        assert comparison is not None
        return comparison

    @property
    def by_suffix(self) -> dict[str, Comparison]:
        """The comparisons, under the ending that their scores' names get."""
        return {"": self.main} | ({"_given_boxes": self.given} if self.detected and self.given else {})

    def as_json(self) -> Row:
        details: Row = {
            "by_category": self.by_category,
            "by_keypoint": self.by_keypoint,
            "by_viewpoint": self.by_viewpoint,
        }
        if self.by_viewpoint:
            details["confusion"] = viewpoint_confusion(self.main).tolist()
        return self.scores | {name: table for name, table in details.items() if table}


def summarise(
    truth: Row,
    detected: Sequence[Row] | None,
    given: Sequence[Row] | None,
    tasks: Collection[str],
    threshold: float,
    without: Collection[str] = (),
) -> Evaluation:
    """Score the tasks named, over all of the truth's categories."""

    def compared(category: str | None) -> Evaluation:
        first, second = (None if one is None else compare(truth, one, category) for one in (detected, given))
        return Evaluation(tasks, first, second, threshold, without)

    whole = compared(None)
    names = [one["name"] for one in truth["categories"]]
    return replace(
        whole,
        scores=_scores(whole, detailed=True),
        by_category={name: _scores(compared(name), detailed=False) for name in names} if len(names) > 1 else {},
        by_keypoint=_by_keypoint(whole) if "pose" in tasks else {},
        by_viewpoint=_by_viewpoint(whole) if "viewpoint" in tasks else {},
    )


def _suffixed(scores: Scores, suffix: str) -> Scores:
    return {name + suffix: value for name, value in rounded(scores).items()}


def _scores(evaluation: Evaluation, detailed: bool) -> Scores:
    scores: Scores = {}
    if detected := evaluation.detected:
        scores |= box_scores(detected, by_size=detailed) | counting_scores(detected, evaluation.threshold)
        scores |= {"threshold": evaluation.threshold} if detailed else {}
    for suffix, comparison in evaluation.by_suffix.items():
        if "pose" in evaluation.tasks:
            scores |= _suffixed(pck_scores(comparison, evaluation.without), suffix)
            scores |= _suffixed(oks_scores(comparison, evaluation.without), suffix) if detailed else {}
        if "viewpoint" in evaluation.tasks:
            scores |= _suffixed(viewpoint_scores(comparison), suffix)
    return rounded(scores)


def _by_keypoint(evaluation: Evaluation) -> dict[str, Scores]:
    table: dict[str, Scores] = {}
    for suffix, comparison in evaluation.by_suffix.items():
        for name, errors in errors_by_keypoint(comparison, evaluation.without).items():
            table.setdefault(name, {"labelled": len(errors)}).update(_suffixed(pck(errors), suffix))
    return table


def _by_viewpoint(evaluation: Evaluation) -> dict[str, Scores]:
    table: dict[str, Scores] = {}
    for suffix, comparison in evaluation.by_suffix.items():
        for index, counts in enumerate(viewpoint_confusion(comparison).tolist()):
            if labelled := sum(counts):
                accuracy = _suffixed({"view": counts[index] / labelled}, suffix)
                table.setdefault(VIEWPOINTS[index], {"labelled": labelled}).update(accuracy)
    return table
