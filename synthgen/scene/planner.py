"""A config and a scene's number give a plan, and nothing else goes into it."""

from dataclasses import fields, replace

import numpy as np

from synthgen.config import Config
from synthgen.core.draws import pick
from synthgen.core.plan import Instant, Plan, Prop
from synthgen.scene.cameras.draft import SceneDraft, Streams
from synthgen.scene.cameras.kinds import KINDS
from synthgen.scene.imaging.thermal_display import plan_display
from synthgen.scene.library import Library
from synthgen.scene.posed import body_of
from synthgen.scene.world.distractors import plan_distractors
from synthgen.scene.world.landscape import plan_ground, plan_prop_colours, plan_props
from synthgen.scene.world.light import at_its_hour, plan_sky
from synthgen.scene.world.undergrowth import plan_undergrowth

MAX_SAMPLED_INSTANTS = 40


def plan_scene(config: Config, library: Library, scene: int) -> Plan:
    streams = Streams(*np.random.default_rng([config.seed, scene]).spawn(len(fields(Streams))))
    world, land_rng = config.world, streams.land
    biome_name, biome = pick(land_rng, library.biomes)
    season = land_rng.uniform(*world.season)
    ground = plan_ground(world, biome, library, season, land_rng)
    backdrop = None
    props: tuple[Prop, ...] = ()
    thermal = plan_display(config.thermal, streams.thermal)
    takes_backdrop = not thermal and all(camera.takes_backdrop for camera in config.cameras)
    if library.backdrops and land_rng.uniform() < world.backdrop_share and takes_backdrop:
        backdrop = pick(land_rng, list(library.backdrops))
        ground = replace(ground, relief_m=0.0, hills_m=0.0, ponds=(), grass_height_m=0.0)
    elif config.image.pixels:
        props = plan_props(world, biome, library, ground, land_rng)
        props += plan_distractors(world, ground, streams.distractors)
        ground = replace(ground, bare_patches=int(streams.distractors.integers(*world.bare_patches, endpoint=True)))

    draft = SceneDraft(config, library, streams, ground, props, thermal)
    _film(draft)
    if world.undergrowth[1] and config.image.pixels and not backdrop:
        draft.props += _undergrowth(draft)
    sky = at_its_hour(plan_sky(config.light, list(library.hdris), streams.sky), config.light, streams.hour)
    return Plan(
        scene=scene,
        biome=biome_name,
        ground=draft.ground,
        props=draft.props,
        prop_colours=plan_prop_colours(draft.props, biome, draft.ground, season, land_rng),
        sky=sky,
        backdrop=backdrop,
        animals=draft.animals,
        instants=tuple(draft.instants),
        thermal=thermal,
    )


def _film(draft: SceneDraft) -> None:
    """A camera that films a sequence comes first, since it decides where the animals are."""
    sequence = draft.config.sequence
    if sequence:
        KINDS[type(sequence)](sequence, draft)
    else:
        draft.stand_herds()
    for camera in draft.config.cameras:
        if camera is not sequence:
            KINDS[type(camera)](camera, draft)
    if draft.stills:
        draft.instants.append(Instant(0.0, draft.poses, tuple(draft.stills)))


def _undergrowth(draft: SceneDraft) -> tuple[Prop, ...]:
    rng = draft.streams.undergrowth
    instants = draft.instants[:: -(len(draft.instants) // MAX_SAMPLED_INSTANTS + 1)]  # the last holds the stills
    heights_m = [animal.scale[2] * body_of(animal, draft.library).anatomy.height_m for animal in draft.animals]
    places = [
        (*pose.position_m, height_m)
        for instant in instants
        for pose, height_m in zip(instant.poses, heights_m, strict=True)
        if pose
    ]
    cameras = [view.camera for instant in instants for view in instant.views]
    per_are = rng.uniform(*draft.config.world.undergrowth)
    return plan_undergrowth(per_are, draft.ground, cameras, np.reshape(places, (-1, 3)), rng)
