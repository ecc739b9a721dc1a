"""Score a run on sets of real, labelled photos. docs/scores.md has the figures.

NAME is quadruped, the shipped run; or a config, which is then rendered and trained on from the backbone alone.
"""

import json
import os
import time
from pathlib import Path

import click

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.errors import UserError
from synthgen.dataset.detection_store import DetectionStore, read_index
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.dataset.store import HEADER_FILE, Dataset
from synthgen.evaluation.matching import compare
from synthgen.evaluation.resampling import Scores
from synthgen.evaluation.scores import score_comparison
from synthgen.models.label_map import LabelMap
from synthgen.models.run import Run
from synthgen.models.settings import Settings
from synthgen.models.shipped import SHIPPED_NAME
from synthgen.models.training.job import Callbacks
from synthgen.workflows.evaluate import score_run
from synthgen.workflows.predict import predict
from synthgen.workflows.render import render
from synthgen.workflows.train import train

# The rest of the time is left for scoring.
RENDERING_SHARE, TRAINING_SHARE = 0.3, 0.52
# Of the training time. Pose and viewpoint, which read the same features, get the rest.
DETECTOR_SHARE = {"zebra": 0.6, "horse": 0.15, "cattle": 0.85}
FIRST_SCENES, MAX_GROWTH = 8, 6


def render_for(name: str, folder: Path, seconds: float) -> None:
    """Extends the dataset in rounds, each sized by the speed of the last, so that it ends on time on any machine."""
    deadline, scenes = time.monotonic() + seconds, FIRST_SCENES
    while True:
        click.echo(f"Rendering up to scene {scenes}.", err=True)
        began = time.monotonic()
        before = len(Dataset.open(folder).finished_scenes()) if (folder / HEADER_FILE).exists() else 0
        render(name, folder, [f"scenes={scenes}", "split.val=0.1"])
        scene_s = (time.monotonic() - began) / max(scenes - before, 1)
        more = min(int((deadline - time.monotonic()) / scene_s), MAX_GROWTH * scenes)
        if more < FIRST_SCENES:
            return
        scenes += more


def trained(name: str, output: Path, minutes: float) -> Run:
    if not (output / "run").exists():  # training resumes only on the data that it began with
        render_for(name, output / "data", 60 * RENDERING_SHARE * minutes)
    for tasks, share in ((("detector",), DETECTOR_SHARE[name]), (("pose", "viewpoint"), 1 - DETECTOR_SHARE[name])):
        settings = Settings(tasks=tasks, minutes=TRAINING_SHARE * minutes * share, fresh=True)
        click.echo(f"Training {' and '.join(tasks)} for {settings.minutes:.1f} minutes.", err=True)
        train([output / "data"], output / "run", **settings.model_dump(), callbacks=Callbacks(notice=click.echo))
    return Run(output / "run")


def scores_on(run: Run, data: LabelledData, output: Path) -> dict[str, Scores]:
    """A set with poses or viewpoints is judged by those, in its own boxes. Any other, by what `predict` finds in it."""
    if task := next((task for task in run.crop_tasks if task in data.tasks), None):
        return {"given boxes": score_run(run.only(task), data).scores}
    photos = Path(os.path.commonpath([image.path.parent for image in data.images]))
    predict(run, photos, output, boxes_only=True, masks="mask" in data.tasks and "mask" in run.models, overlays=False)
    store = DetectionStore(output)
    by_path = {Path(source.path).resolve(): next(store.frames(source)).animals for source in read_index(output).sources}
    found = [by_path[image.path.resolve()] for image in data.images]
    comparisons = {
        "any": compare(data.as_any_species(), [animals.with_columns(species=ANY_SPECIES) for animals in found])
    }
    labels = LabelMap.between(run, data)
    comparisons["by species"] = compare(data, [labels.translate(animals) for animals in found], labels.species)
    if len(labels.species) > 1:
        comparisons |= {name: comparisons["by species"].of_species([name]) for name in labels.species}
    return {name: score_comparison(comparison, run.threshold) for name, comparison in comparisons.items()}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice([SHIPPED_NAME, *DETECTOR_SHARE]))
@click.argument("real_sets", metavar="[REAL]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="Gets found/ and scores.json.")
@click.option("--minutes", type=click.FloatRange(0.1), default=90, show_default=True, help="To render and train in.")
def main(name: str, real_sets: tuple[Path, ...], output: Path, minutes: float) -> None:
    started = time.monotonic()
    try:
        real = {path: read_data(path) for path in real_sets}
        run = Run(SHIPPED_NAME) if name == SHIPPED_NAME else trained(name, output, minutes)
        scores = {str(path): scores_on(run, data, output / "found" / path.name) for path, data in real.items()}
    except UserError as error:
        raise click.ClickException(str(error)) from None
    report = json.dumps({"minutes": round((time.monotonic() - started) / 60, 1), "scores": scores}, indent=1)
    output.mkdir(parents=True, exist_ok=True)
    (output / "scores.json").write_text(report)
    click.echo(report)


if __name__ == "__main__":
    main()
