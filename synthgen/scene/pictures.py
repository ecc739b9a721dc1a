"""Reading the panoramas, textures and backdrops that scenes use, and Blender's own output."""

import os
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from synthgen.core.arrays import Floats
from synthgen.core.colour import linear_from_srgb
from synthgen.core.errors import UserError

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"  # OpenCV looks at this when it first meets an EXR

MAX_PANORAMA_WIDTH_PX = 2048


def read_exr(path: Path) -> np.ndarray | None:
    """RGB or RGBA floats."""
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        return None
    return cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA if pixels.shape[2] == 4 else cv2.COLOR_BGR2RGB)


def encode_exr(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".exr", np.asarray(pixels if pixels.ndim == 2 else pixels[..., ::-1], np.float32))[1].tobytes()


def read_rgb(path: Path) -> np.ndarray:
    """At the file's own depth, upright, with three channels."""
    data = np.fromfile(path, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR) if len(data) else None
    if pixels is None:
        raise UserError(f"{path}: this cannot be read as an image. Is it whole?")
    return pixels[..., ::-1]


def _shrunk(pixels: np.ndarray, factor: float) -> Floats:
    pixels = pixels.astype(np.float32)
    size = max(round(pixels.shape[1] * factor), 1), max(round(pixels.shape[0] * factor), 1)
    return pixels if factor >= 1 else np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.float32)


def read_picture(path: Path, shorter_side_px: int) -> Floats:
    """Linear RGB, shrunk to about the size needed."""
    pixels = read_rgb(path)
    white = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    return linear_from_srgb(_shrunk(pixels, shorter_side_px / min(pixels.shape[:2])) / white)


@lru_cache(maxsize=6)
def read_panorama(path: Path) -> Floats:
    pixels = np.nan_to_num(read_rgb(path), posinf=6e4).clip(0)
    if abs(pixels.shape[1] / pixels.shape[0] - 2) > 0.1:
        raise UserError(f"{path}: an HDRI is twice as wide as high, found {pixels.shape[1]} x {pixels.shape[0]}.")
    return _shrunk(pixels, MAX_PANORAMA_WIDTH_PX / pixels.shape[1])


def over_backdrop(rgba: Floats, backdrop: Path, seed: int) -> Floats:
    """Premultiplied animals and shadows over a random part of a photo."""
    rng = np.random.default_rng(seed)
    height, width = rgba.shape[:2]
    photo = read_picture(backdrop, max(height, width))[:, :: rng.choice([-1, 1])]
    zoom = min(photo.shape[0] / height, photo.shape[1] / width) * rng.uniform(0.7, 1)
    rows, columns = max(int(zoom * height), 1), max(int(zoom * width), 1)
    top, left = rng.integers(photo.shape[0] - rows + 1), rng.integers(photo.shape[1] - columns + 1)
    part = cv2.resize(photo[top : top + rows, left : left + columns], (width, height), interpolation=cv2.INTER_LINEAR)
    return rgba[..., :3] + (1 - rgba[..., 3:]) * part.astype(np.float32)
