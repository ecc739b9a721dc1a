"""The data that `train` is given, divided into what is learned from and what is scored on."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from synthgen.core.errors import UserError
from synthgen.dataset.formats import check_map_is_used, read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.splits import share_of, split_off
from synthgen.dataset.takes import has_pictures, is_studio, open_studio
from synthgen.media.folders import find_media
from synthgen.models.settings import Settings
from synthgen.models.trained_on import marks_of, without_pictures


@dataclass(frozen=True)
class Splits:
    data: tuple[LabelledData, ...]
    real: tuple[LabelledData, ...]
    held_out: tuple[LabelledData, ...]  # in the order in which they are preferred for scoring

    @property
    def training(self) -> tuple[LabelledData, ...]:
        return self.data + self.real

    def where(self, is_wanted: Callable[[LabelledData], bool]) -> "Splits":
        return Splits(*(tuple(filter(is_wanted, part)) for part in (self.data, self.real, self.held_out)))


@dataclass(frozen=True)
class Sources:
    """As the user named them. They are read when a task first asks."""

    data: tuple[Path, ...]
    real: tuple[Path, ...]
    val: Path | None
    unlabelled: Path | None
    keypoint_map: Path | None
    leave_out: tuple[str, ...]
    settings: Settings
    notice: Callable[[str], None]

    @cached_property
    def with_pictures(self) -> list[Path]:
        """DATA, but for studio datasets that hold labels only."""
        return [path for path in self.data if not is_studio(path) or has_pictures(open_studio(path))]

    @cached_property
    def splits(self) -> Splits:
        if not (self.with_pictures or self.real):
            raise UserError(
                f"{self.data[0]} has labels and no pictures, and every task but lifter and behaviour needs pictures. "
                "Render it again with --set image.pixels=true, or add other DATA."
            )
        given = [read_data(path, self.keypoint_map) for path in (*self.with_pictures, *self.real)]
        validation = [read_data(self.val, self.keypoint_map, "val")] if self.val else []
        if self.keypoint_map:
            check_map_is_used(self.keypoint_map, [*given, *validation])
        for data in (*given, *validation):
            for note in data.notes:
                self.notice(note)
        scored = marks_of(validation)
        training, held_out = [], []
        for data in given:
            rest, kept = _train_and_val(data, 0 if validation else self.settings.holdout, self.settings.seed)
            training.append(without_pictures(rest, scored))
            held_out.append(kept)
            if not training[-1].images:
                raise UserError(f"{data.source} has no images to train on: all are for validation or testing.")
        count = len(self.with_pictures)
        real = [share_of(data, self.settings.real_fraction, self.settings.seed) for data in training[count:]]
        preferred = [*validation, *held_out[count:], *sorted(held_out[:count], key=lambda data: data.rendered)]
        return Splits(tuple(training[:count]), tuple(real), tuple(preferred))

    @cached_property
    def unlabelled_photos(self) -> Sequence[Path]:
        if self.unlabelled is None:
            return ()
        if not self.unlabelled.is_dir():
            raise UserError(f"{self.unlabelled} is not a folder. --unlabelled takes a folder of photos.")
        media = find_media(self.unlabelled)
        for line in (*media.unread, *(f"{path}: --unlabelled takes no videos." for path in media.videos)):
            self.notice(line)
        return media.photos


def _train_and_val(data: LabelledData, holdout: float, seed: int) -> tuple[LabelledData, LabelledData]:
    trainable = data.with_images(image for image in data.images if image.split in (None, "train"))
    own_val = data.in_split("val")
    return (trainable, own_val) if own_val.images else split_off(trainable, holdout, seed)


def with_renders_joined(datasets: Sequence[LabelledData]) -> list[LabelledData]:
    """Rendered datasets that have the same keypoints become one, in the place of the first."""
    joined: list[LabelledData] = []
    for data in datasets:
        first = joined[-1] if joined else None
        if not (first and first.rendered and data.rendered and first.skeleton == data.skeleton):
            joined.append(data)
            continue
        by_name = {category.name: category for category in (*first.categories, *data.categories)}
        categories = tuple(replace(category, id=number) for number, category in enumerate(by_name.values(), 1))
        images = [replace(image, group=f"{data.source}/{image.group}") for image in data.images]
        joined[-1] = replace(first, categories=categories, images=[*first.images, *images])
    return joined


def summary(data: LabelledData) -> dict[str, Any]:
    """Enough to tell whether a model was trained on this. Stored runs depend on how the hashed numbers are spelled."""
    ids = {category.name: category.id for category in data.categories}
    columns = {category.name: data.columns_of(category) for category in data.categories}
    labels = []
    for image in data.images:
        animals = image.animals
        for row, species in enumerate(animals.species):
            box = [int(side) if side.is_integer() else side for side in animals.boxes_xywh[row].tolist()]
            points = animals.keypoints[row, columns[species]].tolist() if animals.keypoints.size else []
            flat = [value for x, y, visibility in points for value in (x, y, int(visibility))]
            labels.append((image.id, ids[species], box, flat, animals.viewpoints[row]))
    names = [(data.names.category(category.name), data.our_points(category)) for category in data.categories]
    return {
        "source": str(data.source),
        "rendered": data.rendered,
        "images": len(data.images),
        "animals": len(labels),
        "labels_sha256": hashlib.sha256(json.dumps([labels, names]).encode()).hexdigest(),
    }
