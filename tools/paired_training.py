"""Trains the same detector on two renderings of the same scenes, and scores both on real photos.

Each starts from the backbone alone, with the same seed and the same views. `bench_render.py --keep` makes the pairs.
"""

import tempfile
from pathlib import Path

import click
import numpy as np
from rich.console import Console
from rich.table import Table

from synthgen.core.arrays import Ints
from synthgen.dataset.formats import read_data
from synthgen.dataset.labels import LabelledData
from synthgen.evaluation.average_precision import Ranking, average_precision
from synthgen.evaluation.resampling import Scores, bootstrap
from synthgen.models.settings import Detector
from synthgen.workflows.evaluate import score_run
from synthgen.workflows.train import train

EXISTING = click.Path(exists=True, path_type=Path)
Rankings = dict[str, list[Ranking]]  # by the name of their AP


def rankings_after_training(dataset: Path, real: LabelledData, model: Detector, epochs: int, seed: int) -> Rankings:
    with tempfile.TemporaryDirectory() as scratch:
        fresh = model == "vit"  # the others have no shipped weights
        run = train(dataset, Path(scratch, "run"), tasks="detector", model=model, fresh=fresh, epochs=epochs, seed=seed)
        comparison = score_run(run, real).summary.detected
    assert comparison
    return {"ap50": Ranking.for_each_species(comparison), "centre_ap": Ranking.for_each_species(comparison.by_centres)}


@click.command(help=__doc__)
@click.argument("before", type=EXISTING)
@click.argument("after", type=EXISTING)
@click.argument("real_set", metavar="REAL", type=EXISTING)
@click.option("--model", type=click.Choice(["vit", "survey"]), default="vit", show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=16, show_default=True)
@click.option("--seed", "seeds", type=click.IntRange(0), multiple=True, default=[0], help="Repeat it for more pairs.")
@click.option("--every", type=click.IntRange(1), default=1, help="Score only every so many photos.")
def main(
    before: Path, after: Path, real_set: Path, model: Detector, epochs: int, seeds: tuple[int, ...], every: int
) -> None:
    real = read_data(real_set)
    real = real.with_images(real.images[::every])
    once = np.ones(len(real.images), int)
    table = Table("seed", "score", "before", "after", "gain", "its 95% interval, over photos")
    for seed in seeds:
        pair = [rankings_after_training(dataset, real, model, epochs, seed) for dataset in (before, after)]

        def gains(draws: Ints, old: Rankings = pair[0], new: Rankings = pair[1]) -> Scores:
            return {name: average_precision(new[name], draws) - average_precision(old[name], draws) for name in old}

        for name, (low, high) in bootstrap(real.images, once > 0, gains).items():
            scores = (f"{average_precision(rankings[name], once):.3f}" for rankings in pair)
            table.add_row(str(seed), name, *scores, f"{gains(once)[name]:+.3f}", f"{low:+.3f} to {high:+.3f}")
    Console().print(table)


if __name__ == "__main__":
    main()
