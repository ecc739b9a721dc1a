"""ZebraPose's crop and scale: a digital zoom on each large animal, which makes distant views teach close ones."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Ints, Pixels
from synthgen.core.detections import Detections, xywh_from_corners
from synthgen.dataset.formats.writing import corners_in_frame, is_outside, pixels_of, points_in_frame
from synthgen.dataset.labels import LabelledImage
from synthgen.dataset.masks import as_text, mask_area, mask_pixels

MIN_BOX_AREA_PX = 5000
MAX_MARGIN_SHARE = 150 / 1920  # of the frame's longer side: the paper's 150 px at its resolution
MIN_ZOOM = 1.1  # below this, a crop would repeat its frame


def image_and_crops(image: LabelledImage, min_box_area_px: float) -> Iterator[LabelledImage]:
    """The crops stay in the image's split."""
    yield image
    rng = np.random.default_rng(zlib.crc32(image.file_name.encode()))
    size, animals = np.array(image.size_px), image.animals
    large = (animals.boxes_xywh[:, 2:].prod(axis=1) > min_box_area_px) & ~animals.is_crowd
    windows = [_window(box, size, rng) for box in animals.boxes_xywh[large & ~is_outside(animals, image.size_px)]]
    windows = [(corner, extent) for corner, extent in windows if (size / extent).min() >= MIN_ZOOM]
    if windows:
        pixels = pixels_of(image)
        for number, (corner, extent) in enumerate(windows, 1):
            yield replace(_zoomed(image, pixels, corner, extent), file_name=f"{image.file_name}_crop{number:03d}")


def _window(box_xywh: Floats, size: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The box with a random margin on each side, then widened to the frame's shape so that nothing is stretched."""
    before, after = rng.uniform(0, MAX_MARGIN_SHARE * size.max(), (2, 2))
    low = np.maximum(np.floor(box_xywh[:2] - before), 0)
    high = np.minimum(np.ceil(box_xywh[:2] + box_xywh[2:] + after), size)
    extent = np.maximum(np.round(((high - low) / size).max() * size), 1)
    corner = np.clip(low - np.floor(rng.random(2) * (extent - (high - low))), 0, size - extent)
    return corner.astype(int), extent.astype(int)


def _zoomed(image: LabelledImage, pixels: Pixels, corner: Ints, extent: Ints) -> LabelledImage:
    size = image.size_px
    zoom, window = size / extent, np.s_[corner[1] : corner[1] + extent[1], corner[0] : corner[0] + extent[0]]

    def moved(boxes_xywh: Floats) -> Floats:
        return np.round((boxes_xywh - [*corner, 0, 0]) * [*zoom, *zoom], 2)

    def zoomed(animal: Detections) -> Detections:
        """One animal, or none if none of it is in the window."""
        box, mask = xywh_from_corners(corners_in_frame(animal, size)), animal.masks[0]
        # The joints' pixels are the frame's.
        attributes = {key: value for key, value in (animal.attributes[0] or {}).items() if key != "joints"}
        attributes["area"] = float(box[0, 2:].prod())
        if mask:
            inside = np.ascontiguousarray(mask_pixels(mask)[window])
            if not inside.any():
                return animal[:0]
            if "visible_fraction" in attributes:
                share = attributes["visible_fraction"] * int(inside.sum()) / mask_area(mask)
                attributes["visible_fraction"] = round(share, 4)
            mask = as_text(
                rle.encode(np.asfortranarray(cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST_EXACT)))
            )
            box, attributes["area"] = rle.toBbox([mask]), mask_area(mask)
        if "body_bbox" in attributes:
            attributes["body_bbox"] = moved(np.array(attributes["body_bbox"])).tolist()
        return animal.with_columns(boxes_xywh=box, masks=[mask], attributes=[attributes])

    keypoints = points_in_frame((image.animals.keypoints - [*corner, 0]) * [*zoom, 1], size).round(3)
    animals = image.animals.with_columns(boxes_xywh=moved(image.animals.boxes_xywh), keypoints=keypoints)
    in_window = np.flatnonzero(~is_outside(animals, size)).tolist()
    animals = Detections.concatenate([animals[:0], *(zoomed(animals[row]) for row in in_window)])

    attributes = image.attributes | {"crop": [*corner.tolist(), *extent.tolist()]}
    if isinstance(camera := attributes.get("camera"), dict) and "K" in camera:
        crop_from_frame = np.diag([*zoom, 1]) @ [[1, 0, -corner[0]], [0, 1, -corner[1]], [0, 0, 1]]
        attributes["camera"] = camera | {"K": (crop_from_frame @ camera["K"]).tolist()}
    enlarged = cv2.resize(pixels[window], size, interpolation=cv2.INTER_CUBIC).astype(np.uint8)
    return replace(image, animals=animals, attributes=attributes, pixels=enlarged)
