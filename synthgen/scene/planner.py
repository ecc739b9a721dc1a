"""A config and a scene's number give a plan, and nothing else goes into it."""

from dataclasses import fields, replace

import numpy as np

from synthgen.config import Config
from synthgen.core.draws import pick
from synthgen.core.plan import Instant, Plan, Prop
from synthgen.scene.cameras.draft import SceneDraft, Streams
from synthgen.scene.cameras.kinds import KINDS
from synthgen.scene.library import Library
from synthgen.scene.world.landscape import plan_ground, plan_prop_colours, plan_props
from synthgen.scene.world.light import plan_sky


def plan_scene(config: Config, library: Library, scene: int) -> Plan:
    streams = Streams(*np.random.default_rng([config.seed, scene]).spawn(len(fields(Streams))))
    world, land_rng = config.world, streams.land
    biome_name, biome = pick(land_rng, library.biomes)
    season = land_rng.uniform(*world.season)
    ground = plan_ground(world, biome, library, season, land_rng)
    backdrop = None
    props: tuple[Prop, ...] = ()
    takes_backdrop = all(camera.takes_backdrop for camera in config.cameras)
    if library.backdrops and land_rng.uniform() < world.backdrop_share and takes_backdrop:
        backdrop = pick(land_rng, list(library.backdrops))
        ground = replace(ground, relief_m=0.0, hills_m=0.0, ponds=(), grass_height_m=0.0)
    elif config.image.pixels:
        props = plan_props(world, biome, library, ground, land_rng)

    draft = SceneDraft(config, library, streams, ground, props)
    _film(draft)
    return Plan(
        scene=scene,
        biome=biome_name,
        ground=draft.ground,
        props=draft.props,
        prop_colours=plan_prop_colours(draft.props, biome, draft.ground, season, land_rng),
        sky=plan_sky(config.light, list(library.hdris), streams.sky),
        backdrop=backdrop,
        animals=draft.animals,
        instants=tuple(draft.instants),
    )


def _film(draft: SceneDraft) -> None:
    """A camera that films a sequence comes first, since it decides where the animals are."""
    sequence = draft.config.sequence
    if sequence:
        KINDS[type(sequence)](sequence, draft)
    else:
        draft.place_herds()
    for camera in draft.config.cameras:
        if camera is not sequence:
            KINDS[type(camera)](camera, draft)
    if draft.stills:
        draft.instants.append(Instant(0.0, draft.poses, tuple(draft.stills)))
