import numpy as np
import pytest

from synthgen.scene.imaging.passes import Passes
from synthgen.scene.imaging.smoothing import BLACKEST_ALBEDO, antialiased, denoised

ROWS, COLUMNS = np.mgrid[:12, :16]
LEFT = COLUMNS < 8


def passes_of(colour, albedo, ids=0, depth_m=10):
    def full(value, kind):
        return np.broadcast_to(value, ROWS.shape).astype(kind)

    colour, albedo = (np.dstack([full(value, np.float32)] * 3) for value in (colour, albedo))
    return Passes(colour, full(ids, np.uint16), full(depth_m, np.float32), full(0, np.uint16), albedo, None)


def test_rays_that_find_the_sky_by_turns_give_an_even_light():
    found = denoised(passes_of((ROWS + COLUMNS) % 2 * 0.5, albedo=0.5))
    assert found[1:-1, 1:-1] == pytest.approx(0.25)


def test_a_texture_under_even_light_stays_sharp():
    albedo = np.random.default_rng(0).uniform(0, 1, ROWS.shape)
    passes = passes_of(0.7 * (albedo + BLACKEST_ALBEDO), albedo)
    assert denoised(passes) == pytest.approx(passes.colour, rel=1e-5)


@pytest.mark.parametrize("edge", [{"ids": LEFT}, {"depth_m": np.where(LEFT, 10, 1e10)}])
def test_no_light_crosses_an_outline(edge):
    passes = passes_of(np.where(LEFT, 0.1, 5), np.where(LEFT, 0.5, 0), **edge)
    assert denoised(passes) == pytest.approx(passes.colour, rel=1e-5)


def test_smoothing_moves_nothing():
    spot = (ROWS == 5) & (COLUMNS == 9)
    found = antialiased(denoised(passes_of(spot, albedo=0.5)))[..., 0]
    assert [found.sum(), (found * ROWS).sum(), (found * COLUMNS).sum()] == pytest.approx([1, 5, 9], rel=1e-5)
