import json

import numpy as np
import pytest
import trimesh

from synthgen.core.arrays import from_plain, to_plain
from synthgen.core.plan import Plan
from synthgen.scene.planner import plan_scene
from synthgen.scene.posed import animals_in_view
from synthgen.scene.world.terrain import terrain_of
from tests.scenes import config_with, library_of


@pytest.fixture(scope="module")
def library():
    return library_of(config_with())


def trapped(library, keys, *settings):
    """The plan, and each picture's view and posed animals."""
    config = config_with("image.size=[320, 240]", f"cameras=[{{kind: trap, {keys}}}]", *settings)
    plan = plan_scene(config, library, 0)
    return plan, [
        (view, list(animals_in_view(plan, instant, [view.camera], library).values()))
        for instant in plan.instants
        for view in instant.views
    ]


def test_a_trap_stays_low_and_still_while_animals_pass_it():
    keys = "views: 2, triggers: 2, frames: 3, interval_s: 0.2, empty_share: 0"
    plan, pictures = trapped(library_of(config_with("herds.0.clips=walk")), keys)
    assert [(view.burst.trap, view.burst.number) for view, _ in pictures[::3]] == [(0, 0), (0, 1), (1, 2), (1, 3)]
    positions_m = np.array([view.camera.position_m for view, _ in pictures])
    assert len(np.unique(positions_m[:6], axis=0)) == len(np.unique(positions_m[6:], axis=0)) == 1
    heights_m = positions_m[:, 2] - terrain_of(plan.ground).height_at(positions_m[:, :2])
    assert ((heights_m >= 0.4) & (heights_m <= 1.3)).all()
    for before, after in zip(plan.instants[::3], plan.instants[1::3], strict=True):
        first, second = (next(filter(None, instant.poses)) for instant in (before, after))
        assert np.hypot(*np.subtract(second.position_m, first.position_m)) == pytest.approx(0.2 * first.speed_m_s)
        assert 0.5 < first.speed_m_s < 2.5
    stored = json.dumps(to_plain(plan))
    assert json.dumps(to_plain(from_plain(Plan, json.loads(stored)))) == stored


def test_a_party_never_intersects(library):
    _, pictures = trapped(library, "triggers: 4, frames: 2, empty_share: 0", "herds.0.count=8")
    assert max(len(animals) for _, animals in pictures) >= 4
    for _, animals in pictures:
        collisions = trimesh.collision.CollisionManager()
        for index, animal in enumerate(animals):
            mesh = trimesh.Trimesh(animal.vertices_world_m, animal.body.baked.mesh.triangles, process=False)
            collisions.add_object(str(index), mesh)
        assert not collisions.in_collision_internal()


@pytest.mark.parametrize("edge_share", [0, 1])
def test_the_side_of_the_picture_cuts_the_animals_that_it_should(library, edge_share):
    keys = f"triggers: 12, frames: 1, empty_share: 0, close_share: 0, edge_share: {edge_share}, distance_m: 15"
    _, pictures = trapped(library, keys, "herds.0.count=1")
    columns_px = [view.camera.project(animal.vertices_world_m)[:, 0] for view, (animal,) in pictures]
    assert np.mean([x.min() < 0 or x.max() > 320 for x in columns_px]) == pytest.approx(edge_share, abs=0.3)


def test_an_animal_against_the_lens_overflows_the_picture_and_clears_the_camera(library):
    keys = "triggers: 6, frames: 1, empty_share: 0, close_share: 1, edge_share: 0"
    for view, (animal,) in trapped(library, keys, "herds.0.count=1")[1]:
        assert np.ptp(view.camera.project(animal.vertices_world_m), axis=0).max() > 150
        assert np.linalg.norm(animal.vertices_world_m - view.camera.position_m, axis=1).min() > 0.15


def test_empty_triggers_show_nothing_and_a_thermal_trap_has_no_flash(library):
    _, pictures = trapped(library, "empty_share: 1, night_share: 1")
    assert all(view.meant_empty and view.flash and not animals for view, animals in pictures)
    _, pictures = trapped(library, "night_share: 1", "thermal.picture_share=1")
    assert not any(view.flash for view, _ in pictures)
