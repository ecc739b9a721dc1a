"""Viewpoints of crops, and of animals along their tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from synthgen.core.arrays import Floats
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.dataset.labelled import Row
from synthgen.models.run import Picture, Run, as_pixels

SMOOTHING_FRAMES = 4.0


@dataclass(frozen=True)
class Viewpoint:
    name: str  # one of VIEWPOINTS; from a five-label model, the labels that hold, joined: "upfrontright"
    confidence: float
    chances: Floats  # of each of VIEWPOINTS


class ViewpointClassifier:
    """Call it with crops of one animal each: paths, Pillow images or RGB arrays. `threshold` is for five labels."""

    def __init__(self, run: Run | Path | str, threshold: float = 0.5) -> None:
        self.run, self.threshold = run if isinstance(run, Run) else Run(run), threshold
        self.run.network("viewpoint")

    def __call__(self, crops: Sequence[Picture]) -> list[Viewpoint]:
        boxed = [(image, (0, 0, image.shape[1], image.shape[0])) for image in map(as_pixels, crops)]
        return [self._viewpoint(row) for row in self.run.describe(boxed, ["viewpoint"])]

    def _viewpoint(self, row: Row) -> Viewpoint:
        chances, labels = np.array(row["viewpoint_chances"]), row.get("viewpoint_labels")
        if labels is None:
            return Viewpoint(row["viewpoint"], row["viewpoint_score"], chances)
        name = "".join(label for label, chance in labels.items() if chance >= self.threshold)
        return Viewpoint(name, min(one if one >= self.threshold else 1 - one for one in labels.values()), chances)


def smoothed_viewpoints(
    frames: Sequence[int], chances: Floats, sigma_frames: float = SMOOTHING_FRAMES
) -> list[Viewpoint]:
    """One track's chances (N, 8), each averaged with those of nearby frames. Gaps in `frames` count as time."""
    places = np.asarray(frames) - min(frames)
    timeline = np.zeros((places.max() + 1, len(VIEWPOINTS)))
    timeline[places] = chances
    blurred = gaussian_filter1d(timeline, sigma_frames, axis=0, mode="constant")[places]
    blurred /= blurred.sum(axis=1, keepdims=True)
    return [Viewpoint(VIEWPOINTS[row.argmax()], float(row.max()), row) for row in blurred]


def best_flanks(animals: Sequence[Row]) -> dict[str, int]:
    """Which of one track's predictions best shows the `left` and the `right` flank: sure, square on, and large."""
    best: dict[str, tuple[float, int]] = {}
    for index, one in enumerate(animals):
        side = one.get("viewpoint", "").rpartition("-")[2]
        if side in ("left", "right"):
            worth = one["score"] * one["viewpoint_chances"][VIEWPOINTS.index(side)] * np.sqrt(np.prod(one["bbox"][2:]))
            best[side] = max(best.get(side, (-1.0, 0)), (worth, index))
    return {side: index for side, (_, index) in best.items()}
