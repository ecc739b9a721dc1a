from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from synthgen.core.detections import Detections
from synthgen.dataset.labels import Category, LabelledData, LabelledImage
from synthgen.evaluation.matching import compare
from synthgen.models.card import ModelCard
from synthgen.models.training.calibration import calibrate
from synthgen.models.training.validation import Validation

BOXES = np.array([[50.0 * place, 0, 40, 40] for place in range(5)])


def calibrated(images, start=None):
    """Each render has two clear animals and a hidden one. The second is misnamed, and gets too small a box."""
    seen = [{"visible_fraction": share} for share in (1, 1, 0.1)]
    truth = Detections.of(BOXES[:3], species="zebra", attributes=seen)
    pictures = [LabelledImage(number, "", Path(__file__), (300, 50), truth) for number in range(images)]
    data = LabelledData(Path(), (Category(1, "zebra"),), pictures, rendered=True)
    boxes = [BOXES[0], BOXES[1] + [10, 10, -20, -20], BOXES[3], BOXES[4]]
    found = Detections.of(boxes, species=["zebra", "animal", "zebra", "zebra"], scores=[0.9, 0.5, 0.3, 0.2])
    validation = Validation(compare(data, [found] * images), [found] * images)
    card = ModelCard(task="detector", categories=("zebra",), threshold=0.6)
    return calibrate(SimpleNamespace(start=start), card, validation)


def test_the_threshold_gives_the_count_that_a_person_would_make():
    card = calibrated(10)
    assert card.threshold == pytest.approx(0.45)
    assert (card.scores["count_bias"], card.scores["f1"]) == (0, 1)


def test_a_few_renders_hardly_move_the_threshold_of_the_run_that_a_model_starts_from():
    assert calibrated(5, start=True).threshold > 0.59
    assert calibrated(300, start=True).threshold == pytest.approx(0.525)
