"""Draws a scene's ground and props from its biome."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from synthgen.config import WorldConfig
from synthgen.core.arrays import Floats
from synthgen.core.colour import as_colour
from synthgen.core.draws import log_uniform, new_seed, pick, unit, waves
from synthgen.core.plan import Colour, Ground, Pond, Prop
from synthgen.scene.library import Library
from synthgen.scene.world.biome import Biome, Growth, linear_colour
from synthgen.scene.world.props import VARIANTS, placed_prop

STONE = ("#77726a", "#8d8478", "#55524e", "#a39a8c", "#3c3a38")
TIMBER = ("#6a5a48", "#8a8276", "#4a3c30", "#cfcac0")
STRAW = ("#c0a56a", "#a89060", "#d8d8d0")
CHALK = ("#d8d4c8", "#c4c0b8", "#e6e2da", "#b8ae9a")
SHEETING = ("#8a8276", "#b8bcc0", "#6a4a38", "#4f5f4c", "#d8d8d4", "#34363a")
PAINT = ("#e4e4e0", "#e4e4e0", "#2a2c30", "#8c2a24", "#2c4670", "#9a9ea2", "#4d5a3c")
PALETTES = {  # of the shapes that are neither plant nor earth
    "log": TIMBER,
    "fence": TIMBER,
    "wire_fence": TIMBER,
    "brushwood": TIMBER,
    "bale": STRAW,
    "pale_stone": CHALK,
    "shed": SHEETING,
    "trough": SHEETING,
    "vehicle": PAINT,
}
MARGIN_M = 40.0  # props go on this far past the animals


def _from_palette(rng: Generator, palette: Sequence[str]) -> Floats:
    share = rng.uniform()
    mixed = share * linear_colour(pick(rng, palette)) + (1 - share) * linear_colour(pick(rng, palette))
    return (mixed * rng.lognormal(0, 0.12) * rng.lognormal(0, 0.04, 3)).clip(0, 0.9)


def _seasonal(rng: Generator, green: Sequence[str], dry: Sequence[str], season: float) -> Colour:
    dryness = np.clip(1.6 * season - 0.3 + rng.normal(0, 0.2), 0, 1)
    return as_colour((1 - dryness) * _from_palette(rng, green) + dryness * _from_palette(rng, dry))


def plan_ground(world: WorldConfig, biome: Biome, library: Library, season: float, rng: Generator) -> Ground:
    ponds = []
    if rng.uniform() < biome.pond_share and world.radius_m > 30:
        radius_m = rng.uniform(5, 16)
        x_m, y_m = (1.6 * radius_m + rng.uniform(2, 15)) * unit(rng.uniform(0, 2 * np.pi))
        ponds.append(Pond((x_m, y_m), radius_m))
    low_m, high_m = world.grass_height_m or biome.grass_height_m
    own_texture = library.textures and rng.uniform() < world.own_share
    return Ground(
        seed=new_seed(rng),
        relief_m=rng.uniform(*(world.relief_m or biome.relief_m)),
        hills_m=rng.uniform(*biome.hills_m),
        ponds=tuple(ponds),
        pattern=pick(rng, biome.patterns),
        texture=pick(rng, list(library.textures)) if own_texture else None,
        soil_colour=as_colour(_from_palette(rng, biome.soil)),
        cover_colours=tuple(_seasonal(rng, biome.green, biome.dry, season) for _ in range(2)),
        cover=rng.uniform(*biome.cover),
        tracks=int(rng.integers(*biome.tracks, endpoint=True)),
        wetness=rng.uniform(0.4, 1) if rng.uniform() < world.wet_share else 0.0,
        grass_height_m=low_m + (high_m - low_m) * rng.uniform() ** 2,
        grass_density=rng.uniform(0.4, 1),
    )


def plan_props(world: WorldConfig, biome: Biome, library: Library, ground: Ground, rng: Generator) -> tuple[Prop, ...]:
    radius_m = world.radius_m + MARGIN_M
    props: list[Prop] = []
    for group in ("trees", "bushes", "rocks", "clutter"):
        growth: Growth = getattr(biome, group)
        if wanted := getattr(world, group):
            positions_m = _strew(rng, int(rng.integers(wanted[0], wanted[1] + 1)), 0, radius_m, growth, ground)
        else:
            density = log_uniform(rng, growth.per_hectare[0] + 1, growth.per_hectare[1] + 1) - 1
            positions_m = _strew(rng, round(density * np.pi * radius_m**2 / 1e4), 0, radius_m, growth, ground)
            if group == "trees":  # a tree line for the horizon
                positions_m = np.vstack(
                    [positions_m, _strew(rng, int(min(40 * density, 500)), radius_m, 600, growth, ground)]
                )
        count = len(positions_m)
        keys = [f"{name}/{variant}" for name in growth.shapes for variant in range(VARIANTS)]
        shapes = rng.choice(keys, count).tolist()
        scales = np.exp(rng.uniform(np.log(growth.scale[0]), np.log(growth.scale[1]), count))
        if library.props:
            for index in np.flatnonzero(rng.uniform(size=count) < world.own_share):
                shapes[index], scales[index] = pick(rng, list(library.props)), rng.uniform(0.7, 1.3)
        props += map(placed_prop, shapes, positions_m, rng.uniform(0, 2 * np.pi, count), scales)
    return tuple(props)


def _strew(rng: Generator, count: int, inner_m: float, outer_m: float, growth: Growth, ground: Ground) -> Floats:
    """Positions in a ring, in stands and gaps, out of the water. Thick stands leave a clearing in the middle."""
    tried = 8 * count + 50
    radii_m = np.sqrt(rng.uniform(inner_m**2, outer_m**2, tried))
    points_m = radii_m[:, None] * unit(rng.uniform(0, 2 * np.pi, tried)).T
    stands = waves(rng, points_m, (120, 50))
    if growth.patchiness > 0.85:
        stands -= 2.5 * np.exp(-((radii_m / 22) ** 2))
    weights = expit(8 * growth.patchiness**2 * (stands - 0.2)) + 1e-6
    for pond in ground.ponds:
        weights[np.linalg.norm(points_m - pond.centre_m, axis=1) < 1.2 * pond.radius_m] = 0
    return points_m[rng.choice(tried, count, replace=False, p=weights / weights.sum())]


def plan_prop_colours(
    props: Sequence[Prop], biome: Biome, ground: Ground, season: float, rng: Generator
) -> dict[str, Colour]:
    def colour_of(key: str) -> Colour:
        name, generated, _ = key.partition("/")
        if not generated:
            return (1.0, 1.0, 1.0)
        if name == "mound":
            return ground.soil_colour
        if name == "rock":
            return as_colour(0.75 * _from_palette(rng, STONE) + 0.25 * np.array(ground.soil_colour))
        if name in PALETTES:
            return as_colour(_from_palette(rng, PALETTES[name]))
        if name in ("tussock", "fern", "herb"):
            return _seasonal(rng, biome.green, biome.dry, season)
        return _seasonal(rng, biome.foliage, biome.dry_foliage, 0.0 if name == "conifer" else season)

    return {key: colour_of(key) for key in sorted({prop.shape for prop in props})}
