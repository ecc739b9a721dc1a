"""Long checks of `predict` and `track`: random kills, and memory over a long video."""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from synthgen.media.photos import read_photo
from synthgen.media.video import write_video

PATH = click.Path(exists=True, path_type=Path)


def started(*arguments: object) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "synthgen", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(process: subprocess.Popen[str]) -> None:
    message = process.communicate()[1]
    if process.returncode:
        raise click.ClickException(message)


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def state_of(folder: Path) -> set[Path]:
    """Unlike `rglob`, `os.walk` does not mind folders that vanish."""
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names if "lock" not in name}


@click.group(help=__doc__)
def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on its deafness to Ctrl-C


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("command", type=click.Choice(["predict", "track"]))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option("--kills", default=20)
def kills(command: str, arguments: tuple[str, ...], kills: int) -> None:
    """Stop `synthgen COMMAND ARGUMENTS` again and again, and compare its files with those of an unbroken run.

    Each kill falls after a random number of files have come or gone, so they reach every stage of the work.
    """
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken, broken = Path(scratch, "unbroken"), Path(scratch, "broken")
        finish(started(command, *arguments, "-o", unbroken))
        most_changes, landed = max(3 * len(state_of(unbroken)) // kills, 2), 0
        while landed < kills:
            before, changes = state_of(broken), rng.randint(1, most_changes)
            stop = rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
            process = started(command, *arguments, "-o", broken)
            while process.poll() is None and len(state_of(broken) ^ before) < changes:
                time.sleep(0.005)
            process.send_signal(stop)
            if "Traceback" in (message := process.communicate()[1]):
                raise click.ClickException(message)
            landed += process.returncode != 0
            stored, drawn = (len(list(broken.glob(pattern))) for pattern in ("detections/*", "**/*.jpg"))
            click.echo(f"{stop.name}: exit {process.returncode}, {stored} pieces stored, {drawn} overlays")
        finish(started(command, *arguments, "-o", broken))
        found, wanted = files_in(broken), files_in(unbroken)
    different = sorted(str(name) for name in found.keys() | wanted.keys() if found.get(name) != wanted.get(name))
    click.echo(json.dumps({"runs_stopped": landed, "files": len(wanted), "different": different}))
    sys.exit(bool(different))


@main.command()
@click.argument("run", type=PATH)
@click.argument("photo", type=PATH)
@click.option("--minutes", type=float, multiple=True, default=(5, 60), show_default=True)
@click.option("--fps", default=5, show_default=True)
@click.option("--side-px", default=128, show_default=True)
def memory(run: Path, photo: Path, minutes: tuple[float, ...], fps: int, side_px: int) -> None:
    """The peak memory of `track` on videos of these lengths, which pan to and fro over the middle of PHOTO."""
    pixels = read_photo(photo)
    top, reach_px = (len(pixels) - side_px) // 2, (pixels.shape[1] - side_px) // 2
    for length in minutes:
        lefts = (reach_px * (1 + np.sin(np.arange(round(60 * fps * length)) * 4 / reach_px))).astype(int)
        with tempfile.TemporaryDirectory() as scratch:
            video = Path(scratch, "pan.mp4")
            write_video(video, (pixels[top : top + side_px, left : left + side_px] for left in lefts), fps)
            process = started("track", run, video, "-o", Path(scratch, "out"), "--boxes-only", "--no-video")
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise click.ClickException(process.communicate()[1])
            boxes = len(Path(scratch, "out/tracks.txt").read_bytes().splitlines())
        row = {"frames": len(lefts), "boxes": boxes, "cpu_s": round(usage.ru_utime + usage.ru_stime)}
        click.echo(json.dumps(row | {"peak_mb": round(usage.ru_maxrss / 1024)}))


if __name__ == "__main__":
    main()
