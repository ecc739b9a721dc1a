import cv2
import numpy as np
import pytest

from synthgen.core.errors import UserError
from synthgen.scene.herds.placement import tallest_m
from synthgen.scene.imaging import lens
from synthgen.scene.planner import plan_scene
from synthgen.scene.world.props import obstacles_of
from synthgen.scene.world.terrain import terrain_of
from tests.scenes import BARE, config_with, library_of
from tools.herd_motion import intersections, slide_share


def flown(camera, *settings):
    config = config_with("image.size=[320, 240]", f"cameras=[{{kind: flight, {camera}}}]", *settings)
    library = library_of(config)
    return plan_scene(config, library, 0), library, config


def speeds_m_s(plan):
    return np.array([[pose.speed_m_s for pose in instant.poses] for instant in plan.instants])


@pytest.mark.parametrize("seed", range(2))
def test_a_crowded_herd_keeps_moving_without_touching_or_sliding(seed):
    herd = "herds=[{animal: zebra, count: 40, spacing: 0.5, states: {walk: 3, run: 0.5, graze: 1}}]"
    plan, library, config = flown(
        "views: 200, altitude_m: 80", herd, "world.biomes=savanna", "world.trees=150", f"seed={seed}"
    )
    assert np.mean(speeds_m_s(plan)[-50:] > 0.3) > 0.3  # about half of the herd wants to move
    assert intersections(plan, library, tallest_m(config, library), every=25, closest=4) == (0, 0)
    assert slide_share(plan, library, 200) < 0.1


def test_a_low_drone_starts_a_flight_that_spreads():
    herd = "herds=[{animal: zebra, count: 30, spacing: 2, states: graze, flees_within_m: 12}]"
    low, high = (
        flown(f"views: 60, route: follow, pitch_deg: 90, altitude_m: {altitude}", herd, *BARE, "world.radius_m=80")[0]
        for altitude in (8, 60)
    )
    assert not speeds_m_s(high).any()
    positions_m = np.array([[(*pose.position_m, 0) for pose in instant.poses] for instant in low.instants])
    drone_m = np.array([(*instant.views[0].camera.position_m[:2], 8) for instant in low.instants])
    never_near = (np.linalg.norm(positions_m - drone_m[:, None], axis=-1) > 15).all(axis=0)
    assert (speeds_m_s(low)[:, never_near].max(axis=0) > 2).any()
    assert "gallop" in {pose.behaviour for instant in low.instants for pose in instant.poses}


@pytest.mark.parametrize("route", ["spline", "survey", "orbit", "follow"])
def test_each_route_is_smooth_clears_the_trees_and_sees_the_herd(route):
    plan, _, _ = flown(f"views: 60, route: {route}, altitude_m: 14, speed_m_s: 6", "world.biomes=forest")
    cameras = [instant.views[0].camera for instant in plan.instants]
    positions_m, terrain = np.array([camera.position_m for camera in cameras]), terrain_of(plan.ground)
    assert np.linalg.norm(np.diff(positions_m, axis=0), axis=1).max() < 2
    assert not obstacles_of(plan.props, {}, terrain).contain(positions_m).any()
    herd_m = [terrain.surface(np.array([pose.position_m for pose in one.poses])) for one in plan.instants]
    assert any(camera.sees(at_m, 0).any() for camera, at_m in zip(cameras, herd_m, strict=True))


def test_points_go_through_the_lens_as_opencv_and_the_pixel_map_say():
    distortion = [-0.2, 0.05, 0.01, -0.004, 0.002]
    plan, _, _ = flown(f"views: 1, fov_deg: 60, distortion: {distortion}")
    view = plan.instants[0].views[0]
    camera, rng = view.camera, np.random.default_rng(0)
    points_cam_m = np.column_stack([rng.uniform(-0.4, 0.4, (50, 2)), np.ones(50)]) * 40
    points_m = (points_cam_m - camera.cam_from_world[:3, 3]) @ camera.cam_from_world[:3, :3]
    expected_px, _ = cv2.projectPoints(points_cam_m, np.zeros(3), np.zeros(3), camera.intrinsics, np.array(distortion))
    assert lens.project(view, points_m) == pytest.approx(expected_px[:, 0], abs=1e-6)

    rolling = flown(f"views: 1, fov_deg: 60, distortion: {distortion}, readout_s: 0.08")[0].instants[0].views[0]
    landed_px = lens.project(rolling, points_m)
    assert np.abs(landed_px - expected_px[:, 0]).max() > 0.5
    at = (landed_px - 0.5).astype(np.float32)[None]
    sources_px = cv2.remap(lens.pixel_map(rolling), at, None, cv2.INTER_LINEAR)[0] + 0.5
    assert sources_px == pytest.approx(lens.camera_to_render(rolling).project(points_m), abs=0.1)


def test_a_distortion_that_folds_the_picture_is_refused():
    with pytest.raises(UserError, match="folds"):
        flown("views: 1, fov_deg: 120, distortion: [-0.6, 0, 0, 0, 0]")
