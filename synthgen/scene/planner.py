"""A config and a scene's number give a plan, and nothing else goes into it."""

from dataclasses import replace

import numpy as np

from synthgen.config import Config, NearCamera
from synthgen.core.plan import Instant, Plan, Prop, View
from synthgen.scene.cameras import Surroundings, aim
from synthgen.scene.draws import pick
from synthgen.scene.herds import place_herds
from synthgen.scene.landscape import plan_ground, plan_prop_colours, plan_props
from synthgen.scene.library import Library
from synthgen.scene.light import plan_sky
from synthgen.scene.posed import body_of, pose_animal
from synthgen.scene.props import obstacles_of
from synthgen.scene.sensor import plan_exposure
from synthgen.scene.terrain import terrain_of


def plan_scene(config: Config, library: Library, scene: int) -> Plan:
    # A stream each, so that changing the light, say, leaves the herd where it was.
    land_rng, sky_rng, herd_rng, camera_rng, sensor_rng = np.random.default_rng([config.seed, scene]).spawn(5)
    world = config.world
    biome_name, biome = pick(land_rng, library.biomes)
    season = land_rng.uniform(*world.season)
    ground = plan_ground(world, biome, library, season, land_rng)
    backdrop = None
    props: tuple[Prop, ...] = ()
    if library.backdrops and land_rng.uniform() < world.backdrop_share:
        backdrop = pick(land_rng, list(library.backdrops))
        ground = replace(ground, relief_m=0.0, hills_m=0.0, ponds=(), grass_height_m=0.0)
    else:
        props = plan_props(world, biome, library, ground, land_rng)
    terrain = terrain_of(ground)
    obstacles = obstacles_of(props, library.props, terrain)

    animals, poses = place_herds(config, library, ground, obstacles, herd_rng)
    posed = [pose_animal(body_of(one, library), one, pose, terrain) for one, pose in zip(animals, poses, strict=True)]
    herds = [
        [one for one, animal in zip(posed, animals, strict=True) if animal.herd == herd]
        for herd in range(len(config.herds))
    ]
    centres_m, radii_m = np.reshape([one.centre_m for one in posed], (-1, 3)), np.array([one.radius_m for one in posed])
    around = Surroundings(terrain, obstacles, [herd for herd in herds if herd], centres_m, radii_m)

    views = []
    for camera in config.cameras:
        for _ in range(camera.views):
            shot = aim(camera, config.image.size, around, camera_rng)
            focus_m = float(shot.camera.to_camera(shot.subject_m)[2])
            shallow = isinstance(camera, NearCamera)
            exposure = plan_exposure(config.sensor, config.image.size[0], focus_m, shallow, sensor_rng)
            views.append(View(camera.kind, shot.camera, exposure, shot.meant_empty))
    return Plan(
        scene=scene,
        biome=biome_name,
        ground=ground,
        props=props,
        prop_colours=plan_prop_colours(props, biome, ground, season, land_rng),
        sky=plan_sky(config.light, list(library.hdris), sky_rng),
        backdrop=backdrop,
        animals=animals,
        instants=(Instant(0.0, poses, tuple(views)),),
    )
