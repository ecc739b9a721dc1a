import numpy as np
import pytest

from synthgen.animals.builtin import load_random_species, paint_coat
from synthgen.animals.builtin.figure import build_figure
from synthgen.animals.builtin.species_file import body_plans
from synthgen.core.errors import UserError


@pytest.fixture
def drawn(tmp_path):
    def load(text):
        (tmp_path / "random.yaml").write_text(text)
        return load_random_species(tmp_path / "random.yaml")

    return load


def test_bodies_span_the_plans_and_depend_only_on_the_seed(drawn):
    many = drawn("random_bodies: 30")
    assert {species.species for species in many} == {"animal"}
    assert {species.plan for species in many[:10]} == set(body_plans())
    assert len({species.outline.trunk for species in many}) == 30
    assert drawn("random_bodies: 3") == many[:3]
    assert drawn("random_bodies: 1\nseed: 1")[0] != many[0]


def test_a_random_body_can_be_built_and_wears_many_coats(drawn):
    (species,) = drawn("random_bodies: 1")
    assert np.isfinite(build_figure(species, 0).points).all()
    assert np.ptp([paint_coat(species, 0, seed, 128)[..., :3].mean() for seed in range(20)]) > 60


def test_too_many_bodies_are_refused(drawn):
    with pytest.raises(UserError, match="random_bodies"):
        drawn("random_bodies: 5000")
