import re
from pathlib import Path

import numpy as np
import pytest

from synthgen.animals.builtin import builtin_species, load_species, model_bytes
from synthgen.animals.builtin.figure import build_figure, measure
from synthgen.animals.builtin.species_file import body_plans
from synthgen.animals.builtin.surface import surface_of
from synthgen.assets.manifest import resolve
from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir

DOCS = Path(__file__).parents[3] / "docs/species.md"


def species_from(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8", newline="")
    return load_species(tmp_path / "mine.yaml")


def test_every_species_is_an_asset_and_those_with_a_plan_have_young_males_and_a_config():
    assert len(builtin_species()) == 25
    for name, path in builtin_species().items():
        species = load_species(path)
        assert resolve(name, "animal")[0].path == path.resolve()
        assert any(body.is_young for body in species.bodies), name
        if species.plan:
            assert {body.kind for body in species.bodies} == {"female", "male", "young"}, name
            assert f"animal: {name}," in (shipped_dir("configs") / f"{name}.yaml").read_text()


@pytest.mark.parametrize("plan", body_plans())
def test_a_plan_alone_is_a_species_named_after_its_file(tmp_path, plan):
    species = species_from(tmp_path, f"\ufeffPlan: {plan.title()}\r\n")
    assert (species.species, species.plan, species.gaits) == ("mine", plan, None)


def test_the_short_file_in_the_docs_has_its_measurements(tmp_path):
    text = re.findall(r"```yaml\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[0]
    assert len(text.splitlines()) <= 20
    oryx = species_from(tmp_path, text)
    cow, height_m = build_figure(oryx, 0), oryx.bodies[0].height
    assert measure(oryx, cow, height_m) == pytest.approx(dict(oryx.measurements), rel=0.02)
    # Its horns are straight, so their length shows in the mesh without any measuring along them.
    horn_m = cow.points[(surface_of(oryx.outline).of_kind("horn") > 0) & (cow.points[:, 1] > 0)] * height_m
    assert np.linalg.norm(horn_m[-1] - horn_m[0]) == pytest.approx(oryx.measurements.horn, rel=0.05)
    assert len(build_figure(oryx, 2).drawn) < len(cow.drawn)


@pytest.mark.parametrize("tail_m", [0.15, 1.3])
def test_a_tail_of_any_length_stays_above_the_ground(tmp_path, tail_m):
    cat = species_from(tmp_path, f"plan: cat\nmeasurements: {{tail: {tail_m}}}")
    figure = build_figure(cat, 0)
    assert measure(cat, figure, cat.bodies[0].height)["tail"] == pytest.approx(tail_m, rel=0.02)
    assert figure.points[surface_of(cat.outline).of_kind("tail") > 0, 2].min() > 0


def test_colours_make_one_coat_and_recolour_the_markings_of_plan_and_parts(tmp_path):
    text = 'plan: pig\nparts: Tusks\ncolours: {Belly: "#ffffff", tusks: "#ff0000", ALL: "#000000"}'
    pig = species_from(tmp_path, text)
    assert [layer.where for layer in pig.coats[0].layers] == ["all", "belly"]
    assert [mark.colour[0] for mark in pig.markings if mark.where == "tusks"] == ["#ff0000"]


def test_new_proportions_are_not_undone_by_inherited_measurements(tmp_path):
    assert species_from(tmp_path, "like: lion").measurements
    assert species_from(tmp_path, "like: lion\nproportions: {length: 1.3}").measurements is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bodies: [{name: cow, height: 1}]", "give a body plan"),
        ("plan: girafe", 'Did you mean "giraffe"'),
        ("plan: cat\nparts: [tusk]", 'Did you mean "tusks"'),
        ("plan: cat\ncolours: {belly: '#ffffff'}", "start with `all`"),
        ("plan: cat\ncolours:\n  all: #806040\n", "in quotes"),
        ("plan: cat\ncolours: {all: '#806040', bely: '#ffffff'}", "colours.bely"),
        ("plan: cat\ncolours: {all: '#806040'}\ncoats: []", "Keep one"),
        ("plan: cat\nmeasurements: {length: 120}", "measurements.length"),
        ("plan: cat\nmeasurements: {length: 9}", "no nearer to 9"),
        ("plan: cat\nmeasurements: {horn: 0.3}", "has no horns"),
        (f"plan: cat\noutline: {{horns: {[[[0, 0.1, row / 10, 0.1] for row in range(12)]] * 12}}}", "fewer horns"),
    ],
)
def test_a_bad_short_form_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        model_bytes(species_from(tmp_path, text), 0)
