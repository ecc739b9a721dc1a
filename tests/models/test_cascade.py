"""The search is tested with a detector and a scout that cannot be wrong: they box each white shape that they see."""

import tracemalloc

import cv2
import numpy as np
import pytest
import torch

from synthgen.core.detections import xywh_from_corners
from synthgen.core.errors import UserError
from synthgen.evaluation.matching import box_overlaps
from synthgen.media.metadata import Capture
from synthgen.models.card import ModelCard
from synthgen.models.inference.cascade import search
from synthgen.models.inference.detect import detect
from synthgen.models.inference.looks import Candidates, Look
from synthgen.models.inference.scale import Hints
from synthgen.models.inference.verdict import verdict
from synthgen.models.networks.build import build_network

STRIDE_PX = 14
CARD = ModelCard(
    task="detector",
    backbone="dinov2-small",
    shares_backbone=True,
    input_px=336,
    categories=("yak",),
    known_species=("yak",),
    animal_px=(18, 60, 400),
    has_scout=True,
    scout_recall=1,
)
NADIR = {"gimbal_pitch_deg": -90, "focal_length_px": 4000}


def shapes_in(tile, least_px, most_px=np.inf):
    shapes = cv2.connectedComponentsWithStats((tile[..., 0] > 200).astype(np.uint8))[2][1:, :4].astype(float)
    shapes = shapes[(least_px <= shapes[:, 2:].max(axis=1)) & (shapes[:, 2:].max(axis=1) <= most_px)]
    return np.hstack([shapes[:, :2], shapes[:, :2] + shapes[:, 2:]])


def sightings(boxes, presence=0.9):
    presence = np.broadcast_to(presence, len(boxes))
    return Candidates(np.array(boxes, float), presence, np.ones((len(boxes), 1)), np.full(len(boxes), 0.8))


def good_scout(tile):
    boxes = shapes_in(tile, 9, 40)
    return boxes, np.full(len(boxes), 0.8)


def blind_scout(tile):
    return np.zeros((0, 4)), np.zeros(0)


def searched(picture, propose=good_scout, card=CARD, **hints):
    """The counted boxes, and the tokens that they cost."""
    tokens = []

    def find(tile):
        assert tile.shape[0] % STRIDE_PX == tile.shape[1] % STRIDE_PX == 0
        tokens.append(tile.shape[0] * tile.shape[1] // STRIDE_PX**2)
        return sightings(shapes_in(tile, 11))

    found = search(picture, find, propose, card, STRIDE_PX, Hints(**hints))
    return found.boxes[found.scores >= card.threshold], sum(tokens)


def picture_of(boxes, size_px=(4000, 3000)):
    picture = np.zeros((*size_px[::-1], 3), np.uint8)
    for left, top, right, bottom in boxes:
        picture[top:bottom, left:right] = 255
    return picture


def herd(length_px, step_px, size_px, start_px=(0, 0)):
    rng, boxes = np.random.default_rng(0), []
    for top in range(start_px[1], size_px[1] - step_px, step_px):
        for left in range(start_px[0], size_px[0] - step_px, step_px):
            corner = rng.integers(step_px - length_px - step_px // 8, size=2) + np.array([left, top])
            boxes.append([*corner, *(corner + rng.permutation([length_px, length_px * 2 // 3]))])
    return np.array(boxes)


def assert_each_once(found, truth):
    assert len(found) == len(truth)
    assert box_overlaps(xywh_from_corners(found), xywh_from_corners(np.array(truth, float))).max(axis=0).min() > 0.75


def test_one_picture_holds_animals_from_12_px_to_most_of_the_frame():
    lengths_px = [12, 12, 17, 25, 40, 70, 120, 200, 330]
    truth = [[100 + 420 * index, 200, 100 + 420 * index + px, 200 + px * 2 // 3] for index, px in enumerate(lengths_px)]
    truth.append([300, 900, 3500, 2900])
    assert_each_once(searched(picture_of(truth))[0], truth)


@pytest.mark.parametrize(("length_px", "step_px"), [(30, 60), (30, 170), (120, 290)])
def test_a_large_herd_is_counted_whole_and_each_animal_once(length_px, step_px):
    truth = herd(length_px, step_px, (1500, 1000))
    assert_each_once(searched(picture_of(truth, (1500, 1000)))[0], truth)


def test_the_cost_follows_the_animals_and_not_the_pixels():
    truth = herd(30, 250, (1000, 800))
    small, large = (searched(picture_of(truth, size_px))[1] for size_px in ((1500, 1000), (6000, 4000)))
    assert large < 1.2 * small


def test_an_empty_12_mp_frame_costs_the_backbone_few_tokens_however_many_leads_there_are():
    torch.manual_seed(0)
    network, tokens = build_network(CARD), []
    network.scout.score_head.bias.fill_(4)  # every peak is a lead
    network.backbone.register_forward_hook(lambda _, __, features: tokens.append(features[..., 0].numel()))
    grass = cv2.resize(np.random.default_rng(0).integers(60, 160, (750, 1000, 3), np.uint8), (4000, 3000))
    assert detect(grass, network, CARD, Hints()).scores.max(initial=0) < CARD.threshold
    assert 1500 < sum(tokens) < 3500  # the frame's own pixels are 61,000


def test_a_scout_that_failed_in_training_costs_time_and_not_animals():
    truth = herd(20, 300, (1500, 1000))
    found, _ = searched(picture_of(truth, (1500, 1000)), blind_scout, CARD.updated(scout_recall=0.3))
    assert_each_once(found, truth)


def test_a_picture_is_swept_if_the_whole_view_shows_animals_that_the_scout_missed():
    truth = np.vstack([herd(100, 300, (1500, 400)), herd(20, 300, (1500, 1000), (0, 400))])
    assert_each_once(searched(picture_of(truth, (1500, 1000)), blind_scout)[0], truth)


def test_a_herd_is_combed_where_the_scout_is_misled_and_only_there():
    truth = herd(20, 70, (900, 600), (500, 300))
    picture = picture_of(truth, (1920, 1080))

    def misled_scout(tile):
        """It knows a quarter of the herd, and puts three false leads on bare ground before each true one."""
        known = shapes_in(tile, 9, 40)[::4]
        false = [[10 + 45 * place, 10, 30 + 45 * place, 30] for place in range(3 * len(known))]
        boxes = np.concatenate([np.reshape(false, (-1, 3, 4)), known[:, None]], axis=1).reshape(-1, 4)
        return boxes, np.linspace(0.9, 0.3, len(boxes))

    found, tokens = searched(picture, misled_scout, animal_px=25)
    assert_each_once(found, truth)
    assert searched(picture, animal_px=25)[1] < tokens / 3 and tokens < 15_000  # all of the frame would be 66,000


def test_an_animal_of_the_frame_before_is_found_though_the_scout_misses_it():
    truth = herd(30, 400, (1920, 1080))
    found, tokens = searched(picture_of(truth, (1920, 1080)), blind_scout, boxes_before=truth + 6.0)
    assert_each_once(found, truth)
    assert tokens < 50 * len(truth)


def test_the_flying_height_spares_work_and_a_wrong_one_loses_no_cattle():
    truth = herd(50, 700, (4000, 3000))
    picture, scouted = picture_of(truth), []

    def counting_scout(tile):
        scouted[-1] += tile.size
        return good_scout(tile)

    for capture in (Capture(), Capture(height_above_takeoff_m=80, **NADIR), Capture(height_above_takeoff_m=5, **NADIR)):
        scouted.append(0)
        assert_each_once(searched(picture, counting_scout, capture=capture)[0], truth)
    assert scouted[1] < scouted[0] / 3


def test_a_tilted_camera_may_see_animals_of_any_size():
    capture = Capture(height_above_takeoff_m=20, gimbal_pitch_deg=-30, focal_length_px=4000)
    assert Hints(capture=capture).lengths_px((4000, 3000)) == Hints().lengths_px((4000, 3000))


def test_tiny_animals_are_enlarged_a_tile_at_a_time():
    truth = herd(9, 900, (3000, 2000))
    picture = picture_of(truth, (3000, 2000))
    tracemalloc.start()
    found, _ = searched(picture, animal_px=9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == len(truth) and peak < picture.nbytes
    with pytest.raises(UserError, match="needs 5 or more"):
        searched(picture, animal_px=2)


@pytest.mark.parametrize("size_px", [(1, 1), (5000, 3), (3, 5000), (280, 210), (673, 672)])
def test_any_shape_of_picture_is_searched(size_px):
    for card in (CARD, CARD.updated(scout_recall=0)):
        assert searched(picture_of([], size_px), card=card)[0].shape == (0, 4)


def test_a_weak_part_of_an_animal_sinks_and_a_calf_in_front_of_it_does_not():
    mother, her_head, calf, far_off = [20, 20, 220, 170], [20, 20, 110, 100], [120, 90, 215, 168], [150, 22, 185, 45]
    seen = sightings([mother, her_head, calf, far_off], np.array([0.9, 0.2, 0.8, 0.3]))
    found = verdict([Look((0, 0, 336, 336), (336, 336))], [seen], (336, 336), CARD)
    assert found.boxes[found.scores > 0.1].tolist() == [mother, calf, far_off]


def test_a_look_that_held_the_place_and_saw_nothing_halves_the_presence_alone():
    here, elsewhere = Look((0, 0, 112, 112), (112, 112)), Look((200, 0, 312, 112), (112, 112))
    seen, nothing = sightings([[20, 20, 80, 70]]), sightings(np.zeros((0, 4)))
    found = verdict([here, elsewhere, here], [seen, nothing, nothing], (336, 336), CARD)
    assert (found.presence[0], found.species[0, 0], found.fit[0]) == pytest.approx((0.45, 1, 0.8))


def test_a_look_has_no_say_against_an_animal_on_its_edge():
    cutting, holding = Look((0, 0, 112, 112), (112, 112)), Look((40, 0, 152, 112), (112, 112))
    seen = [sightings(np.zeros((0, 4))), sightings([[51, 20, 111, 70]])]
    assert verdict([cutting, holding], seen, (336, 336), CARD).presence == pytest.approx([0.9])


def test_a_confident_part_is_dropped_if_only_a_look_too_close_for_the_whole_animal_saw_it():
    animal, its_rump = [20, 20, 140, 110], [70, 30, 135, 90]
    wide, close = Look((0, 0, 336, 336), (84, 84)), Look((50, 10, 162, 122), (112, 112))
    found = verdict([wide, close], [sightings([animal]), sightings([its_rump], 0.85)], (336, 336), CARD)
    assert found.boxes.tolist() == [animal]


def test_animals_that_overlap_get_a_larger_second_view():
    def tokens_for(boxes):
        shown = []

        def find(tile):
            shown.append(tile.size)
            return sightings(np.array(boxes) * tile.shape[1] / 640 if len(shown) == 1 else np.zeros((0, 4)))

        search(picture_of([], (640, 480)), find, blind_scout, CARD, STRIDE_PX, Hints())
        return shown[-1]

    apart, overlapping = [[50, 50, 300, 400], [340, 50, 590, 400]], [[50, 50, 380, 400], [260, 50, 590, 400]]
    assert tokens_for(overlapping) > 2 * tokens_for(apart)
