"""The stream of frames that every format is written from."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, cast

import numpy as np
from PIL import ExifTags, Image
from pycocotools import mask as rle

from synthgen.core.arrays import Pixels
from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, AP10K_COLUMNS, ZEBRAPOSE, Skeleton
from synthgen.core.spelling import normalise_name
from synthgen.dataset.labelled import Labelled, Row, split_off
from synthgen.dataset.store import Dataset
from synthgen.media.photos import photo_size, read_labelled_photo, read_photo

SPLITS = ("train", "val", "test")
JPEG_QUALITY = 95
VAL_SHARE = 0.2  # of data that comes with no split
PER_POINT_FIELDS = {"keypoints_3d": None, "keypoints_cam": None, "self_occluded": False}  # an absent point's values


@dataclass(frozen=True)
class Frame:
    split: str
    group: str  # its scene or video; a group's frames come together
    name: str  # unique, and safe as a file name
    record: Row  # a COCO image
    annotations: list[Row]  # categories count from 1, and keypoints follow the source's skeleton
    image: Path | Pixels

    def pixels(self) -> Pixels:
        return read_photo(self.image) if isinstance(self.image, Path) else self.image

    def save(self, folder: Path, stem: str) -> str:
        """Copy the image, or write it upright where a reader might not turn it. Returns the file's name."""
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(self.image, Path) and _reads_anywhere(self.image):
            return shutil.copyfile(self.image, folder / f"{stem}{self.image.suffix.lower()}").name
        save_jpeg(folder / f"{stem}.jpg", self.pixels())
        return f"{stem}.jpg"


@dataclass(frozen=True)
class Source:
    path: Path
    categories: tuple[str, ...]
    skeleton: Skeleton
    splits: tuple[str, ...]
    frames: Iterable[Frame]  # can be read once
    frame_count: int
    most_animals: int  # in one frame
    assets: list[Row] = field(default_factory=list)
    cameras: list[Row] = field(default_factory=list)  # of the config, for a rendered dataset


@dataclass
class Tally:
    """What an export wrote, and what it could not."""

    images: Counter[str] = field(default_factory=Counter)  # by split
    animals: int = 0
    left_out: Counter[str] = field(default_factory=Counter)  # animals, by reason
    notes: list[str] = field(default_factory=list)

    def count(self, frame: Frame, animals: int, images: int = 1) -> None:
        self.images[frame.split] += images
        self.animals += animals

    def kept(self, frame: Frame, reasons: dict[str, Any]) -> list[Row]:
        """The single animals to which none of the named tests applies. The others are counted."""
        kept = []
        for one in frame.annotations:
            reason = "a crowd" if one["iscrowd"] else next((why for why, test in reasons.items() if test(one)), None)
            if reason:
                self.left_out[reason] += 1
            else:
                kept.append(one)
        return kept


def safe_stem(path: Path) -> str:
    return "".join(letter if letter.isalnum() else "_" for letter in path.stem[:50])


def save_jpeg(path: Path, image_rgb: Pixels) -> None:
    Image.fromarray(image_rgb).save(path, quality=JPEG_QUALITY)


def _reads_anywhere(path: Path) -> bool:
    if path.suffix.lower() not in (".jpg", ".png"):
        return False
    try:
        with Image.open(path) as image:
            turned = image.format == "JPEG" and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            return image.mode == "RGB" and not turned
    except OSError:
        return False  # `read_photo` will say what is wrong with it


def rendered_source(dataset: Dataset) -> Source:
    scenes, header = dataset.finished_scenes(), dataset.header
    if header.config.get("image", {}).get("pixels") is False:
        raise UserError(f"{dataset.folder} has labels but no images to export. Render it with image.pixels=true.")
    herds = [frame["animals"] for scene in scenes for frame in dataset.scene_outline(scene)["frames"]]
    if not herds:
        raise UserError(f"{dataset.folder} has no finished frame yet. Run `synthgen render` first.")

    def frames() -> Iterator[Frame]:
        for scene in scenes:
            for record in cast(list[Row], dataset.scene_record(scene)["frames"]):
                image, annotations = dataset.folder / record["file_name"], record.pop("annotations")
                name = f"{scene:06d}_{image.stem}"
                yield Frame(dataset.split_of(scene), f"{scene:06d}", name, record, annotations, image)

    sizes = len(herds), max(herds)
    cameras = header.config.get("cameras", [])
    return Source(
        dataset.folder, header.categories, header.skeleton, dataset.splits, frames(), *sizes, header.assets, cameras
    )


def outside_source(data: Labelled) -> Source:
    """Categories are numbered from 1 in the order of their ids, and their keypoints are joined by name."""
    for image in data.images:
        size_px = image["width"], image["height"]
        if photo_size(data.path_of(image)) != size_px:
            read_labelled_photo(data.path_of(image), size_px)  # for its error, before any work is done
    categories = sorted(data.categories, key=lambda one: one["id"])
    spelling = {normalise_name(name): name for one in reversed(categories) for name in one.get("keypoints", ())}
    skeletons = {one["id"]: _respelled(data.skeleton_of(one), spelling) for one in categories}
    skeleton = reduce(Skeleton.extended, skeletons.values(), Skeleton((), ()))
    numbers = {one["id"]: number for number, one in enumerate(categories, 1)}
    columns = {
        key: [own.index(name) if name in own.names else None for name in skeleton.names]
        for key, own in skeletons.items()
    }
    has_splits = any(image.get("split") in ("val", "test") for image in data.images)
    held_out = {} if has_splits else split_off(data, VAL_SHARE, seed=0)[1].by_image
    splits = [
        "val" if image["id"] in held_out else image["split"] if image.get("split") in SPLITS else "train"
        for image in data.images
    ]
    groups: dict[Any, list[int]] = {}
    for index, image in enumerate(data.images):
        groups.setdefault((splits[index], image.get("group")), []).append(index)

    def converted(annotation: Row, image: Row) -> Row:
        key = annotation["category_id"]
        return _with_rle(_with_columns(annotation, columns[key]), image) | {"category_id": numbers[key]}

    def frames() -> Iterator[Frame]:
        for group, indices in enumerate(groups.values()):
            for index in indices:
                image = data.images[index]
                animals = [converted(one, image) for one in data.by_image[image["id"]]]
                stem = safe_stem(Path(image["file_name"]))
                yield Frame(splits[index], f"{group:06d}", f"{index:06d}_{stem}", image, animals, data.path_of(image))

    names = tuple(one["name"] for one in categories)
    sizes = len(data.images), max(map(len, data.by_image.values()))
    return Source(data.source, names, skeleton, SPLITS if "test" in splits else SPLITS[:2], frames(), *sizes)


def _respelled(skeleton: Skeleton, spelling: dict[str, str]) -> Skeleton:
    """So that one category's `Nose` and another's `nose` are one point."""
    edges, flip_pairs = (
        tuple((spelling[normalise_name(a)], spelling[normalise_name(b)]) for a, b in pairs)
        for pairs in (skeleton.edges, skeleton.flip_pairs)
    )
    return Skeleton(
        tuple(spelling[normalise_name(name)] for name in skeleton.names), skeleton.sigmas, edges, flip_pairs
    )


def with_ap10k_points(source: Source) -> Source:
    wanted = [ZEBRAPOSE.names[column] for column in AP10K_COLUMNS]
    names = source.skeleton.names
    if set(AP10K.names) <= set(names):
        wanted = list(AP10K.names)
    if not set(wanted) & set(names):
        raise UserError(f"{source.path} has none of the keypoints from which AP-10K's are taken: {', '.join(wanted)}.")
    columns = [names.index(name) if name in names else None for name in wanted]
    frames = (
        replace(frame, annotations=[_with_columns(one, columns) for one in frame.annotations])
        for frame in source.frames
    )
    return replace(source, skeleton=AP10K, frames=frames)


def _with_columns(annotation: Row, columns: list[int | None]) -> Row:
    flat = annotation.get("keypoints")
    points = [flat[3 * at : 3 * at + 3] if flat and at is not None else [0, 0, 0] for at in columns]
    picked = {
        key: [absent if at is None else annotation[key][at] for at in columns]
        for key, absent in PER_POINT_FIELDS.items()
        if key in annotation
    }
    keypoints = [value for point in points for value in point]
    return annotation | picked | {"keypoints": keypoints, "num_keypoints": sum(point[2] > 0 for point in points)}


def _with_rle(annotation: Row, image: Row) -> Row:
    """COCO has three ways to hold a mask. From here on there is one, or no `segmentation` at all."""
    rest = dict(annotation)
    mask, size = rest.pop("segmentation", None), (image["height"], image["width"])
    if isinstance(mask, list):
        polygons = [polygon for polygon in mask if len(polygon) >= 6]
        mask = rle.merge(rle.frPyObjects(polygons, *size)) if polygons else None
    elif mask and isinstance(mask["counts"], list):
        mask = rle.frPyObjects(mask, *mask["size"])
    if not mask:
        return rest
    counts = mask["counts"]
    return rest | {"segmentation": mask | {"counts": counts.decode() if isinstance(counts, bytes) else counts}}


def box_in_frame(box_xywh: list[float], record: Row) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, cut to the image."""
    x, y, width, height = box_xywh
    right, bottom = record["width"], record["height"]
    return min(max(x, 0), right), min(max(y, 0), bottom), max(min(x + width, right), 0), max(min(y + height, bottom), 0)


def points_in_frame(keypoints: Any, record: Row) -> np.ndarray:
    """(points, 3), with 0, 0, 0 for those that are unlabelled or outside the image."""
    points = np.array(keypoints, float).reshape(-1, 3)
    inside = ((points[:, :2] >= 0) & (points[:, :2] <= (record["width"], record["height"]))).all(axis=1)
    points[~inside | (points[:, 2] <= 0)] = 0
    return points
