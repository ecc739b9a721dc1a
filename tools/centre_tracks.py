"""Track clips that follow one animal, and print for how much of each one id stays at the centre.

python tools/centre_tracks.py RUN CLIP.mp4...
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from synthgen.core.detections import Detections
from synthgen.dataset.footage import open_footage
from synthgen.models.run import Run
from synthgen.models.tracking.follow import track_footage

NEAR = 0.1  # how far a box's middle may be from the frame's, over the frame's width


def main(run_folder: str, *clips: str) -> None:
    run = Run(run_folder)
    for clip in map(Path, clips):
        footage = open_footage(clip)
        frames = [frame.animals for frame in track_footage(run, footage)]
        sightings = Detections.concatenate(frames)
        off_px = np.linalg.norm(sightings.centres_px - np.divide(footage.size_px, 2), axis=1)
        held = Counter(dict.fromkeys(sightings.track_ids.tolist(), 0))
        held.update(sightings.track_ids[off_px <= NEAR * footage.size_px[0]].tolist())
        best = max(held, key=held.__getitem__, default=0)
        print(f"{clip.name}: id {best} in {held.get(best, 0)} of {len(frames)} frames; tracks: {len(held)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
