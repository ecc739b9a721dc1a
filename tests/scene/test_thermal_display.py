from typing import get_args

import numpy as np
import pytest

from synthgen.config import ThermalGain, ThermalPalette
from synthgen.core.plan import ThermalDisplay
from synthgen.scene.imaging.thermal_display import GAINS, PALETTES, displayed

ANIMAL, GROUND = np.s_[24:36, 34:46], np.s_[45:, :]


def field(animal_c):
    kelvin = np.random.default_rng(0).normal(283, 0.1, (60, 80)).astype(np.float32)
    kelvin[20:40, 30:50] += animal_c
    return kelvin


def test_every_choice_of_the_config_exists():
    assert set(get_args(get_args(ThermalPalette)[0])) == set(PALETTES)
    assert set(get_args(get_args(ThermalGain)[0])) == set(GAINS)


@pytest.mark.parametrize("gain", GAINS)
def test_black_hot_is_the_negative_of_white_hot(gain):
    white, black = (displayed(field(15), ThermalDisplay(1, palette, gain)) for palette in ("white_hot", "black_hot"))
    assert white[ANIMAL].mean() > white[GROUND].mean() + 0.2
    assert white + black == pytest.approx(1, abs=1e-5)


def test_automatic_gain_follows_the_scene_and_fixed_gain_does_not():
    def contrast(gain, animal_c):
        picture = displayed(field(animal_c), ThermalDisplay(1, "white_hot", gain))
        return picture[ANIMAL].mean() - picture[GROUND].mean()

    assert contrast("linear", 12) < 1.3 * contrast("linear", 6)
    assert contrast("fixed", 12) == pytest.approx(2 * contrast("fixed", 6), rel=0.1)
    assert abs(contrast("linear", 0)) < 0.15  # an even field is not stretched into noise


def test_ironbow_runs_from_blue_to_yellow():
    picture = displayed(field(15), ThermalDisplay(1, "ironbow", "linear"))
    hot, cold = picture[ANIMAL].mean(axis=(0, 1)), picture[GROUND].mean(axis=(0, 1))
    assert hot[0] > hot[2] and cold[2] > cold[0]
