import json

import pytest
from click.testing import CliRunner

from synthgen.cli import main
from synthgen.config import load_config
from synthgen.core.files import shipped_dir


def invoke(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


@pytest.mark.parametrize("path", sorted(shipped_dir("configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_config_survives_json_and_every_field_can_be_set_from_its_own_text(path, tmp_path):
    form = json.loads(invoke("config", path, "--json").stdout)
    assert invoke("config", "-", "-o", tmp_path / "a.yaml", input=json.dumps(form["config"])).exit_code == 0
    assert load_config(tmp_path / "a.yaml") == load_config(path)
    settings = [f"{field['key']}={field['text']}" for field in form["fields"]]
    assert load_config(path, settings) == load_config(path)


@pytest.mark.parametrize("command, name", [("config", "mine.yaml"), ("preview", "mine.glb")])
def test_an_existing_file_is_left_alone(command, name, tmp_path):
    (tmp_path / name).write_text("mine")
    result = invoke(command, "zebra", "-o", tmp_path / name)
    assert result.exit_code == 1 and "--overwrite" in result.output and (tmp_path / name).read_text() == "mine"
