"""Viewpoints of crops, and of animals along their tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.dataset.labelled import Row
from synthgen.models.run import Picture, Run, as_pixels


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
