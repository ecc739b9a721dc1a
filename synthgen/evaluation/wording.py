"""A summary in sentences: what was scored, and how good the count is."""

import numpy as np

from synthgen.evaluation.resampling import CONFIDENCE, MIN_GROUPS, groups_of
from synthgen.evaluation.summary import AT_BEST, Summary


def describe(summary: Summary) -> list[str]:
    notes = [_what_was_scored(summary), *_points_never_predicted(summary)]
    if summary.detected:
        notes += _counting(summary)
    images = summary.main.data.images
    if summary.intervals and (groups := len(groups_of(images, np.ones(len(images), bool)))) < MIN_GROUPS:
        notes.append(
            f"The images come from few videos, bursts or sites ({groups}), so the intervals hold for those alone. "
            "Others may score very differently."
        )
    return notes


def _what_was_scored(summary: Summary) -> str:
    comparison = summary.main
    splits = {image.split for image in comparison.data.images}
    part = f" of the {splits.pop()} split" if len(splits) == 1 and None not in splits else ""
    species = ", ".join(category.name for category in comparison.categories)
    boxes = "detected" if summary.detected else "given"
    left_out = f", without {', '.join(summary.without)}" if summary.without else ""
    return (
        f"{len(comparison.data.images):,} images{part} with {comparison.animal_count:,} animals ({species}), "
        f"scored with {boxes} boxes{left_out}."
    )


def _points_never_predicted(summary: Summary) -> list[str]:
    if not summary.given or not summary.by_keypoint:
        return []
    skeleton, points = summary.given.data.skeleton, summary.given.found.keypoints
    lacking = [name for name in summary.by_keypoint if not points[:, skeleton.index(name)].any()]
    if not lacking:
        return []
    mend = "Match them with --keypoint-map, or leave them out with --without."
    return [f"The run has no output for these points, so they count as wrong: {', '.join(lacking)}. {mend}"]


def _counting(summary: Summary) -> list[str]:
    scores, counts, notes = summary.scores, summary.counts, []
    if unmarked := np.count_nonzero(~summary.main.is_countable):
        notes.append(f"{unmarked:,} images have animals that are not marked, so the detector is not scored on them.")
    if choosers := np.count_nonzero(summary.chose_threshold):
        notes.append(
            f"{choosers:,} of the images chose the run's threshold, which would flatter it. Each of those is counted "
            "at a threshold that the others choose."
        )
    if "count_bias" not in scores:
        return notes
    counted, animals = (per_image[counts.is_countable].sum() for per_image in (counts.counted, counts.animals))
    bias_range = error_range = ""
    if "count_bias" in summary.intervals:
        bias_range = " ({:.0%} interval: {:+.0%} to {:+.0%})".format(CONFIDENCE, *summary.intervals["count_bias"])
        error_range = " ({:.2f} to {:.2f})".format(*summary.intervals["count_error"])
    notes.append(
        f"It counts {counted:,} animals where {animals:,} are labelled: {scores['count_bias']:+.0%}{bias_range}. "
        f"An image's count is off by {scores['count_error']:.2f} on average{error_range}."
    )
    if "count_bias" + AT_BEST in scores:
        bias, error = scores["count_bias" + AT_BEST], scores["count_error" + AT_BEST]
        notes.append(
            f"The best threshold for such images is {scores['best_threshold']:.2f} ({summary.threshold:.2f} was used). "
            f"With it, expect {bias:+.0%} in total, and {error:.2f} in an image (cross-validated)."
        )
    return notes
