"""Getting labelled data ready for a writer, and the changes that an export's options make on the way."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, AP10K_COLUMNS, ZEBRAPOSE
from synthgen.dataset.formats.writing import ExportSummary, safe_stem
from synthgen.dataset.labels import SPLITS, LabelledData, LabelledImage, StreamedImages
from synthgen.dataset.splits import split_off
from synthgen.media.photos import photo_size, read_labelled_photo

VAL_SHARE = 0.2  # of data that comes with no split
PER_POINT_FIELDS = {"keypoints_3d": None, "keypoints_cam": None, "self_occluded": False}  # an absent point's values


def ready_to_write(data: LabelledData) -> LabelledData:
    """Every image has a split, and a unique and safe stem as its `file_name`. A group's images come together."""
    if isinstance(data.images, StreamedImages):  # a rendered dataset, which has all but the names
        return each_image(data, lambda image: [replace(image, file_name=f"{image.group}_{image.path.stem}")])
    for image in data.images:
        if photo_size(image.path) != image.size_px:
            read_labelled_photo(image.path, image.size_px)  # for its error, before any work is done
    has_splits = any(image.split in ("val", "test") for image in data.images)
    held_out = set() if has_splits else {image.id for image in split_off(data, VAL_SHARE, seed=0)[1].images}
    groups = defaultdict(list)
    for index, image in enumerate(data.images):
        split = "val" if image.id in held_out else image.split or "train"
        name = f"{index:06d}_{safe_stem(image.file_name)}"
        groups[split, image.group].append(replace(image, split=split, file_name=name))
    splits = SPLITS if any(split == "test" for split, _ in groups) else SPLITS[:2]
    images = [image for members in groups.values() for image in members]
    return replace(data, images=images, attributes=data.attributes | {"splits": splits})


def each_image(data: LabelledData, change: Callable[[LabelledImage], Iterable[LabelledImage]]) -> LabelledData:
    """Each image is replaced by any number, as the writer asks for it."""
    return replace(data, images=StreamedImages(lambda: (new for image in data.images for new in change(image))))


def _each_herd(data: LabelledData, change: Callable[[Detections], Detections]) -> LabelledData:
    return each_image(data, lambda image: [replace(image, animals=change(image.animals))])


def without_specks(data: LabelledData, min_size_px: float, summary: ExportSummary) -> LabelledData:
    return _each_herd(
        data, lambda animals: summary.kept(animals, {f"under {min_size_px:g} px": animals.lengths_px < min_size_px})
    )


def without_self_occluded_points(data: LabelledData) -> LabelledData:
    """The points that the animal's own body hides become unlabelled, as a person would leave them."""
    if not any(any(image.animals.attribute("self_occluded")) for image in data.images):
        raise UserError(f"{data.source} does not say which points the body hides. Only rendered labels do.")

    def change(animals: Detections) -> Detections:
        keypoints = animals.keypoints.copy()
        for points, hidden in zip(keypoints, animals.attribute("self_occluded"), strict=True):
            if isinstance(hidden, list) and len(hidden) == len(points):
                points[np.array(hidden, bool)] = 0
        return animals.with_columns(keypoints=keypoints)

    return _each_herd(data, change)


def with_ap10k_points(data: LabelledData) -> LabelledData:
    names = data.skeleton.names
    wanted = AP10K.names if set(AP10K.names) <= set(names) else [ZEBRAPOSE.names[column] for column in AP10K_COLUMNS]
    if not set(wanted) & set(names):
        raise UserError(f"{data.source} has none of the keypoints from which AP-10K's are taken: {', '.join(wanted)}.")
    columns = [names.index(name) if name in names else len(names) for name in wanted]  # the last is an absent point

    def picked(attributes: dict | None) -> dict | None:
        return attributes and attributes | {
            key: [[*attributes[key], absent][column] for column in columns]
            for key, absent in PER_POINT_FIELDS.items()
            if isinstance(attributes.get(key), list) and len(attributes[key]) == len(names)
        }

    def change(animals: Detections) -> Detections:
        keypoints = np.pad(animals.keypoints, ((0, 0), (0, 1), (0, 0)))[:, columns]
        return animals.with_columns(keypoints=keypoints, attributes=list(map(picked, animals.attributes)))

    categories = tuple(replace(category, skeleton=AP10K) for category in data.categories)
    return replace(_each_herd(data, change), categories=categories)
