"""Track the flights of rendered datasets as `synthgen track` does, and print each one's scores and the pooled ones.

python tools/track_accuracy.py RUN DATA...

`synthgen eval` searches each frame by itself, and also poses every animal, which takes several times as long.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

from synthgen.dataset.footage import Footage
from synthgen.dataset.formats import read_data
from synthgen.evaluation.tracks import track_scores
from synthgen.models.run import Run
from synthgen.models.tracking.follow import track_footage


def main(run_folder: str, *datasets: str) -> None:
    run, sequences = Run(run_folder), []
    for folder in map(Path, datasets):
        for scene, flight in groupby(read_data(folder).images, lambda image: image.attributes["scene"]):
            images = list(flight)
            frames_per_s = 1 / (images[1].attributes["time_s"] - images[0].attributes["time_s"])
            footage = Footage(folder, images[0].size_px, frames_per_s, tuple(image.path for image in images))
            found = [frame.animals for frame in track_footage(run, footage)]
            sequences.append(([image.animals for image in images], found))
            print(folder.name, scene, json.dumps(track_scores(sequences[-1:])), flush=True)
    print("all", json.dumps(track_scores(sequences)))


if __name__ == "__main__":
    main(*sys.argv[1:])
