"""Viewpoints of crops."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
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
        return [self._viewpoint(as_pixels(crop)) for crop in crops]

    def _viewpoint(self, crop: Pixels) -> Viewpoint:
        animal = self.run.predict_crops(crop, Detections.of([0, 0, crop.shape[1], crop.shape[0]]), ["viewpoint"])
        probabilities, (labels,) = animal.viewpoint_probabilities[0], animal.attribute("viewpoint_labels")
        if labels is None:
            return Viewpoint(str(animal.viewpoints[0]), float(animal.viewpoint_scores[0]), probabilities)
        held = [label for label in labels if labels[label] >= self.threshold]
        confidence = min(labels[label] if label in held else 1 - labels[label] for label in labels)
        return Viewpoint("".join(held), confidence, probabilities)
