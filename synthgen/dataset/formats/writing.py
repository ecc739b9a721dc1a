"""What every writer shares. A writer's images have a split, a `file_name` that is a unique and safe stem, and come
group by group; `dataset.exporting` sees to that.
"""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.core.arrays import Bools, Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.dataset.labels import LabelledData, LabelledImage
from synthgen.media.photos import is_plain_upright, read_photo

JPEG_QUALITY = 95


@dataclass
class ExportSummary:
    """What an export wrote, and what it could not."""

    images: Counter[str] = field(default_factory=Counter)  # by split
    animals: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # animals, by reason
    notes: list[str] = field(default_factory=list)

    def count(self, image: LabelledImage, animals: int, images: int = 1) -> None:
        self.images[str(image.split)] += images
        self.animals += animals

    def kept(self, animals: Detections, reasons: Mapping[str, Bools]) -> Detections:
        """The animals to which no reason applies. The others are counted under the first that does."""
        kept = np.ones(len(animals), bool)
        for reason, applies in reasons.items():
            if count := int((kept & applies).sum()):
                self.left_out[reason] += count
                kept &= ~applies
        return animals if kept.all() else animals[kept]

    def single(self, animals: Detections, reasons: Mapping[str, Bools]) -> Detections:
        """As `kept`, for a format that has no crowds."""
        return self.kept(animals, {"a crowd": animals.is_crowd, **reasons})


def class_names(data: LabelledData) -> list[str]:
    """In the order of the source's ids."""
    ordered = sorted(data.categories, key=lambda category: (isinstance(category.id, str), category.id))
    return [category.name for category in ordered]


def sequences(images: Iterable[LabelledImage], rendered: bool) -> Iterator[tuple[str, str, Iterator[LabelledImage]]]:
    """Each scene or video: its split, a folder name, and its images. A render keeps its scene's number."""
    for number, ((split, group), frames) in enumerate(groupby(images, lambda image: (image.split, image.group))):
        yield str(split), group.zfill(6) if rendered and group and group.isdecimal() else f"{number:06d}", frames


def safe_stem(name: str) -> str:
    return "".join(letter if letter.isalnum() else "_" for letter in Path(name).stem[:50])


def pixels_of(image: LabelledImage) -> Pixels:
    return read_photo(image.path) if image.pixels is None else image.pixels


def save_image(image: LabelledImage, folder: Path, stem: str | None = None) -> str:
    """Copy the picture, or write it upright where a reader might not turn it. Returns the file's name."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = stem or image.file_name
    if image.pixels is None and is_plain_upright(image.path):
        return shutil.copyfile(image.path, folder / f"{stem}{image.path.suffix.lower()}").name
    save_jpeg(folder / f"{stem}.jpg", pixels_of(image))
    return f"{stem}.jpg"


def save_jpeg(path: Path, image_rgb: Pixels) -> None:
    Image.fromarray(image_rgb).save(path, quality=JPEG_QUALITY)


def corners_in_frame(animals: Detections, size_px: tuple[int, int]) -> Floats:
    """Left, top, right and bottom, cut to the image."""
    return animals.corners_px.clip(0, size_px * 2)


def is_outside(animals: Detections, size_px: tuple[int, int]) -> Bools:
    corners = corners_in_frame(animals, size_px)
    return np.asarray((corners[:, 2:] <= corners[:, :2]).any(axis=1))


def points_in_frame(keypoints: Floats, size_px: tuple[int, int]) -> Floats:
    """With 0, 0, 0 for those that are unlabelled or outside the image."""
    inside = ((keypoints[..., :2] >= 0) & (keypoints[..., :2] <= size_px)).all(axis=-1) & (keypoints[..., 2] > 0)
    return np.where(inside[..., None], keypoints, 0.0)
