"""A frozen backbone's features of training views, on disk at 8 bits, so that a head can see each several times."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

import torch
from numpy.random import Generator
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from synthgen.core.files import atomic_write
from synthgen.models.device import low_precision
from synthgen.models.networks.layers import Batch

# Features are standardised, so this covers six standard deviations.
STEP = 6 / 127


class FeatureBank:
    """Holds the newest views that fit in `max_bytes`. It takes up what a killed run left in its folder.

    `encode` gives the features and targets of a few views, from the given number on.
    """

    def __init__(self, folder: Path, max_bytes: float, encode: Callable[[int], Batch]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.max_bytes, self.encode = folder, max_bytes, encode
        self.numbers = deque(sorted(int(path.name) for path in folder.iterdir() if path.name.isdecimal()))
        self.sizes = {number: self._path(number).stat().st_size for number in self.numbers}
        self.bytes = sum(self.sizes.values())
        self.full = False

    @property
    def made(self) -> int:
        return self.numbers[-1] + 1 if self.numbers else 0

    def grow(self) -> None:
        for features, target in zip(*self.encode(self.made), strict=True):
            number, content = self.made, _packed(features, target)
            while self.numbers and self.bytes + len(content) > self.max_bytes:
                oldest = self.numbers.popleft()
                self.bytes, self.full = self.bytes - self.sizes.pop(oldest), True
                self._path(oldest).unlink(missing_ok=True)
            self._write(number, content)
            self.numbers.append(number)

    def draw(self, count: int, rng: Generator, device: torch.device) -> Batch:
        if not self.numbers:
            self.grow()
        chosen = rng.choice(len(self.numbers), count, replace=count > len(self.numbers))
        views = [self._read(self.numbers[index]) for index in chosen]
        features = torch.stack([view.pop("features") for view in views]).to(device).to(low_precision(device))
        return features.mul_(STEP), [{key: tensor.to(device) for key, tensor in view.items()} for view in views]

    def _read(self, number: int) -> dict[str, Tensor]:
        """A file that is lost or cut short is made again."""
        try:
            return load(self._path(number).read_bytes())
        except (FileNotFoundError, SafetensorError):
            features, targets = self.encode(number)
            content = _packed(features[0], targets[0])
            self._write(number, content)
            return load(content)

    def _write(self, number: int, content: bytes) -> None:
        with atomic_write(self._path(number)) as partial:
            partial.write_bytes(content)
        self.bytes += len(content) - self.sizes.get(number, 0)
        self.sizes[number] = len(content)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:09d}"


def _packed(features: Tensor, target: dict[str, Tensor]) -> bytes:
    packed = (features / STEP).round().clamp(-127, 127).to("cpu", torch.int8).contiguous()
    return save({"features": packed} | {key: tensor.cpu() for key, tensor in target.items()})
