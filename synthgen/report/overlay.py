"""Drawing labels or predictions on an image."""

import colorsys
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as rle

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.detections import Detections
from synthgen.core.records import Annotation
from synthgen.core.skeleton import Skeleton

Colour = tuple[int, int, int]

LEFT, RIGHT, MIDDLE = (0, 200, 255), (255, 130, 0), (255, 255, 255)
# A smaller animal, in strokes, would be hidden by a full caption or a skeleton. It gets a loose thin box and a number.
SMALL_ANIMAL_PX = 50
MIN_DRAWN_CONFIDENCE = 0.2
TINT = 0.2
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.36
SHIFT = 4  # OpenCV draws in sixteenths of a pixel


def draw_labels(
    image_rgb: Pixels,
    animals: Detections,
    skeleton: Skeleton | None = None,
    captions: Sequence[str] | None = None,
    colours: Sequence[Colour] | None = None,
    is_truth: bool = False,
) -> Pixels:
    """A copy of the image with the animals on it. Left points are blue, right ones orange, and hidden ones hollow."""
    canvas = np.array(image_rgb, order="C")
    stroke = max(1, round(max(canvas.shape[:2]) / 900))
    is_small = animals.lengths_px < SMALL_ANIMAL_PX * stroke
    box_stroke = stroke if colours is None else stroke + 1  # a chosen colour means something
    if colours is None:
        colours = [_colour(track_id or index) for index, track_id in enumerate(animals.track_ids.tolist())]
    if captions is None:
        captions = _captions(animals, is_small.tolist(), is_truth)
    for mask, colour in zip(animals.masks, colours, strict=True):
        if mask:
            _tint(canvas, mask, colour)
    for index, (corners, colour, caption) in enumerate(zip(animals.corners_px, colours, captions, strict=True)):
        thickness = (box_stroke + 1) // 2 if is_small[index] else box_stroke
        gap_px = thickness + 1 if is_small[index] else 0
        left, top, right, bottom = (corners.round().astype(int) + np.repeat([-gap_px, gap_px - 1], 2)).tolist()
        cv2.rectangle(canvas, (left, top), (right, bottom), colour, thickness)
        if not is_small[index]:
            radius = float(np.clip(animals.lengths_px[index] / 70, stroke, 3.5 * stroke))
            _draw_pose(canvas, animals.keypoints[index], skeleton, radius, stroke, is_truth)
        if caption:
            _write(
                canvas, caption, left, top, colour, (stroke + 1) // 2 if is_small[index] else stroke, is_small[index]
            )
    return canvas


def draw_view(
    image_rgb: Pixels,
    animals: Detections,
    skeleton: Skeleton | None,
    side_px: int,
    window_xywh: tuple[int, int, int, int] | None = None,
    captions: Sequence[str] | None = None,
    colours: Sequence[Colour] | None = None,
    is_truth: bool = False,
) -> Pixels:
    """A window of the image, scaled to a longer side of `side_px` and then drawn on, so that lines stay sharp."""
    x, y, width, height = window_xywh or (0, 0, *image_rgb.shape[1::-1])
    window, zoom = np.s_[y : y + height, x : x + width], side_px / max(width, height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    canvas = cv2.resize(image_rgb[window], size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    moved = animals.with_columns(
        boxes_xywh=(animals.boxes_xywh - [x, y, 0, 0]) * zoom,
        keypoints=(animals.keypoints - [x, y, 0]) * [zoom, zoom, 1],
        masks=None,
    )
    return draw_labels(canvas.astype(np.uint8), moved, skeleton, captions, colours, is_truth)


def drawable(annotations: Sequence[Annotation]) -> Detections:
    """What is drawn of a rendered frame's animals."""
    return Detections.of(
        [animal["bbox"] for animal in annotations],
        keypoints=[animal["keypoints"] for animal in annotations],
        track_ids=[animal["track_id"] for animal in annotations],
        viewpoints=[animal["viewpoint"] for animal in annotations],
    )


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
    x, y, width, height = rle.toBbox(segmentation).astype(int)
    window = np.s_[y : y + height, x : x + width]
    inside = rle.decode(segmentation)[window] > 0
    canvas[window][inside] = canvas[window][inside] * (1 - TINT) + np.multiply(colour, TINT)


def _side_colour(*names: str) -> Colour:
    words = " ".join(names).lower()
    return MIDDLE if ("left" in words) == ("right" in words) else LEFT if "left" in words else RIGHT


def _draw_pose(
    canvas: Pixels, points: Floats, skeleton: Skeleton | None, radius: float, stroke: int, is_truth: bool
) -> None:
    if skeleton is None or len(skeleton.names) != len(points):
        skeleton = Skeleton(("",) * len(points), ())
    shown = points[:, 2] >= MIN_DRAWN_CONFIDENCE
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


def _captions(animals: Detections, is_small: list[bool], is_truth: bool) -> list[str]:
    captions = []
    for index, track_id in enumerate(animals.track_ids.tolist()):
        number = str(track_id) if track_id else "" if is_truth else f"{animals.scores[index]:.2f}"
        words = (
            [number, animals.viewpoints[index]]
            if is_truth
            else [animals.species[index], number, animals.viewpoints[index], animals.behaviours[index]]
        )
        if is_small[index]:
            words = [number.removeprefix("0")] if not is_truth else []
        captions.append(" ".join(filter(None, words)))
    return captions


def _write(canvas: Pixels, text: str, x: int, y: int, colour: Colour, stroke: int, is_bare: bool) -> None:
    """Bare text has an outline in place of a label, which would hide the animal's neighbours."""
    scale = FONT_SCALE * stroke
    (width, height), drop = cv2.getTextSize(text, FONT, scale, stroke)
    left, bottom = max(0, min(x, canvas.shape[1] - width)), max(y, height + drop)
    origin = left, bottom - drop + stroke
    if is_bare:
        for step in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            cv2.putText(canvas, text, np.add(origin, step).tolist(), FONT, scale, (0, 0, 0), stroke, cv2.LINE_AA)
    else:
        cv2.rectangle(canvas, (left, bottom - height - drop), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(canvas, text, origin, FONT, scale, colour if is_bare else (0, 0, 0), stroke, cv2.LINE_AA)
