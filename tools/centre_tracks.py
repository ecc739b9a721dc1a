"""Track clips that follow one animal, and print for how much of each one id stays at the centre.

python tools/centre_tracks.py RUN CLIP.mp4...
"""

import sys
from pathlib import Path

import numpy as np

from synthgen.dataset.footage import open_footage
from synthgen.models.run import Run
from synthgen.models.tracking.follow import track_animals
from synthgen.models.tracking.linking import by_track

NEAR = 0.1  # how far a box's middle may be from the frame's, over the frame's width


def main(run_folder: str, *clips: str) -> None:
    run = Run(run_folder)
    for clip in map(Path, clips):
        footage = open_footage(clip)
        frames = track_animals(run, footage, tasks=())
        held = {}
        for track_id, track in by_track(frames).items():
            boxes = np.array([one["bbox"] for one in track.values()])
            off_px = np.linalg.norm(boxes[:, :2] + boxes[:, 2:] / 2 - np.divide(footage.size_px, 2), axis=1)
            held[track_id] = int((off_px <= NEAR * footage.size_px[0]).sum())
        best = max(held, key=held.__getitem__, default=0)
        print(f"{clip.name}: id {best} in {held.get(best, 0)} of {len(frames)} frames; tracks: {len(held)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
