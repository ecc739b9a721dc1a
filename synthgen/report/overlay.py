"""Drawing labels or predictions on an image."""

import colorsys
from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Ints, Pixels
from synthgen.core.skeleton import Skeleton

Colour = tuple[int, int, int]

LEFT, RIGHT, MIDDLE = (0, 200, 255), (255, 130, 0), (255, 255, 255)
MIN_CAPTION_PX = 70  # on smaller animals a caption would hide the herd
TINT = 0.2
SHIFT = 4  # OpenCV draws in sixteenths of a pixel


def draw_labels(
    image_rgb: Pixels, annotations: Sequence[Mapping[str, Any]], skeleton: Skeleton | None = None
) -> Pixels:
    """A copy of the image with COCO-style annotations on it.

    Only `bbox` is needed. An RLE `segmentation`, `keypoints`, `score`, `track_id` and `viewpoint` are drawn where
    present; `caption` and `colour` replace the defaults. Left points are blue, right ones orange, hidden ones hollow.
    """
    canvas = np.array(image_rgb, order="C")
    stroke = max(1, round(max(canvas.shape[:2]) / 900))
    colours = [one.get("colour") or _colour(one.get("track_id", index)) for index, one in enumerate(annotations)]
    for annotation, colour in zip(annotations, colours, strict=True):
        if isinstance(annotation.get("segmentation"), dict):
            _tint(canvas, annotation["segmentation"], colour)
    for annotation, colour in zip(annotations, colours, strict=True):
        x, y, width, height = annotation["bbox"]
        corners = (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1)
        cv2.rectangle(canvas, *corners, colour, stroke + ("colour" in annotation))  # a chosen colour means something
        points = np.reshape(annotation.get("keypoints", []), (-1, 3))
        if len(points):
            radius = float(np.clip(max(width, height) / 70, stroke, 3.5 * stroke))
            _draw_pose(canvas, points, skeleton, radius, stroke, is_truth="score" not in annotation)
        if max(width, height) >= MIN_CAPTION_PX * stroke or "caption" in annotation:
            _write(canvas, _caption(annotation), x, y, colour, stroke)
    return canvas


def draw_view(
    image_rgb: Pixels,
    annotations: Sequence[Mapping[str, Any]],
    skeleton: Skeleton | None,
    side_px: int,
    window_xywh: tuple[int, int, int, int] | None = None,
    track_ids: Ints | None = None,
) -> Pixels:
    """A window of the image, scaled to a longer side of `side_px` and then drawn on, so that lines stay sharp.

    Masks come from `track_ids`, the frame's mask image, since decoding a herd's RLEs one by one is slow.
    """
    x, y, width, height = window_xywh or (0, 0, *image_rgb.shape[1::-1])
    window, zoom = np.s_[y : y + height, x : x + width], side_px / max(width, height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    canvas = cv2.resize(image_rgb[window], size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    if track_ids is not None:
        ids = cv2.resize(track_ids[window], size, interpolation=cv2.INTER_NEAREST_EXACT).astype(int)
        inside = np.isin(ids, [one["track_id"] for one in annotations])
        palette = np.array([_colour(track) for track in range(int(ids.max()) + 1)])
        canvas[inside] = canvas[inside] * (1 - TINT) + palette[ids[inside]] * TINT
    moved = [
        {
            **one,
            "segmentation": None,
            "bbox": np.subtract(one["bbox"], [x, y, 0, 0]) * zoom,
            "keypoints": (np.reshape(one.get("keypoints", []), (-1, 3)) - [x, y, 0]) * [zoom, zoom, 1],
        }
        for one in annotations
    ]
    return draw_labels(canvas.astype(np.uint8), moved, skeleton)


def square_around(box_xywh: Sequence[float], image_size_px: tuple[int, int]) -> tuple[int, int, int, int]:
    """A window for a close-up, as square as the image allows."""
    box = np.array(box_xywh)
    size = np.minimum(max(8, round(box[2:].max() * 1.2)), image_size_px)
    corner = np.clip(np.round(box[:2] + box[2:] / 2 - size / 2), 0, image_size_px - size)
    return int(corner[0]), int(corner[1]), int(size[0]), int(size[1])


def _colour(number: int) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.75, 255)  # golden steps keep neighbours apart
    return int(red), int(green), int(blue)


def _tint(canvas: Pixels, segmentation: dict[str, Any], colour: Colour) -> None:
    if isinstance(segmentation["counts"], list):
        segmentation = rle.frPyObjects(segmentation, *segmentation["size"])
    x, y, width, height = rle.toBbox(segmentation).astype(int)
    window = np.s_[y : y + height, x : x + width]
    inside = rle.decode(segmentation)[window] > 0
    canvas[window][inside] = canvas[window][inside] * (1 - TINT) + np.multiply(colour, TINT)


def _side_colour(*names: str) -> Colour:
    words = " ".join(names).lower()
    return MIDDLE if ("left" in words) == ("right" in words) else LEFT if "left" in words else RIGHT


def _draw_pose(
    canvas: Pixels, points: np.ndarray, skeleton: Skeleton | None, radius: float, stroke: int, is_truth: bool
) -> None:
    if skeleton is None or len(skeleton.names) != len(points):
        skeleton = Skeleton(("",) * len(points), ())
    shown = points[:, 2] > 0
    # OpenCV puts pixel centres at integers.
    places = [(int(x), int(y)) for x, y in np.round((np.nan_to_num(points[:, :2]) - 0.5) * 2**SHIFT)]
    for a, b in skeleton.edge_indices:
        if shown[a] and shown[b]:
            colour = _side_colour(skeleton.names[a], skeleton.names[b])
            cv2.line(canvas, places[a], places[b], colour, stroke, cv2.LINE_AA, SHIFT)
    for index in np.flatnonzero(shown):
        thickness = 1 if is_truth and points[index, 2] == 1 else cv2.FILLED
        colour = _side_colour(skeleton.names[index])
        cv2.circle(canvas, places[index], round(radius * 2**SHIFT), colour, thickness, cv2.LINE_AA, SHIFT)


def _caption(annotation: Mapping[str, Any]) -> str:
    forms = {"track_id": "id {}", "score": "{:.2f}", "viewpoint": "{}"}
    default = " ".join(form.format(annotation[key]) for key, form in forms.items() if annotation.get(key) is not None)
    return annotation.get("caption", default)


def _write(canvas: Pixels, text: str, x: float, y: float, colour: Colour, stroke: int) -> None:
    if not text:
        return
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, 0.36 * stroke
    (width, height), drop = cv2.getTextSize(text, font, scale, stroke)
    left, bottom = max(0, min(round(x), canvas.shape[1] - width)), max(round(y), height + drop)
    cv2.rectangle(canvas, (left, bottom - height - drop), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(canvas, text, (left, bottom - drop + stroke), font, scale, (0, 0, 0), stroke, cv2.LINE_AA)
