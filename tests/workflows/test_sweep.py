"""`sweep` on real models, too briefly trained to be any good."""

import csv
import json

import pytest
import yaml
from click.testing import CliRunner

from synthgen.cli import main
from synthgen.core.files import shipped_dir
from synthgen.workflows.export import export
from tests.made_up_dataset import made_up_dataset

pytest.importorskip("torch")

from synthgen.workflows import sweep
from synthgen.workflows.experiment import cells, load_experiment

TINY = {"backbone": "test_vit", "scratch": True, "epochs": 1, "input_px": 64, "batch": 2}


def synthgen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return made_up_dataset(tmp_path_factory.mktemp("data")).folder


def experiment_file(folder, **content):
    (folder / "trial.yaml").write_text(
        yaml.safe_dump({"settings": TINY | {"tasks": ["detector"]}} | content, sort_keys=False)
    )
    return folder / "trial.yaml"


def test_a_sweep_crosses_skips_and_resumes(data, tmp_path, monkeypatch):
    export(data, "yolo", tmp_path / "photos")
    path = experiment_file(
        tmp_path,
        datasets={"renders": None, "photos": "photos", "lost": {"about": "Ask its authors."}},
        mixes={"base": {"data": "renders"}, "tuned": {"init": "base", "real": "photos"}, "other": {"real": "lost"}},
        real_fractions=[0.75, 1],
        tests={"photos": None, "zebras": {"data": "renders", "category": "zebra"}, "lost": None},
    )
    arguments = ("sweep", path, "--data", f"renders={data}", "-o", tmp_path / "out")
    result = synthgen(*arguments)
    assert result.exit_code == 0, result.output
    assert "lost was not given, so these are skipped: mix other, test lost. Ask its authors." in result.output
    table = (tmp_path / "out/results.csv").read_text()
    rows = [(row["mix"], row["real_fraction"], row["test"]) for row in csv.DictReader(table.splitlines())]
    runs = [("base", ""), ("tuned", "0.75"), ("tuned", "1.0")]
    assert rows == [(*one, test) for one in runs for test in ("photos", "zebras")]
    requests = [
        json.loads(p.read_text())["models"]["detector"]["request"]
        for p in sorted(tmp_path.glob("out/runs/*/card.json"))
    ]
    assert [(one["real_fraction"], bool(one["init"])) for one in requests] == [(1, False), (1, True), (0.75, True)]
    assert (tmp_path / "out/results.html").read_text().count("<polyline") == 4

    written = {weights: weights.stat().st_mtime_ns for weights in tmp_path.glob("out/runs/*/*.safetensors")}
    monkeypatch.setattr("synthgen.workflows.sweep.score_run", None)
    assert synthgen(*arguments).exit_code == 0
    assert (tmp_path / "out/results.csv").read_text() == table
    assert [weights.stat().st_mtime_ns == time for weights, time in written.items()] == [True] * 3


def test_a_stopped_repeat_leaves_the_finished_table_and_a_changed_one_is_refused(data, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_scores", lambda *_: {"map50": 0.5})
    mixes = {name: {"data": "renders"} for name in ("first", "second")}
    path = experiment_file(tmp_path, datasets={"renders": str(data)}, mixes=mixes, tests={"renders": None})
    table, arguments = tmp_path / "out/results.csv", ("sweep", path, "-o", tmp_path / "out")

    def stop_at_the_second(experiment, cell, *_):
        if cell.mix == "second":
            raise KeyboardInterrupt

    def rows_after(train):
        monkeypatch.setattr(sweep, "_train", train)
        synthgen(*arguments)
        return len(table.read_text().splitlines()) - 1

    assert [rows_after(train) for train in (stop_at_the_second, lambda *_: None, stop_at_the_second)] == [1, 2, 2]
    table.write_text("my notes")
    assert "would be lost" in synthgen(*arguments).output
    assert table.read_text() == "my notes"


def test_a_sweep_never_scores_on_what_it_trains_on(data, tmp_path):
    datasets = {"photos": str(data / "train.json")}
    path = experiment_file(tmp_path, datasets=datasets, mixes={"all": {"real": "photos"}}, tests={"photos": None})
    assert "is also trained on" in synthgen("sweep", path, "-o", tmp_path / "out").output
    assert not (tmp_path / "out").exists()


def test_the_shipped_experiments_hold_their_papers_runs():
    runs = {path.stem: len(cells(load_experiment(path))) for path in shipped_dir("configs").glob("experiments/*.yaml")}
    assert runs == {
        "zebrapose_detection": 18,
        "zebrapose_pose": 12,
        "behave_uav_regimes": 18,
        "behave_uav_real_fraction": 11,
    }
