"""The `studio` camera: ZooBuilder's ring of cameras round one animal that plays a clip on the spot."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from synthgen.animals.posing import sample_bends
from synthgen.config import Config, StudioCamera
from synthgen.core.animal import ROLES
from synthgen.core.camera import look_along
from synthgen.core.plan import Animal, Instant, View
from synthgen.scene.draws import log_uniform, new_seed, pick, unit
from synthgen.scene.herds.gaits import bend_values, bends_from
from synthgen.scene.herds.placement import draw_individual
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.library import Library
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.world.terrain import Terrain


def film_studio(
    config: Config, studio: StudioCamera, library: Library, terrain: Terrain, rng: Generator
) -> tuple[Animal, tuple[Instant, ...]]:
    index = pick(rng, range(len(config.herds)), [herd.chance + 1e-9 for herd in config.herds])
    herd, stock = config.herds[index], library.herds[index]
    animal, first = draw_individual(index, herd, stock, dict.fromkeys(ROLES, 1.0), rng)
    body = body_of(animal, library)
    base = next(
        one.bends for one in stock.activities[animal.body] if (one.clip, one.behaviour) == (first.clip, first.behaviour)
    )
    # The bends wander from one draw to another and back, so that a clip never plays the same way twice.
    start = np.array(bend_values(first.bends))
    end = np.array(bend_values(sample_bends(rng, first.behaviour, herd.variation, base)))
    sway_hz, heading_rad = rng.uniform(0.1, 0.4, len(start)), rng.uniform(0, 2 * np.pi)
    loops_per_s = rng.uniform(0.8, 1.25) / max(body.baked.clips[first.clip].duration_s, 1e-3)
    times_s = (np.arange(studio.frames) / studio.fps).tolist()
    poses = [
        replace(
            first,
            heading_rad=heading_rad,
            phase=(first.phase + loops_per_s * time_s) % 1,
            bends=bends_from((start + (end - start) * np.sin(np.pi * sway_hz * time_s) ** 2).tolist()),
        )
        for time_s in times_s
    ]

    sampled = poses[:: len(poses) // 12 + 1]
    swept_m = np.vstack([pose_animal(body, animal, pose, terrain).vertices_world_m[::7] for pose in sampled])
    centre_m = (swept_m.min(axis=0) + swept_m.max(axis=0)) / 2
    size_px, ring = config.image.size, []
    for azimuth_rad in np.linspace(0, 2 * np.pi, studio.views, endpoint=False):
        elevation_rad = np.radians(rng.uniform(*studio.elevation_deg))
        distance_m = log_uniform(rng, *studio.distance) * body.anatomy.length_m * animal.scale[0]
        position_m = centre_m + distance_m * np.append(np.cos(elevation_rad) * unit(azimuth_rad), np.sin(elevation_rad))
        spread = np.abs(look_along(position_m, azimuth_rad + np.pi, elevation_rad, 0, 1, (0, 0)).project(swept_m)).max(
            axis=0
        )
        focal_px = rng.uniform(0.65, 0.9) * (size_px / spread).min() / 2
        camera = look_along(position_m, azimuth_rad + np.pi, elevation_rad, 0, focal_px, size_px)
        ring.append(View("studio", camera, plan_exposure(config.sensor, size_px[0], distance_m, True, rng)))
    return animal, tuple(
        Instant(
            time_s, (pose,), tuple(replace(view, exposure=replace(view.exposure, seed=new_seed(rng))) for view in ring)
        )
        for time_s, pose in zip(times_s, poses, strict=True)
    )
