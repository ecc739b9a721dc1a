from pathlib import Path

import numpy as np
import pytest

from synthgen.animals.bake import bake
from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import keypoint_tracks
from synthgen.animals.generated_rig import generated_rig
from synthgen.blender.process import BlenderProcess
from synthgen.core.skeleton import LEGS, ZEBRAPOSE
from synthgen.core.stick_figure import PAWS, headings_rad, sticks_of, turned
from synthgen.evaluation.joints import mpjpe
from synthgen.models.tracking.footing import find_footing
from synthgen.rigging.fit import fit_rig
from synthgen.rigging.fit_joints import find_joints
from synthgen.rigging.footwork import walked

FPS = 30


def joints_of(rig):
    with BlenderProcess() as blender:
        return find_joints(bake(rig, blender))


@pytest.fixture(scope="module")
def zebra():
    return joints_of(generated_rig(builtin_species()["zebra"], 0))


def played(joints, name, frames=24):
    animal = joints.animal
    (clip,) = (clip for clip in animal.clips if clip.name == name)
    posed = [animal.chain(clip.at(frame / FPS / clip.duration_s)) for frame in range(frames)]
    return keypoint_tracks(np.array(posed), animal)


def fitted_points(fit):
    return keypoint_tracks(fit.bones(), fit.joints.animal)


def test_slopes_are_the_derivatives_of_the_points(zebra):
    angles, change = np.random.default_rng(0).uniform(-0.6, 0.6, (2, 1, *zebra.low_rad.shape))
    points_m, slopes_m = zebra.slopes_m(angles)
    moved_m = zebra.points_m(angles + 1e-6 * change) - points_m
    assert 1e6 * moved_m[0] == pytest.approx(np.tensordot(change.ravel(), slopes_m[0], 1), abs=1e-4)


@pytest.mark.parametrize("clip", ["walk", "gallop", "graze", "lie"])
def test_a_rig_recovers_its_own_clip_at_any_place_size_and_heading(zebra, clip):
    truth_m = turned(played(zebra, clip), np.full(24, 3.0))
    found_m = fitted_points(fit_rig(zebra, 40 * truth_m + 5, FPS, smoothing_s=0))
    assert mpjpe(found_m, truth_m).mean() < 0.02 * zebra.anatomy.length_m
    assert np.abs(found_m - truth_m)[:, PAWS, 2].mean() < 0.04


def test_nonsense_stretches_no_bone_and_breaks_no_joint(zebra):
    fit = fit_rig(zebra, np.random.default_rng(0).normal(size=(8, 27, 3)), 8)
    assert (fit.angles_rad >= zebra.low_rad - 1e-9).all()
    assert (fit.angles_rad <= zebra.high_rad + 1e-9).all()
    animal, clip = zebra.animal, fit.keyed(FPS).clip("nonsense")
    rest = animal.bone_from_body[animal.parents] @ animal.body_from_bone
    children = animal.parents >= 0
    assert np.abs((clip.parent_from_bone - rest)[..., :3, 3][:, children]).max() < 1e-4
    assert np.linalg.svd(clip.parent_from_bone[..., :3, :3])[1] == pytest.approx(1, abs=1e-4)


def test_a_knee_does_not_bend_the_wrong_way(zebra):
    points_m = played(zebra, "idle", 4)
    knee, paw = (ZEBRAPOSE.index(f"left_front_{name}") for name in ("knee", "paw"))
    points_m[:, paw] = points_m[:, knee] + [0.3, 0, 0]
    cannon = zebra.animal.bone_names.index("left_front_cannon")
    assert np.degrees(fit_rig(zebra, points_m, FPS).angles_rad[:, cannon, 0]).min() > -5.01


def test_jitter_is_smoothed_and_hooves_stay_on_the_ground(zebra):
    points_m = played(zebra, "idle") + np.random.default_rng(0).normal(0, 0.02, (24, 27, 3))
    fit = fit_rig(zebra, points_m, FPS)
    assert np.abs(np.diff(fitted_points(fit), 2, axis=0)).mean() < 0.3 * np.abs(np.diff(points_m, 2, axis=0)).mean()
    lowest_m = [zebra.animal.skin(bones)[:, 2].min() for bones in fit.bones()]
    assert -0.002 < min(lowest_m) <= max(lowest_m) < 0.02


@pytest.mark.parametrize(("clip", "speed_share"), [("walk", 1.15), ("trot", 1), ("idle", 1)])
def test_feet_that_are_down_stay_put_though_the_points_jitter_and_the_speed_is_off(zebra, clip, speed_share):
    truth_m, length_m = played(zebra, clip, 36), zebra.anatomy.length_m
    points_m = truth_m + np.random.default_rng(0).normal(0, 0.015, truth_m.shape)
    footing = find_footing(points_m[:, PAWS, 0] / length_m, FPS)
    speeds_m_s = speed_share * length_m * footing.ground_speeds(footing.speeds, np.zeros(36))
    fit, planted = walked(fit_rig(zebra, points_m, FPS), speeds_m_s, footing.planted(np.arange(36)))
    paws_m = fitted_points(fit)[:, PAWS]
    assert planted.mean() == pytest.approx({"walk": 0.62, "trot": 0.4, "idle": 1}[clip], abs=0.12)
    assert FPS * np.linalg.norm(np.diff(paws_m, axis=0), axis=-1)[planted[1:] & planted[:-1]].mean() < 0.02
    assert fit.places_m[-1, 0] == pytest.approx(speeds_m_s.mean() * 35 / FPS, abs=0.03)
    assert np.abs(np.diff(fit.angles_rad, axis=0)).max() < 0.5


def test_a_rig_that_is_carried_along_with_no_step_seen_takes_steps(zebra):
    fit, planted = walked(fit_rig(zebra, played(zebra, "idle", 20), 10), np.full(20, 0.5), np.ones((20, 4), bool))
    assert 0.5 < planted.mean() < 0.9
    assert np.abs(np.diff(fit.points_m()[:, PAWS], axis=0))[planted[1:] & planted[:-1]].mean() < 0.002


def test_a_full_turn_is_followed_without_a_spin_back(zebra):
    points_m = turned(played(zebra, "idle", 40), np.linspace(0, 7, 40))
    assert np.diff(headings_rad(fitted_points(fit_rig(zebra, points_m, 10)))).min() > 0


@pytest.mark.parametrize("rig", ["quaternius_horse", "fox"])
def test_an_artists_rig_of_other_proportions_takes_the_gait(zebra, shared, rig):
    """The horse's feet are not children of its legs."""
    joints, walk_m = joints_of(Path(__file__).parents[1] / "rigs" / f"{rig}.yaml"), played(zebra, "walk", 30)
    found_m = fitted_points(fit_rig(joints, walk_m, FPS))
    for leg in LEGS:
        thigh, paw = (ZEBRAPOSE.index(f"{leg}_{name}") for name in ("thigh", "paw"))
        assert np.corrcoef(*(one[:, paw, 0] - one[:, thigh, 0] for one in (walk_m, found_m)))[0, 1] > 0.95
    lengths_m = np.linalg.norm(sticks_of(found_m)[:, PAWS], axis=-1)
    assert (lengths_m.std(axis=0) < 0.1 * lengths_m.mean(axis=0)).all()
