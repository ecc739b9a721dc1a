from dataclasses import replace

import numpy as np
import pytest

from synthgen.blender.process import BlenderProcess
from synthgen.config import HerdConfig
from synthgen.core.errors import UserError
from synthgen.scene.herds.behaviours import activities_of, states_of
from synthgen.scene.library import load_library
from synthgen.scene.planner import plan_scene
from tools.check_motion import LIMITS, collide, crowded, worst

FLIGHT = {"kind": "flight", "views": 30}


@pytest.fixture(scope="module")
def blender():
    with BlenderProcess() as process:
        yield process


@pytest.fixture(scope="module")
def elephants(blender):
    return load_library(crowded("elephant", FLIGHT), "test", blender)


def test_posed_elephants_pass_the_sweep(blender):
    found = worst("elephant", 1, blender)
    assert {name: place for name, (value, place) in found.items() if value > LIMITS[name]} == {}


def test_the_sweep_tells_bodies_that_intersect_from_those_that_pass_each_other(elephants):
    mesh = elephants.herds[0].bodies[0].baked.mesh
    triangles = mesh.vertices_m[mesh.triangles]
    assert collide(triangles, np.add(triangles, (0.3, 0.4, 0)))
    assert not collide(
        triangles, np.add(triangles, (0, 0.95 * np.ptp(mesh.vertices_m[:, 1]), 0)) + np.array([1.0, 0, 0])
    )


def test_a_clip_that_the_plan_lacks_is_refused_with_those_that_it_has(elephants):
    with pytest.raises(UserError, match=r'"gallop" is not a clip of elephant. It has: idle, .*amble'):
        activities_of(elephants.herds[0].bodies, HerdConfig(animal="elephant", clips=["walk", "gallop"]))


def test_bodies_of_different_plans_play_those_named_clips_that_they_have(elephants):
    whole = elephants.herds[0].bodies[0]
    clips = tuple(clip for clip in whole.baked.clips if clip.role != "graze")
    hunter = replace(
        whole, baked=replace(whole.baked, clips=clips), habits=whole.habits.model_copy(update={"feeding": "sniff"})
    )
    found = activities_of([whole, hunter], HerdConfig(animal="animal", clips=["walk", "graze"]))
    assert [[way.behaviour for way in ways] for ways in found] == [["walk", "graze"], ["walk"]]
    with pytest.raises(UserError, match="has none of these clips"):
        activities_of([whole, hunter], HerdConfig(animal="animal", clips=["graze"]))


def test_running_elephants_amble_and_a_config_outranks_the_plans_states(elephants):
    config, body = crowded("elephant", FLIGHT), elephants.herds[0].bodies[0]
    running = config.herds[0].model_copy(update={"states": {"run": 1}})
    assert states_of(body, config.herds[0]) == body.habits.states != config.herds[0].states
    assert states_of(body, running) == {"run": 1}
    plan = plan_scene(config.model_copy(update={"herds": [running]}), elephants, 0)
    assert (
        {"amble"}
        <= {pose.behaviour for instant in plan.instants for pose in instant.poses}
        <= {"amble", "walk", "idle"}
    )
