from functools import cache

import numpy as np
import pytest

from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.keyframes import posed_points
from synthgen.animals.builtin.repertoire import clips_of
from synthgen.animals.builtin.surface import surface_of
from synthgen.core.skeleton import LEGS


@cache
def animated(species, body):
    figure = build_figure(species, body)
    return figure, clips_of(species, body, figure)


def track(figure, motion, keypoint):
    return posed_points(figure, motion, figure.keypoints[keypoint]).mean(axis=1)


def test_planted_hooves_stay_on_the_ground_and_move_at_one_speed(species):
    for body in range(len(species.bodies)):
        figure, motions = animated(species, body)
        for name, gait in species.gaits.given().items():
            motion = motions[name]
            for leg, landing in zip(LEGS, gait.footfalls, strict=True):
                since = (motion.phase - landing) % 1
                planted = since <= gait.duty
                hoof = track(figure, motion, f"{leg}_paw") - figure.points[figure.keypoints[f"{leg}_paw"]].mean(axis=0)
                on_the_ground = hoof[planted, 0] + gait.stride * since[planted]
                assert np.ptp(on_the_ground) < 0.01, (body, name, leg)
                assert np.abs(hoof[planted, 2]).max() < 0.01, (body, name, leg)
                assert hoof[:, 2].max() > 0.035


@pytest.mark.parametrize(
    ("name", "beats"),
    [
        ("walk", [{"left_back"}, {"left_front"}, {"right_back"}, {"right_front"}]),
        ("trot", [{"left_back", "right_front"}, {"right_back", "left_front"}]),
        ("gallop", [{"left_back"}, {"right_back"}, {"left_front"}, {"right_front"}]),
    ],
)
def test_footfall_order(zebra, name, beats):
    figure, motions = animated(zebra, 0)
    landings = {}
    for leg in LEGS:
        down = track(figure, motions[name], f"{leg}_paw")[:-1, 2] < 0.032
        (frame,) = np.flatnonzero(down & ~np.roll(down, 1))
        landings.setdefault(frame, set()).add(leg)
    assert [landings[frame] for frame in sorted(landings)] == beats


def test_clips_loop_and_stay_above_the_ground(species):
    for body in range(len(species.bodies)):
        figure, motions = animated(species, body)
        vertices = np.unique(surface_of(species.outline).triangles[figure.drawn])[::7]
        for name, motion in motions.items():
            points = posed_points(figure, motion, vertices)
            assert np.abs(points[0] - points[-1]).max() < 1e-6
            assert points[..., 2].min() > (-0.09 if name == "lie" else -0.025), (body, name)


def test_postures_do_what_their_names_say(species):
    for body in range(len(species.bodies)):
        figure, motions = animated(species, body)
        nose = {name: track(figure, motion, "nose")[:, 2].mean() for name, motion in motions.items()}
        # Cats only sniff, and the young have legs too long for their necks.
        short_neck = figure.paws or species.bodies[body].proportions.length < 0.9
        assert nose["graze"] < (0.33 if short_neck else 0.14), body
        assert nose["alert"] > nose["idle"] + 0.08
        assert track(figure, motions["lie"], "back_front")[:, 2].max() < 0.72
