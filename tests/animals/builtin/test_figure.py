import numpy as np
import pytest
import trimesh

from synthgen.animals.builtin import builtin_species, load_species
from synthgen.animals.builtin.bones import PROBOSCIS
from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.surface import MAX_TRIANGLES, surface_of
from synthgen.core.skeleton import LEGS, ZEBRAPOSE


def keypoints(figure):
    return {name: figure.points[group].mean(axis=0) for name, group in figure.keypoints.items()}


def test_the_skin_is_one_closed_surface_within_the_budget(species):
    surface = surface_of(species.outline)
    skin = trimesh.Trimesh(
        surface.points, surface.triangles[surface.kinds[surface.triangles[:, 0]] == 0], process=False
    )
    skin.remove_unreferenced_vertices()
    assert len(surface.triangles) <= MAX_TRIANGLES
    assert skin.is_watertight
    assert skin.body_count == 1
    assert skin.volume > 0
    assert 0 <= surface.uvs.min() < surface.uvs.max() <= 1


def test_every_body_stands_on_the_ground_with_its_keypoints_in_anatomical_order(species):
    assert 3 <= len(species.bodies) <= 6
    for body in range(len(species.bodies)):
        figure = build_figure(species, body)
        at = keypoints(figure)
        assert tuple(at) == ZEBRAPOSE.names
        assert abs(figure.points[:, 2].min()) < 0.002
        assert np.isclose(at["back_front"][2], 1)
        order = ("tail_base", "back_end", "body_middle", "back_front", "neck_start", "neck_end", "left_eye", "nose")
        assert (np.diff([at[name][0] for name in order]) > 0).all()
        for leg in LEGS:
            assert at[f"{leg}_paw"][2] < 0.05 < at[f"{leg}_knee"][2] < at[f"{leg}_thigh"][2] < 0.75
            knee = figure.bones.heads[figure.bones.names.index(f"{leg}_cannon")]
            assert np.linalg.norm(at[f"{leg}_knee"] - knee) < 0.025
        for left, right in ZEBRAPOSE.flip_pairs:
            assert at[left][1] > 0
            assert np.linalg.norm(at[left] * [1, -1, 1] - at[right]) < 0.02, left


def test_weights_are_whole_and_no_leg_drags_the_other_side(species):
    figure = build_figure(species, 0)
    assert np.allclose(figure.weights.sum(axis=1), 1)
    assert (figure.weights > 0).sum(axis=1).max() <= 4
    assert (figure.weights.max(axis=0) > 0.05).all()
    left_leg = [name.startswith(("left_front", "left_back")) for name in figure.bones.names]
    assert figure.weights[figure.points[:, 1] < -0.05][:, left_leg].sum(axis=1).max() < 0.1


def test_only_the_stag_has_antlers_and_the_calf_is_leggier():
    deer = load_species(builtin_species()["deer"])
    figures = {body.name: build_figure(deer, index) for index, body in enumerate(deer.bodies)}
    triangles = surface_of(deer.outline).triangles
    tops = {name: figure.points[triangles[figure.drawn], 2].max() for name, figure in figures.items()}
    assert tops["stag"] > tops["hind"] + 0.4
    assert figures["calf"].belly_height > figures["hind"].belly_height + 0.02


def built(name):
    species = load_species(builtin_species()[name])
    figures = {body.name: build_figure(species, index) for index, body in enumerate(species.bodies)}
    return surface_of(species.outline), figures


@pytest.mark.parametrize(
    ("name", "kind", "wearers"),
    [
        ("lion", "ruff", {"male", "young_male"}),
        ("elephant", "tusk", {"cow", "bull", "juvenile"}),
        ("boar", "tusk", {"tusker"}),
        ("impala", "horn", {"ram"}),
        ("goat", "tuft", {"nanny", "billy"}),
    ],
)
def test_a_part_is_drawn_only_on_the_bodies_that_have_it(name, kind, wearers):
    surface, figures = built(name)
    drawn = {body for body, figure in figures.items() if surface.of_kind(kind)[surface.triangles[figure.drawn]].any()}
    assert drawn == wearers


def test_the_trunk_follows_its_own_bones_and_carries_the_nose_but_not_the_tusks():
    surface, figures = built("elephant")
    for figure in figures.values():
        trunk = figure.weights[:, figure.bones.indices(*PROBOSCIS)]
        assert trunk[figure.keypoints["nose"], -1].min() > 0.9
        assert not trunk[surface.of_kind("tusk", "ear") > 0].any()
        assert not trunk[figure.keypoints["left_eye"]].any()
        assert 0.02 < keypoints(figure)["nose"][2] < 0.25


def test_the_hump_rises_over_the_withers_and_a_breed_carries_its_own_ears_and_tail():
    assert keypoints(built("camel")[1]["cow"])["body_middle"][2] > 1.1
    dogs = {name: keypoints(figure) for name, figure in built("dog")[1].items()}
    rise = {name: at["left_ear_tip"][2] - at["left_ear_base"][2] for name, at in dogs.items()}
    assert rise["retriever"] < -0.1 < 0.1 < rise["shepherd"]
    assert dogs["shepherd"]["tail_end"][2] < 0.5 < 1 < dogs["village_dog"]["tail_end"][2]
