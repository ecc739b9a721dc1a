"""The page of `synthgen eval`: scores with their intervals, plots, and the worst cases."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.evaluation.counting import ImageCounts, threshold_curve
from synthgen.evaluation.matching import Comparison
from synthgen.evaluation.poses import point_errors
from synthgen.evaluation.resampling import Scores
from synthgen.evaluation.summary import Summary
from synthgen.report.mistakes import heat_maps, worst_frames, worst_poses, worst_viewpoints
from synthgen.report.page import Lines, ScatterPlot, write_page

CURVE_POINTS = 200
PCK_CURVE_END = 0.25
# The scores that open the page, each with its plain reading.
HEADLINE = {
    "count_bias": "error of the total count",
    "count_error": "error of an image's count",
    "recall": "of the animals are found",
    "precision": "of the finds are right",
    "map50": "boxes, at any threshold",
    "point_ap": "finds, at any threshold",
    "pck05": "of the keypoints are close",
    "view": "of the viewpoints are right",
    "hota": "tracks",
}
FORMATS = {"count_bias": "{:+.0%}"} | dict.fromkeys(("recall", "precision", "pck05", "view"), "{:.0%}")


def write_evaluation_page(
    path: Path, title: str, notes: Sequence[str], scores: Scores, summary: Summary, heat_map: Callable[[Pixels], Floats]
) -> Path:
    detected = summary.detected
    # With the true boxes, a bad pose or viewpoint is that model's own fault and not the detector's.
    on_crops = summary.given or summary.main
    tables = {"Category": summary.by_category, "Keypoint": summary.by_keypoint, "Viewpoint": summary.by_viewpoint}
    return write_page(
        path,
        "evaluation.html",
        title=title,
        notes=notes,
        figures=[_figure(name, scores[name], summary.intervals.get(name, ())) for name in HEADLINE if name in scores],
        scores=[[name, value, _span("{:.3f}", summary.intervals.get(name, ()))] for name, value in scores.items()],
        tables=[_table(name, rows) for name, rows in tables.items() if rows],
        counts=_count_plot(summary.counts) if detected else None,
        curves=(_detection_curves(detected) if detected else []) + _pose_curves(summary),
        viewpoints=VIEWPOINTS,
        confusion=summary.tables.get("confusion", []),
        has_points=summary.main.data.geometry == "point",
        worst_frames=worst_frames(summary) if detected else [],
        worst_poses=worst_poses(on_crops, summary.without) if summary.by_keypoint else [],
        worst_viewpoints=worst_viewpoints(on_crops) if summary.by_viewpoint else [],
        heat_maps=heat_maps(detected, heat_map) if detected else [],
    )


def write_lifter_page(path: Path, title: str, scores: Scores, note: str) -> Path:
    return write_page(path, "lifter.html", title=title, note=note, scores=list(scores.items()))


def _figure(name: str, value: float, interval: Sequence[float]) -> dict[str, str]:
    form = FORMATS.get(name, "{:.2f}")
    return {"name": name, "value": form.format(value), "reading": HEADLINE[name], "interval": _span(form, interval)}


def _span(form: str, interval: Sequence[float]) -> str:
    return " to ".join(map(form.format, interval))


def _table(name: str, rows: Mapping[str, Mapping[str, float]]) -> tuple[list[str], list[list[Any]]]:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    return [name, *columns], [[key, *(row.get(column, "") for column in columns)] for key, row in rows.items()]


def _count_plot(counts: ImageCounts) -> ScatterPlot:
    pairs = np.column_stack([counts.animals, counts.counted])[counts.is_countable]
    return ScatterPlot("Counted against labelled, by image", "labelled", "counted", Counter(map(tuple, pairs.tolist())))


def _points(x: Floats, y: Floats) -> list[tuple[float, float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, min(len(x), CURVE_POINTS)).astype(int))
    return list(zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def _detection_curves(comparison: Comparison) -> list[Lines]:
    curve = threshold_curve(comparison)
    by_threshold = {"precision": curve.precision, "recall": curve.recall, "F1": curve.f1}
    return [
        Lines("By threshold", "threshold", {name: _points(curve.thresholds, y) for name, y in by_threshold.items()}),
        Lines("Precision against recall", "recall", {"precision": _points(curve.recall, curve.precision)}),
    ]


def _pose_curves(summary: Summary) -> list[Lines]:
    if not summary.by_keypoint:
        return []
    limits, series = np.linspace(0, PCK_CURVE_END, 51), {}
    for name, comparison in {"detected boxes": summary.detected, "given boxes": summary.given}.items():
        if comparison:
            errors = point_errors(comparison, summary.without)
            errors = np.sort(errors[~np.isnan(errors)])
            series[name] = _points(limits, np.searchsorted(errors, limits) / len(errors))
    return [Lines("Keypoints within a distance (PCK)", "share of the box's longer side", series, PCK_CURVE_END)]
