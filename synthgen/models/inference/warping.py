"""Cutting a square or a tile out of an image. Transforms are 3 x 3, and pixel (0, 0) covers [0, 1) x [0, 1)."""

import cv2
import numpy as np

from synthgen.core.arrays import Floats, Pixels

# What lies beyond the image: near the mean colour of photos.
FILL = (124, 116, 104)
# A crop's side over the longer side of the box in it.
CROP_MARGIN = 1.15
# A picture has no colour if its channels differ by less than this on average.
COLOURLESS_LEVELS = 3


def view_from_image(
    centre_px: Floats, zoom: float | Floats, side_px: int, angle_rad: float = 0.0, mirrored: bool = False
) -> Floats:
    """Puts `centre_px` in the middle of a square. `zoom` may differ between x and y."""
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    linear = np.diag(np.multiply(zoom, (-1 if mirrored else 1, 1))) @ [[cos, -sin], [sin, cos]]
    return np.vstack([np.column_stack([linear, side_px / 2 - linear @ centre_px]), (0, 0, 1)])


def crop_from_image(box: Floats, side_px: int) -> Floats:
    """The crop that the pose and viewpoint models expect round a corner box."""
    return view_from_image((box[:2] + box[2:]) / 2, side_px / (CROP_MARGIN * max(*(box[2:] - box[:2]), 1)), side_px)


def moved(points_px: Floats, transform: Floats) -> Floats:
    return points_px @ transform[:2, :2].T + transform[:2, 2]


def corners_of(box: Floats) -> Floats:
    return np.asarray(box, dtype=float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def warped(
    image: Pixels, transform: Floats, side_px: int, within: Floats | None = None, fill: tuple[int, ...] = FILL
) -> Pixels:
    """`within` is a corner box outside which the image counts as ended."""
    limits = np.array([0, 0, image.shape[1], image.shape[0]]) if within is None else within
    seen = moved(corners_of(np.array([0, 0, side_px, side_px])), np.linalg.inv(transform))
    left, top = np.maximum(seen.min(axis=0) - 2, limits[:2]).clip(0).astype(int)
    right, bottom = np.ceil(np.minimum(seen.max(axis=0) + 2, limits[2:])).clip(0).astype(int)
    part = image[top:bottom, left:right]
    if not part.size:
        return np.full((side_px, side_px, *image.shape[2:]), fill, np.uint8)
    size = np.array(part.shape[1::-1])
    # Warping alone would alias stripes, so the shrinking is done first.
    shrunk = np.maximum(np.round(size * np.minimum(np.linalg.norm(transform[:2, :2], axis=0), 1)), 1).astype(int)
    (step_x, step_y), part = size / shrunk, resized(part, *shrunk)
    image_from_part = np.array([[step_x, 0, left + step_x / 2], [0, step_y, top + step_y / 2], [0, 0, 1]])
    matrix = (transform @ image_from_part)[:2] - [[0, 0, 0.5]] * 2  # OpenCV's pixel centres are whole numbers
    return np.asarray(cv2.warpAffine(part, matrix, (side_px, side_px), flags=cv2.INTER_CUBIC, borderValue=fill))


def resized(image: Pixels, width: int, height: int) -> Pixels:
    method = cv2.INTER_AREA if width * height < image.shape[0] * image.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))


def greyed(image: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))


def is_colourless(image: Pixels) -> bool:
    return bool(np.ptp(image[::16, ::16], axis=2).mean() < COLOURLESS_LEVELS)
