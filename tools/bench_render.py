"""Times `synthgen render` beside the release's on shipped configs, in CPU-seconds, and compares their labels.

"whole command" includes the start, the COCO files and the report. "further frames" is without a command for one scene.
"""

import json
import tempfile
from pathlib import Path

import click
from against_release import REPOSITORY, released_source, timed
from rich.console import Console
from rich.table import Table

from synthgen.config import find_config, load_config

CONFIGS = ("zebra", "horse", "cattle")
LABEL_FILES = ("annotations.json", "frames.json", "*_mask.png")


def rendered(source: Path, config: str, output: Path, *settings: str) -> tuple[float, int]:
    """The CPU-seconds and the number of frames."""
    options = ["--workers=1", "--json-progress", *(f"--set={setting}" for setting in settings)]
    cpu_s, printed = timed(["-m", "synthgen", "render", config, "-o", output, *options], source)
    return cpu_s, json.loads(printed.splitlines()[-1])["frames"]


def frame_costs_s(source: Path, config: str, scenes: int, folder: Path) -> dict[str, float]:
    rendered(source, config, folder / "warm-up", f"scenes={scenes}", "image.size=[64, 48]")  # fills the cache
    first_s, first_frames = rendered(source, config, folder / "first", "scenes=1")
    whole_s, frames = rendered(source, config, folder / "whole", f"scenes={scenes}")
    return {"whole command": whole_s / frames, "further frames": (whole_s - first_s) / (frames - first_frames)}


def build_surfaces(release: Path, config: str, folder: Path) -> None:
    """One species at a time. The release would build them in threads, which can spoil each other's meshes."""
    for herd in load_config(find_config(config)).herds:
        timed(["-m", "synthgen", "animal", herd.animal, "-o", folder / f"{herd.animal}.glb"], release)


def labels_in(dataset: Path) -> dict[Path, bytes]:
    paths = (path for name in LABEL_FILES for path in dataset.glob(f"scenes/*/{name}"))
    return {path.relative_to(dataset): path.read_bytes() for path in paths}


@click.command(help=__doc__)
@click.argument("configs", nargs=-1)
@click.option("--scenes", type=click.IntRange(2), default=8, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder for the datasets, for paired_training.py.")
def main(configs: tuple[str, ...], scenes: int, keep: Path | None) -> None:
    table = Table("config", "CPU-s a frame", "release", "synthgen", "speed-up", "labels")
    with tempfile.TemporaryDirectory() as scratch:
        release = released_source(Path(scratch, "release"))
        for config in configs or CONFIGS:
            folder = Path(keep or scratch, config)
            folder.mkdir(parents=True)  # a dataset that was there would be resumed, in no time
            before, after = folder / "release", folder / "synthgen"
            build_surfaces(release, config, folder)
            before_s = frame_costs_s(release, config, scenes, before)
            after_s = frame_costs_s(REPOSITORY, config, scenes, after)
            labels = "identical" if labels_in(before / "whole") == labels_in(after / "whole") else "DIFFERENT"
            for way, cost_s in after_s.items():
                ratio = before_s[way] / cost_s
                table.add_row(config, way, f"{before_s[way]:.2f}", f"{cost_s:.2f}", f"{ratio:.2f}", labels)
    Console().print(table)


if __name__ == "__main__":
    main()
