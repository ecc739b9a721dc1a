"""Random numbers and random fields."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Floats

T = TypeVar("T")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low if low == high else np.exp(rng.uniform(np.log(low), np.log(high))))


def log_uniforms(rng: Generator, ends: tuple[float, float], shape: tuple[int, ...]) -> Floats:
    return ends[0] * (ends[1] / ends[0]) ** rng.random(shape)


def pick(rng: Generator, options: Sequence[T], weights: Sequence[float] | Floats | None = None) -> T:
    return options[int(rng.choice(len(options), p=None if weights is None else np.divide(weights, np.sum(weights))))]


def new_seed(rng: Generator) -> int:
    return int(rng.integers(2**31))


def unit(angle_rad: float | Floats) -> Floats:
    return np.array([np.cos(angle_rad), np.sin(angle_rad)])


def cloudy(rng: Generator, size: int, cells: Sequence[int], falloff: float = 0.7) -> Floats:
    """A smooth square field of unit spread, with features at each of the given counts across."""
    field = np.zeros((size, size), np.float32)
    for octave, count in enumerate(cells):
        coarse = rng.standard_normal((count, count), np.float32)
        field += falloff**octave * cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)
    return (field - field.mean()) / field.std()


def seamless(rng: Generator, size: int, longest_px: float, shortest_px: float, stretch: float = 1.0) -> Floats:
    """A tiling field of unit spread with equal power per octave between two wavelengths. `stretch` makes streaks."""
    frequency = np.hypot(np.fft.fftfreq(size)[:, None] * stretch, np.fft.rfftfreq(size)) + 1e-9
    gain = np.exp(-((frequency * shortest_px) ** 2)) * (1 - np.exp(-((frequency * longest_px) ** 4))) / frequency
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((size, size))) * gain)
    return (field / field.std()).astype(np.float32)


def waves(rng: Generator, points_m: Floats, wavelengths_m: Sequence[float]) -> Floats:
    """A smooth field of about unit spread that is defined everywhere: four plane waves for each wavelength."""
    lengths_m = np.repeat(wavelengths_m, 4) * rng.uniform(0.7, 1.4, 4 * len(wavelengths_m))
    angles, phases = rng.uniform(0, 2 * np.pi, (2, len(lengths_m)))
    numbers = 2 * np.pi / lengths_m * np.array([np.cos(angles), np.sin(angles)])
    heights = lengths_m / np.sqrt((lengths_m**2).sum() / 2)
    return np.sin(points_m @ numbers + phases) @ heights
