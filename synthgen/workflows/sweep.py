"""`synthgen sweep`: train every combination of an experiment, and score each on every test set."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from synthgen.core.arrays import to_plain
from synthgen.core.errors import UserError
from synthgen.core.files import atomic_write, fingerprint
from synthgen.core.output import OutputFolder, claim, refuse_other_content
from synthgen.core.tables import csv_writer
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.store import HEADER_FILE
from synthgen.evaluation.matching import species_named
from synthgen.evaluation.resampling import Scores
from synthgen.models.card import CARD_FILE
from synthgen.models.run import Run
from synthgen.models.trained_on import marks_of, without_pictures
from synthgen.models.training.job import Callbacks
from synthgen.report.sweep_page import RunScores, write_sweep_page
from synthgen.workflows.evaluate import score_run
from synthgen.workflows.experiment import Cell, Experiment, cell_of, cells
from synthgen.workflows.train import train

TABLE_FILE, PAGE_FILE = "results.csv", "results.html"


@dataclass
class Sweep:
    scores: dict[Cell, dict[str, Scores]] = field(default_factory=dict)  # then by test
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def sweep(
    experiment: Experiment,
    output: Path,
    say: Callable[[str], None] = lambda _: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Sweep:
    """Finished runs and their scores are reused. Until it first ends, the table and the page grow after each run."""
    refuse_other_content(output, "sweep")
    paths = {name: data.path for name, data in experiment.datasets.items() if data.path and data.path.exists()}
    result = Sweep(notes=_absences(experiment, paths))
    runnable = [cell for cell in cells(experiment) if set(experiment.needs(cell.mix)) <= set(paths)]
    tests = _test_sets(experiment, paths, {name for cell in runnable for name in experiment.needs(cell.mix)}, result)
    for note in result.notes:
        say(note)
    if not runnable or not tests:
        raise UserError(f"there is no {'test set' if runnable else 'mix'} whose data is here. Give --data NAME=PATH.")

    callbacks = Callbacks(lambda _task, done, _note: on_progress(round(100 * done), 100), lambda text: say(f"  {text}"))
    with claim(output, "sweep") as folder:
        folder.refuse_losses((TABLE_FILE, PAGE_FILE))
        table_is_partial = folder.work / "table-is-partial"
        if not (output / TABLE_FILE).exists():
            table_is_partial.touch()
        for number, cell in enumerate(runnable, 1):
            say(f"Run {number} of {len(runnable)}: {cell.name}")
            try:
                _train(experiment, cell, paths, output, callbacks)
            except UserError as error:
                result.failures.append(f"{cell.name}: {error}")
                say(f"  failed: {error}")
                continue
            _score_cell(experiment, cell, tests, output, result, say)
            if table_is_partial.exists():
                _write_results(experiment, result, list(tests), folder)
        _write_results(experiment, result, list(tests), folder)
        shutil.rmtree(folder.work)
    return result


def _score_cell(
    experiment: Experiment,
    cell: Cell,
    tests: dict[str, LabelledData],
    output: Path,
    result: Sweep,
    say: Callable[[str], None],
) -> None:
    result.scores[cell] = {}
    for name, data in tests.items():
        try:
            scores = result.scores[cell][name] = _scores(experiment, _folder(output, cell), name, data)
            say(f"  {name}: " + ", ".join(f"{key} {scores[key]:.3f}" for key in experiment.metrics if key in scores))
        except UserError as error:
            result.failures.append(f"{cell.name}, on {name}: {error}")
            say(f"  {name} failed: {error}")


def _absences(experiment: Experiment, paths: dict[str, Path]) -> list[str]:
    notes = []
    for name, data in experiment.datasets.items():
        users = [f"mix {mix}" for mix in experiment.mixes if name in experiment.needs(mix)]
        users += [f"test {key}" for key, test in experiment.tests.items() if (test.data or key) == name]
        if users and name not in paths:
            where = f"is not at {data.path}" if data.path else "was not given"
            notes.append(f"{name} {where}, so these are skipped: {', '.join(users)}. {data.about}".strip())
    return notes


def _test_sets(
    experiment: Experiment, paths: dict[str, Path], trained_on: set[str], result: Sweep
) -> dict[str, LabelledData]:
    """The test split, else the validation split, else everything; less any image that a mix trains on."""
    tested = {test.data or name for name, test in experiment.tests.items()}
    sources = (
        read_data(paths[name])
        for name in sorted(trained_on)
        if name in tested or not (paths[name] / HEADER_FILE).is_file()  # renders hold no photo, and may be huge
    )
    training_marks = marks_of(
        data.with_images(image for image in data.images if image.split not in ("val", "test")) for data in sources
    )
    tests = {}
    for name, test in experiment.tests.items():
        if (path := paths.get(test.data or name)) is None:
            continue
        data = read_data(path, experiment.datasets[test.data or name].keypoint_map)
        if test.category:
            species_named(test.category, data.categories)
        data = next((part for split in ("test", "val") if (part := data.in_split(split)).images), data)
        unseen = without_pictures(data, training_marks)
        if not unseen.images:
            raise UserError(f"every image of the test {name} is also trained on. Give it photos of its own.")
        if shared := len(data.images) - len(unseen.images):
            result.notes.append(
                f"Images of the test {name} that a mix trains on, and so no run is scored on: {shared}."
            )
        result.notes += [f"{name}: {note}" for note in data.notes]
        tests[name] = unseen
    return tests


def _folder(output: Path, cell: Cell) -> Path:
    return output / "runs" / cell.name.replace(", ", ",").replace(" ", "_").replace("%", "pct")


def _train(experiment: Experiment, cell: Cell, paths: dict[str, Path], output: Path, callbacks: Callbacks) -> None:
    mix, init = experiment.mixes[cell.mix], None
    if mix.init:
        init = _folder(output, cell_of(experiment, mix.init, cell.model, cell.settings.input_px, cell.real_fraction))
    data, real = ([paths[name] for name in names] for names in (mix.data, mix.real))
    keypoint_map = next(iter(experiment.keypoint_maps(cell.mix)), None)
    # Unless it says otherwise, an experiment measures its own data, and not what the shipped run has learned.
    settings = cell.settings.model_dump()
    if "fresh" not in cell.settings.model_fields_set:
        settings["fresh"] = True
    train(data, _folder(output, cell), real=real, init=init, keypoint_map=keypoint_map, callbacks=callbacks, **settings)


def _scores(experiment: Experiment, folder: Path, name: str, data: LabelledData) -> Scores:
    test = experiment.tests[name]
    labels = json.dumps(to_plain(data), default=str)
    key = fingerprint(folder / CARD_FILE, labels, repr((test, experiment.given_boxes)))
    kept = folder / "eval" / f"{key[:16]}.json"
    if not kept.is_file():
        scores = score_run(
            Run(folder), data, category=test.category, without=test.without, given_boxes=experiment.given_boxes
        ).scores
        kept.parent.mkdir(exist_ok=True)
        with atomic_write(kept) as partial:
            partial.write_text(json.dumps(scores))
    return json.loads(kept.read_bytes())


def _write_results(experiment: Experiment, result: Sweep, tests: list[str], folder: OutputFolder) -> None:
    rows = [
        {"mix": cell.mix, "model": cell.model, "input_px": cell.settings.input_px, "real_fraction": cell.real_fraction}
        | {"test": test, **scores}
        for cell, by_test in result.scores.items()
        for test, scores in by_test.items()
    ]
    runs = [RunScores(cell.name, cell.series, cell.real_fraction, by_test) for cell, by_test in result.scores.items()]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    title, notes = f"Sweep {folder.path.resolve().name}", result.notes + result.failures
    with folder.replacing() as staging:
        with csv_writer(staging / TABLE_FILE) as write_row:
            write_row(columns)
            for row in rows:
                write_row(row.get(column) for column in columns)
        write_sweep_page(staging / PAGE_FILE, title, runs, tests, experiment.metrics, notes)
