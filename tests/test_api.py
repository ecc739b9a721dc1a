import ast
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import get_overloads

import pytest
from PIL import Image

import synthgen
from synthgen.media.video import write_video
from synthgen.workflows.predict import predict
from tests.made_up_footage import filmed

ROOT = Path(__file__).parents[1]


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pictures = [picture for picture, _ in filmed([(0, 0)] * 6, lambda frame: {1: (20 + frame, 20, 40, 24)}, (96, 64))]
    write_video(Path("herd.mp4"), pictures, 10)
    Path("photos").mkdir()
    for number in (1, 2):
        Image.fromarray(pictures[number]).save(f"photos/{number}.jpg")

    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)

    assert (names["found"].images, names["tracks"].frames, names["dataset"].frames > 0) == (2, 2, True)
    assert all(Path(name).is_file() for name in ("horse_yolo/data.yaml", "found/counts.csv", "tracks/tracks.mp4"))
    assert re.search(r"'map50'.*runs/absent is not a trained run", capsys.readouterr().out, re.DOTALL)
    with pytest.raises(synthgen.UserError, match='output="found"'):
        names["run"].predict("photos")


def test_editors_see_the_names_and_options_that_there_are():
    tree = ast.parse((ROOT / "synthgen/__init__.py").read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "synthgen" in node.module]
    seen = {name.asname or name.name: (node.module, name.name) for node in imports for name in node.names}
    assert sorted(seen) == synthgen.__all__
    for name, (module, original) in seen.items():
        assert getattr(synthgen, name) is getattr(import_module(module), original)

    _, for_folders = get_overloads(synthgen.Run.predict)
    options = [list(inspect.signature(function).parameters)[1:] for function in (for_folders, predict)]
    assert set(options[0]) == set(options[1]) - {"on_notice"}
