import json
import os
from itertools import count
from pathlib import Path

import pytest

from synthgen.core.errors import UserError
from synthgen.core.output import claim, own_pictures

OLD = {"counts.csv": "old", "images.json": '{"info": {"run": 1}}', "overlays/a/x.jpg": "old", "overlays/b.jpg": "old"}
NEW = {"counts.csv": "newer", "images.json": '{"info": {"run": 2}}', "overlays/b.jpg": "newer", "overlays/c.jpg": "new"}


def write(folder, files, command="predict", **options):
    with claim(folder, command, **options) as output, output.replacing() as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_text(text)


def shown(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if not name.startswith(".")}


def test_stale_results_go_and_the_users_files_stay(tmp_path):
    write(tmp_path, OLD)
    (tmp_path / "overlays/mine.jpg").write_text("mine")
    write(tmp_path, NEW)
    assert shown(tmp_path) == NEW | {"overlays/mine.jpg": "mine"}
    assert not (tmp_path / "overlays/a").exists()
    assert "overlays" in own_pictures(tmp_path) and not own_pictures(tmp_path / "overlays")


@pytest.mark.parametrize(("name", "cause"), [("counts.csv", "has changed"), ("overlays/c.jpg", "is not from")])
def test_a_file_that_the_user_changed_or_added_is_not_replaced_unasked(tmp_path, name, cause):
    write(tmp_path, OLD)
    (tmp_path / name).write_text("my!")
    with pytest.raises(UserError, match=cause):
        write(tmp_path, NEW)
    assert shown(tmp_path) == OLD | {name: "my!"}
    write(tmp_path, NEW, overwrite=True)
    assert shown(tmp_path) == NEW


def test_wherever_a_kill_falls_the_next_command_finds_the_old_results_or_the_new(tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    outcomes = []
    for allowed in count():
        folder, steps = tmp_path / str(allowed), count()
        write(folder, OLD)
        with monkeypatch.context() as patch:
            for real in (os.replace, os.rename, os.unlink):

                def step(*arguments, real=real, left=allowed, steps=steps, **options):
                    if not str(arguments[0]).endswith(".lock") and next(steps) >= left:
                        raise Killed
                    return real(*arguments, **options)

                patch.setattr(os, real.__name__, step)
            try:
                write(folder, NEW)
                break
            except Killed:
                pass
        # Whenever the marker is there, all the files are of its set.
        assert "images.json" not in shown(folder) or shown(folder) in (OLD, NEW)
        with claim(folder, "predict"):
            outcomes.append(shown(folder))
    assert outcomes[0] == OLD and len(outcomes) > 5 and all(files == NEW for files in outcomes[1:])


def test_a_folder_has_one_owner_and_one_worker(tmp_path):
    with claim(tmp_path / "out", "predict"):
        with pytest.raises(UserError, match="Another `synthgen predict`"), claim(tmp_path / "out", "predict"):
            pass
        with claim(tmp_path / "out", "predict", part="0-of-2"):
            pass
    assert not (tmp_path / "out").exists()
    write(tmp_path / "out", OLD)
    for folder, cause in ((tmp_path / "out", "results of `synthgen predict`"), (tmp_path, "other files, such as out")):
        with pytest.raises(UserError, match=cause):
            write(folder, NEW, "track")


def test_a_shared_folder_cannot_have_files_outside_it_deleted(tmp_path):
    write(tmp_path / "out", OLD)
    (tmp_path / "thesis.jpg").write_text("mine")
    Path(tmp_path, "out/.synthgen-predict.json").write_text(json.dumps({"../thesis.jpg": 4}))
    write(tmp_path / "out", NEW)
    assert (tmp_path / "thesis.jpg").exists()
