"""Training views: augmented squares cut from photos, with their targets. View number n is always the same."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.errors import UserError
from synthgen.media.photos import UnreadablePhoto, read_labelled_photo
from synthgen.models.card import ModelCard
from synthgen.models.inference.warping import greyed
from synthgen.models.training.data.augment import degraded
from synthgen.models.training.data.samples import Photo

View = dict[str, np.ndarray]  # "pixels", and the targets

OVERSAMPLED_SHARE = 0.3
KEPT_PIXELS = 150_000_000  # of decoded photos
MAX_UNREADABLE_IN_A_ROW = 200


@dataclass(frozen=True)
class Subject:
    """What a view is of: a photo, one of its animals, or a place in it."""

    photo: Photo
    row: int = 0  # of the animal, in a crop
    centre_px: Floats | None = None


@dataclass(frozen=True)
class Sampling:
    subjects: Sequence[Subject]
    weights: Floats
    cut: Callable[[Pixels, Subject, ModelCard, Generator], View]
    views_in_a_row: int = 1  # of one subject


class Views:
    def __init__(self, sampling: Sampling, card: ModelCard, seed: int, warn: Callable[[str], None]) -> None:
        self.card: ModelCard = card
        self.sampling, self.seed, self.warn = sampling, seed, warn
        self.photos = list(dict.fromkeys(subject.photo for subject in sampling.subjects))
        self._cumulative = np.cumsum(sampling.weights) / (sampling.weights.sum() or 1)
        self._oversampled: Sequence[Subject] = ()
        largest = max((photo.size_px[0] * photo.size_px[1] for photo in self.photos), default=1)
        self._pixels = lru_cache(maxsize=max(2, KEPT_PIXELS // largest))(read_labelled_photo)

    def __len__(self) -> int:
        """An epoch. There is a view for any number."""
        return len(self.sampling.subjects)

    def __getitem__(self, number: int) -> View:
        choice = np.random.default_rng([self.seed, 0, number // self.sampling.views_in_a_row])
        for _ in range(MAX_UNREADABLE_IN_A_ROW):
            subject = self.subject_at(choice.random())
            if self._oversampled and choice.random() < OVERSAMPLED_SHARE:
                subject = self._oversampled[choice.choice(len(self._oversampled), p=self._oversampled_probabilities)]
            try:
                image = self._pixels(subject.photo.path, subject.photo.size_px)
            except UnreadablePhoto as error:
                self.warn(f"{error} It is left out.")
                continue
            rng = np.random.default_rng([self.seed, 1, number])
            view = self.sampling.cut(image, subject, self.card, rng)
            pixels = degraded(view["pixels"], rng) if rng.random() < self.card.traits.degraded_share else view["pixels"]
            return view | {"pixels": greyed(pixels) if self.card.greyscale else pixels}
        raise UserError(f"Hardly any of the training photos can be read, such as {subject.photo.path}.")

    def subject_at(self, quantile: float) -> Subject:
        return self.sampling.subjects[int(np.searchsorted(self._cumulative[:-1], quantile))]

    def oversample(self, subjects: Sequence[Subject], weights: Floats) -> None:
        """Give a share of the views to these."""
        self._oversampled, self._oversampled_probabilities = subjects, weights / weights.sum()

    def fingerprint(self) -> str:
        """Equal for two tasks that get the same views."""
        card = self.card
        subjects = [(str(subject.photo.path), subject.row) for subject in self.sampling.subjects]
        facts = (self.seed, card.input_px, card.greyscale, card.mirrors, card.keypoints.names, subjects)
        return hashlib.sha256(
            repr((self.sampling.cut.__name__, facts)).encode() + self._cumulative.tobytes()
        ).hexdigest()
