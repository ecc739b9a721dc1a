"""Reading the panoramas, textures and backdrops that scenes use, and Blender's own output."""

import io
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import OpenEXR

from synthgen.core.arrays import Floats
from synthgen.core.colour import linear_from_srgb
from synthgen.core.errors import UserError

MAX_PANORAMA_WIDTH_PX = 2048
EXR_MAGIC, RADIANCE_MAGIC = b"v/1\x01", b"#?"


def decode_exr_layers(data: bytes) -> dict[str, Floats]:
    """Channels by their names. R, G, B and A come as one array, under their layer's name."""
    channels = OpenEXR.File(io.BytesIO(data)).channels()
    return {name: channel.pixels.astype(np.float32, copy=False) for name, channel in channels.items()}


def decode_exr(data: bytes) -> Floats:
    """RGB or RGBA, or one channel alone as (H, W)."""
    layers = decode_exr_layers(data)
    return layers[min(layers, key=lambda name: name not in ("RGB", "RGBA"))]


def encode_exr(pixels: np.ndarray) -> bytes:
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    encoded = io.BytesIO()
    OpenEXR.File(header, {"Y" if pixels.ndim == 2 else "RGB": np.ascontiguousarray(pixels, np.float32)}).write(encoded)
    return encoded.getvalue()


def read_rgb(path: Path) -> np.ndarray:
    """At the file's own depth, upright, with three channels."""
    data, pixels = path.read_bytes(), None
    with suppress(RuntimeError, ValueError, cv2.error):
        # OpenCV passes these two through a temporary file, whose path on Windows must be ASCII.
        if data.startswith(EXR_MAGIC):
            layers = np.atleast_3d(decode_exr(data))
            return layers[..., :3] if layers.shape[2] > 1 else layers.repeat(3, axis=2)
        if data.startswith(RADIANCE_MAGIC):
            return imagecodecs.rgbe_decode(data)
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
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
