"""A config and a scene's number give a plan, and nothing else goes into it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from synthgen.config import AerialCamera, Config, FlightCamera, NearCamera, StudioCamera
from synthgen.core.plan import Animal, Instant, Plan, Pose, Prop, View
from synthgen.scene.cameras.flight import film_flight
from synthgen.scene.cameras.stills import Surroundings, aim
from synthgen.scene.cameras.studio import film_studio
from synthgen.scene.draws import pick
from synthgen.scene.herds.placement import place_herds
from synthgen.scene.imaging.sensor import plan_exposure
from synthgen.scene.library import Library
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.world.landscape import plan_ground, plan_prop_colours, plan_props
from synthgen.scene.world.light import plan_sky
from synthgen.scene.world.props import Obstacles, obstacles_of
from synthgen.scene.world.terrain import Terrain, terrain_of


def plan_scene(config: Config, library: Library, scene: int) -> Plan:
    # A stream each, so that changing the light, say, leaves the herd where it was.
    land_rng, sky_rng, herd_rng, camera_rng, sensor_rng = np.random.default_rng([config.seed, scene]).spawn(5)
    world, sequence = config.world, config.sequence
    biome_name, biome = pick(land_rng, library.biomes)
    season = land_rng.uniform(*world.season)
    ground = plan_ground(world, biome, library, season, land_rng)
    backdrop = None
    props: tuple[Prop, ...] = ()
    # A still photo cannot stand behind a moving camera.
    if library.backdrops and land_rng.uniform() < world.backdrop_share and not isinstance(sequence, FlightCamera):
        backdrop = pick(land_rng, list(library.backdrops))
        ground = replace(ground, relief_m=0.0, hills_m=0.0, ponds=(), grass_height_m=0.0)
    elif config.image.pixels:
        props = plan_props(world, biome, library, ground, land_rng)
    if isinstance(sequence, StudioCamera):
        ground = replace(ground, relief_m=0.0, ponds=(), grass_height_m=min(ground.grass_height_m, 0.15))
    terrain = terrain_of(ground)
    obstacles = obstacles_of(props, library.props, terrain)

    instants: tuple[Instant, ...] = ()
    if isinstance(sequence, StudioCamera):
        animal, instants = film_studio(config, sequence, library, terrain, herd_rng)
        animals: tuple[Animal, ...] = (animal,)
        ring_m = max(np.hypot(*view.camera.position_m[:2]) for view in instants[0].views)
        outside = np.hypot(*obstacles.bases_m[:, :2].T) > ring_m + 1 + obstacles.footprints_m(np.inf)
        props = tuple(prop for prop, kept in zip(props, outside, strict=True) if kept)
    else:
        animals, poses = place_herds(config, library, ground, obstacles, herd_rng)
        if sequence:
            instants = film_flight(config, sequence, library, ground, obstacles, animals, poses, herd_rng)
    if instants:
        poses = instants[0].poses
    if stills := [camera for camera in config.cameras if isinstance(camera, NearCamera | AerialCamera)]:
        around = _surroundings(library, terrain, obstacles, animals, poses)
        views = [_still(config, one, around, camera_rng, sensor_rng) for one in stills for _ in range(one.views)]
        instants += (Instant(0.0, poses, tuple(views)),)
    return Plan(
        scene=scene,
        biome=biome_name,
        ground=ground,
        props=props,
        prop_colours=plan_prop_colours(props, biome, ground, season, land_rng),
        sky=plan_sky(config.light, list(library.hdris), sky_rng),
        backdrop=backdrop,
        animals=animals,
        instants=instants,
    )


def _surroundings(
    library: Library, terrain: Terrain, obstacles: Obstacles, animals: Sequence[Animal], poses: Sequence[Pose]
) -> Surroundings:
    posed = [pose_animal(body_of(one, library), one, pose, terrain) for one, pose in zip(animals, poses, strict=True)]
    herds = [
        [one for one, animal in zip(posed, animals, strict=True) if animal.herd == herd]
        for herd in sorted({animal.herd for animal in animals})
    ]
    centres_m = np.reshape([one.centre_m for one in posed], (-1, 3))
    return Surroundings(terrain, obstacles, herds, centres_m, np.array([one.radius_m for one in posed]))


def _still(
    config: Config, camera: NearCamera | AerialCamera, around: Surroundings, rng: Generator, sensor_rng: Generator
) -> View:
    shot = aim(camera, config.image.size, around, rng)
    focus_m = float(shot.camera.to_camera(shot.subject_m)[2])
    exposure = plan_exposure(config.sensor, config.image.size[0], focus_m, camera.kind == "near", sensor_rng)
    return View(camera.kind, shot.camera, exposure, shot.meant_empty)
