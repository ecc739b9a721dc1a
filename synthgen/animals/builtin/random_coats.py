"""Coats that no species wears, from the colours and marks that mammals have."""

import colorsys
from typing import Any

import numpy as np
from numpy.random import Generator

from synthgen.core.draws import pick

Paint = dict[str, Any]

# Each with its weight. Spacings are few, since every new one costs a search of the texels.
PATTERNS: list[tuple[float, Paint | None]] = [
    (8, None),
    (3, {"where": "grizzle", "spacing": 0.01, "reach": (0.25, 0.45), "opacity": (0.3, 0.7)}),
    (2, {"where": "patches", "reach": (-0.9, 0.4), "soft": 0.06, "ragged": 0.1}),
    (2, {"where": "patches", "reach": (-0.6, 0.3), "soft": 1.2, "ragged": 0.2, "opacity": (0.3, 0.8)}),
    (1.5, {"where": "spots", "spacing": 0.07, "reach": (0.14, 0.33), "soft": 0.08}),
    (1.5, {"where": "bars", "spacing": 0.1, "reach": (0.08, 0.27), "soft": 0.08, "ragged": 0.03}),
    (1, {"where": "wrinkles", "reach": 0.07, "soft": 0.1, "opacity": (0.2, 0.5)}),
    (0.6, {"where": "rosettes", "spacing": 0.11, "reach": (0.07, 0.12), "soft": 0.03, "ragged": 0.015}),
    (0.6, {"where": "network", "spacing": 0.11, "reach": (0.05, 0.14), "soft": 0.03, "ragged": 0.03}),
    (0.5, {"where": "streaks", "reach": (0.1, 0.25), "soft": 0.12, "ragged": 0.03, "parts": ("body", "neck")}),
]
# Each with its chance, and its lightness from black (0) to white (1).
MARKS: list[tuple[float, tuple[float, float], Paint]] = [
    (0.5, (0.6, 0.9), {"where": "belly", "reach": (0.1, 0.35), "soft": 0.3, "opacity": (0.4, 1)}),
    (0.35, (0.08, 0.3), {"where": "saddle", "reach": (0.15, 0.5), "soft": 0.5, "ragged": 0.05, "opacity": (0.3, 0.9)}),
    (0.35, (0.08, 0.85), {"where": "legs", "reach": (0.1, 0.5), "soft": 0.2, "ragged": 0.015}),
    (0.2, (0.08, 0.85), {"where": "head", "soft": 0.6, "opacity": (0.5, 1)}),
    (0.2, (0.7, 0.9), {"where": "throat", "reach": (0.15, 0.35), "soft": 0.2}),
    (0.15, (0.7, 0.9), {"where": "rump", "reach": (0.1, 0.2), "soft": 0.05}),
    (0.07, (0.08, 0.2), {"where": "flank_band", "reach": (0.05, 0.12), "soft": 0.06}),
    (0.15, (0.08, 0.9), {"where": "eye_band", "reach": (0.03, 0.08), "soft": 0.03}),
    (0.4, (0.08, 0.8), {"where": "muzzle", "reach": (0.12, 0.3), "soft": 0.12}),
    (0.5, (0.08, 0.4), {"where": "mane"}),
    (0.5, (0.08, 0.8), {"where": "tail", "reach": (0.1, 0.6), "soft": 0.15}),
]


def _colours(rng: Generator, lightness: float) -> tuple[str, str]:
    """Hair has two pigments, so its hues run only from red-brown to straw. Individuals lie between the two given."""
    hue, saturation = rng.uniform(0.065, 0.115), 0.55 * rng.random() ** 1.3 * min(1, 3.5 * lightness)
    darker, lighter = (colorsys.hls_to_rgb(hue, min(lightness * factor, 0.92), saturation) for factor in (0.8, 1.2))
    return _hex(darker), _hex(lighter)


def _hex(colour: tuple[float, float, float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex()


def random_coat(rng: Generator) -> list[Paint]:
    """The layers of one coat."""
    lightness = rng.triangular(0.06, 0.3, 0.85)
    layers: list[Paint] = [{"where": "all", "colour": _colours(rng, lightness)}]
    weights, patterns = zip(*PATTERNS, strict=True)
    if pattern := pick(rng, patterns, weights):
        contrast = rng.uniform(0.2, 0.55) * (1 if lightness < 0.33 and pattern["where"] != "wrinkles" else -1)
        layers.append(pattern | {"colour": _colours(rng, float(np.clip(lightness + contrast, 0.07, 0.9)))})
    for chance, shades, mark in MARKS:
        if rng.random() < chance:
            layers.append(mark | {"colour": _colours(rng, rng.uniform(*shades)), "chance": 0.8})
    return layers
