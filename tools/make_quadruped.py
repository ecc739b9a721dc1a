"""Make the shipped run from renders alone: render, train, and pack. The same command again resumes.

The parts are made in this order. `trial` is a short detector that never sees one species. It shows how an unknown
animal is found, and `detector` goes on from it. With --only, parts can be made side by side.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from synthgen.config import load_config
from synthgen.core.errors import UserError
from synthgen.core.files import shipped_dir
from synthgen.dataset.store import HEADER_FILE, Dataset, scene_folder
from synthgen.models.card import ModelCard, read_card, write_card
from synthgen.models.networks.build import read_weights, save_halved_weights
from synthgen.models.shipped import SHIPPED_FOLDER
from synthgen.models.training.job import Callbacks
from synthgen.workflows.render import render
from synthgen.workflows.train import train

GROUND = ("savanna", "farm", "woods")
PICTURES = (*GROUND, "drone", "trap", "thermal")
TRIAL_SCENE_SHARE, LEFT_OUT = 0.4, "rhino"
ON_PICTURES = {"fresh": True, "cache_gb": 8}


def config_path(name: str) -> Path:
    return shipped_dir("configs") / "quadruped" / f"{name}.yaml"


def make_renders(work: Path, length: int) -> None:
    for name in (*PICTURES, "motions"):
        click.echo(f"Rendering {name}.", err=True)
        render(config_path(name), work / "renders" / name, {"scenes": length * load_config(config_path(name)).scenes})


def make_trial(work: Path, length: int) -> None:
    renders = [work / "trial_renders" / name for name in PICTURES]
    for part in renders:
        whole = Dataset.open(work / "renders" / part.name)
        for scene in range(round(TRIAL_SCENE_SHARE * load_config(config_path(part.name)).scenes)):
            animals = [animal for frame in whole.scene_record(scene)["frames"] for animal in frame["annotations"]]
            if all(whole.header.categories[animal["category_id"] - 1] != LEFT_OUT for animal in animals):
                shutil.copytree(whole.folder / scene_folder(scene), part / scene_folder(scene), dirs_exist_ok=True)
        shutil.copy(whole.folder / HEADER_FILE, part)
    _train(renders, work / "trial", tasks="detector", epochs=5, batch=8, **ON_PICTURES)


def make_detector(work: Path, length: int) -> None:
    schedule = {"init": work / "trial", "epochs": 9, "minutes": 62 * length, "batch": 12, "seed": 1}
    _train(
        [work / "renders" / name for name in PICTURES], work / "detector", tasks="detector", **schedule, **ON_PICTURES
    )


def make_crops(work: Path, length: int) -> None:
    """In one call, so that they share their features."""
    tasks = ("pose", "viewpoint", "mask")
    _train(_near_renders(work), work / "crops", tasks=tasks, epochs=10, minutes=66 * length, **ON_PICTURES)


def make_pose(work: Path, length: int) -> None:
    """It is the slowest to learn, so it goes on. This run also takes over the other two."""
    _train(_near_renders(work), work / "pose", tasks="pose", init=work / "crops", epochs=6, **ON_PICTURES)


def _near_renders(work: Path) -> list[Path]:
    return [work / "renders" / name for name in (*GROUND, "trap")]


def make_motion(work: Path, length: int) -> None:
    _train([work / "renders" / "motions"], work / "motion", tasks="behaviour", epochs=5)
    _train([work / "renders" / "motions"], work / "motion", tasks="lifter", epochs=6, batch=12)


def _train(data: list[Path], folder: Path, **options: Any) -> None:
    shown: set[tuple[str, int]] = set()

    def progress(task: str, done: float, note: str) -> None:
        if (task, int(20 * done)) not in shown:
            shown.add((task, int(20 * done)))
            click.echo(f"{folder.name}, {task}: {done:.0%}, {note}", err=True)

    train(data, folder, **options, callbacks=Callbacks(progress))


def pack(runs: list[Path], folder: Path) -> None:
    """In 16 bits, without the backbone, and with no word of where it was made."""
    folder.mkdir(parents=True, exist_ok=True)
    models: dict[str, ModelCard] = {}
    for run in runs:
        for task, model in read_card(run).models.items():
            packed = model.updated(request=_without_paths(model.request), backbone_sha256=None)
            models[task] = save_halved_weights(folder, packed, read_weights(run, model))
    write_card(folder, models)


def _without_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: Path(item).name if key == "source" else _without_paths(item) for key, item in value.items()}
    return list(map(_without_paths, value)) if isinstance(value, list) else value


PARTS: dict[str, Callable[[Path, int], None]] = {
    "renders": make_renders,
    "trial": make_trial,
    "detector": make_detector,
    "crops": make_crops,
    "pose": make_pose,
    "motion": make_motion,
}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--only", type=click.Choice([*PARTS, "pack"]), multiple=True, help="Make just this part.")
@click.option("--length", type=click.IntRange(1), default=1, help="Render and train this many times as much.")
@click.option("--into", type=click.Path(path_type=Path), default=SHIPPED_FOLDER, help="[default: the package]")
def main(work: Path, only: tuple[str, ...], length: int, into: Path) -> None:
    try:
        for name, make in PARTS.items():
            if name in (only or PARTS):
                make(work, length)
        if "pack" in only or not only:
            pack([work / "detector", work / "pose", work / "motion"], into)
    except UserError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
