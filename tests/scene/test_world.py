from collections import Counter

import numpy as np
import pytest

from synthgen.scene.planner import plan_scene
from synthgen.scene.world.ground_cover import ground_surface
from synthgen.scene.world.light import lighting_of
from synthgen.scene.world.props import obstacles_of
from synthgen.scene.world.terrain import terrain_of
from tests.scenes import BARE, config_with, library_of, posed_animals


@pytest.fixture(scope="module")
def library():
    return library_of(config_with())


def test_undergrowth_and_the_hour_move_no_animal_or_camera(library):
    plain = plan_scene(config_with(), library, 0)
    dressed = plan_scene(config_with("world.undergrowth=60", "light.dusk_share=1"), library, 0)
    assert dressed.props[: len(plain.props)] == plain.props != dressed.props
    assert dressed.instants[0].poses == plain.instants[0].poses
    for before, after in zip(plain.instants[0].views, dressed.instants[0].views, strict=True):
        assert np.array_equal(before.camera.cam_from_world, after.camera.cam_from_world)


@pytest.mark.parametrize("scene", range(3))
def test_undergrowth_hides_feet_and_leaves_backs_in_sight(library, scene):
    camera = "cameras=[{kind: near, views: 1, height_m: 1, empty_share: 0}]"
    config = config_with(
        *BARE,
        camera,
        "world={undergrowth: 300, relief_m: 0, trees: 0, bushes: 0, rocks: 0, clutter: 0}",
        "herds.0={animal: zebra, count: 1, clips: idle}",
    )
    plan = plan_scene(config, library, scene)
    plants, (animal,) = obstacles_of(plan.props, {}, terrain_of(plan.ground)), posed_animals(plan, library)
    eye_m = plan.instants[0].views[0].camera.position_m

    def hidden(height_m):
        return plants.contain(np.linspace(eye_m, (*animal.pose.position_m, height_m), 200)).any()

    assert hidden(0.05)
    assert not hidden(animal.body.anatomy.height_m)


def test_things_that_are_no_animal_stand_near_the_herd(library):
    things = "world={structures: 30, pale_stones: 20, bare_patches: 200, biomes: steppe, clutter: 0}"
    plan, plain = (
        plan_scene(config_with(*settings), library, 1) for settings in ([things], [things, "world.bare_patches=0"])
    )
    names = Counter(prop.shape.partition("/")[0] for prop in plan.props if np.hypot(*prop.position_m) < 60)
    assert min(names[name] for name in ("shed", "trough", "vehicle", "wire_fence")) > 0
    assert names["pale_stone"] > 10
    patchy, even = (
        ground_surface(ground, terrain_of(ground), None, False).colour_map[..., 3]
        for ground in (plan.ground, plain.ground)
    )
    assert ((patchy == 0) & (even > 0)).sum() > 500


def test_a_low_sun_casts_long_shadows_and_dusk_casts_none(library):
    low, dusk = (
        lighting_of(plan_scene(config_with(f"light={{{key}: 1, hdri_share: 0}}"), library, 0).sky, None)
        for key in ("low_sun_share", "dusk_share")
    )
    assert low.sun_direction[2] < np.sin(np.radians(17)) and low.sun_width_rad < 0.02
    assert dusk.sun_width_rad > 0.5
    assert dusk.sky_radiance[2] > 1.3 * dusk.sky_radiance[0]
