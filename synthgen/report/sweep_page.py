"""The page of `synthgen sweep`: a table of runs against test sets, and a plot for each test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from synthgen.report.page import Lines, write_page


@dataclass(frozen=True)
class RunScores:
    name: str
    series: str  # shared by runs that differ only in their real fraction
    real_fraction: float | None
    scores: Mapping[str, Mapping[str, float]]  # by test, then by metric


def write_sweep_page(
    path: Path,
    title: str,
    runs: Sequence[RunScores],
    tests: Sequence[str],
    metrics: Sequence[str],
    notes: Sequence[str],
) -> Path:
    columns, plotted = [(test, metric) for test in tests for metric in metrics], metrics[0]
    scored = {
        test: [(run, run.scores[test][plotted]) for run in runs if plotted in run.scores.get(test, {})]
        for test in tests
    }
    has_curves = len({run.real_fraction for run in runs} - {None}) > 1
    return write_page(
        path,
        "sweep.html",
        title=title,
        notes=notes,
        head=["Run", *(f"{test} {metric}" for test, metric in columns)],
        rows=[[run.name, *(run.scores.get(test, {}).get(metric, "") for test, metric in columns)] for run in runs],
        plotted=plotted,
        bars={test: [(run.name, value) for run, value in values] for test, values in scored.items()},
        curves=[_curves(f"{plotted} on {test}", values) for test, values in scored.items() if has_curves],
    )


def _curves(title: str, values: Sequence[tuple[RunScores, float]]) -> Lines:
    series: dict[str, list[tuple[float, float]]] = {}
    for run, value in values:
        # A run that sees no real data is the level line that the others are read against.
        shares = (0, 1) if run.real_fraction is None else (run.real_fraction,)
        series.setdefault(run.series, []).extend((100 * share, value) for share in shares)
    return Lines(title, "% of the real training photos", {name: sorted(line) for name, line in series.items()}, 100)
