"""The lifter: from a 2D track to 3D joints, in the axes of a camera that looks at the animal."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from synthgen.animals.stick_figure import POINTS, ROOT, STARTS, size_of
from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE, Skeleton
from synthgen.models.card import LifterCard, weights_file
from synthgen.models.device import device
from synthgen.models.layers import AttentionBlock, Network, Targets
from synthgen.models.run import Run

WINDOW = 16  # frames that are seen together
WIDTH, REACHES = 192, (1, 2, 4)
# A point with less confidence is dropped.
LEAST_CONFIDENCE = 0.1
WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Lifted:
    """x is right, y down and z away."""

    joints_cam: Floats  # (T, 27, 3) from `body_middle`; a stick's mean length is 1
    up_cam: Floats  # (T, 3) unit vectors against gravity


class Block(nn.Module):
    """Mixes each frame with the two that are `reach` away, or with none."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach, self.norm = reach, nn.LayerNorm(WIDTH)
        inputs, inner = (3 * WIDTH, WIDTH) if reach else (WIDTH, 2 * WIDTH)
        self.mix = nn.Sequential(nn.Linear(inputs, inner), nn.GELU(), nn.Linear(inner, WIDTH))

    def forward(self, frames: Tensor) -> Tensor:
        seen = self.norm(frames)
        if self.reach:
            padded = functional.pad(seen, (0, 0, self.reach, self.reach))
            seen = torch.cat([padded[..., : -2 * self.reach, :], seen, padded[..., 2 * self.reach :, :]], dim=-1)
        return frames + self.mix(seen)


class LifterNetwork(Network):
    """Its input is windows (B, T, 27, 3) of x, y and confidence, in pixels or any other unit."""

    backbone = None
    mean_poses: Tensor

    def __init__(self, species: int) -> None:
        super().__init__()
        self.intake = nn.Linear(3 * POINTS, WIDTH)
        blocks = (Block(0), *map(Block, REACHES), AttentionBlock(WIDTH), Block(0))
        self.blocks = nn.Sequential(*blocks, nn.LayerNorm(WIDTH))
        self.named_outputs = nn.Linear(WIDTH, 4 * POINTS + 3)
        self.register_buffer("mean_poses", torch.zeros(species, POINTS, 3))

    def answer(self, encoded: Tensor) -> tuple[Tensor, ...]:
        confidence = encoded[..., 2:] * (encoded[..., 2:] >= LEAST_CONFIDENCE)
        kept = (confidence > 0).float()
        centres = (kept * encoded[..., :2]).sum(dim=2, keepdim=True) / kept.sum(dim=2, keepdim=True).clamp(min=1)
        places = kept * (encoded[..., :2] - centres)
        spread = places.square().sum(dim=(1, 2, 3), keepdim=True) / kept.sum(dim=(1, 2), keepdim=True).clamp(min=1)
        places = places / spread.sqrt().clamp(min=1e-9)
        features = self.intake(torch.cat([places, confidence - 0.5], dim=-1).flatten(2)).float()
        features = self.blocks(features[:, None])[:, 0]
        with torch.autocast(features.device.type, enabled=False):  # bfloat16 would round a joint by a centimetre
            outputs = self.named_outputs(features)
        # Each point keeps as much of its 2D place as it is trusted, so a new body's proportions need not be learned.
        joints, trust = (0.3 * outputs[..., 3:]).unflatten(-1, (POINTS, 4)).split([3, 1], dim=-1)
        return joints + functional.pad(places * (0.7 + trust), (0, 1)), outputs[..., :3]

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        (target,) = targets
        joints, up = self.answer(encoded)
        with torch.autocast(joints.device.type, enabled=False):
            found, truth = _unit_sized(joints), _unit_sized(target["joints_cam"])
            misses = found - truth
            terms = (
                _length(misses),
                _length(found @ _best_rotations(found, truth) - truth),
                _length(misses - misses[:, :, STARTS]),
                _length(misses.diff(dim=1)),
                _length(up - target["up_cam"]),
            )
        return torch.stack(terms).sum()


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(dim=-1) + 1e-5).sqrt().mean()


def _unit_sized(joints: Tensor) -> Tensor:
    size = ((joints - joints[:, :, STARTS]).square().sum(dim=-1) + 1e-9).sqrt().mean(dim=(1, 2))
    return (joints - joints.mean(dim=2, keepdim=True)) / size[:, None, None, None]


@torch.no_grad()
def _best_rotations(found: Tensor, truth: Tensor) -> Tensor:
    """One for each window, so that an error in the heading does not drown those of the pose."""
    left, _, right = torch.linalg.svd((found.mT @ truth).sum(dim=1, keepdim=True).nan_to_num())
    left[..., 2] *= torch.linalg.det(left @ right).sign()[..., None]
    return left @ right


@dataclass(frozen=True)
class Lifter:
    card: LifterCard
    network: LifterNetwork

    @classmethod
    def of(cls, run: Run) -> "Lifter":
        if run.card.lifter is None:
            raise UserError(f"{run.folder} has no lifter. Train one into it, on a studio dataset, with --task lifter.")
        return cls.load(weights_file(run.folder, "lifter"), run.card.lifter)

    @classmethod
    def load(cls, path: Path, card: LifterCard) -> "Lifter":
        network = LifterNetwork(len(card.categories)).to(device()).eval()
        try:
            network.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError, FileNotFoundError):
            raise UserError(f"{path} is missing, damaged, or not the model that the run's card describes.") from None
        return cls(card, network)

    def mean_pose(self, species: str) -> Floats:
        """The mean of that species' training poses (27, 3), or of all species' if it has none."""
        poses = self.network.mean_poses.cpu().numpy()
        return poses[self.card.categories.index(species)] if species in self.card.categories else poses.mean(axis=0)

    @torch.no_grad()
    def lift(self, points_px: Floats) -> Lifted:
        """From evenly spaced frames (T, 27, 3) of x, y and confidence. A frame with no animal is all zeros."""
        count, flip = len(points_px), ZEBRAPOSE.flip_order
        # Windows overlap, and past the ends of a short track its frames run backwards.
        starts = np.unique(np.append(np.arange(0, count - WINDOW, WINDOW // 4), max(count - WINDOW, 0)))
        windows = np.pad(np.arange(count), (0, max(WINDOW - count, 0)), "symmetric")[starts[:, None] + range(WINDOW)]
        weights = np.hanning(WINDOW + 2)[1:-1, None, None]
        sums, totals = np.zeros((count, POINTS + 1, 3)), np.zeros((count, 1, 1))
        for frames in np.array_split(windows, len(windows) // WINDOWS_AT_ONCE + 1):
            plain = points_px[frames]
            both = torch.from_numpy(np.concatenate([plain, plain[:, :, flip] * [-1, 1, 1]])).float().to(device())
            joints, up = self.network(both)
            answers = torch.cat([_unit_sized(joints), up[:, :, None]], dim=2).cpu().numpy()
            answers = answers[: len(plain)] + answers[len(plain) :][:, :, [*flip, POINTS]] * [-1, 1, 1]
            # A window in which the animal is hardly seen yields to its neighbours.
            shares = weights * ((plain[..., 2] >= LEAST_CONFIDENCE).mean(axis=(1, 2)) + 1e-3)[:, None, None, None]
            np.add.at(sums, frames, shares * answers)
            np.add.at(totals, frames, shares)
        joints_cam, up_cam = (sums / totals)[:, :POINTS], sums[:, POINTS]
        joints_cam = (joints_cam - joints_cam[:, [ROOT]]) / size_of(joints_cam)
        return Lifted(joints_cam, up_cam / np.linalg.norm(up_cam, axis=1, keepdims=True))


def in_our_order(keypoints: Sequence[float], skeleton: Skeleton) -> Floats:
    """A pose model's answer as the lifter takes it (27, 3). Points that the model lacks are zeros."""
    places = dict(zip(skeleton.names, np.reshape(keypoints, (-1, 3)), strict=True))
    return np.array([places.get(name, np.zeros(3)) for name in ZEBRAPOSE.names])
