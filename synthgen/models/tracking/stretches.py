"""Tracks cut wherever the animal was hidden, and joined again with hindsight, by its place and its coat."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.detections import Detections
from synthgen.models.tracking.appearance import SPREADS, unlikeness

HIDDEN_S = 15.0  # how long an animal may be hidden and still be known again
MEMORY_S = 0.7  # over which its speed and its size are averaged
# It may have stopped, or gone on a little faster than it went. From that line it may stray by some lengths, and by
# more each second.
FASTER, STRAYS, STRAYS_PER_S = 1.3, 1.0, 0.2
MAX_SIZE_RATIO = 1.6
# Of `unlikeness`: up to the first it may be one animal, and from the second it is not.
ALIKE, UNLIKE = 2.0, 3.5
MIN_GLIMPSES = 3  # confident detections, before a coat is believed
MARGIN = 0.25  # by which a match must cost less than its rivals


@dataclass(eq=False)
class Stretch:
    """An animal's sightings with no long gap, and the evidence that they are an animal's."""

    first_frame: int
    continues: "Stretch | None"  # as the tracker had it, by motion alone
    misses: dict["Stretch", float]  # how far from where earlier ones might be by now, from 0 to 1
    last_frame: int = 0
    place_px: Floats = field(default_factory=lambda: np.zeros(2))
    step_px: Floats = field(default_factory=lambda: np.zeros(2))  # over the ground, in a frame
    length_px: float = 0.0
    detections: int = 0
    confident: int = 0  # at the threshold
    species_scores: dict[str, float] = field(default_factory=dict)
    coat_sum: Floats = field(default_factory=lambda: np.zeros(len(SPREADS)))  # over the confident ones


class Stretches:
    """Give `add` each frame's tracked animals in turn."""

    def __init__(self, frames_per_s: float, longest_gap: int, threshold: float) -> None:
        self.all: list[Stretch] = []
        self.frames = 0
        self._frames_per_s, self._longest_gap, self._threshold = frames_per_s, longest_gap, threshold
        self._motions: deque[Floats] = deque(maxlen=round(HIDDEN_S * frames_per_s) + longest_gap + 1)  # newest first
        self._latest: dict[int, int] = {}  # each track's place in `all`
        self._recent: list[Stretch] = []

    def add(self, animals: Detections, motion: Floats) -> list[int]:
        """Returns the place in `all` of each animal's stretch."""
        self.frames += 1
        self._motions.appendleft(motion)
        memory = 1 + MEMORY_S * self._frames_per_s
        coats = animals.appearances if animals.appearances.size else np.full((len(animals), len(SPREADS)), np.nan)
        columns = animals.track_ids.tolist(), animals.species.tolist(), animals.scores.tolist()
        for track_id, species, score, place_px, length_px, coat in zip(
            *columns, animals.centres_px, animals.lengths_px.clip(1).tolist(), coats, strict=True
        ):
            stretch = self._stretch_of(track_id, place_px, length_px)
            if stretch.detections and stretch.last_frame == self.frames - 1:
                step_px = place_px - motion[:2, :2] @ stretch.place_px - motion[:2, 2]
                stretch.step_px += (step_px - stretch.step_px) / min(stretch.detections, memory)
            stretch.last_frame, stretch.place_px = self.frames, place_px
            stretch.detections += 1
            stretch.length_px += (length_px - stretch.length_px) / min(stretch.detections, memory)
            stretch.species_scores[species] = stretch.species_scores.get(species, 0) + score
            if score >= self._threshold:
                stretch.confident += 1
                stretch.coat_sum += coat
        return [self._latest[track_id] for track_id in columns[0]]

    def _stretch_of(self, track_id: int, place_px: Floats, length_px: float) -> Stretch:
        latest = self.all[self._latest[track_id]] if track_id in self._latest else None
        if latest and self.frames - latest.last_frame <= self._longest_gap + 1:
            return latest
        self._latest[track_id] = len(self.all)
        self.all.append(Stretch(self.frames, latest, self._misses(place_px, length_px), self.frames))
        self._recent.append(self.all[-1])
        return self.all[-1]

    def _misses(self, place_px: Floats, length_px: float) -> dict[Stretch, float]:
        self._recent = [stretch for stretch in self._recent if self.frames - stretch.last_frame <= len(self._motions)]
        here_from_then, misses = [np.eye(3), *accumulate(self._motions, np.matmul)], {}
        for stretch in self._recent:
            gap = self.frames - stretch.last_frame
            transform = here_from_then[gap][:2]
            offset_px = place_px - transform @ np.append(stretch.place_px, 1)
            way_px = transform[:, :2] @ stretch.step_px * FASTER * gap
            gone = np.clip(offset_px @ way_px / (way_px @ way_px + 1e-9), 0, 1)
            room_px = stretch.length_px * (STRAYS + STRAYS_PER_S * gap / self._frames_per_s)
            if gap and (miss := float(np.linalg.norm(offset_px - gone * way_px)) / room_px) < 1:
                misses[stretch] = miss
        return misses


def joined(stretches: Sequence[Stretch], is_animal: Callable[[list[Stretch]], bool]) -> list[list[Stretch]]:
    """Each animal's stretches, in the order in which they were first seen."""
    chain_of: dict[Stretch, list[Stretch]] = {}
    for stretch in stretches:
        earlier = chain_of[stretch.continues] if stretch.continues else []
        chain_of[stretch] = [] if _unlikeness(earlier, [stretch]) > UNLIKE else earlier
        chain_of[stretch].append(stretch)
    chains = [chain for stretch, chain in chain_of.items() if stretch is chain[0] and is_animal(chain)]
    before = _matches(chains)
    animal_of: dict[Stretch, list[Stretch]] = {}  # by the last stretch that it has so far
    for chain in chains:
        animal = animal_of.pop(before[chain[0]]) if chain[0] in before else []
        animal.extend(chain)
        animal_of[chain[-1]] = animal
    by_first = {animal[0]: animal for animal in animal_of.values()}
    return [by_first[stretch] for stretch in stretches if stretch in by_first]


def species_of(chain: Iterable[Stretch]) -> str:
    scores: Counter[str] = Counter()
    for stretch in chain:
        scores.update(stretch.species_scores)
    return scores.most_common(1)[0][0]


def _matches(chains: list[list[Stretch]]) -> dict[Stretch, Stretch]:
    """For the first stretch of a chain, the last of the chain that it clearly goes on from."""
    ending = {chain[-1]: chain for chain in chains}
    costs = {
        (chain[0], end): miss + unlike / ALIKE
        for chain in chains
        for end, miss in chain[0].misses.items()
        if end in ending
        and end.last_frame < chain[0].first_frame
        and 1 / MAX_SIZE_RATIO < end.length_px / chain[0].length_px < MAX_SIZE_RATIO
        and (unlike := _unlikeness(ending[end], chain)) < ALIKE
    }
    rivals: dict[tuple[int, Stretch], list[float]] = {}
    for pair, cost in costs.items():
        for key in enumerate(pair):
            rivals.setdefault(key, []).append(cost)
    return {
        pair[0]: pair[1]
        for pair, cost in costs.items()
        if all(sum(rival < cost + MARGIN for rival in rivals[key]) == 1 for key in enumerate(pair))
    }


def _unlikeness(first: Sequence[Stretch], second: Sequence[Stretch]) -> float:
    """NaN if either was hardly seen."""
    counts = [sum(stretch.confident for stretch in chain) for chain in (first, second)]
    if min(counts) < MIN_GLIMPSES:
        return np.nan
    sums = [np.sum([stretch.coat_sum for stretch in chain], axis=0) for chain in (first, second)]
    return unlikeness(sums[0] / counts[0], sums[1] / counts[1])
