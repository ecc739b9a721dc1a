"""Drawing labels or predictions on an image."""

import colorsys
from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Pixels
from synthgen.core.skeleton import Skeleton

Colour = tuple[int, int, int]

LEFT, RIGHT, MIDDLE = (0, 200, 255), (255, 130, 0), (255, 255, 255)
MIN_CAPTION_PX = 40  # on smaller animals a caption would hide the herd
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
        cv2.rectangle(canvas, (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1), colour, stroke)
        points = np.reshape(annotation.get("keypoints", []), (-1, 3))
        if len(points):
            radius = float(np.clip(max(width, height) / 70, stroke, 3.5 * stroke))
            _draw_pose(canvas, points, skeleton, radius, stroke, is_truth="score" not in annotation)
        if max(width, height) >= MIN_CAPTION_PX * stroke or "caption" in annotation:
            _write(canvas, _caption(annotation), x, y, colour, stroke)
    return canvas


def _colour(number: int) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.75, 255)  # golden steps keep neighbours apart
    return int(red), int(green), int(blue)


def _tint(canvas: Pixels, segmentation: dict[str, Any], colour: Colour) -> None:
    if isinstance(segmentation["counts"], list):
        segmentation = rle.frPyObjects(segmentation, *segmentation["size"])
    x, y, width, height = rle.toBbox(segmentation).astype(int)
    window = np.s_[y : y + height, x : x + width]
    inside = rle.decode(segmentation)[window] > 0
    canvas[window][inside] = canvas[window][inside] * 0.7 + np.multiply(colour, 0.3)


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
    forms = {"track_id": "#{}", "score": "{:.2f}", "viewpoint": "{}"}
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
