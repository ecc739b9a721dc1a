"""The behaviour model: from an animal's keypoints and its way over the ground, to what it is doing in each frame."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.core.arrays import Floats
from synthgen.core.behaviours import BEHAVIOURS, MOVING
from synthgen.core.detections import Detections
from synthgen.core.skeleton import POINT, Skeleton
from synthgen.core.stick_figure import POINTS
from synthgen.dataset.track_tables import TrackedFrame
from synthgen.models.lifting.lifter import Block
from synthgen.models.networks.layers import Network, OutputLayer, Targets
from synthgen.models.run import Run
from synthgen.models.tracking.stream import blocks_of_time
from synthgen.models.tracking.trails import MIN_CONFIDENCE, Trail, along_trails, at_times, rates, smoothed

FRAMES_PER_S = 10.0  # footage of any rate is brought to this one
WIDTH = 96
REACHES = (0, 1, 2, 4, 0)
VELOCITY_SMOOTHING_S, ANSWER_SMOOTHING_S = 0.15, 0.15
SLOW = 0.1  # lengths a second; above it, ratios of speeds matter more than differences
FORE, AFT = ([POINT[name] for name in names] for names in (("back_front", "neck_start"), ("back_end", "tail_base")))


class BehaviourNetwork(Network):
    """From what `features_of` gives (B, T, FEATURES) to a score for each of BEHAVIOURS (B, T, 5)."""

    backbone = None

    def __init__(self) -> None:
        super().__init__()
        self.intake = nn.Linear(5 * POINTS + 7, WIDTH)
        self.blocks = nn.Sequential(*(Block(reach, WIDTH) for reach in REACHES), nn.LayerNorm(WIDTH))
        self.answer = OutputLayer(WIDTH, len(BEHAVIOURS))

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        return (self.answer(self.blocks(self.intake(encoded))).float(),)

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        (scores,) = self.decode(encoded)
        return functional.cross_entropy(scores.flatten(0, 1), targets[0]["behaviours"].flatten(), label_smoothing=0.02)


def features_of(points: Floats, velocities: Floats) -> Floats:
    """From keypoints (B, T, 27, 3) at any scale, and velocities (B, T, 2) in lengths of the box a second.

    Both are given as the picture has them, and turned so that the trunk points right.
    """
    confidences = np.where(points[..., 2] >= MIN_CONFIDENCE, points[..., 2], 0)
    shares = confidences / confidences.sum(axis=-1, keepdims=True).clip(1e-6)
    places = points[..., 0] + 1j * points[..., 1]
    places = np.where(confidences > 0, places - (shares * places).sum(axis=-1, keepdims=True), 0)
    places /= np.sqrt((shares * np.abs(places) ** 2).sum(axis=-1, keepdims=True)).clip(1e-9)
    trunks = (places[..., FORE] - places[..., AFT]).mean(axis=-1, keepdims=True)
    steady = smoothed(velocities.swapaxes(0, 1), VELOCITY_SMOOTHING_S * FRAMES_PER_S).swapaxes(0, 1) @ [[1], [1j]]
    speeds = np.arcsinh(np.abs(steady) / SLOW)
    seen = np.concatenate([places, speeds * steady / np.abs(steady).clip(1e-9)], axis=-1)
    turned = seen * trunks.conj() / np.abs(trunks).clip(0.2)
    parts = seen.real, seen.imag, turned.real, turned.imag, confidences, speeds, trunks.real, trunks.imag
    return np.concatenate(parts, axis=-1).astype(np.float32)


def with_behaviours(run: Run, frames: Iterable[TrackedFrame], frames_per_s: float) -> Iterator[TrackedFrame]:
    """An animal with no pose that neither walks nor runs gets a score and no name: it may graze, stand or lie."""
    judge = partial(_judged, run.network("behaviour"), run.models["pose"].keypoints)
    for block, own in blocks_of_time(frames, frames_per_s):
        yield from along_trails(block, judge)[own]


@torch.no_grad()
def _judged(network: Network, skeleton: Skeleton, trail: Trail) -> Detections:
    times_s, animals = trail.even_times_s(FRAMES_PER_S), trail.animals
    travel_px = trail.travel_px(trail.times_s, animals.centres_px)
    lengths_px = smoothed(trail.at(times_s, trail.lengths_px[:, None]), FRAMES_PER_S)
    velocities = rates(trail.at(times_s, travel_px), FRAMES_PER_S) / lengths_px
    features = features_of(trail.points_at(times_s, skeleton)[None], velocities[None])
    (scores,) = network(torch.from_numpy(features).to(network.device))
    steady = smoothed(scores[0].softmax(dim=-1).cpu().numpy(), ANSWER_SMOOTHING_S * FRAMES_PER_S)
    probabilities = at_times(trail.times_s, times_s, steady)
    names, is_moving = np.array(BEHAVIOURS)[probabilities.argmax(axis=1)], np.isin(BEHAVIOURS, MOVING)
    is_told = animals.has_pose | (probabilities[:, is_moving].sum(axis=1) > 0.5) & np.isin(names, MOVING)
    return animals.with_columns(
        behaviours=np.where(is_told, names, ""), behaviour_scores=probabilities.max(axis=1).astype(float).round(3)
    )
