"""What the ground looks like: a colour map of its own, two tiles of finer detail, and blades of grass near cameras."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from synthgen.core.arrays import Floats, Pixels
from synthgen.core.cache import cached
from synthgen.core.camera import Camera
from synthgen.core.colour import as_colour, srgb_from_linear
from synthgen.core.draws import cloudy, seamless, unit, waves
from synthgen.core.files import code_hash, fingerprint
from synthgen.core.mesh import Material, Mesh
from synthgen.core.plan import Ground
from synthgen.core.stage import GROUND_MAP_M, GroundSurface
from synthgen.scene.pictures import read_picture
from synthgen.scene.world.terrain import Terrain

MAP_PX = 512
TILE_VARIANTS = 3
TILE_CODE = ("scene/world/ground_cover.py", "core/draws.py")
PATCH_SPREAD_M = 25.0  # of bare patches, about the centre
GRASS_REACH_M = 70
PATCHES_PER_VIEW = 500


def ground_surface(ground: Ground, terrain: Terrain, texture: Path | None, shadows_only: bool) -> GroundSurface:
    rng = np.random.default_rng([ground.seed, 1])
    vertices_m, triangles = terrain.vertices_m, terrain.triangles
    flat_m = vertices_m[:, :2]
    # Furrows may only curve gently; anything else can be warped until its tile no longer repeats.
    warp_m = (0.25 if ground.pattern == "furrows" else 2.5) * np.column_stack([waves(rng, flat_m, (70,)) for _ in "uv"])
    cos, sin = unit(rng.uniform(0, 2 * np.pi))
    uvs = rng.uniform(0.7, 1.4) * (flat_m + warp_m) @ np.array([[cos, sin], [-sin, cos]])
    mesh = Mesh(vertices_m.astype(np.float32), triangles, (Material("ground"),), uvs=uvs.astype(np.float32)[triangles])

    variant = int(rng.integers(TILE_VARIANTS))
    soil, covers = np.array(ground.soil_colour), np.array(ground.cover_colours)
    if texture:
        mean = _own_texture(texture).mean(axis=(0, 1))
        soil, covers = 0.85 * mean, mean * np.array([[0.85], [1.15]])
    return GroundSurface(
        mesh,
        _colour_map(ground, covers, rng),
        as_colour(soil),
        str(_tile_file("coarse", ground.pattern, variant)),
        str(_tile_file("fine", texture or ground.pattern, 0 if texture else variant)),
        ground.wetness,
        shadows_only,
    )


def _colour_map(ground: Ground, covers: Floats, rng: Generator) -> Pixels:
    def to_px(points_m: Floats) -> np.ndarray:
        return ((points_m * (1, -1) / GROUND_MAP_M + 0.5) * MAP_PX).round().astype(np.int32)

    mix = ndtr(cloudy(rng, MAP_PX, (8, 24, 70, 170), 0.8)).astype(np.float32)
    first, second = srgb_from_linear(covers).astype(np.float32)
    colour = first + mix[..., None] * (second - first)
    colour *= 1 + rng.uniform(0.02, 0.07) * cloudy(rng, MAP_PX, (12, 40, 120, 256), 0.9)[..., None]
    share = ground.cover + rng.uniform(0.08, 0.28) * cloudy(rng, MAP_PX, (10, 30, 90), 0.8)
    worn = np.zeros((MAP_PX, MAP_PX), np.uint8)
    for _ in range(ground.tracks):
        headings = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, rng.choice([0.01, 0.12]), 80))
        path_m = np.cumsum(6 * unit(headings).T, axis=0)
        path_m += rng.normal(0, 35, 2) - path_m[40]
        cv2.polylines(worn, [to_px(path_m)], False, (255,), int(rng.choice([1, 1, 2, 4])), cv2.LINE_AA)
    for pond in ground.ponds:
        radius_px = round(1.35 * pond.radius_m / GROUND_MAP_M * MAP_PX)
        cv2.circle(worn, to_px(np.array(pond.centre_m)).tolist(), radius_px, (255,), -1, cv2.LINE_AA)
    for _ in range(ground.bare_patches):
        axes_px = rng.integers(1, (3, 4)).tolist()
        cv2.ellipse(
            worn, to_px(rng.normal(0, PATCH_SPREAD_M, 2)).tolist(), axes_px, rng.uniform(0, 180), 0, 360, (255,), -1
        )
    return (255 * np.dstack([colour, share.clip(0, 1) * (1 - worn / np.float32(255))]).clip(0, 1)).astype(np.uint8)


@cache
def _own_texture(path: Path) -> Floats:
    return np.asarray(cv2.resize(read_picture(path, 512), (512, 512), interpolation=cv2.INTER_AREA), np.float32)


@cache
def _tile_file(layer: str, pattern: str | Path, variant: int) -> Path:
    def make(path: Path) -> None:
        rng = np.random.default_rng(variant)
        if isinstance(pattern, Path):
            tile = _own_texture(pattern) / (2 * _own_texture(pattern).mean(axis=(0, 1)) + 1e-6)
        else:
            tile = _coarse_tile(rng, pattern) if layer == "coarse" else _fine_tile(rng, pattern)
        path.write_bytes(cv2.imencode(".png", (255 * tile.clip(0, 1)).astype(np.uint8)[..., ::-1])[1].tobytes())

    return cached("ground", f"{fingerprint(code_hash(TILE_CODE), layer, pattern, str(variant))}.png", make)


def _spots(rng: Generator, size: int, wavelength_px: float, rarity: float) -> Floats:
    """Sparse blobs, from 0 to 1."""
    return (3 * (seamless(rng, size, 2 * wavelength_px, wavelength_px) - rarity)).clip(0, 1)


def _coarse_tile(rng: Generator, pattern: str) -> Floats:
    size = 1024
    cover = 0.17 * seamless(rng, size, 90, 2) - 0.35 * _spots(rng, size, rng.uniform(10, 24), 2.1)
    stones = _spots(rng, size, 7, 2.3)
    soil = 0.12 * seamless(rng, size, 150, 2) + 0.3 * stones - 0.5 * np.roll(stones, 2, axis=0)
    threshold = seamless(rng, size, rng.uniform(30, 120), 3)
    if pattern == "furrows":
        rows = 0.6 * seamless(rng, size, 60, 4, 60) + 0.5 * np.sin(
            np.arange(size) * 2 * np.pi * rng.integers(30, 80) / size
        )
        cover, soil, threshold = 0.7 * cover + 0.13 * rows, soil + 0.1 * rows, 0.6 * threshold - rows
    if pattern == "snow":
        cover = 0.035 * seamless(rng, size, 200, 4, 2)
    if pattern == "stones":
        soil -= 0.5 * _spots(rng, size, 12, 2.2)
    return np.dstack([0.5 * np.exp(cover), 0.5 * np.exp(soil), 0.08 + 0.84 * ndtr(threshold / threshold.std())])


def _fine_tile(rng: Generator, pattern: str) -> Floats:
    size = 512
    if pattern in ("stones", "litter"):
        bits = _spots(rng, size, 9, 1.7 if pattern == "stones" else 0.7)
        shade = 0.15 * seamless(rng, size, 60, 2) + 0.45 * bits - 0.55 * np.roll(bits, 3, axis=0)
    else:
        blades = np.maximum(seamless(rng, size, 10, 2, 5), seamless(rng, size, 10, 2, 5).T)
        shade = (0.04 if pattern == "snow" else 0.26) * (blades + 0.6 * seamless(rng, size, 60, 6))
    hue = (0.0 if pattern == "snow" else 0.07) * seamless(rng, size, 50, 4)
    tile = np.exp(np.dstack([shade + hue, shade, shade - 0.5 * hue]))
    return 0.5 * tile / tile.mean(axis=(0, 1))


def grass_positions(ground: Ground, terrain: Terrain, colour_map: Pixels, cameras: Sequence[Camera]) -> Floats:
    """Patches (N, 2) a metre apart, only where a camera could tell blades from the ground's own texture."""
    rng = np.random.default_rng([ground.seed, 2])
    lines_m = np.arange(-GRASS_REACH_M, GRASS_REACH_M, 1.0)
    points_m = np.stack(np.meshgrid(lines_m, lines_m), axis=-1).reshape(-1, 2)
    points_m += rng.uniform(-0.3, 0.3, points_m.shape)
    column, row = ((points_m * (1, -1) / GROUND_MAP_M + 0.5) * MAP_PX).astype(int).T
    grown = rng.uniform(size=len(points_m)) < 1.5 * ground.grass_density * (colour_map[row, column, 3] / 255) ** 1.5
    roots_m = terrain.surface(points_m[grown])
    order = rng.uniform(0.6, 1.4, len(roots_m))  # frays the edge where the blades end
    wanted, in_the_way = np.zeros((2, len(roots_m)), bool)
    for camera in cameras:
        offsets_m = roots_m - camera.position_m
        distances_m = np.linalg.norm(offsets_m, axis=1)
        resolved = camera.focal_px * ground.grass_height_m / distances_m > 5 * order
        seen = np.flatnonzero(resolved & camera.sees(roots_m, 0.8 + ground.grass_height_m))
        wanted[seen[np.argsort((distances_m * order)[seen])[:PATCHES_PER_VIEW]]] = True
        in_the_way |= (distances_m < 3) & (-offsets_m[:, 2] < 1.5 * ground.grass_height_m)
    return roots_m[wanted & ~in_the_way, :2]
