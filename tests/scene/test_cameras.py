import numpy as np
import pytest

from synthgen.scene.planner import plan_scene
from synthgen.scene.world.props import obstacles_of
from synthgen.scene.world.terrain import terrain_of
from tests.scenes import config_with, library_of, posed_animals


def planned(*settings, scenes=3):
    config = config_with("image.size=[640, 480]", *settings)
    library = library_of(config)
    plans = [plan_scene(config, library, scene) for scene in range(scenes)]
    return [(plan, posed_animals(plan, library)) for plan in plans]


def test_cameras_are_inside_nothing():
    cameras = "cameras=[{kind: near, views: 30}, {kind: aerial, views: 30, altitude_m: [3, 15]}]"
    for plan, animals in planned(cameras, "world.biomes=forest", "herds.0.count=25"):
        terrain = terrain_of(plan.ground)
        positions_m = np.array([view.camera.position_m for view in plan.instants[0].views])
        assert (positions_m[:, 2] > terrain.height_at(positions_m[:, :2])).all()
        assert not obstacles_of(plan.props, {}, terrain).contain(positions_m).any()
        for one in animals:
            low_m, high_m = one.vertices_world_m.min(axis=0), one.vertices_world_m.max(axis=0)
            assert not ((positions_m > low_m) & (positions_m < high_m)).all(axis=1).any()


@pytest.mark.parametrize("kind", ["near", "aerial"])
@pytest.mark.parametrize("wanted_px", [40, 160])
def test_the_animal_has_the_size_asked_for(kind, wanted_px):
    camera = f"cameras=[{{kind: {kind}, views: 15, animal_px: {wanted_px}, empty_share: 0}}]"
    sizes_px = [
        np.ptp(view.camera.project(animals[0].vertices_world_m), axis=0).max()
        for plan, animals in planned(camera, "herds.0.count=1")
        for view in plan.instants[0].views
    ]
    assert np.median(sizes_px) == pytest.approx(wanted_px, rel=0.15)


def test_a_share_of_frames_shows_no_animal():
    empty = []
    for plan, animals in planned("cameras=[{kind: near, views: 40, empty_share: 0.3}]", "herds.0.count=15"):
        for view in plan.instants[0].views:
            points_px = view.camera.project(np.vstack([one.vertices_world_m[::5] for one in animals]))
            assert ((points_px > 0) & (points_px < (640, 480))).all(axis=1).any() != view.meant_empty
            empty.append(view.meant_empty)
    assert 0.2 < np.mean(empty) < 0.4


def test_the_studio_ring_keeps_its_animal_in_every_frame():
    for plan, _ in planned("cameras=[{kind: studio, frames: 5}]"):
        assert len(plan.animals) == 1
        assert [len(instant.views) for instant in plan.instants] == [12] * 5
        positions_m = np.array([view.camera.position_m for view in plan.instants[0].views])
        assert np.ptp(np.unwrap(np.arctan2(positions_m[:, 1], positions_m[:, 0]))) > 5
