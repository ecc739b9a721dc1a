"""What a draft gets in place of more samples. It has one ray through each pixel's centre."""

import cv2
import numpy as np

from synthgen.core.arrays import Floats
from synthgen.scene.imaging.passes import Passes

BLACKEST_ALBEDO = 0.02  # sheen, haze and the sky are light without any albedo
MAX_DEPTH_STEP = 0.03  # between neighbours on one surface, as a share of their depth
EDGE_BLUR_PX = 0.42


def denoised(passes: Passes) -> Floats:
    """Blurs the light that falls on each surface, and neither its texture nor its outline.

    A single ray finds the sky or misses it, but Cycles' blue noise makes neighbours differ, so a few give the mean.
    """
    assert passes.albedo is not None
    albedo = [channel + BLACKEST_ALBEDO for channel in cv2.split(passes.albedo)[:3]]
    layers: list[np.ndarray] = [*cv2.split(passes.colour), *(channel.copy() for channel in albedo)]
    across = _shares(passes.depth_m, passes.ids)
    down = _shares(passes.depth_m.T, passes.ids.T)
    for layer in layers:
        _diffuse(layer, across)
        _diffuse(layer.T, down)
    colour, alpha, mean_albedo = layers[:3], layers[3:-3], layers[-3:]
    lit = [mean * own / around for mean, own, around in zip(colour, albedo, mean_albedo, strict=True)]
    return np.asarray(cv2.merge([*lit, *alpha]), np.float32)


def antialiased(colour: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(colour, (3, 3), EDGE_BLUR_PX), np.float32)


def _shares(depth_m: Floats, ids: np.ndarray) -> Floats:
    """How much each pixel exchanges with the next in its row: a quarter on one surface, and nothing across an edge."""
    near = np.abs(np.diff(depth_m)) < MAX_DEPTH_STEP * depth_m[:, 1:]
    return np.where(near & (ids[:, 1:] == ids[:, :-1]), np.float32(0.25), np.float32(0))


def _diffuse(layer: Floats, shares: Floats) -> None:
    flow = np.diff(layer)
    flow *= shares
    layer[:, :-1] += flow
    layer[:, 1:] -= flow
