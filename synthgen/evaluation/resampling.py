"""Folds and bootstrap intervals. Images of one video, burst or site stay together, since they are no new evidence."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from synthgen.core.arrays import Bools, Ints
from synthgen.dataset.labels import LabelledImage
from synthgen.evaluation.matching import rows_by

FOLDS = 5
RESAMPLES = 1000
CONFIDENCE = 0.95
# With fewer groups there is too little to draw from, so they are cut into about so many stretches of images.
MIN_GROUPS, STRETCHES = 5, 10

Scores = dict[str, float]
Intervals = dict[str, tuple[float, float]]


def rounded(scores: Scores) -> Scores:
    return {name: round(float(value), 4) for name, value in scores.items()}


def groups_of(images: Sequence[LabelledImage], among: Bools) -> list[Ints]:
    """The places of each group's images. One with no group is a group by itself."""
    places = np.flatnonzero(among)
    keys = (place if images[place].group is None else images[place].group for place in places.tolist())
    return [places[rows] for rows in rows_by(keys).values()]


def blocks_of(images: Sequence[LabelledImage], among: Bools) -> list[Ints]:
    """The groups or, where they are few, stretches of them."""
    groups = groups_of(images, among)
    if len(groups) >= MIN_GROUPS:
        return groups
    length = math.ceil(among.sum() / STRETCHES)
    return [stretch for group in groups for stretch in np.array_split(group, math.ceil(len(group) / length))]


def folds_of(images: Sequence[LabelledImage], among: Bools) -> Ints:
    """Each image's fold, from 0. Only a single video is cut into stretches."""
    groups = groups_of(images, among)
    if len(groups) == 1:
        groups = np.array_split(groups[0], FOLDS)
    folds, sizes = np.zeros(len(images), int), np.zeros(FOLDS, int)
    for group in sorted(groups, key=len, reverse=True):
        smallest = sizes.argmin()
        folds[group] = smallest
        sizes[smallest] += len(group)
    return folds


def bootstrap(images: Sequence[LabelledImage], among: Bools, score: Callable[[Ints], Scores]) -> Intervals:
    """Percentile intervals of whatever `score` gives, from how many times each image is drawn."""
    groups = blocks_of(images, among)
    if len(groups) < MIN_GROUPS:
        return {}
    places, sizes = np.concatenate(groups), [len(group) for group in groups]
    rng, samples = np.random.default_rng(0), defaultdict(list)
    for _ in range(RESAMPLES):
        draws = np.bincount(rng.integers(len(groups), size=len(groups)), minlength=len(groups))
        weights = np.zeros(len(images), int)
        weights[places] = np.repeat(draws, sizes)
        for name, value in score(weights).items():
            samples[name].append(value)
    ends = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
    return {name: tuple(np.nanquantile(values, ends).round(4).tolist()) for name, values in samples.items()}
