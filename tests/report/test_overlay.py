import numpy as np

from synthgen.core.detections import Detections
from synthgen.core.skeleton import ZEBRAPOSE
from synthgen.report.overlay import LEFT, RIGHT, draw_labels, draw_view
from tests.made_up_dataset import annotation, awkward_animals


def test_the_tint_follows_the_mask_and_the_input_is_untouched():
    ids, image = awkward_animals(), np.zeros((240, 320, 3), np.uint8)
    animal = annotation(ids, 2, 1)
    drawn = draw_labels(image, Detections.of(animal["bbox"], masks=[animal["segmentation"]]), captions=[""])
    assert np.array_equal(drawn.any(axis=2), ids == 2)
    assert not image.any()


def test_sides_keep_their_colours_and_places_in_a_zoomed_view():
    points = np.zeros((27, 3))
    points[ZEBRAPOSE.index("left_front_paw")], points[ZEBRAPOSE.index("right_back_paw")] = (60, 70, 2), (90, 80, 2)
    animal = Detections.of([50, 60, 50, 40], keypoints=[points])
    drawn = draw_view(np.zeros((240, 320, 3), np.uint8), animal, ZEBRAPOSE, 400, (40, 50, 100, 100))
    assert (tuple(drawn[80, 80]), tuple(drawn[120, 200])) == (LEFT, RIGHT)


def test_a_small_animal_is_not_drawn_over_and_has_its_score_beside_it():
    animal = Detections.of([1000, 800, 40, 24], scores=0.83, keypoints=np.full((1, 27, 3), (1020, 810, 1)))
    drawn = draw_labels(np.zeros((3000, 4000, 3), np.uint8), animal, ZEBRAPOSE)
    assert not drawn[800:824, 1000:1040].any()
    assert drawn[770:794, 990:1050].any()
