from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from pydantic import ValidationError

from synthgen.animals.builtin import Species, builtin_species, load_species, repertoire_of
from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.gait_description import MOTIONS_DIR, plan_repertoire
from synthgen.animals.builtin.gaits import travel, travel_within_reach
from synthgen.animals.builtin.keyframes import posed_points
from synthgen.animals.builtin.repertoire import clips_of, plan_of
from synthgen.animals.builtin.species_file import body_plans
from synthgen.animals.builtin.surface import surface_of
from synthgen.core.animal import BASIC_ROLES
from synthgen.core.skeleton import LEGS

# One for each plan. tools/check_motion.py goes through all bodies of all species.
NAMES = ("zebra", "impala", "giraffe", "camel", "boar", "elephant", "rhino", "wolf", "lion", "bear")


@cache
def species_named(name):
    return load_species(builtin_species()[name])


@cache
def animated(name, body=0):
    figure = build_figure(species_named(name), body)
    return figure, clips_of(species_named(name), body, figure)


def track(figure, frames, keypoint):
    return posed_points(figure, frames, figure.keypoints[keypoint]).mean(axis=1)


def sole_heights(figure, frames, leg):
    sole = np.flatnonzero(figure.weights[:, figure.bones.names.index(f"{leg}_hoof")] > 0.5)
    return posed_points(figure, frames, sole)[..., 2].min(axis=1)


# The last body is the young, whose proportions are furthest from the plan's.
@pytest.fixture(params=[(name, body) for name in NAMES for body in (0, -1)], ids=str)
def individual(request):
    name, body = request.param
    return species_named(name), *animated(name, body)


def test_every_plan_has_motions_and_habits_that_it_can_play():
    assert {path.stem for path in MOTIONS_DIR.glob("*.yaml")} == set(body_plans())
    assert {plan_of(species_named(name)) for name in NAMES} == set(body_plans())
    for plan in body_plans():
        repertoire = plan_repertoire(plan)
        assert {*repertoire.behaviour.clips, repertoire.behaviour.feeding} <= set(repertoire.roles)
    assert all("graze" not in repertoire_of(species_named(name)).roles for name in ("lion", "cat", "cheetah", "dog"))
    assert not {"trot", "gallop"} & set(repertoire_of(species_named("elephant")).roles)


def test_a_species_without_a_plan_keeps_the_basic_clips_first_and_a_cat_grazes_only_on_request():
    for name in ("zebra", "cattle", "cougar"):
        assert repertoire_of(species_named(name)).roles[:7] == BASIC_ROLES[:7]
    assert "graze" not in repertoire_of(species_named("cougar")).behaviour.clips


def test_planted_feet_stay_on_the_ground_and_move_at_one_speed(individual):
    species, figure, clips = individual
    for name, gait in repertoire_of(species).gaits.given().items():
        frames, speeds = clips[name], []
        for leg, landing in zip(LEGS, gait.footfalls, strict=True):
            since = (frames.phase - landing) % 1
            planted = since <= gait.duty
            foot = track(figure, frames, f"{leg}_paw")
            line = np.polyfit(since[planted], foot[planted, 0], 1)
            assert np.abs(np.polyval(line, since[planted]) - foot[planted, 0]).max() < 0.006, (name, leg)
            assert np.abs(sole_heights(figure, frames, leg)[planted]).max() < 0.01, (name, leg)
            assert np.ptp(foot[:, 2]) > 0.025
            speeds.append(-line[0])
        assert np.ptp(speeds) < 0.06 * gait.stride
        assert 0.6 * gait.stride < min(speeds) < 1.02 * gait.stride, name


def test_all_feet_are_on_the_ground_in_a_posture(individual):
    species, figure, clips = individual
    for name in clips.keys() - {"lie", *repertoire_of(species).gaits.given()}:
        for leg in LEGS:
            assert np.abs(sole_heights(figure, clips[name], leg)).max() < 0.012, (name, leg)


@pytest.mark.parametrize(
    ("name", "gait", "beats"),
    [
        ("zebra", "walk", [{"left_back"}, {"left_front"}, {"right_back"}, {"right_front"}]),
        ("zebra", "trot", [{"left_back", "right_front"}, {"right_back", "left_front"}]),
        ("zebra", "gallop", [{"left_back"}, {"right_back"}, {"left_front"}, {"right_front"}]),
        ("camel", "pace", [{"left_back", "left_front"}, {"right_back", "right_front"}]),
        ("elephant", "amble", [{"left_back"}, {"left_front"}, {"right_back"}, {"right_front"}]),
        ("impala", "bound", [{"left_back", "right_back"}, {"left_front", "right_front"}]),
    ],
)
def test_footfall_order(name, gait, beats):
    figure, clips = animated(name)
    landings = {}
    for leg in LEGS:
        heights = track(figure, clips[gait], f"{leg}_paw")[:-1, 2]
        down = heights < figure.points[figure.keypoints[f"{leg}_paw"], 2].mean() + 0.004
        (landings[leg],) = np.flatnonzero(down & ~np.roll(down, 1))
    frames = [[landings[leg] for leg in beat] for beat in beats]
    assert all(np.ptp(beat) <= 1 for beat in frames)
    assert all(min(after) > max(before) + 1 for before, after in pairwise(frames))


def test_clips_loop_and_stay_above_the_ground(individual):
    species, figure, clips = individual
    vertices = np.unique(surface_of(species.outline).triangles[figure.drawn])[::7]
    for name, frames in clips.items():
        points = posed_points(figure, frames, vertices)
        assert np.abs(points[0] - points[-1]).max() < 1e-6
        assert -(0.09 if name in ("lie", "sit", "groom") else 0.03) < points[..., 2].min() < 0.01, name


def test_left_feet_stay_on_the_left(individual):
    _, figure, clips = individual
    for name, frames in clips.items():
        for end in ("front", "back"):
            left, right = (track(figure, frames, f"{side}_{end}_paw")[:, 1] for side in ("left", "right"))
            assert (left - right).min() > 0.03, (name, end)


def test_postures_do_what_their_names_say(individual):
    species, figure, clips = individual
    nose, withers, croup = (
        {name: track(figure, frames, point)[:, 2].mean() for name, frames in clips.items()}
        for point in ("nose", "back_front", "back_end")
    )
    for name in {"graze", "drink"} & repertoire_of(species).stoops.keys():
        assert nose[name] < 0.3, name
    assert withers["lie"] < 0.78
    assert "browse" not in clips or nose["browse"] > nose["idle"] + 0.15
    assert "crouch" not in clips or withers["crouch"] < 0.85
    assert "sit" not in clips or croup["sit"] < 0.55 < 0.85 < withers["sit"]
    assert "groom" not in clips or track(figure, clips["groom"], "nose")[:, 1].min() > 0.1


def test_the_trunk_moves_and_a_giraffe_spreads_its_legs_to_drink():
    figure, clips = animated("elephant")
    for name, frames in clips.items():
        trunk = track(figure, frames, "nose") - track(figure, frames, "skull")
        assert np.ptp(trunk, axis=0).max() > 0.04, name
    figure, clips = animated("giraffe")
    apart = {name: track(figure, clips[name], "left_front_paw")[0, 1] for name in ("idle", "drink")}
    assert apart["drink"] > apart["idle"] + 0.15


def test_a_stride_that_the_legs_cannot_span_is_shortened():
    figure, _ = animated("boar")
    too_long = plan_repertoire("pig").gaits.walk.model_copy(update={"stride": 2.5})
    assert travel(figure, too_long, 1)[1] > 0.05
    assert travel_within_reach(figure, too_long, 1)[1] < 0.003


def test_a_species_gives_only_what_differs_from_its_plans_gait():
    data = species_named("wolf").model_dump()
    walk = repertoire_of(Species.model_validate(data | {"gaits": {"Walk": {"Neck_deg": 5}}})).gaits.walk
    assert walk == plan_repertoire("dog").gaits.walk.model_copy(update={"neck_deg": 5})
    with pytest.raises(ValidationError, match="stride"):
        Species.model_validate(data | {"gaits": {"amble": {"neck_deg": 5}}})
