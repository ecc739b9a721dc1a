import tracemalloc
from functools import cache
from itertools import repeat

import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.models.tracking.appearance import with_appearances
from synthgen.models.tracking.linking import Observation, link

FPS, THRESHOLD, SIZE = 10, 0.5, (640, 480)


def deer(x, y=100, score=0.9, category="deer", coat=(150, 100, 60)):
    return {"category": category, "bbox": [x, y, 20, 8], "score": score, "coat": coat}


def shifted(x, y=0):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def linked(frames, motions=None, fps=FPS):
    motions = motions or [np.eye(3)] * len(frames)
    seen = [Observation(detections(rows), motion) for rows, motion in zip(frames, motions, strict=True)]
    return [animals.to_dicts() for animals in link(lambda: seen, fps, THRESHOLD, SIZE)]


def detections(rows):
    species, scores = [row["category"] for row in rows], [row["score"] for row in rows]
    looks = [look_of(row["coat"]) for row in rows]
    return Detections.of([row["bbox"] for row in rows], species=species, scores=scores, appearances=looks)


@cache
def look_of(colour):
    return with_appearances(np.full((8, 8, 3), colour, np.uint8), Detections.of([0, 0, 8, 8])).appearances[0]


def by_track(frames):
    tracks = {}
    for frame, animals in enumerate(frames):
        for animal in animals:
            tracks.setdefault(animal["track_id"], {})[frame] = animal
    return tracks


def ids(frames):
    return [[one["track_id"] for one in animals] for animals in frames]


def test_a_camera_that_jerks_by_the_spacing_of_a_herd_changes_no_id():
    offsets = np.random.default_rng(0).integers(-2, 3, 30) * 40
    frames = [[deer(200 + 40 * place + offset) for place in range(5)] for offset in offsets]
    motions = [shifted(step) for step in np.diff(offsets, prepend=offsets[0])]

    assert ids(linked(frames, motions)) == [[1, 2, 3, 4, 5]] * 30
    assert len(by_track(linked(frames))) > 5


def test_a_deer_that_runs_its_own_width_each_frame_is_one_deer():
    assert ids(linked([[deer(100, 10 + 9 * frame)] for frame in range(20)])) == [[1]] * 20


def test_animals_that_pass_each_other_keep_their_ids():
    tracks = by_track(linked([[deer(100 + 5 * frame), deer(200 - 5 * frame, 103)] for frame in range(20)]))
    assert [{one["bbox"][1] for one in track.values()} for track in tracks.values()] == [{100}, {103}]


def test_weak_detections_carry_a_track_on_but_start_none_and_a_flash_is_not_counted():
    frames = [[deer(100, score=0.9 if frame < 6 else 0.2), deer(300, score=0.2)] for frame in range(12)]
    frames[0].insert(0, deer(500, score=0.7))
    tracked = linked(frames)
    assert ids(tracked) == [[1]] * 12
    assert not any(animals[0]["filled"] for animals in tracked)


def test_a_log_that_passes_the_threshold_now_and_then_is_not_counted_but_an_animal_that_walks_into_shade_is():
    log = [deer(300, score=0.6 if frame % 8 == 0 else 0.3) for frame in range(60)]
    shaded = [deer(100, score=0.9 if frame < 20 else 0.3) for frame in range(60)]
    tracked = linked([list(pair) for pair in zip(log, shaded, strict=True)])
    assert [[one["bbox"][0] for one in animals] for animals in tracked] == [[100]] * 60


def test_small_boxes_lose_their_jitter_and_keep_up_with_camera_and_animal():
    rng = np.random.default_rng(0)
    steps = rng.uniform(-15, 15, 60)
    true_px = 200 + np.cumsum(steps) + 3 * np.arange(60)
    jitter_px = rng.normal(0, 1, 60)
    track = by_track(linked([[deer(x)] for x in true_px + jitter_px], [shifted(step) for step in steps]))[1]
    assert np.abs([one["bbox"][0] for one in track.values()] - true_px).mean() < 0.65 * np.abs(jitter_px).mean()


def test_a_short_gap_is_filled_where_the_ground_went():
    steps = [0, 0, 0, 0, 30, -50, 10, 0, 0]
    places = 100 + np.cumsum(steps) + 2 * np.arange(9)
    frames = [[] if frame in (4, 5) else [deer(x)] for frame, x in enumerate(places)]
    track = by_track(linked(frames, [shifted(step) for step in steps]))[1]
    assert [one["bbox"][0] for one in track.values()] == pytest.approx(places, abs=0.1)
    assert [frame for frame, one in track.items() if one["filled"]] == [4, 5]


def test_an_animal_that_the_camera_leaves_and_finds_again_keeps_its_id_and_has_no_box_outside():
    steps = [0, 0, 0, 0, -150, 0, 150, 0]
    frames = [[deer(x)] if x > 0 else [] for x in 100 + np.cumsum(steps)]
    assert ids(linked(frames, [shifted(step) for step in steps])) == [[1]] * 4 + [[]] * 2 + [[1]] * 2


@pytest.mark.parametrize("fps", [5, 30])
def test_two_seconds_under_a_tree_keep_the_id_and_get_no_boxes(fps):
    frames = [[deer(100 + 20 * frame / fps)] * (not fps <= frame < 3 * fps) for frame in range(4 * fps)]
    assert ids(linked(frames, fps=fps)) == [[1]] * fps + [[]] * 2 * fps + [[1]] * fps


def test_two_animals_that_change_places_while_long_hidden_keep_their_ids_by_their_coats():
    white, shaded = (230, 230, 225), (105, 72, 46)
    frames = (
        [[deer(100), deer(100, 125, coat=white)]] * 10
        + [[]] * 60
        + [[deer(100, coat=white), deer(100, 125, coat=shaded)]] * 10
    )
    assert [(animal["track_id"], animal["bbox"][1]) for animal in linked(frames)[-1]] == [(1, 125), (2, 100)]


def test_an_animal_that_walks_on_behind_a_bush_keeps_its_id_while_the_camera_moves():
    frames = [[deer(400 + 2 * frame - 5 * frame)] * (not 10 <= frame < 70) for frame in range(80)]
    assert ids(linked(frames, [shifted(-5)] * 80))[-1] == [1]


def test_another_coat_where_an_animal_vanished_is_another_animal():
    assert ids(linked([[deer(100)]] * 10 + [[]] * 15 + [[deer(100, coat=(230, 230, 225))]] * 10))[-1] == [2]


def test_a_look_alike_that_follows_in_the_same_path_is_another_animal():
    passing = [[deer(100 + 8 * frame)] for frame in range(15)]
    assert ids(linked(passing + [[]] * 40 + passing))[-1] == [2]


def test_a_track_has_one_species():
    tracked = linked([[deer(100, category=name)] for name in ("horse", "zebra", "zebra", "horse", "zebra")])
    assert [(one["track_id"], one["category"]) for (one,) in tracked] == [(1, "zebra")] * 5


def test_no_frames_no_animals_and_one_frame():
    assert (linked([]), linked([[], []]), ids(linked([[deer(5)]]))) == ([], [[], []], [[1]])


def test_memory_does_not_grow_with_the_footage():
    herd = Observation(detections([deer(40 * place + 10) for place in range(3)]), np.eye(3))

    def peak_bytes(frames):
        tracemalloc.start()
        assert sum(map(len, link(lambda: repeat(herd, frames), 5, THRESHOLD, SIZE))) == 3 * frames
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(200) < peak_bytes(80) + 80_000  # keeping each frame's animals would take 400 kB more
