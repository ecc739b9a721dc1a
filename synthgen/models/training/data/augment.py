"""What cameras, weather and undergrowth do to a picture. None of it moves a label."""

import cv2
import numpy as np
from numpy.random import Generator

from synthgen.core.arrays import Pixels
from synthgen.models.inference.warping import greyed, resized

LUMA = np.array([0.299, 0.587, 0.114])


def degraded(image: Pixels, rng: Generator) -> Pixels:
    for probability, change in ((0.9, recoloured), (0.08, lambda image, _: greyed(image)), (0.7, refocused)):
        if rng.random() < probability:
            image = change(image, rng)
    if rng.random() < 0.06:  # underexposed, as beyond the reach of a flash
        image = cv2.convertScaleAbs(image, alpha=rng.uniform(0.25, 0.6), beta=rng.uniform(0, 20)).astype(np.uint8)
    if rng.random() < 0.3:
        grain = rng.standard_normal((*image.shape[:2], rng.choice([1, 3])), dtype=np.float32)
        image = (image + rng.uniform(1, 8) * grain).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))])[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return image


def recoloured(image: Pixels, rng: Generator) -> Pixels:
    """Saturation and hue, then exposure, white balance, contrast and gamma."""
    grey = np.tile(LUMA, (3, 1))
    hue = cv2.Rodrigues(np.full(3, rng.normal(0, 0.1)))[0]
    mixed = cv2.transform(image, grey + np.exp(rng.normal(0, 0.3)) * hue @ (np.eye(3) - grey))
    levels = np.linspace(0, 1, 256)[:, None] * np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.04, 3))
    pivot = image[::8, ::8].mean() / 255
    levels = (pivot + (levels - pivot) * np.exp(rng.normal(0.05, 0.22))).clip(0, 1) ** np.exp(rng.normal(0, 0.2))
    return np.asarray(cv2.LUT(mixed, (255 * levels).round().astype(np.uint8)[None]))


def refocused(image: Pixels, rng: Generator) -> Pixels:
    """Blurred, shaken, enlarged from few pixels, or sharpened. Blur hides the grain that makes a render look carved."""
    height, width = image.shape[:2]
    kind = rng.choice(["blur", "shake", "enlarge", "sharpen"], p=[0.45, 0.08, 0.2, 0.27])
    if kind == "enlarge":
        share = rng.uniform(0.35, 0.8)
        return resized(resized(image, round(share * width), round(share * height)), width, height)
    if kind == "shake":
        streak = np.zeros((5, 5), np.float32)
        x, y = rng.integers(5, size=2).tolist()
        cv2.line(streak, (x, y), (4 - x, 4 - y), (1,))
        return np.asarray(cv2.filter2D(image, -1, streak / streak.sum()))
    if kind == "blur":
        return np.asarray(cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.8)))
    smooth, amount = cv2.medianBlur(image, 3), rng.uniform(0.4, 1.3)
    return np.asarray(
        cv2.addWeighted(smooth, 1 + amount, cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 6)), -amount, 0)
    )


def occluded(image: Pixels, rng: Generator, largest_px: float) -> Pixels:
    """Blobs and poles, filled from elsewhere in the picture."""
    height, width = image.shape[:2]
    cover = np.zeros((height, width), np.uint8)
    for _ in range(rng.integers(1, 4)):
        x, y = int(rng.integers(width)), int(rng.integers(height))
        if rng.random() < 0.5:
            radii = (rng.uniform(0.15, 0.5, 2) * largest_px).astype(int).tolist()
            cv2.ellipse(cover, (x, y), radii, rng.uniform(0, 180), 0, 360, (1,), -1)
        else:
            reach_x, reach_y = (rng.normal(size=2) * width / 2).astype(int).tolist()
            thickness = max(1, int(rng.uniform(0.03, 0.15) * largest_px))
            cv2.line(cover, (x - reach_x, y - reach_y), (x + reach_x, y + reach_y), (1,), thickness)
    # A small patch, enlarged: a copy at its own size could show an animal that has no label.
    side = max(2, min(width, height) // 20)
    left, top = rng.integers(width - side), rng.integers(height - side)
    return np.where(cover[..., None], resized(image[top : top + side, left : left + side], width, height), image)
