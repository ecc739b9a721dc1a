"""Painting one individual's coat. Every random choice is made at the vertices, so all sizes show the same coat."""

import cv2
import numpy as np

from synthgen.animals.builtin import regions
from synthgen.animals.builtin.cells import LAYOUTS
from synthgen.animals.builtin.coat_description import Coat, Layer
from synthgen.animals.builtin.description import Species
from synthgen.animals.builtin.noise import lattice_noise, smooth_noise
from synthgen.animals.builtin.patterns import PATTERNS
from synthgen.animals.builtin.shape import ramp
from synthgen.animals.builtin.stripes import stripe_wave
from synthgen.animals.builtin.texels import Texels, texels_of
from synthgen.core.arrays import Floats, Ints, Pixels

DIRT = ("#8a6a48", "#a89678")
SMALLEST_PX = 128  # below this the atlas's charts share texels, so smaller coats are scaled down


def _between(colours: tuple[str, str], rng: np.random.Generator) -> Floats:
    first, second = (np.sqrt(regions.linear(colour)) for colour in colours)
    return (first + rng.random() * (second - first)) ** 2


def _choose_coat(species: Species, body: int, rng: np.random.Generator) -> Coat:
    worn = species.bodies[body].coats
    shares = np.array([coat.share for coat in species.coats])
    if worn:
        shares = np.array([(coat.share or 1) if coat.name in worn else 0 for coat in species.coats])
    return species.coats[rng.choice(len(shares), p=shares / shares.sum())]


def _cover(
    texels: Texels, layer: Layer, reach: float, roughness: Floats, rng: np.random.Generator
) -> tuple[Ints | slice, Floats]:
    """The texels that a layer may touch, and how much of each it covers."""
    patchy = layer.where == "patches"
    limit = 1 if patchy else max(layer.reach) + layer.soft + 4 * layer.ragged + 0.02
    where, distances = regions.region_within(texels, layer.where, limit)
    points = texels.surface.points
    if patchy:
        noise = smooth_noise(points, (0.75, 0.25), rng)
        distances = distances + texels.spread(0.9 * noise[0] + 0.4 * noise[1])[where]
    elif layer.where == "socks":
        # Each leg has a sock of its own height, or none.
        drops = np.where(rng.random(4) < 0.6, rng.uniform(0, 0.5, 4) * reach, 1)
        distances = distances + texels.spread(drops[2 * (points[:, 0] > 0) + (points[:, 1] > 0)])[where]
    if layer.ragged:
        distances = distances + layer.ragged * roughness[where]
    return where, np.clip((reach - distances) / layer.soft + 0.5, 0, 1)


def _pattern_cover(
    texels: Texels, layer: Layer, reach: float, roughness: Floats, layout: int, rng: np.random.Generator
) -> Floats:
    pattern = PATTERNS[layer.where]
    spacing = layer.spacing or pattern.usual_spacing
    distances, blur = pattern.marks(texels, spacing, layout, rng)
    if layer.ragged:
        distances = distances + layer.ragged * (0.5 * roughness + lattice_noise(texels.points * (5 / spacing)))
    # A mark that is thinner than a texel pales, and keeps its share of the coat.
    edge = layer.soft + blur
    return np.clip((reach - distances) / edge + 0.5, 0, 1) * np.clip(3 * reach / edge, 0, 1)


def _blend(colours: Floats, where: Ints | slice, alpha: Floats, colour: Floats) -> None:
    for channel, value in zip(colours, colour, strict=True):
        change = value - channel[where]
        change *= alpha
        channel[where] += change


def paint_coat(species: Species, body: int, seed: int, size_px: int) -> Pixels:
    """The (size, size, 4) sRGB texture of the individual that `seed` stands for."""
    texels = texels_of(species.outline, max(size_px, SMALLEST_PX))
    rng = np.random.default_rng([seed, body])
    surface, fur, grain = texels.surface, species.fur, regions.grain(texels)
    noise = smooth_noise(surface.points, (0.6, 0.3, 0.24, 0.24, 0.5, 0.11), rng)
    roughness = texels.spread(0.8 * noise[5]) + 0.5 * grain
    if species.stripes:
        wave, thinning, blur = stripe_wave(texels, species.stripes, noise[:4], rng)

    colours = np.full((3, len(grain)), 0.2, np.float32)
    for layer in (*_choose_coat(species, body, rng).layers, *species.markings):
        if rng.random() >= layer.chance:
            continue
        reach, opacity = (ends[0] + rng.random() * (ends[1] - ends[0]) for ends in (layer.reach, layer.opacity))
        where: Ints | slice = slice(None)
        if layer.where.endswith("stripes"):
            inside = reach - thinning + layer.ragged * grain
            if layer.where == "stripes":
                inside -= wave
            else:
                x, _, z = surface.points.T
                inside += wave - texels.spread(1 - ramp(x, 0.1, -0.2) * ramp(z, 0.45, 0.6))
            alpha = np.clip(inside / (layer.soft + blur) + 0.5, 0, 1)
        elif layer.where in PATTERNS and (layer.spacing or layer.where not in regions.DISTANCES):
            alpha = _pattern_cover(texels, layer, reach, roughness, seed % LAYOUTS, rng)
        else:
            where, alpha = _cover(texels, layer, reach, roughness, rng)
        if layer.parts:
            alpha = alpha * regions.share_of_parts(texels, layer.parts)[where]
        _blend(colours, where, alpha * opacity, _between(layer.colour, rng))

    # Mud climbs the legs, and dust lies in drifts where the animal has rolled.
    dirt = (0.75 * ramp(surface.points[:, 2], 0.3, 0) + 0.3 * ramp(noise[4] + 0.4 * noise[5], -0.3, 2)) * np.interp(
        rng.random() ** 2, (0, 1), fur.dirt
    )
    _blend(colours, slice(None), texels.spread(dirt), _between(DIRT, rng) * 0.7)
    tone = texels.spread(np.exp(fur.mottle * (0.8 * noise[1] + 0.6 * noise[4] + 0.4 * noise[5])))
    colours *= tone * regions.shading(texels) * np.maximum(1 + 2 * fur.grain * grain, 0.2)
    for stroke in regions.face(texels):
        _blend(colours, *stroke)

    levels = np.sqrt(colours.clip(0, 1, out=colours), out=colours)
    levels *= 255
    packed = cv2.merge([*levels.astype(np.uint8)[:, None], np.full((1, len(grain)), 255, np.uint8)])
    image = packed.view(np.uint32).take(texels.nearest)[..., None].view(np.uint8)
    if size_px < SMALLEST_PX:
        squares = cv2.resize(image.astype(np.float32) ** 2, (size_px, size_px), interpolation=cv2.INTER_AREA)
        return np.sqrt(squares).round().astype(np.uint8)
    return image
