"""Labels against what Blender really draws, on plans that are laid out by hand."""

import re
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco_mask

from synthgen.core.camera import look_along
from synthgen.core.plan import Flash, InfoBar, Instant, Lens, Pond, Prop, ThermalDisplay
from synthgen.core.skeleton import POINT
from synthgen.core.stage import Substance
from synthgen.labels.silhouette import edges_of, silhouette
from synthgen.rendering.scene_maker import Job, SceneMaker
from synthgen.scene.imaging import lens
from synthgen.scene.planner import plan_scene
from tests.scenes import BARE, config_with, library_of, posed_animals

PLAIN_SENSOR = "sensor={defocus_px: 0, softness_px: 0, noise: 0, exposure_stops: 0}"


class Set:
    """Level, bare ground, on which a test stands animals and cameras."""

    def __init__(self, *settings):
        flat = ("world.relief_m=0", "herds=[{animal: zebra, count: 3, variation: 0, scale: 1}]", "image.format=png")
        self.config = config_with(*BARE, *flat, PLAIN_SENSOR, "filter.min_border_px=0", *settings)
        self.library = library_of(self.config)
        self.plan = plan_scene(self.config, self.library, 0)
        hashes = tuple(asset.sha256 for asset in self.library.assets)
        self.maker = SceneMaker(Job(self.config, "tiny.yaml", hashes, "cpu", 1))

    def arranged(self, places, cameras, props=(), clips=("idle",) * 3):
        """`places` are (x, y, heading in degrees)."""
        (instant,) = self.plan.instants
        names = [clip.name for clip in self.library.herds[0].bodies[0].baked.clips]
        poses = [
            replace(pose, position_m=(x, y), heading_rad=np.radians(heading), clip=names.index(clip), behaviour=clip)
            for pose, (x, y, heading), clip in zip(instant.poses, places, clips, strict=False)
        ]
        views = [replace(instant.views[0], camera=camera, meant_empty=True) for camera in cameras]
        return replace(
            self.plan,
            ground=replace(self.plan.ground, ponds=()),
            animals=tuple(replace(animal, body=0) for animal in self.plan.animals[: len(poses)]),
            instants=(Instant(0.0, tuple(poses), tuple(views)),),
            props=props,
            prop_colours={prop.shape: (0.2, 0.2, 0.2) for prop in props},
        )

    def shoot(self, plan):
        self.files = (made := self.maker.shoot(plan)).files
        return made.record["frames"]

    def picture(self, name):
        return cv2.imdecode(np.frombuffer(self.files[name], np.uint8), cv2.IMREAD_UNCHANGED)


@contextmanager
def opened(*settings):
    stage = Set(*settings)
    with stage.maker.session.blender:
        yield stage


@pytest.fixture(scope="module")
def stage():
    with opened("image.depth=true", "image.normals=true", "thermal.enabled=true") as stage:
        yield stage


def from_south(distance_m, focal_px, size_px=(160, 120), height_m=1.0, pitch_rad=0.0):
    return look_along(np.array([0, -distance_m, height_m]), np.pi / 2, pitch_rad, 0.0, focal_px, size_px)


def points_of(annotation):
    return np.reshape(annotation["keypoints"], (-1, 3))


def iou_with_mesh(annotation, view, animal):
    points_px = lens.project(view, animal.vertices_world_m)
    expected = silhouette(points_px, edges_of(animal.body.baked.mesh.triangles), view.camera.size_px)
    drawn = coco_mask.decode(annotation["segmentation"]).astype(bool)
    return (expected & drawn).sum() / (expected | drawn).sum()


@pytest.mark.parametrize(
    ("focal_px", "size_px"), [(110, (64, 64)), (130, (97, 45)), (800, (333, 190)), (420, (141, 250))]
)
def test_the_mask_is_the_projected_mesh(stage, focal_px, size_px):
    camera = look_along(np.array([1.0, -9.0, 3.0]), 1.66, 0.24, 0.07, focal_px, size_px)
    plan = stage.arranged([(0, 0, 20)], [camera])
    (annotation,) = stage.shoot(plan)[0]["annotations"]
    assert iou_with_mesh(annotation, plan.instants[0].views[0], *posed_animals(plan, stage.library)) >= 0.999
    assert annotation["visible_fraction"] >= 0.999
    assert annotation["bbox"] == coco_mask.toBbox(annotation["segmentation"]).tolist()
    assert annotation["num_keypoints"] == (27 if max(annotation["bbox"][2:]) >= 30 else 0)


def test_keypoints_reproject_and_left_is_left(stage):
    (frame,) = stage.shoot(stage.arranged([(0, 0, 180)], [from_south(8, 400)]))
    (annotation,) = frame["annotations"]
    points, cam_from_world = points_of(annotation), np.array(frame["camera"]["cam_from_world"])
    points_cam_m = np.array(annotation["keypoints_3d"]) @ cam_from_world[:3, :3].T + cam_from_world[:3, 3]
    projected = points_cam_m @ np.transpose(frame["camera"]["K"])
    assert projected[:, :2] / projected[:, 2:] == pytest.approx(points[:, :2], abs=0.1)
    assert (points[:, 2] == 2).all()
    # It faces the picture's left, so its left flank is the near one.
    assert annotation["viewpoint"] == "left"
    assert points[POINT["nose"], 0] < points[POINT["tail_base"], 0]
    for name in (name for name in POINT if name.startswith("left")):
        assert points_cam_m[POINT[name], 2] < points_cam_m[POINT[name.replace("left", "right")], 2]
    assert annotation["self_occluded"][POINT["right_eye"]]
    assert not annotation["self_occluded"][POINT["left_eye"]]


def test_copies_added_after_the_first_render_each_have_an_id_and_a_pose(stage):
    stage.shoot(stage.arranged([(0, 0, 0)], [from_south(8, 100)]))
    plan = stage.arranged([(-3, 0, 0), (0, 0, 0), (3, 0, 0)], [from_south(60, 1000)], clips=("graze", "gallop", "lie"))
    (frame,) = stage.shoot(plan)
    assert np.unique(stage.picture(frame["mask_file"])).tolist() == [0, 1, 2, 3]
    assert [one["behaviour"] for one in frame["annotations"]] == ["graze", "gallop", "lie"]
    assert len({one["bbox"][3] for one in frame["annotations"]}) == 3


def test_a_trunk_splits_a_mask_and_hides_points(stage):
    tree = Prop("broadleaf/0", (0.0, -2.5), 0.0, 1.0)
    (frame,) = stage.shoot(stage.arranged([(0, 0, 0)], [from_south(8, 400)], (tree,)))
    (annotation,) = frame["annotations"]
    mask = coco_mask.decode(annotation["segmentation"])
    assert np.array_equal(mask, stage.picture(frame["mask_file"]))
    assert not mask.any(axis=0)[annotation["bbox"][0] :][: annotation["bbox"][2]].all()
    assert 0.3 < annotation["visible_fraction"] < 0.9
    assert points_of(annotation)[POINT["body_middle"], 2] == 1


def test_points_behind_another_animal_off_frame_and_behind_the_camera(stage):
    beside = look_along(np.array([0.0, -0.7, 1.0]), 0.0, 0.0, 0.0, 50, (160, 120))
    behind, close = stage.shoot(stage.arranged([(0, 0, 0), (-0.6, -3, 0)], [from_south(8, 300, height_m=0.8), beside]))
    assert points_of(behind["annotations"][0])[POINT["left_back_thigh"], 2] == 1
    near = next(one for one in close["annotations"] if one["track_id"] == 1)
    assert points_of(near)[POINT["tail_base"]].tolist() == [0, 0, 0]
    assert points_of(near)[POINT["right_front_paw"]].tolist() == [0, 0, 0]
    assert points_of(near)[POINT["nose"], 2] == 2


def test_sky_is_an_empty_frame_and_a_speck_is_a_label(stage):
    sky, far = stage.shoot(
        stage.arranged([(0, 0, 0), (2, -50, 0)], [from_south(8, 200, pitch_rad=-1), from_south(60, 70)])
    )
    assert sky["annotations"] == []
    assert not stage.picture(sky["depth_file"]).any()
    speck = far["annotations"][0]
    assert 1 <= speck["area"] <= 3
    assert min(speck["bbox"][2:]) >= 1
    assert speck["num_keypoints"] == 0


def test_depth_normals_and_heat_line_up_with_the_mask(stage):
    (frame,) = stage.shoot(stage.arranged([(0, 0, 0)], [from_south(0.01, 300, height_m=10, pitch_rad=np.pi / 2)]))
    on_animal = stage.picture(frame["mask_file"]) > 0
    depth_m, kelvin = stage.picture(frame["depth_file"]), stage.picture(frame["thermal_file"]) / 100
    assert depth_m[~on_animal] == pytest.approx(10, abs=1e-3)
    assert 8.3 < np.median(depth_m[on_animal]) < 9.3
    assert stage.picture(frame["normals_file"])[0, 0, ::-1] == pytest.approx([0, 0, -1], abs=1e-3)
    hot = kelvin > (np.median(kelvin[on_animal]) + np.median(kelvin[~on_animal])) / 2
    assert (hot & on_animal).sum() / (hot | on_animal).sum() > 0.85


def with_view(plan, **changes):
    (instant,) = plan.instants
    return replace(plan, instants=(replace(instant, views=(replace(instant.views[0], **changes),)),))


def test_the_flash_falls_off_and_eyes_shine_only_towards_it(stage):
    def lit(distance_m, heading_deg):
        plan = stage.arranged([(0, 0, heading_deg)], [from_south(distance_m, 50 * distance_m)])
        plan = with_view(plan, flash=Flash(0, 5.0, 1.0, 0.0, 0.0, 0.0, 0))
        ((*_, passes),) = stage.maker._shots(plan)
        assert np.median(passes.colour[passes.is_sky]) < 1e-6
        assert not np.ptp(passes.colour, axis=-1).any()
        return passes.colour[passes.ids > 0]

    side_on, further = lit(10, 0), lit(20, 0)
    assert np.median(side_on) / np.median(further) == pytest.approx(4, rel=0.15)
    assert lit(10, -70).max() > 4 * lit(10, 90).max()


def test_an_info_bar_hides_an_animal_from_its_labels_too(stage):
    plan = stage.arranged([(0, 0, 0)], [from_south(8, 400)])
    (frame,) = stage.shoot(with_view(plan, info_bar=InfoBar(30, "", "CAM1", white=True)))
    (annotation,) = frame["annotations"]
    assert annotation["bbox"][1] + annotation["bbox"][3] == 90
    assert points_of(annotation)[POINT["left_front_paw"], 2] == 1
    bar = stage.picture(frame["file_name"])[90:]
    assert np.median(bar) == 255 and bar.min() < 100


def test_a_thermal_picture_shows_heat_and_not_stripes_under_the_same_labels(stage):
    plan = stage.arranged([(0, 0, 0)], [from_south(8, 400)], (Prop("rock/0", (-1.0, 3.0), 0.0, 1.0),))
    (colour,) = stage.shoot(plan)
    inside = cv2.erode(stage.picture(colour["mask_file"]), np.ones((7, 7))) > 0
    stripes = stage.picture(colour["file_name"])[inside].std()
    (frame,) = stage.shoot(replace(plan, thermal=ThermalDisplay(0, "black_hot", "linear")))
    picture = stage.picture(frame["file_name"])
    assert (frame["thermal_palette"], frame["annotations"]) == ("black_hot", colour["annotations"])
    assert picture[inside].mean() < np.median(picture) - 20
    assert picture[inside].std() < 0.5 * stripes
    ((*_, passes),) = stage.maker._shots(plan)
    assert np.unique(passes.substances).tolist() == [Substance.GROUND, Substance.SOLID]


def test_dusk_is_darker_than_day(stage):
    plan = stage.arranged([(0, 0, 0)], [from_south(8, 200, pitch_rad=0.3)])
    day, dusk = (
        stage.picture(stage.shoot(replace(plan, sky=replace(plan.sky, dusk=dusk)))[0]["file_name"]) for dusk in (0, 1)
    )
    assert dusk.mean() < 0.6 * day.mean()


def test_a_picture_does_not_depend_on_the_scenes_before(stage):
    """Cycles, keeping its data between renders, easily puts an earlier animal's coat on a later one."""
    plan = stage.arranged([(-2, 0, 40), (0, 0, 40), (2, 0, 40)], [from_south(8, 200)])
    plans = [
        replace(plan, animals=tuple(replace(one, coat_seed=one.coat_seed + step) for one in plan.animals))
        for step in range(12)
    ]
    forward, backward = ([stage.picture(stage.shoot(one)[0]["file_name"]) for one in plans[::way]] for way in (1, -1))
    assert np.array_equal(forward, backward[::-1])


def test_blender_and_cycles_let_go_of_earlier_coats_and_grounds(stage):
    plan, held_mb = stage.arranged([(0, 0, 40)], [from_south(8, 2000)]), []
    for step in range(8):
        animals = (replace(plan.animals[0], coat_seed=step),)
        stage.shoot(replace(plan, animals=animals, ground=replace(plan.ground, seed=step)))
        log = (stage.maker.session.blender.scratch_dir / "blender.log").read_text()
        held_mb.append(re.findall(r"Mem:([\d.]+)M .*\| Mem:([\d.]+)M, .* Finished", log)[-1])  # Blender's, Cycles'
    # A coat takes 4 MB and a ground 1. A leak grows with every scene, unlike the 2 MB that come and go in any case.
    assert np.median(np.diff(np.array(held_mb, float), axis=0), axis=0).max() < 0.25


def test_a_coats_alpha_cuts_holes_and_leaves_its_colour_alone(stage, monkeypatch):
    herd = stage.library.herds[0]
    baked = herd.bodies[0].baked
    mesh = replace(baked.mesh, materials=(replace(baked.mesh.materials[0], cutout=True), *baked.mesh.materials[1:]))

    def seen_with(alpha):
        coat = np.full((8, 16, 4), (200, 60, 20, alpha), np.uint8)
        body = replace(herd.bodies[0], baked=replace(baked, mesh=mesh), paint=lambda *_: coat)
        monkeypatch.setattr(stage.maker, "_library", replace(stage.library, herds=(replace(herd, bodies=(body,)),)))
        (frame,) = stage.shoot(stage.arranged([(0, 0, 40)], [from_south(8, 300)]))
        return stage.picture(frame["file_name"])[stage.picture(frame["mask_file"]) > 0]

    solid = seen_with(255)
    blue, green, red = solid.mean(axis=0)
    assert red > green > blue
    assert np.array_equal(seen_with(140), solid)
    assert len(seen_with(100)) == 0


def test_animals_share_a_coat_file_only_if_they_share_a_coat(stage, monkeypatch):
    plan = stage.arranged([(-2, 0, 40), (0, 0, 40), (2, 0, 40)], [from_south(20, 200)])
    stage.shoot(plan)
    assert len(list(stage.maker.session.scene_dir.iterdir())) == 3

    herd, coat = stage.library.herds[0], np.full((8, 8, 4), 255, np.uint8)
    alike = replace(herd, bodies=(replace(herd.bodies[0], paint=lambda *_: coat),))
    monkeypatch.setattr(stage.maker, "_library", replace(stage.library, herds=(alike,)))
    stage.shoot(plan)
    assert len(list(stage.maker.session.scene_dir.iterdir())) == 1


def light_at(stage, plan, point_m, sun_azimuth_rad):
    """Linear, and so without the camera's metering."""
    sky = replace(plan.sky, overcast=0.0, sun_azimuth_rad=sun_azimuth_rad, sun_elevation_rad=0.6)
    ((_, view, _, passes),) = stage.maker._shots(replace(plan, sky=sky))
    x, y = view.camera.project(np.array([point_m]))[0].astype(int)
    return passes.colour[y - 3 : y + 4, x - 3 : x + 4, :3].mean()


def test_a_draft_shades_the_ground_under_an_animal_from_the_sky(stage):
    camera, sun_from_south_rad = from_south(5, 400, height_m=0.5, pitch_rad=0.1), -np.pi / 2
    under, bare = (
        light_at(stage, stage.arranged([(x_m, 0, 0)], [camera]), (0, -0.1, 0), sun_from_south_rad) for x_m in (0, 20)
    )
    assert 0.6 * bare < under < 0.98 * bare  # the sun still reaches it


def test_in_a_draft_a_mound_ten_metres_off_casts_a_shadow_and_shows_in_water(stage):
    camera = from_south(6, 200, height_m=2, pitch_rad=0.32)
    bare, built = (stage.arranged([], [camera], props) for props in ((), (Prop("mound/0", (0, 28), 0.0, 20.0),)))
    behind_it_rad = np.pi / 2
    assert light_at(stage, built, (0, 0, 0), behind_it_rad) < 0.6 * light_at(stage, bare, (0, 0, 0), behind_it_rad)

    flooded = replace(bare.ground, ponds=(Pond((0, 0), 5.0),))
    of_sky, of_mound = (light_at(stage, replace(one, ground=flooded), (0, 0, 0), -np.pi / 2) for one in (bare, built))
    assert of_mound < 0.8 * of_sky


def test_a_picture_does_not_depend_on_where_the_camera_was_before(stage):
    near, far = from_south(8.1, 200), look_along(np.array([4321.0, -1234.5, 987.6]), 2.9, 0.2, 0.0, 200, (160, 120))
    frames = stage.shoot(stage.arranged([(0, 0, 40)], [near, near, replace(far, size_px=near.size_px), near]))
    assert np.array_equal(stage.picture(frames[1]["file_name"]), stage.picture(frames[3]["file_name"]))


def test_an_animal_that_only_the_lens_draws_into_the_picture_is_there(stage):
    camera = from_south(200, 400, (640, 480), height_m=20)
    plan = stage.arranged([(172, 0, 0)], [camera])
    (instant,) = plan.instants
    view = replace(instant.views[0], lens=Lens((-0.12, 0, 0, 0, 0), 0.0, 0.0, np.zeros((3, 3))))
    (frame,) = stage.shoot(replace(plan, instants=(replace(instant, views=(view,)),)))
    assert camera.project(np.array([[172, 0, 1]]))[0, 0] > 660
    assert [one["bbox"][0] for one in frame["annotations"]] == pytest.approx([631], abs=3)


def test_standard_quality_shows_stripes_and_has_the_same_labels(stage):
    with opened("image.quality=standard", "light.hdri_share=1") as fine:
        (standard,) = fine.shoot(fine.arranged([(0, 0, 40)], [from_south(8, 300)]))
    (draft,) = stage.shoot(stage.arranged([(0, 0, 40)], [from_south(8, 300)]))
    assert standard["annotations"] == draft["annotations"]
    on_animal = fine.picture(standard["mask_file"]) > 0
    assert np.ptp(np.percentile(fine.picture(standard["file_name"])[on_animal], [10, 90])) > 40


def test_labels_follow_distortion_rolling_shutter_and_blur():
    flight = "kind: flight, views: 2, route: orbit, altitude_m: 4, pitch_deg: 25, fov_deg: 40, speed_m_s: 8"
    optics = "shutter_s: 0.02, readout_s: 0.06, distortion: [-0.4, 0, 0.02, 0, 0]"
    herd = "herds=[{animal: zebra, count: 1, states: run}]"
    with opened(f"cameras=[{{{flight}, {optics}}}]", herd, "image.size=[320, 240]", "image.format=png16") as stage:
        frame = stage.shoot(stage.plan)[1]
        (annotation,), (view,) = frame["annotations"], stage.plan.instants[1].views
        (animal,) = posed_animals(stage.plan, stage.library, 1)
        assert np.linalg.norm(annotation["velocity_m_s"]) > 4
        assert iou_with_mesh(annotation, view, lens.at_row_time(view, animal)) > 0.93
        assert iou_with_mesh(annotation, replace(view, lens=None), animal) < 0.9
        assert (points_of(annotation)[:, 2] == 2).all()

        blurred = stage.picture(frame["file_name"])
        instant = replace(stage.plan.instants[1], views=(replace(view, lens=replace(view.lens, shutter_s=0.0)),))
        sharp = stage.picture(stage.shoot(replace(stage.plan, instants=(instant,)))[0]["file_name"])
        assert blurred.dtype == np.uint16
        assert np.abs(np.diff(blurred / 1.0, axis=1)).mean() < 0.7 * np.abs(np.diff(sharp / 1.0, axis=1)).mean()


def test_a_backdrop_shows_through_and_takes_a_shadow(tmp_path):
    cv2.imwrite(str(tmp_path / "field.png"), np.full((50, 80, 3), (40, 160, 40), np.uint8))
    sunny = "light={hdri_share: 0, overcast_share: 0, sun_elevation_deg: 50}"
    with opened(f"world.backdrops={tmp_path}", "world.backdrop_share=1", sunny) as stage:
        (frame,) = stage.shoot(stage.arranged([(0, 0, 0)], [from_south(6, 200, height_m=6, pitch_rad=0.75)]))
        beside = cv2.dilate(stage.picture(frame["mask_file"]), np.ones((5, 5))) == 0
        blue, green, _ = stage.picture(frame["file_name"])[beside].T
        assert np.median(green) > 1.5 * np.median(blue)
        assert (green < 0.8 * np.median(green)).sum() > 50


def test_labels_only_gives_the_labels_that_rendering_gives():
    studio = "cameras=[{kind: studio, views: 3, frames: 2}]"
    with opened(studio) as drawn, opened(studio, "image.pixels=false") as blind:
        with_pixels, without = drawn.shoot(drawn.plan), blind.shoot(blind.plan)
        assert blind.maker.session.blender.pid is None
    assert [frame["ring_camera"] for frame in without] == [0, 1, 2] * 2
    for seen, worked_out in zip(with_pixels, without, strict=True):
        (first,), (second,) = seen["annotations"], worked_out["annotations"]
        assert "file_name" not in worked_out
        assert (first["joints"], first["keypoints_cam"]) == (second["joints"], second["keypoints_cam"])
        assert coco_mask.iou([first["segmentation"]], [second["segmentation"]], [0])[0, 0] > 0.99
