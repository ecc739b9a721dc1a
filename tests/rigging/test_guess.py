import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.spatial.transform import Rotation

from synthgen.animals.bake import bake, read_model
from synthgen.animals.bank import load_bodies
from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import guess_role, keypoint_tracks, poses_of, role_from_name
from synthgen.animals.clips import in_stance
from synthgen.animals.dots import spread_dots
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.model_writer import write_animal
from synthgen.animals.retarget import retarget
from synthgen.animals.rig_file import load_rig
from synthgen.blender.process import BlenderProcess
from synthgen.cli import main
from synthgen.config import load_config
from synthgen.core.animal import BASIC_ROLES
from synthgen.core.errors import UserError
from synthgen.core.skeleton import POINT
from synthgen.core.stick_figure import PAWS
from synthgen.rigging.guess import Hints, guess_rig
from synthgen.rigging.plans import borrowed_clips, plan_from_name, role_in_plan
from synthgen.rigging.stance import guess_standing
from synthgen.rigging.templates import make_template, shipped_templates
from synthgen.workflows.rig import RigRequest, set_up_rig
from tools import measure_rigging

RIGS = Path(__file__).parents[1] / "rigs"


@pytest.fixture(scope="module")
def blender():
    with BlenderProcess() as process:
        yield process


def built_in(name, blender):
    return bake(generated_rig(builtin_species()[name], 0), blender)


def exported(species, suffix, blender):
    return measure_rigging.exported(built_in(species, blender), np.random.default_rng(3), blender, suffix)


@pytest.mark.parametrize("species, plan, suffix", [("horse", "horse", ".fbx"), ("tiger", "cat", ".glb")])
def test_points_are_found_on_a_floor_with_names_and_axes_scrambled_and_no_template(species, plan, suffix, blender):
    misses, flagged = measure_rigging.misses(*exported(species, suffix, blender), without_plan=plan)
    assert misses.mean() < 0.035 and flagged[misses > 0.12].all()
    assert misses[POINT["left_ear_base"]] < 0.025  # although the ear goes on inside the skull
    assert misses[POINT["left_eye"]] < 0.07  # and is no tuft of the forelock


def test_there_is_a_template_of_each_species_as_it_is_now():
    templates = shipped_templates()
    assert {template.species for template in templates} == set(builtin_species()), "run tools/make_templates.py"
    shipped = next(template for template in templates if template.species == "horse")
    assert make_template("horse").keypoints == pytest.approx(shipped.keypoints, abs=0.02)


@pytest.mark.parametrize("name", ["0ad_giraffe", "0ad_stag", "0ad_tiger", "fox", "quaternius_horse"])
def test_artists_rigs_at_any_angle_and_without_clips_give_the_checked_points(name, shared, blender):
    rig = load_rig(RIGS / f"{name}.yaml")
    model = read_model(rig.model, blender)
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xyz", [50, -70, 130], degrees=True).as_matrix()
    motion = replace(model.motion, world_from_bone=turn @ model.motion.world_from_bone, takes=())
    mesh = replace(model.mesh, vertices_m=model.mesh.vertices_m @ turn[:3, :3].T)
    guess = guess_rig(replace(model, mesh=mesh, motion=motion))
    assert guess.facing @ turn[:3, :3] == pytest.approx([0, -1, 0], abs=0.03)
    gaps = [np.linalg.norm(point @ turn[:3, :3] - rig.keypoints[name].near) for name, point in guess.points.items()]
    assert np.mean(gaps) < 0.035 * guess.height


def test_a_cartoons_large_eye_is_seen(shared, blender):
    model = read_model(shared / "assets/models/downloaded/giraffe_lowpoly/scene.gltf", blender)
    guess, dots = guess_rig(model, Hints("giraffe")), spread_dots(model.mesh, 100_000)
    gaps = np.linalg.norm(dots.on(model.mesh.vertices_m, model.mesh.triangles) - guess.points["left_eye"], axis=1)
    assert "left_eye" not in guess.doubts and dots.colours[np.argsort(gaps)[:10]].mean() < 0.2


def test_a_flat_model_is_refused(blender):
    model = read_model(load_rig(generated_rig(builtin_species()["horse"], 0)).model, blender)
    with pytest.raises(UserError, match="flat"):
        guess_rig(replace(model, mesh=replace(model.mesh, vertices_m=model.mesh.vertices_m * [0, 1, 1])))


def test_a_clip_stands_in_for_a_rest_pose_with_its_head_down(blender):
    path = generated_rig(builtin_species()["horse"], 0)
    model = read_model(load_rig(path).model, blender)
    takes = {take.name: take for take in model.motion.takes}
    model = replace(model, motion=replace(model.motion, takes=(takes["graze"], takes["idle"])))
    guess, stance = guess_standing(in_stance(model, takes["graze"], 0.5), Hints("horse"))
    assert stance.clip == "idle" and guess.points["nose"][2] > 0.6 * guess.height


def test_what_is_no_quadruped_is_refused_and_leaves_a_sheet_and_a_file_to_correct(blender, tmp_path):
    horse = built_in("horse", blender)
    one_bone = np.zeros_like(horse.weights)
    one_bone[:, 0] = 1
    write_animal(replace(horse, weights=one_bone, clips=()), tmp_path / "statue.glb", blender)
    done = set_up_rig(RigRequest(tmp_path / "statue.glb", "horse", 1.2), tmp_path / "statue.yaml", blender)
    assert "four legs" in done.findings.refusal and len(done.findings.guess.doubts) == 28
    assert np.asarray(Image.open(done.sheet_path)).std() > 20
    with pytest.raises(UserError, match="unchecked"):
        load_bodies(done.rig_path, blender)
    done.rig_path.write_text(re.sub("unchecked:.*", "", done.rig_path.read_text()))
    assert load_bodies(done.rig_path, blender)[0].baked.species == "horse"


def test_clips_follow_the_body_plan():
    assert [plan_from_name(name) for name in ("Bull Elephant", "red_foxes", "lions", "okapi 2", "wombat")] == [
        *("elephant", "dog", "cat", "ruminant", None)
    ]
    assert (role_in_plan("graze", "cat"), role_in_plan("gallop", "elephant")) == ("sniff", "amble")
    loans = borrowed_clips("elephant", "elephant", {"walk": "other", "rest": "idle"}, ["walk"])
    assert {name for name, clip in loans.items() if clip.needed} == {"borrowed_walk", "amble", "graze"}


@pytest.mark.parametrize(
    "name, role",
    [
        ("WalkSlow", "walk"),
        ("idle_eating", "graze"),
        ("Gallop_Jump", "other"),
        ("run.001", "gallop"),
        ("brunch", None),
        ("Rest Pose", "other"),
        ("sit_idle", "sit"),
        ("idle_swimming", "other"),
    ],
)
def test_roles_from_names(name, role):
    assert role_from_name(name) == role


def test_roles_from_motion_when_names_say_nothing(blender):
    horse = built_in("horse", blender)
    basic = [clip for clip in horse.clips if clip.role in BASIC_ROLES]
    found = {clip.role: guess_role("Take 001", poses_of(clip, horse), horse) for clip in basic}
    assert found == {role: "idle" if role == "alert" else role for role in found}


def check_borrowed_gallop(target, lender):
    gallop = next(clip for clip in lender.clips if clip.role == "gallop")
    poses = poses_of(retarget(gallop, lender, target), target)
    ours, theirs = keypoint_tracks(poses, target), keypoint_tracks(poses_of(gallop, lender), lender)
    rest = target.keypoints(target.mesh.vertices_m)
    height = rest[target.skeleton.index("back_front"), 2]
    for paw in PAWS:
        assert np.corrcoef(ours[:, paw, 0], theirs[:, paw, 0])[0, 1] > 0.85
    assert abs(ours[:, PAWS, 2].min() - rest[PAWS, 2].min()) < 0.06 * height
    # A foot or a head that its rig leaves loose must not be left behind.
    first, second = target.mesh.triangles[:, :2].T
    at_rest = np.linalg.norm(target.mesh.vertices_m[first] - target.mesh.vertices_m[second], axis=1)
    for vertices in map(target.skin, poses[::4]):
        assert (np.linalg.norm(vertices[first] - vertices[second], axis=1) - at_rest).max() < 0.2 * height


def test_a_cat_borrows_a_gallop(blender):
    check_borrowed_gallop(built_in("tiger", blender), built_in("horse", blender))


def walk_of(animal):
    return next(clip for clip in animal.clips if clip.role == "walk")


def test_a_model_that_is_bound_in_mid_stride_does_not_limp(blender):
    horse = built_in("horse", blender)

    def stagger_m(poses, animal):
        return np.diff(keypoint_tracks(poses, animal)[:, PAWS[:2], 0], axis=1)[:, 0]

    poses = poses_of(walk_of(horse), horse)
    stride = poses[stagger_m(poses, horse).argmax()]
    bound = replace(horse, mesh=replace(horse.mesh, vertices_m=horse.skin(stride)), body_from_bone=stride)
    borrowed = poses_of(retarget(walk_of(horse), horse, bound), bound)
    assert abs(stagger_m(borrowed, bound).mean()) < 0.4 * stagger_m(poses, horse).max()


def test_toes_do_not_curl_away_from_a_heel_that_is_on_the_shank(blender):
    tiger = built_in("tiger", blender)
    cannon, pastern, toes = (tiger.bone_names.index(f"left_back_{part}") for part in ("cannon", "pastern", "hoof"))
    weights = tiger.weights.copy()
    heel = np.flatnonzero(tiger.mesh.vertices_m[:, 0] < tiger.body_from_bone[toes, 0, 3])
    weights[heel, cannon] += weights[heel, pastern] + weights[heel, toes]
    weights[np.ix_(heel, [pastern, toes])] = 0

    def curl_rad(target):
        turns = (poses_of(retarget(walk_of(tiger), tiger, target), target) @ tiger.bone_from_body)[..., :3, :3]
        return Rotation.from_matrix(turns[:, cannon].mT @ turns[:, toes]).magnitude().max()

    assert curl_rad(replace(tiger, weights=weights)) < 0.5 * curl_rad(tiger)


@pytest.mark.parametrize(
    "name, lender",
    [("quaternius_horse", "horse"), ("0ad_tiger", "tiger"), ("fox", "tiger")],
)
def test_artists_rigs_borrow_a_gallop(name, lender, shared, blender):
    check_borrowed_gallop(bake(RIGS / f"{name}.yaml", blender), built_in(lender, blender))


def test_the_command_writes_a_rig_a_config_and_a_sheet_and_overwrites_nothing(blender, tmp_path):
    horse = built_in("horse", blender)
    write_animal(replace(horse, clips=()), tmp_path / "my: horse é.glb", blender)
    rig_path = tmp_path / "rigs" / "#1, a horse.yaml"
    command = ["rig", str(tmp_path / "my: horse é.glb"), "--species", "no: <b>", "--height", "1.2", "-o", str(rig_path)]
    result = CliRunner().invoke(main, [*command, "--json", "--lender", "horse"])
    assert result.exit_code == 0, result.output
    done = json.loads(result.stdout)
    assert load_config(Path(done["config_path"])).herds[0].animal == str(rig_path)
    assert np.asarray(Image.open(done["sheet_path"])).std() > 20
    animal = bake(rig_path, blender)
    assert (animal.species, [clip.role for clip in animal.clips]) == ("no: <b>", ["idle", "walk", "gallop"])
    assert animal.keypoints(animal.mesh.vertices_m)[animal.skeleton.index("back_front"), 2] == pytest.approx(1.2)

    rig_path.write_text("mine")
    again = CliRunner().invoke(main, command)
    assert again.exit_code == 1 and "--overwrite" in again.output and rig_path.read_text() == "mine"
