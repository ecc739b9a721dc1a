"""ZebraPose's crop and scale: a digital zoom on each large animal, which makes distant views teach close ones."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Ints
from synthgen.dataset.export.source import Frame, Source, box_in_frame, points_in_frame
from synthgen.dataset.labelled import Row

MIN_BOX_AREA_PX = 5000
MAX_MARGIN_SHARE = 150 / 1920  # of the frame's longer side: the paper's 150 px at its resolution
MIN_ZOOM = 1.1  # below this, a crop would repeat its frame


def with_crops(source: Source, min_box_area_px: float) -> Source:
    """Each frame is followed by its crops, which stay in its split."""
    frames = (one for frame in source.frames for one in _frame_and_crops(frame, min_box_area_px))
    return replace(source, frames=frames)


def _frame_and_crops(frame: Frame, min_box_area_px: float) -> Iterator[Frame]:
    yield frame
    rng = np.random.default_rng(zlib.crc32(frame.name.encode()))
    size = np.array([frame.record["width"], frame.record["height"]])
    large = [one for one in frame.annotations if np.prod(one["bbox"][2:]) > min_box_area_px and not one["iscrowd"]]
    windows = [_window(one["bbox"], size, rng) for one in large]
    windows = [(corner, extent) for corner, extent in windows if (size / extent).min() >= MIN_ZOOM]
    if windows:
        decoded = replace(frame, image=frame.pixels())
        for number, (corner, extent) in enumerate(windows, 1):
            yield replace(_zoomed(decoded, corner, extent), name=f"{frame.name}_crop{number:03d}")


def _window(box_xywh: list[float], size: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The box with a random margin on each side, then widened to the frame's shape so that nothing is stretched."""
    before, after = rng.uniform(0, MAX_MARGIN_SHARE * size.max(), (2, 2))
    low = np.maximum(np.floor(box_xywh[:2] - before), 0)
    high = np.minimum(np.ceil(np.add(box_xywh[:2], box_xywh[2:]) + after), size)
    extent = np.maximum(np.round(((high - low) / size).max() * size), 1)
    corner = np.clip(low - np.floor(rng.random(2) * (extent - (high - low))), 0, size - extent)
    return corner.astype(int), extent.astype(int)


def _zoomed(frame: Frame, corner: Ints, extent: Ints) -> Frame:
    size = frame.record["width"], frame.record["height"]
    zoom, window = size / extent, np.s_[corner[1] : corner[1] + extent[1], corner[0] : corner[0] + extent[0]]

    def moved(box_xywh: list[float]) -> list[float]:
        return np.round(np.concatenate([(box_xywh[:2] - corner) * zoom, box_xywh[2:] * zoom]), 2).tolist()

    animals = []
    for one in frame.annotations:
        left, top, right, bottom = box_in_frame(moved(one["bbox"]), frame.record)
        if right <= left or bottom <= top:
            continue
        changes: Row = {"bbox": [left, top, right - left, bottom - top], "area": (right - left) * (bottom - top)}
        if "segmentation" in one:
            inside = np.ascontiguousarray(rle.decode(one["segmentation"])[window])
            if not inside.any():
                continue
            mask = rle.encode(np.asfortranarray(cv2.resize(inside, size, interpolation=cv2.INTER_NEAREST_EXACT)))
            changes = {"bbox": rle.toBbox(mask).tolist(), "area": int(rle.area(mask))}
            changes["segmentation"] = mask | {"counts": mask["counts"].decode()}
            if "visible_fraction" in one:
                changes["visible_fraction"] = round(one["visible_fraction"] * int(inside.sum()) / one["area"], 4)
        if "body_bbox" in one:
            changes["body_bbox"] = moved(one["body_bbox"])
        points = (np.reshape(one["keypoints"], (-1, 3)) - [*corner, 0]) * [*zoom, 1]
        points = points_in_frame(points, frame.record).round(3)
        changes["keypoints"] = [value for x, y, flag in points.tolist() for value in (x, y, int(flag))]
        kept = {key: value for key, value in one.items() if key != "joints"}  # their pixels are the frame's
        animals.append(kept | changes | {"num_keypoints": int((points[:, 2] > 0).sum())})

    record: Row = frame.record | {"crop": [*corner.tolist(), *extent.tolist()]}
    if "camera" in record:
        crop_from_frame = np.diag([*zoom, 1]) @ [[1, 0, -corner[0]], [0, 1, -corner[1]], [0, 0, 1]]
        record["camera"] = record["camera"] | {"K": (crop_from_frame @ record["camera"]["K"]).tolist()}
    image = cv2.resize(frame.pixels()[window], size, interpolation=cv2.INTER_CUBIC)
    return replace(frame, record=record, annotations=animals, image=image.astype(np.uint8))
