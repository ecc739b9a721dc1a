"""Grows plants round the animals and before the cameras, once both are placed. They hide legs, but no whole animal."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from scipy.special import expit

from synthgen.core.arrays import Floats
from synthgen.core.camera import Camera
from synthgen.core.draws import waves
from synthgen.core.plan import Ground, Prop
from synthgen.scene.world.distractors import is_dry
from synthgen.scene.world.props import VARIANTS, generated_shape, placed_prop
from synthgen.scene.world.terrain import terrain_of

PLANTS = ("fern", "herb", "tussock", "brushwood", "bush", "thorn")
MAX_PLANTS = 2500
MAX_SIGHT_LINES = 200
ROUND_ANIMALS_M, BEFORE_CAMERAS_M = 9.0, 28.0
TYPICAL_HEIGHT_M = 0.3, 1.0
LOWEST_M = 0.12
HIDDEN_SHARE = 0.55  # of an animal's height, at most
LENS_ROOM_M, BELOW_LENS = 3.0, 0.6  # this near a camera, a plant has at most this share of its height


def plan_undergrowth(
    per_are: float, ground: Ground, cameras: Sequence[Camera], animals: Floats, rng: Generator
) -> tuple[Prop, ...]:
    """`animals` (N, 3) are x, y and height, in metres, of each animal at each place where it is seen."""
    terrain = terrain_of(ground)
    roots_m = terrain.surface(_strewn(per_are, ground, cameras, animals[:, :2], rng))
    heights_m = rng.uniform(*TYPICAL_HEIGHT_M) * rng.lognormal(0, 0.3, len(roots_m))
    for camera in cameras:
        offsets_m = camera.position_m - roots_m
        near = np.hypot(*offsets_m[:, :2].T) < LENS_ROOM_M
        heights_m[near] = np.minimum(heights_m[near], BELOW_LENS * offsets_m[near, 2])
    targets_m = terrain.surface(animals[:, :2]) + np.outer(HIDDEN_SHARE * animals[:, 2], (0, 0, 1))
    lines = [(camera.position_m, target_m) for camera in cameras for target_m in targets_m[camera.sees(targets_m, 1.0)]]
    lines.sort(key=lambda ends_m: float(np.linalg.norm(ends_m[0] - ends_m[1])))
    for eye_m, target_m in lines[:MAX_SIGHT_LINES]:
        heights_m = np.minimum(heights_m, _room_under(eye_m, target_m, roots_m, heights_m))

    keys = [f"{name}/{variant}" for name in PLANTS for variant in range(VARIANTS)]
    shares = np.repeat(rng.dirichlet(np.full(len(PLANTS), 0.6)), VARIANTS) / VARIANTS
    plants = zip(rng.choice(keys, len(roots_m), p=shares).tolist(), roots_m, heights_m, strict=True)
    return tuple(
        placed_prop(key, root_m, rng.uniform(0, 2 * np.pi), height_m / generated_shape(key).height_m)
        for key, root_m, height_m in plants
        if height_m > LOWEST_M
    )


def _strewn(per_are: float, ground: Ground, cameras: Sequence[Camera], animals_m: Floats, rng: Generator) -> Floats:
    """In clumps and gaps, and only where they will be seen."""
    eyes_m = np.array([camera.position_m for camera in cameras])
    centres_m = animals_m if len(animals_m) else eyes_m[:, :2]
    low_m, high_m = centres_m.min(axis=0) - 2 * BEFORE_CAMERAS_M, centres_m.max(axis=0) + 2 * BEFORE_CAMERAS_M
    # Twice as many are tried, since half fall in gaps.
    points_m = rng.uniform(low_m, high_m, (min(int(2 * per_are / 100 * np.prod(high_m - low_m)), 400_000), 2))
    points_m = points_m[rng.uniform(size=len(points_m)) < expit(2.5 * waves(rng, points_m, (14, 6)))]
    roots_m = terrain_of(ground).surface(points_m)
    remoteness = np.minimum(
        KDTree(animals_m).query(points_m)[0] / ROUND_ANIMALS_M, KDTree(eyes_m).query(roots_m)[0] / BEFORE_CAMERAS_M
    )
    remoteness *= rng.uniform(0.6, 1.4, len(points_m))  # frays the edge
    wanted = np.flatnonzero(remoteness < 1)
    wanted = wanted[np.any([camera.sees(roots_m[wanted], 1.5) for camera in cameras], axis=0)]
    nearest_m = points_m[wanted[np.argsort(remoteness[wanted])[:MAX_PLANTS]]]
    return nearest_m[[is_dry(point_m, ground) for point_m in nearest_m]]


def _room_under(eye_m: Floats, target_m: Floats, roots_m: Floats, reaches_m: Floats) -> Floats:
    """How tall each plant may be without crossing a line of sight; infinite for those that stand aside."""
    line_m = target_m - eye_m
    along = ((roots_m - eye_m)[:, :2] @ line_m[:2] / max(float(line_m[:2] @ line_m[:2]), 1e-6)).clip(0, 1)
    offsets_m = eye_m + np.outer(along, line_m) - roots_m
    return np.where(np.hypot(*offsets_m[:, :2].T) < reaches_m, offsets_m[:, 2], np.inf)
