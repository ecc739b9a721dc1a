import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.skeleton import VIEWPOINTS
from synthgen.models.tracking.viewpoints import flank_worth, smoothed_viewpoints


def seen(name, side_px=100, azimuth_deg=np.nan):
    probabilities = 0.02 + 0.84 * np.eye(8)[VIEWPOINTS.index(name)]
    columns = {"viewpoints": name, "viewpoint_probabilities": [probabilities], "azimuths_deg": azimuth_deg}
    return Detections.of([0, 0, side_px, side_px], scores=0.9, track_ids=1, **columns)


def test_smoothing_mends_a_flicker_and_keeps_a_turn():
    frames = [*map(seen, ["left"] * 6 + ["right"] + ["left"] * 6), *[Detections.of()] * 20, *[seen("back")] * 3]
    smoothed = Detections.concatenate(list(smoothed_viewpoints(frames, 10)))
    assert smoothed.viewpoints.tolist() == ["left"] * 13 + ["back"] * 3


def test_the_best_flank_is_large_and_square_on_by_its_azimuth():
    track = Detections.concatenate(
        [seen("front", 300, 0), seen("left", 80, 90), seen("left", 120, 100), seen("left", 400, 128)]
    )
    assert np.argsort(-flank_worth(track, "left"))[:2].tolist() == [2, 1]
    assert flank_worth(track, "left")[3] == 0 and not flank_worth(track, "right").any()
