"""Spells a plan out as the arrays that Blender draws."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from synthgen.config import Config
from synthgen.core.arrays import Floats, Pixels
from synthgen.core.camera import Camera
from synthgen.core.colour import as_colour
from synthgen.core.draws import unit
from synthgen.core.mesh import Material, Mesh
from synthgen.core.plan import Plan
from synthgen.core.stage import Scatter, Scenery, StagedAnimal, StagedAnimals, Substance
from synthgen.scene.library import Library
from synthgen.scene.posed import PosedAnimal
from synthgen.scene.staging.coats import Coats
from synthgen.scene.world.ground_cover import grass_positions, ground_surface
from synthgen.scene.world.light import lighting_of
from synthgen.scene.world.props import VARIANTS, generated_shape, shape_of
from synthgen.scene.world.shapes import GRASS_HEIGHTS_M, LIVING
from synthgen.scene.world.terrain import Terrain, terrain_of

SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
MAX_GRASS_CAMERAS = 16


def stage_scenery(plan: Plan, library: Library) -> Scenery:
    terrain = terrain_of(plan.ground)
    texture = library.textures[plan.ground.texture] if plan.ground.texture else None
    ground = ground_surface(plan.ground, terrain, texture, shadows_only=plan.backdrop is not None)
    scatters = []
    for key, group in groupby(sorted(plan.props, key=lambda prop: prop.shape), key=lambda prop: prop.shape):
        x_m, y_m, yaws_rad, scales = np.array([(*prop.position_m, prop.yaw_rad, prop.scale) for prop in group]).T
        squares_m = _squares(np.column_stack([x_m, y_m]), yaws_rad, scales, terrain, upright=True)
        substance = Substance.PLANT if key.partition("/")[0] in LIVING else Substance.SOLID
        mesh_file = str(shape_of(key, library.props).mesh_file)
        scatters.append(Scatter(mesh_file, squares_m, plan.prop_colours[key], substance))
    if plan.ground.grass_height_m > 0.04:
        scatters += _grass(plan, terrain, ground.colour_map)
    lighting = lighting_of(plan.sky, library.hdris[plan.sky.hdri] if plan.sky.hdri else None)
    return Scenery(ground, _water(plan, terrain), tuple(scatters), lighting)


def _squares(centres_m: Floats, yaws_rad: Floats, scales: Floats, terrain: Terrain, upright: bool) -> Floats:
    cos, sin = scales * unit(yaws_rad)
    corners_m = centres_m[:, None] + SQUARE @ np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
    squares_m = terrain.surface(corners_m)
    if upright:
        squares_m[..., 2] = terrain.height_at(centres_m)[:, None]
    return squares_m


def _grass(plan: Plan, terrain: Terrain, colour_map: Pixels) -> list[Scatter]:
    ground = plan.ground
    rng = np.random.default_rng([ground.seed, 3])
    cameras = [view.camera for instant in plan.instants for view in instant.views]
    centres_m = grass_positions(ground, terrain, colour_map, cameras[:: len(cameras) // MAX_GRASS_CAMERAS + 1])
    name = min(GRASS_HEIGHTS_M, key=lambda name: abs(np.log(GRASS_HEIGHTS_M[name] / ground.grass_height_m)))
    scales = ground.grass_height_m / GRASS_HEIGHTS_M[name] * rng.uniform(0.75, 1.25, len(centres_m))
    squares_m = _squares(centres_m, rng.uniform(0, 2 * np.pi, len(centres_m)), scales, terrain, upright=False)
    first, second = np.array(ground.cover_colours)
    return [
        Scatter(
            str(generated_shape(f"{name}/{variant}").mesh_file),
            squares_m[variant::VARIANTS],
            as_colour(first + (second - first) * (variant + 1) / (VARIANTS + 1)),
            Substance.PLANT,
        )
        for variant in range(min(VARIANTS, len(centres_m)))
    ]


def _water(plan: Plan, terrain: Terrain) -> Mesh | None:
    if not plan.ground.ponds:
        return None
    rim = unit(np.linspace(0, 2 * np.pi, 24, endpoint=False)).T
    fan = np.array([(0, corner, corner + 1) for corner in range(1, len(rim) - 1)])
    discs_m = [
        np.column_stack([pond.centre_m + 1.35 * pond.radius_m * rim, np.full(len(rim), level_m)])
        for pond, level_m in terrain.water
    ]
    triangles = np.vstack([fan + index * len(rim) for index in range(len(discs_m))])
    silt = as_colour(0.2 * np.array(plan.ground.soil_colour) + (0.01, 0.02, 0.02))
    return Mesh(np.vstack(discs_m), triangles, (Material("water", silt, roughness=0.08),))


def stage_figures(
    plan: Plan, cameras: Sequence[Camera], animals: Mapping[int, PosedAnimal], config: Config, coats: Coats
) -> StagedAnimals:
    figures = []
    for track_id, posed in animals.items():
        animal = plan.animals[track_id - 1]
        rng = np.random.default_rng(animal.coat_seed)
        tint = np.exp(config.herds[animal.herd].variation * (rng.normal(-0.05, 0.1) + rng.normal(0, 0.025, 3)))
        coat_file = coats.file_for(posed, animal.coat_seed, cameras)
        figures.append(
            StagedAnimal(track_id, str(posed.body.mesh_file), posed.vertices_world_m, coat_file, as_colour(tint))
        )
    return StagedAnimals(tuple(figures))
