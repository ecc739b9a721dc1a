import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.spatial.transform import Rotation

from synthgen.animals.bake import bake, read_model
from synthgen.animals.builtin import builtin_species
from synthgen.animals.clip_roles import guess_role, keypoint_tracks, role_from_name
from synthgen.animals.generated_rig import generated_rig
from synthgen.animals.model_writer import write_animal
from synthgen.animals.retarget import PAWS, retarget
from synthgen.animals.rig_file import load_rig
from synthgen.blender.process import BlenderProcess
from synthgen.cli import main
from synthgen.config import load_config
from synthgen.core.animal import BASIC_ROLES
from synthgen.core.errors import UserError
from synthgen.rigging.guess import guess_rig
from tools.measure_rigging import misses

RIGS = Path(__file__).parents[1] / "rigs"


@pytest.fixture(scope="module")
def blender():
    with BlenderProcess() as process:
        yield process


def built_in(name, blender):
    return bake(generated_rig(builtin_species()[name], 0), blender)


def poses_of(clip, animal):
    return np.array([animal.chain(local) for local in clip.parent_from_bone])


@pytest.mark.parametrize("species, suffix", [("horse", ".fbx"), ("tiger", ".glb")])
def test_points_are_within_4_percent_with_names_and_axes_scrambled(species, suffix, blender):
    assert misses(built_in(species, blender), np.random.default_rng(3), blender, suffix).mean() < 0.04


@pytest.mark.parametrize("path", sorted(RIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_artists_rigs_at_any_angle_and_without_clips_give_the_checked_points(path, shared, blender):
    rig = load_rig(path)
    model = read_model(rig.model, blender)
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xyz", [50, -70, 130], degrees=True).as_matrix()
    motion = replace(model.motion, world_from_bone=turn @ model.motion.world_from_bone, takes=())
    mesh = replace(model.mesh, vertices_m=model.mesh.vertices_m @ turn[:3, :3].T)
    guess = guess_rig(replace(model, mesh=mesh, motion=motion))
    assert guess.facing @ turn[:3, :3] == pytest.approx([0, -1, 0], abs=0.03)
    gaps = [np.linalg.norm(point @ turn[:3, :3] - rig.keypoints[name].near) for name, point in guess.points.items()]
    assert np.mean(gaps) < 0.02 * guess.height


def test_something_that_is_no_quadruped_is_refused(blender):
    model = read_model(load_rig(generated_rig(builtin_species()["horse"], 0)).model, blender)
    one_bone = np.zeros_like(model.weights)
    one_bone[:, 0] = 1
    with pytest.raises(UserError, match="four legs"):
        guess_rig(replace(model, weights=one_bone))


@pytest.mark.parametrize(
    "name, role",
    [("WalkSlow", "walk"), ("idle_eating", "graze"), ("Gallop_Jump", "other"), ("run.001", "gallop"), ("brunch", None)],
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


@pytest.mark.parametrize(
    "name, lender",
    [("quaternius_zebra", "horse"), ("quaternius_horse", "horse"), ("0ad_tiger", "tiger"), ("fox", "tiger")],
)
def test_artists_rigs_borrow_a_gallop(name, lender, shared, blender):
    check_borrowed_gallop(bake(RIGS / f"{name}.yaml", blender), built_in(lender, blender))


def test_the_command_writes_a_rig_a_config_and_a_sheet_and_overwrites_nothing(blender, tmp_path):
    horse = built_in("horse", blender)
    write_animal(replace(horse, clips=()), tmp_path / "my: horse é.glb", blender)
    rig_path = tmp_path / "rigs" / "#1, a horse.yaml"
    command = ["rig", str(tmp_path / "my: horse é.glb"), "--species", "no: <b>", "--height", "1.2", "-o", str(rig_path)]
    result = CliRunner().invoke(main, [*command, "--json"])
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
