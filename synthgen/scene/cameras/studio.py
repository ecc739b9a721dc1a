"""The `studio` camera: ZooBuilder's ring of cameras round one animal that plays a clip on the spot."""

from dataclasses import replace

import numpy as np

from synthgen.animals.posing import sample_bends
from synthgen.config.cameras import StudioCamera
from synthgen.core.animal import ROLES
from synthgen.core.camera import look_along
from synthgen.core.draws import log_uniform, new_seed, pick, unit
from synthgen.core.plan import Instant, View
from synthgen.scene.cameras.draft import SceneDraft
from synthgen.scene.herds.gaits import bend_values, bends_from
from synthgen.scene.herds.placement import draw_animal, draw_pose
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.posed import body_of, pose_animal

MAX_GRASS_HEIGHT_M = 0.15


def film(studio: StudioCamera, draft: SceneDraft) -> None:
    config, library, rng = draft.config, draft.library, draft.streams.herds
    grass_height_m = min(draft.ground.grass_height_m, MAX_GRASS_HEIGHT_M)
    draft.ground = replace(draft.ground, relief_m=0.0, ponds=(), grass_height_m=grass_height_m)
    index = pick(rng, range(len(config.herds)), [herd.chance + 1e-9 for herd in config.herds])
    herd, stock = config.herds[index], library.herds[index]
    animal = draw_animal(index, herd, stock, rng)
    first = draw_pose(animal, herd, stock, dict.fromkeys(ROLES, 1.0), rng)
    body = body_of(animal, library)
    base = next(
        way.bends for way in stock.activities[animal.body] if (way.clip, way.behaviour) == (first.clip, first.behaviour)
    )
    # The bends wander from one draw to another and back, so that a clip never plays the same way twice.
    start = np.array(bend_values(first.bends))
    end = np.array(bend_values(sample_bends(rng, first.behaviour, herd.variation * body.habits.suppleness, base)))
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
    swept_m = np.vstack([pose_animal(body, animal, pose, draft.terrain).vertices_world_m[::7] for pose in sampled])
    centre_m = (swept_m.min(axis=0) + swept_m.max(axis=0)) / 2
    size_px, ring = config.image.size, []
    for number, azimuth_rad in enumerate(np.linspace(0, 2 * np.pi, studio.views, endpoint=False)):
        elevation_rad = np.radians(rng.uniform(*studio.elevation_deg))
        distance_m = log_uniform(rng, *studio.distance) * body.anatomy.length_m * animal.scale[0]
        position_m = centre_m + distance_m * np.append(np.cos(elevation_rad) * unit(azimuth_rad), np.sin(elevation_rad))
        spread = np.abs(look_along(position_m, azimuth_rad + np.pi, elevation_rad, 0, 1, (0, 0)).project(swept_m)).max(
            axis=0
        )
        focal_px = rng.uniform(0.65, 0.9) * (size_px / spread).min() / 2
        camera = look_along(position_m, azimuth_rad + np.pi, elevation_rad, 0, focal_px, size_px)
        exposure = plan_exposure(config.sensor, size_px[0], distance_m, True, rng)
        ring.append(View(studio.kind, camera, exposure, in_sequence=True, ring_camera=number))
    for time_s, pose in zip(times_s, poses, strict=True):
        views = tuple(replace(view, exposure=replace(view.exposure, seed=new_seed(rng))) for view in ring)
        draft.instants.append(Instant(time_s, (pose,), views))
    draft.animals, draft.poses = (animal,), (poses[0],)
    _clear_props(draft, max(np.hypot(*view.camera.position_m[:2]) for view in ring) + 1)


def _clear_props(draft: SceneDraft, radius_m: float) -> None:
    outside = np.hypot(*draft.obstacles.bases_m[:, :2].T) > radius_m + draft.obstacles.footprints_m(np.inf)
    draft.props = tuple(prop for prop, kept in zip(draft.props, outside, strict=True) if kept)
