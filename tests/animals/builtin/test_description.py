import pytest

from synthgen.animals.builtin import load_species, model_bytes, model_key
from synthgen.core.errors import UserError


def species_from(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8", newline="")
    return load_species(tmp_path / "mine.yaml")


def test_a_file_changes_only_what_it_names(tmp_path, zebra):
    quagga = species_from(tmp_path, "\ufeffLike: Zebra\r\nSpecies: quagga\r\nSTRIPES: {Leg_Fade: 3}\r\n")
    assert quagga.species == "quagga"
    assert quagga.stripes.leg_fade == (3, 3)
    assert quagga.stripes.guides == zebra.stripes.guides
    assert quagga.outline == zebra.outline
    assert model_key(quagga, 0) != model_key(zebra, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("like: zebrra", 'Did you mean "zebra"'),
        ("like: zebra\nfur: {dirt: 0}\nFur: {grain: 0}", "given twice"),
        ("like: zebra\nproportions: {lenght: 1}", 'proportions: "lenght" is not a key'),
        ("like: zebra\nstripes: null", "`stripes` is missing"),
        ("like: zebra\nbodies: [{name: ../x, height: 1}]", r"bodies\[0\].name"),
        ("like: zebra\nbodies: [{name: a, height: 1}, {name: A, height: 2}]", "share a name"),
        ("like: zebra\nbodies: [{name: a, height: 1, coats: [blue]}]", 'no known coat "blue"'),
        ("like: zebra\noutline: {trunk: [[0, 1, 0.5, 0.1, 0], [-1, 1, 0.5, 0.1, 0]]}", "must rise"),
        ("like: zebra\noutline: {trunk: [[0, 0.5, 1, 0.1, 0], [1, 1, 0.5, 0.1, 0]]}", "must exceed"),
        ("like: zebra\noutline: {back_leg: {joints: [[0, 1]]}}", "back_leg 5"),
        ("like: zebra\noutline: {back_leg: {joints: [[0, 1], [0, 1], [0, 1], [0, 1], [0, 1]]}}", "lower than"),
        ("like: zebra\noutline: {neck: {end: [0.33, 0.8]}}", "ahead of"),
        ("like: zebra\noutline: {ears: {pointing: [0, 0, 0]}}", "different directions"),
        ("like: zebra\noutline: {head: {poll: [1.3, 1.4]}}", "do not join"),
        ("like: zebra\noutline: {trunk: [[-2, 2, 0.5, 1, 0], [2, 2, 0.5, 1, 0]]}", "not in metres"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        model_bytes(species_from(tmp_path, text), 0)
