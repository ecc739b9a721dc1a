"""The mistakes that a pose model is measured to make, and making them again on other poses."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Bools, Floats, Ints, load_arrays
from synthgen.core.detections import Detections
from synthgen.core.draws import log_uniforms
from synthgen.core.errors import UserError
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.core.stick_figure import POINTS, in_our_order
from synthgen.dataset.labels import LabelledData
from synthgen.media.photos import read_photo
from synthgen.models.run import Run
from synthgen.models.tracking.trails import MIN_CONFIDENCE

ERRORS_FILE = "pose_errors.npz"
FLIP = np.array(ZEBRAPOSE.flip_order)
# Points go wrong a part at a time: left for right in the front legs, say, or the whole head astray.
PART_WORDS = (("_front_",), ("_back_",), ("ear", "eye", "nose", "skull"), ("tail_end",))
PART_OF_POINT = np.array(
    [
        next((part for part, words in enumerate(PART_WORDS, 1) if any(word in name for word in words)), 0)
        for name in ZEBRAPOSE.names
    ]
)
IN_PART = np.eye(len(PART_WORDS) + 1)[PART_OF_POINT]
# What is measured: animals that one might film, which are mostly in view.
MIN_POINTS, MIN_VISIBLE, SMALLEST_PX = 24, 0.7, 40
MIN_ANIMALS, MAX_ANIMALS = 16, 3000
SIMILAR_POSES = 48
# Real footage is harder than renders, so errors are also drawn larger than they were measured.
GAINS = (0.6, 1.7)
CUT_OFF_SHARE, GAP_SHARE = 0.08, 0.15


@dataclass(frozen=True)
class PoseErrors:
    """A row for each animal. Lengths are shares of the spread of its true points."""

    poses: Floats  # (N, 27, 2) the true points, round their mean
    swapped: Bools  # (N, 27): whether the point was taken for its twin on the other side
    offsets: Floats  # (N, 27, 2) from the point that it was taken for
    confidences: Floats  # (N, 27)
    animals: int = 0  # how many were measured; none if the errors are assumed

    @classmethod
    def between(cls, truth_px: Floats, found_px: Floats) -> "PoseErrors":
        """Both are (N, 27, 3). A point that is out of the frame counts as dropped."""
        labelled = truth_px[..., 2:] > 0
        true_px = np.where(labelled, truth_px[..., :2], found_px[..., :2])
        poses, spreads_px = _centred(true_px)
        plain, crossed = ((found_px[..., :2] - places) / spreads_px for places in (true_px, true_px[:, FLIP]))
        swapped = (np.linalg.norm(crossed, axis=-1) @ IN_PART < np.linalg.norm(plain, axis=-1) @ IN_PART)[
            :, PART_OF_POINT
        ]
        swapped &= np.arange(POINTS) != FLIP
        offsets = np.where(swapped[..., None], crossed, plain)
        return cls(poses, swapped, offsets, np.where(labelled[..., 0], found_px[..., 2], 0), len(poses))

    @cached_property
    def with_mirrored(self) -> "PoseErrors":
        return PoseErrors(
            np.concatenate([self.poses, self.poses[:, FLIP] * [-1, 1]]),
            np.concatenate([self.swapped, self.swapped[:, FLIP]]),
            np.concatenate([self.offsets, self.offsets[:, FLIP] * [-1, 1]]),
            np.concatenate([self.confidences, self.confidences[:, FLIP]]),
        )

    @property
    def held_out_description(self) -> str:
        return f"held-out scenes, with {'the measured' if self.animals else 'assumed'} 2D errors imitated"

    def summary(self) -> dict[str, float]:
        kept = self.confidences >= MIN_CONFIDENCE
        errors = np.linalg.norm(self.offsets, axis=-1) / np.ptp(self.poses, axis=1).max(axis=1, keepdims=True)
        return {
            "animals": self.animals,
            "median_error": round(float(np.median(errors[kept])) if kept.any() else 0.0, 4),
            "dropped": round(1 - float(kept.mean()), 4),
            "swapped": round(float(self.swapped[:, np.arange(POINTS) != FLIP].mean()), 4),
        }

    def imitate(self, true_px: Floats, rng: Generator, harder: bool = False) -> Floats:
        """Sequences (B, T, 27, 2) as the pose model might have found them, with confidences (B, T, 27, 3)."""
        errors, (count, frames) = self.with_mirrored, true_px.shape[:2]
        poses, spreads_px = _centred(true_px)
        rows = errors._lasting_rows(poses, rng), np.arange(POINTS)
        # A network would learn a few hundred errors by heart, so each is turned and scaled a little.
        changes = np.exp(rng.normal(0, 0.2, (count, 1, POINTS)) + 1j * rng.normal(0, 0.35, (count, 1, POINTS)))
        if harder:
            changes *= log_uniforms(rng, GAINS, (count, 1, 1))
        offsets = (errors.offsets[rows] @ [1, 1j]) * changes
        offsets = np.stack([offsets.real, offsets.imag], axis=-1) + 0.008 * rng.standard_normal(poses.shape)
        found_px = np.where(errors.swapped[rows][..., None], true_px[:, :, FLIP], true_px) + offsets * spreads_px
        confidences = errors.confidences[rows] ** np.exp(rng.normal(0, 0.25, (count, frames, POINTS)))
        if harder:
            confidences[_out_of_sight(poses, rng)] = 0
        return np.concatenate([found_px, confidences[..., None]], axis=-1).astype(np.float32)

    def _lasting_rows(self, poses: Floats, rng: Generator) -> Ints:
        """For each point of each frame (B, T, 27), a measured animal that was seen much like this one.

        A mistake may last a frame or the whole sequence. Stills cannot tell which, so each is as likely.
        """
        (count, frames), known = poses.shape[:2], self.poses.reshape(len(self.poses), -1)
        similar = min(SIMILAR_POSES, len(known))
        likeness = poses[:, frames // 2].reshape(count, -1) @ known.T
        nearest = np.argpartition(likeness, -similar, axis=1)[:, -similar:]
        shape = (count, frames, IN_PART.shape[1])
        # Half of the sequences keep an animal's parts together, as when it is taken to face the other way.
        together = rng.random((count, 1, 1)) < 0.5
        renewals, drawn = (np.where(together, draws[..., :1], draws) for draws in rng.random((2, *shape)))
        renewed = renewals < rng.random((count, 1, 1)) ** 2
        since = np.maximum.accumulate(np.where(renewed, np.arange(frames)[:, None], 0), axis=1)
        chosen = (similar * np.take_along_axis(drawn, since, axis=1)).astype(int)
        return nearest[np.arange(count)[:, None, None], chosen][..., PART_OF_POINT]


def _centred(points_px: Floats) -> tuple[Floats, Floats]:
    offsets_px = points_px - points_px.mean(axis=-2, keepdims=True)
    spreads_px = np.sqrt(2 * (offsets_px**2).mean(axis=(-2, -1), keepdims=True)).clip(1e-9)
    return offsets_px / spreads_px, spreads_px


def _out_of_sight(poses: Floats, rng: Generator) -> Bools:
    """Points beyond the edge of the frame or deep in grass, and frames in which the detector lost the animal."""
    count, frames = poses.shape[:2]
    outward = np.array([[1, 0], [-1, 0], [0, 1]])[rng.integers(3, size=(count, 1, 1))]
    edges = np.linspace(rng.uniform(0.2, 1.3, count), rng.uniform(0.2, 1.3, count), frames, axis=1)[..., None]
    cut_off = ((poses * outward).sum(axis=-1) > edges) & (rng.random((count, 1, 1)) < CUT_OFF_SHARE)
    lost = np.abs(np.arange(frames) - rng.uniform(0, frames, (count, 1))) < rng.uniform(0.5, 4, (count, 1))
    return cut_off | (lost & (rng.random((count, 1)) < GAP_SHARE))[..., None]


def measure_errors(
    run: Run, sources: Sequence[LabelledData], seconds: float, on_progress: Callable[[float, str], None]
) -> PoseErrors | None:
    """On rendered animals. None if too few are in full view."""
    model, started = run.models["pose"], time.monotonic()
    animals = [
        (image.path, image.animals[row])
        for data in sources
        for image in data.images
        for row in np.flatnonzero(_in_full_view(image.animals)).tolist()
    ]
    if len(animals) < MIN_ANIMALS:
        return None
    order, truth, found = np.random.default_rng(0).permutation(len(animals))[:MAX_ANIMALS], [], []
    for some in np.array_split(order, len(order) // MIN_ANIMALS):
        for path, animal in (animals[index] for index in some):
            posed = run.predict_crops(read_photo(path), Detections.of(animal.boxes_xywh), ["pose"])
            found.append(in_our_order(posed.keypoints[0], model.keypoints))
            truth.append(animal.keypoints[0, :POINTS])
        done = max(len(found) / len(order), (time.monotonic() - started) / seconds)
        on_progress(done, f"{len(found):,} animals")
        if done >= 1:
            break
    return PoseErrors.between(np.array(truth), np.array(found))


def _in_full_view(animals: Detections) -> Bools:
    has_points = (animals.keypoints[..., 2] > 0).sum(axis=1) >= MIN_POINTS
    is_visible = np.array(animals.attribute("visible_fraction")) >= MIN_VISIBLE
    return has_points & is_visible & (animals.lengths_px >= SMALLEST_PX)


def stored_errors(run_folder: Path) -> PoseErrors:
    try:
        return load_arrays(run_folder / ERRORS_FILE, PoseErrors)
    except (FileNotFoundError, BadZipFile, EOFError, ValueError, KeyError):
        raise UserError(f"{run_folder / ERRORS_FILE} is missing or damaged. Train the lifter again.") from None


def training_errors(run: Run, task: str) -> PoseErrors:
    """Those that a model learned from. A run need not keep errors that were only assumed."""
    return stored_errors(run.folder) if run.models[task].pose_errors.get("animals") else assumed_errors()


def assumed_errors() -> PoseErrors:
    """For a run with no pose model to measure: heavy-tailed noise, with lower confidence where it is larger.

    Some pairs of limbs change sides, and in others both limbs are found on one of them.
    """
    rng, count, parts = np.random.default_rng(0), 2000, IN_PART.shape[1]
    scales = 0.045 * np.exp(rng.normal(0, 0.4, (count, 1)) + rng.normal(0, 0.55, (count, POINTS)))
    crossed, merged = rng.random((2, count, parts))[..., PART_OF_POINT] < 0.1
    swapped = (crossed & (np.arange(POINTS) != FLIP)) | (merged & (np.arange(POINTS) < FLIP))
    together = rng.standard_normal((count, parts, 2))[:, PART_OF_POINT]
    offsets = scales[..., None] * (rng.standard_normal((count, POINTS, 2)) + 0.5 * together)
    confidences = rng.uniform(0.6, 1, (count, POINTS)) * np.exp(-8 * scales)
    return PoseErrors(_centred(rng.standard_normal(offsets.shape))[0], swapped, offsets, confidences)
