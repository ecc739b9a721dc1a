"""Shows that the memory of `track` does not grow with a video's length."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from synthgen.media.photos import read_photo
from synthgen.media.video import write_video

PATH = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("run", type=PATH)
@click.argument("photo", type=PATH)
@click.option("--minutes", type=float, multiple=True, default=(5, 60), show_default=True)
@click.option("--fps", default=5, show_default=True)
@click.option("--side-px", default=128, show_default=True)
def main(run: Path, photo: Path, minutes: tuple[float, ...], fps: int, side_px: int) -> None:
    """The peak memory of `track` on videos of these lengths, which pan to and fro over the middle of PHOTO."""
    pixels = read_photo(photo)
    top, reach_px = (len(pixels) - side_px) // 2, (pixels.shape[1] - side_px) // 2
    for length in minutes:
        lefts = (reach_px * (1 + np.sin(np.arange(round(60 * fps * length)) * 4 / reach_px))).astype(int)
        with tempfile.TemporaryDirectory() as scratch:
            video = Path(scratch, "pan.mp4")
            write_video(video, (pixels[top : top + side_px, left : left + side_px] for left in lefts), fps)
            command = [sys.executable, "-m", "synthgen", "track", run, video, "--boxes-only", "--no-video", "-o"]
            process = subprocess.Popen(
                [*command, Path(scratch, "out")], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise click.ClickException(process.communicate()[1])
            boxes = len(Path(scratch, "out/tracks.txt").read_bytes().splitlines())
        row = {"frames": len(lefts), "boxes": boxes, "cpu_s": round(usage.ru_utime + usage.ru_stime)}
        click.echo(json.dumps(row | {"peak_mb": round(usage.ru_maxrss / 1024)}))


if __name__ == "__main__":
    main()
