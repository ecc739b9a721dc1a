"""Times whole commands on a small and a large input, in CPU-seconds with one thread.

Datasets are made by repeating the scenes of DATASET, which is a rendered one. Photos are its frames.
`render` and `survey` have their own benchmarks, and `train` and `sweep` take the time that they are given.
"""

import shutil
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import click
from against_release import REPOSITORY, timed

from synthgen.config import Config
from synthgen.dataset.store import FILE_KEYS, Dataset, scene_folder

EXISTING = click.Path(exists=True, path_type=Path)
EXPORTS = ("coco", "yolo", "yolo-pose", "yolo-seg", "dlc", "viewpoint")
SCENES, PHOTOS, VIDEO_EVERY = (2, 250), (1, 12), (30, 5)


def repeated(source: Dataset, scenes: int, folder: Path) -> Path:
    dataset = Dataset.claim(folder, replace(source.header, config=source.header.config | {"scenes": scenes}))
    originals, label_ids = source.finished_scenes(), count(1)
    views = Config.model_validate(source.header.config).views_per_scene
    for scene in range(scenes):
        record, files = source.scene_record(originals[scene % len(originals)]), {}
        for frame in record["frames"]:
            frame |= {"scene": scene, "id": scene * views + frame["view"] + 1}
            for key in frame.keys() & FILE_KEYS:
                name = f"{scene_folder(scene)}/{Path(frame[key]).name}"
                files[name], frame[key] = (source.folder / frame[key]).read_bytes(), name
            for label in frame["annotations"]:
                label |= {"id": next(label_ids), "image_id": frame["id"]}
        dataset.add_scene(record | {"scene": scene}, files)
    return folder


def copied_photos(source: Dataset, photos: int, folder: Path) -> Path:
    folder.mkdir()
    frames = [frame for record in source.scene_records() for frame in record["frames"]]
    for number, frame in enumerate(frames[:photos]):
        shutil.copy(source.folder / frame["file_name"], folder / f"{number}{Path(frame['file_name']).suffix}")
    return folder


def commands(source: Dataset, size: int, video: Path, model: Path, folder: Path) -> dict[str, list[object]]:
    """In an order in which each finds what it reads. `size` is 0 for small, or 1 for large."""
    data, photos = repeated(source, SCENES[size], folder / "data"), copied_photos(source, PHOTOS[size], folder / "in")
    found, every = folder / "found", f"--every={VIDEO_EVERY[size]}"
    return {
        "config": ["config", ("horse", "cattle_survey")[size]],
        "assets list": ["assets", "list"],
        "animal": ["animal", ("horse", "elephant")[size], "-o", folder / "sheet.png"],
        "preview": ["preview", "horse", f"--set=herds.0.count={(1, 100)[size]}", "-o", folder / "scene.glb"],
        "rig": ["rig", model, "--species=animal", "--height=1", "-o", folder / "rig.yaml"],
        "report": ["report", data],
        **{f"export {name}": ["export", data, f"--format={name}", "-o", folder / name] for name in EXPORTS},
        "predict": ["predict", "quadruped", photos, "-o", found],
        "recount": ["recount", found, "--threshold=0.6"],
        "export megadetector": ["export", found, "--format=megadetector", "-o", folder / "megadetector"],
        "suggest": ["suggest", "quadruped", photos, "-o", folder / "chosen"],
        "eval": ["eval", "quadruped", data, "-o", folder / "eval.html"] if size == 0 else [],
        "track": ["track", "quadruped", video, every, "-o", folder / "tracked"],
        "animate": ["animate", "quadruped", video, every, "-o", folder / "moved.glb"] if size == 1 else [],
    }


@click.command(help=__doc__)
@click.argument("dataset", type=EXISTING)
@click.argument("video", type=EXISTING)
@click.argument("models", metavar="SMALL_MODEL LARGE_MODEL", type=EXISTING, nargs=2)
@click.option("--only", multiple=True, help="Commands whose names begin so.")
def main(dataset: Path, video: Path, models: tuple[Path, Path], only: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as small_folder, tempfile.TemporaryDirectory() as large_folder:
        small, large = (
            commands(Dataset.open(dataset), size, video, models[size], Path(folder))
            for size, folder in enumerate((small_folder, large_folder))
        )
        click.echo(f"{'CPU-s':22}{'small':>8}{'large':>8}")
        for name in (name for name in small if name.startswith(only or "")):
            times = (
                f"{timed(['-m', 'synthgen', *command], REPOSITORY)[0]:8.1f}" if command else " " * 8
                for command in (small[name], large[name])
            )
            click.echo(f"{name:22}{''.join(times)}")


if __name__ == "__main__":
    main()
