"""A frozen backbone's features of training views, on disk at 8 bits, so that a head can see each several times."""

from collections import deque
from pathlib import Path

import torch
from numpy.random import Generator
from safetensors.torch import load, save
from torch import Tensor

from synthgen.core.files import atomic_write

# Features are standardised, so this covers six standard deviations.
STEP = 6 / 127


class FeatureBank:
    """Holds the newest views that fit in `most_bytes`. It takes up what a killed run left in its folder."""

    def __init__(self, folder: Path, most_bytes: float) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.most_bytes = folder, most_bytes
        self.numbers = deque(sorted(int(path.name) for path in folder.iterdir() if path.name.isdecimal()))
        self.bytes = sum(self._path(number).stat().st_size for number in self.numbers)
        self.full = False

    @property
    def made(self) -> int:
        return self.numbers[-1] + 1 if self.numbers else 0

    def add(self, features: Tensor, target: dict[str, Tensor]) -> None:
        packed = (features / STEP).round().clamp(-127, 127).to("cpu", torch.int8).contiguous()
        content, number = save({"features": packed, **{key: one.cpu() for key, one in target.items()}}), self.made
        while self.numbers and self.bytes + len(content) > self.most_bytes:
            oldest = self._path(self.numbers.popleft())
            self.bytes, self.full = self.bytes - oldest.stat().st_size, True
            oldest.unlink()
        with atomic_write(self._path(number)) as partial:
            partial.write_bytes(content)
        self.numbers.append(number)
        self.bytes += len(content)

    def draw(self, count: int, rng: Generator, dtype: torch.dtype) -> tuple[Tensor, list[dict[str, Tensor]]]:
        chosen = rng.choice(len(self.numbers), count, replace=count > len(self.numbers))
        targets = [load(self._path(self.numbers[index]).read_bytes()) for index in chosen]
        return torch.stack([target.pop("features") for target in targets]).to(dtype).mul_(STEP), targets

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:09d}"
