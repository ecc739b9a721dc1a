from pathlib import Path

import pytest

from synthgen.config import Config, load_config
from synthgen.core.errors import UserError
from synthgen.schema import parse_yaml, validate

HERD = "herds: [{animal: zebra}]\n"


def aliases_of_aliases(first, pattern):
    levels = [f"&a{level} " + pattern.format(", ".join([f"*a{level - 1}"] * 9)) for level in range(1, 12)]
    return f"[&a0 {first}, {', '.join(levels)}]"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (aliases_of_aliases("[x]", "[{}]"), "counting aliases"),
        (aliases_of_aliases("{x: 1}", "{{<<: [{}]}}"), "counting aliases"),
        (f"[&a {'x' * 50_000}{', *a' * 100}]", "counting aliases"),
        ("&a [*a]", "nested more than 40 deep"),
        ("[" * 100_000, "nest"),
        ("[" * 50 + "]" * 50, "nested more than 40 deep"),
        ("[&a0 []" + "".join(f", &a{n + 1} [*a{n}]" for n in range(99)) + "]", "nested more than 40 deep"),
        ("1" + ":1" * 50_000, "is no valid int"),
        ("2024-13-45", "'2024-13-45' is no valid timestamp"),
        ("!!bool perhaps", "is no valid bool"),
        ("@home", "not tabs"),
        ("!!set [a]", "not valid YAML"),
        ("x" * 50_000, r"cameras\[0\]"),
        ('"two\\nlines"', r"cameras\[0\]"),
    ],
    ids=lambda text: text[:20],
)
def test_a_monstrous_value_gets_one_short_line(tmp_path, value, cause):
    (tmp_path / "clean.yaml").write_text(HERD + "cameras: [{kind: aerial}]")
    (tmp_path / "odd.yaml").write_text(f"{HERD}cameras:\n  - kind: {value}\n")
    for name, settings in (("odd.yaml", []), ("clean.yaml", [f"cameras.0.kind={value}"])):
        with pytest.raises(UserError, match=cause) as refusal:
            load_config(tmp_path / name, settings)
        assert len(str(refusal.value)) < 1000
        assert "\n" not in str(refusal.value)


def test_a_pasted_no_break_space_is_named():
    with pytest.raises(UserError, match="Line 2 has a no-break space"):
        parse_yaml("# zebras\nseed:\xa07\nscenes: 2".encode(), "a.yaml")


def test_ordinary_aliases_are_read():
    parsed = parse_yaml("near: &near {m: [1, 2]}\nfar: {<<: *near, n: 3}\nboth: [*near, *near]", "a.yaml")
    assert parsed["far"] == {"m": [1, 2], "n": 3}
    assert parsed["both"] == [{"m": [1, 2]}] * 2


def test_deep_data_from_another_format_gets_a_short_line():
    deep = []
    for _ in range(3000):
        deep = [deep] * 6
    with pytest.raises(UserError, match=r"a\.json, seed: .{,400}$"):
        validate(Config, {"seed": deep, "herds": [{"animal": "zebra"}]}, Path("a.json"))


def test_the_home_of_an_unknown_user_is_named(tmp_path):
    (tmp_path / "a.yaml").write_text("herds: [{animal: ~nobody-at-all/z.yaml}]")
    with pytest.raises(UserError, match="unknown user"):
        load_config(tmp_path / "a.yaml")
