"""The lifter: from a 2D track to 3D joints, in the axes of a camera that looks at the animal."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.core.arrays import Floats
from synthgen.core.errors import UserError
from synthgen.core.rotations import nearest_rotations
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.core.stick_figure import POINTS, ROOT, STARTS, size_of, sticks_of
from synthgen.models.card import ModelCard
from synthgen.models.device import mixed_precision
from synthgen.models.networks.layers import AttentionBlock, Network, OutputLayer, Targets
from synthgen.models.run import Run
from synthgen.models.tracking.trails import MIN_CONFIDENCE

WINDOW = 16  # frames that are seen together
WIDTH = 192
WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Lifted:
    """x is right, y down and z away."""

    joints_cam: Floats  # (T, 27, 3) from `body_middle`; a stick's mean length is 1
    up_cam: Floats  # (T, 3) unit vectors against gravity


class Block(nn.Module):
    """Mixes each frame with the two that are `reach` away, or with none."""

    def __init__(self, reach: int, width: int = WIDTH) -> None:
        super().__init__()
        self.reach, self.norm = reach, nn.LayerNorm(width)
        inputs, inner = (3 * width, width) if reach else (width, 2 * width)
        self.mix = nn.Sequential(nn.Linear(inputs, inner), nn.GELU(), nn.Linear(inner, width))

    def forward(self, frames: Tensor) -> Tensor:
        seen = self.norm(frames)
        if self.reach:
            padded = functional.pad(seen, (0, 0, self.reach, self.reach))
            seen = torch.cat([padded[..., : -2 * self.reach, :], seen, padded[..., 2 * self.reach :, :]], dim=-1)
        return frames + self.mix(seen)


class Correction(nn.Module):
    """A stage that adds what it is shown to the features, and from them corrects the pose and the turn of the body."""

    def __init__(self, inputs: int, *blocks: nn.Module) -> None:
        super().__init__()
        self.intake, self.blocks = nn.Linear(inputs, WIDTH), nn.Sequential(*blocks)
        self.norm, self.named_outputs = nn.LayerNorm(WIDTH), OutputLayer(WIDTH, 4 * POINTS + 6)
        nn.init.normal_(self.named_outputs.weight, std=0.01)

    def forward(self, features: Tensor | float, shown: Tensor) -> tuple[Tensor, ...]:
        # Lifting is cheap, and in bfloat16 a joint would move with the size of the picture.
        with mixed_precision(shown.device) if self.training else nullcontext():
            features = self.blocks((features + self.intake(shown).float())[:, None])[:, 0]
        pose, trust, axes = self.named_outputs(self.norm(features)).split([3 * POINTS, POINTS, 6], dim=-1)
        return features, 0.3 * pose.unflatten(-1, (POINTS, 3)), trust[..., None], axes.unflatten(-1, (2, 3))


class LifterNetwork(Network):
    """From windows (B, T, 27, 3) of x, y and confidence, to joints in the body's axes and `cam_from_body`.

    A first stage guesses both. The second is shown, in the body's axes, how far that guess lies from the points.
    """

    backbone = None
    mean_poses: Tensor

    def __init__(self, species: int) -> None:
        super().__init__()
        self.first = Correction(3 * POINTS, Block(0), Block(1))
        self.second = Correction(4 * POINTS + 6, Block(2), AttentionBlock(WIDTH), Block(0))
        self.register_buffer("mean_poses", torch.zeros(species, POINTS, 3))

    def decode(self, encoded: Tensor) -> tuple[Tensor, ...]:
        confidence = encoded[..., 2:].where(encoded[..., 2:] >= MIN_CONFIDENCE, 0)
        kept = (confidence > 0).float()
        places = _centred(encoded[..., :2], kept)
        places = places / _spread(places, kept)

        def misses(pose: Tensor, turn: Tensor) -> Tensor:
            """From each joint to the line of sight through its point."""
            seen = _centred(pose @ turn[..., :2, :].mT, kept)
            return (places * _spread(seen, kept) - seen) @ turn[..., :2, :]

        features, first_pose, _, first_axes = self.first(0.0, torch.cat([places, confidence - 0.5], dim=-1).flatten(2))
        first_pose, first_turn = first_pose + self.mean_poses.mean(dim=0), _rotations(first_axes)
        evidence = torch.cat([torch.asinh(3 * misses(first_pose, first_turn)), confidence - 0.5], dim=-1).flatten(2)
        shown = torch.cat([evidence, 3 * first_turn[..., 1:, :].flatten(2)], dim=-1).detach()
        _, change, trust, axes = self.second(features, shown)
        pose, axes = first_pose + change, first_axes + 0.3 * axes
        turn = _rotations(axes)
        # Each joint moves towards its point as far as that is trusted, so a new body's proportions need no learning.
        return pose + trust.sigmoid() * misses(pose, turn), turn, axes, first_pose, first_axes

    def loss(self, encoded: Tensor, targets: Targets) -> Tensor:
        true_turn, truth = targets[0]["cam_from_body"], _unit_sized(targets[0]["joints"])
        with torch.autocast(encoded.device.type, enabled=False):  # bfloat16 would round a joint by a centimetre
            pose, turn, axes, first_pose, first_axes = self.decode(encoded)
            pose, true_axes = _unit_sized(pose), true_turn.mT[..., ::2, :]
            misses = pose @ _best_rotations(pose, truth) - truth
            terms = (
                2 * _length(misses),
                _length(misses.diff(dim=1)),
                0.5 * _length(misses - misses[:, :, STARTS]),
                0.5 * _length(pose @ turn.mT - truth @ true_turn.mT),
                0.3 * _length(_unit_sized(first_pose) - truth),
                0.3 * _length(axes - true_axes),
                0.5 * _length(first_axes - true_axes),
            )
        return torch.stack(terms).sum()


def _centred(places: Tensor, kept: Tensor) -> Tensor:
    return kept * (places - (kept * places).sum(dim=2, keepdim=True) / kept.sum(dim=2, keepdim=True).clamp(min=1))


def _spread(places: Tensor, kept: Tensor) -> Tensor:
    squares = places.square().sum(dim=(1, 2, 3), keepdim=True) / kept.sum(dim=(1, 2), keepdim=True).clamp(min=1)
    return (squares + 1e-12).sqrt()


def _rotations(axes: Tensor) -> Tensor:
    """`cam_from_body` (..., 3, 3) from roughly where the animal's forward and up point (..., 2, 3)."""
    up = functional.normalize(axes[..., 1, :] + axes.new_tensor([0, -0.01, 0]), dim=-1)
    left = functional.normalize(torch.linalg.cross(up, axes[..., 0, :]), dim=-1, eps=1e-3)
    return torch.stack([torch.linalg.cross(left, up), left, up], dim=-1)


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
    card: ModelCard
    network: LifterNetwork

    @classmethod
    def of(cls, run: Run) -> "Lifter":
        if "lifter" not in run.models:
            raise UserError(f"{run.folder} has no lifter. Train one into it, on a studio dataset, with --task lifter.")
        return cls(run.models["lifter"], cast(LifterNetwork, run.network("lifter")))

    def mean_pose(self, species: str) -> Floats:
        """The mean of that species' training poses (27, 3), or of all species' if it has none."""
        poses = self.network.mean_poses.cpu().numpy()
        return poses[self.card.categories.index(species)] if species in self.card.categories else poses.mean(axis=0)

    def likest_species(self, joints: Floats, among: Collection[str]) -> str:
        """The one whose sticks have the most similar lengths to those of a lifted sequence."""
        lengths = np.linalg.norm(sticks_of(joints), axis=-1).mean(axis=0)
        names = [name for name in self.card.categories if name in among] or sorted(among)
        theirs = np.linalg.norm(sticks_of(np.array([self.mean_pose(name) for name in names])), axis=-1)
        return names[np.abs(theirs / theirs.mean(axis=1, keepdims=True) - lengths).sum(axis=1).argmin()]

    @torch.no_grad()
    def lift(self, points_px: Floats) -> Lifted:
        """From evenly spaced frames (T, 27, 3) of x, y and confidence. A frame with no animal is all zeros."""
        count, flip = len(points_px), ZEBRAPOSE.flip_order
        # Windows overlap, and past the ends of a short track its frames run backwards.
        starts = np.unique(np.append(np.arange(0, count - WINDOW, WINDOW // 4), max(count - WINDOW, 0)))
        windows = np.pad(np.arange(count), (0, max(WINDOW - count, 0)), "symmetric")[starts[:, None] + range(WINDOW)]
        weights = np.hanning(WINDOW + 2)[1:-1, None, None]
        # Poses and turns are averaged apart: joints that face two ways would average to a flattened animal.
        sums, totals = np.zeros((count, POINTS + 3, 3)), np.zeros((count, 1, 1))
        for frames in np.array_split(windows, len(windows) // WINDOWS_AT_ONCE + 1):
            unmirrored = points_px[frames]
            both = (
                torch.from_numpy(np.concatenate([unmirrored, unmirrored[:, :, flip] * [-1, 1, 1]]))
                .float()
                .to(self.network.device)
            )
            pose, turn, *_ = self.network(both)
            answers, mirrored = np.split(torch.cat([_unit_sized(pose), turn], dim=2).cpu().numpy(), 2)
            mirrored = np.concatenate([mirrored[:, :, flip], mirrored[:, :, POINTS:] * [[-1], [1], [1]]], axis=2)
            # A window in which the animal is hardly seen yields to its neighbours.
            shares = weights * ((unmirrored[..., 2] >= MIN_CONFIDENCE).mean(axis=(1, 2)) + 1e-3)[:, None, None, None]
            np.add.at(sums, frames, shares * (answers + mirrored * [1, -1, 1]))
            np.add.at(totals, frames, shares)
        joints, cam_from_body = (sums / totals)[:, :POINTS], nearest_rotations(sums[:, POINTS:])
        joints_cam = (joints - joints[:, [ROOT]]) @ cam_from_body.swapaxes(1, 2) / size_of(joints)
        return Lifted(joints_cam, cam_from_body[..., 2])
