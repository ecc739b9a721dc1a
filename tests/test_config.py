import re
from pathlib import Path

import pytest

from synthgen.config import find_config, load_config
from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir
from tests.scenes import config_with
from tools.config_reference import PAGE, reference

TEXT = "seed: 3\nherds:\n  - {animal: rigs/z.yaml, count: 5}\ncameras:\n  - {kind: aerial}\n"


@pytest.mark.parametrize("path", sorted(shipped_dir("configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_load_by_name(path):
    assert load_config(find_config(path.stem)).herds


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.replace("herds", "Herds").replace("kind: aerial", "KIND: Aerial").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(TEXT)
    (tmp_path / "saved.yaml").write_bytes(saved)
    assert load_config(tmp_path / "saved.yaml") == load_config(tmp_path / "clean.yaml")


def test_paths_are_relative_to_where_they_were_written(tmp_path):
    (tmp_path / "c.yaml").write_text(TEXT)
    assert load_config(tmp_path / "c.yaml").herds[0].animal == str(tmp_path / "rigs" / "z.yaml")
    typed = load_config(tmp_path / "c.yaml", ["herds.0.animal=mine.yaml", "world.backdrops=photos"])
    assert typed.herds[0].animal == str(Path.cwd() / "mine.yaml")
    assert typed.world.backdrops == [str(Path.cwd() / "photos")]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("herds.0.cuont=3", 'tiny.yaml, herds[0]: "cuont" is not a key here. Did you mean "count"?'),
        ("herds.0.count=[9, 3]", "a range is [lowest, highest]"),
        ("herds.0.count=2501", "less than or equal to 2500"),
        ("image.size=[9000, 100]", "less than or equal to 8192"),
        ("scenes=1000001", "less than or equal to 1000000"),
        ("cameras.0.kind=drone", "must be one of near, aerial, flight, studio"),
        ("herds.7.count=1", "not a place in a list of 1"),
        ("image.pixels=false", "needs `studio` as the only camera"),
        ("cameras=[{kind: flight}, {kind: flight}]", "at most one `flight` or `studio`"),
        ("seed={a: 1, a: 2}", '"a" is given twice'),
        ("seed=!!python/object/apply:os.getpid []", "not valid YAML"),
        ("seed", "expected KEY=VALUE"),
    ],
)
def test_mistakes_are_named(setting, message):
    with pytest.raises(UserError, match=re.escape(message)):
        config_with(setting)


def test_the_reference_page_is_current():
    assert PAGE.read_text() == reference(), "run tools/config_reference.py"
