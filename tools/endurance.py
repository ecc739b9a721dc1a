"""Long checks of rendering: big herds, flat time and memory, and kills at random moments."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import numpy as np
import psutil

BENCH = Path(__file__).with_name("bench.yaml")


def started(output: Path, *settings: str, workers: int | None = None) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "synthgen", "render", str(BENCH), "-o", str(output), "--json-progress"]
    command += [f"--set={setting}" for setting in settings] + [f"--workers={workers}"] * bool(workers)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def watched(process: subprocess.Popen[str]) -> np.ndarray:
    """A row per scene: frames so far, CPU seconds so far, and the peak memory in GB of a worker with its Blender."""
    assert process.stdout
    rows = []
    for line in process.stdout:
        with suppress(psutil.NoSuchProcess, OSError):  # a process may end while it is measured
            run = psutil.Process(process.pid)
            families = [[worker, *worker.children(True)] for worker in run.children()]
            if any(len(family) > 1 for family in families):
                cpu_s = sum(sum(one.cpu_times()[:4]) for one in [run, *run.children(True)])
                rows.append((json.loads(line)["frames"], cpu_s, max(sum(map(peak_gb, family)) for family in families)))
    if process.wait():
        raise click.ClickException(process.communicate()[1])
    return np.array(rows)


def peak_gb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return sum(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")) * 1024 / 1e9


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--scenes", default=2)
def herd(scenes: int) -> None:
    """250 animals against 25, at 1920 x 1080, on one worker."""
    for count in (25, 250):
        with tempfile.TemporaryDirectory() as folder:
            settings = f"scenes={scenes}", "image.size=[1920, 1080]", f"herds.0.count={count}", "world.radius_m=70"
            frames, cpu_s, memory_gb = watched(started(Path(folder), *settings, workers=1))[-1]
        print(
            json.dumps({"animals": count, "cpu_s_per_frame": round(cpu_s / frames, 2), "peak_gb": round(memory_gb, 2)})
        )


@main.command()
@click.option("--frames", default=2000)
@click.option("--set", "settings", multiple=True)
def flat(frames: int, settings: tuple[str, ...]) -> None:
    """CPU time a frame and peak memory, for each 200 frames of one run."""
    with tempfile.TemporaryDirectory() as folder:
        rows = watched(started(Path(folder), f"scenes={frames // 4}", *settings))
    ends = rows[np.searchsorted(rows[:, 0], np.arange(200, frames + 1, 200)).clip(0, len(rows) - 1)]
    for before, after in zip([np.zeros(3), *ends], ends, strict=False):
        peak = rows[rows[:, 0] <= after[0], 2].max()
        frame_s = (after[1] - before[1]) / (after[0] - before[0])
        print(json.dumps({"frames": int(after[0]), "cpu_s_per_frame": round(frame_s, 3), "peak_gb": round(peak, 3)}))


@main.command()
@click.argument("small_disk", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--kills", default=20)
@click.option("--scenes", default=60)
def kills(small_disk: Path, kills: int, scenes: int) -> None:
    """Stop a run again and again, and compare it with an unbroken one. SMALL_DISK, such as a tmpfs, gets filled."""
    if shutil.disk_usage(small_disk).total > 1e9:
        raise click.ClickException(f"{small_disk} is on a disk of over 1 GB. Mount a small tmpfs for this.")
    settings = [f"scenes={scenes}", "image.size=[96, 96]", "herds.0.count=6"]
    rng = random.Random(0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on its deafness to Ctrl-C
    with tempfile.TemporaryDirectory(dir=small_disk) as scratch:
        unbroken, broken, ballast = (Path(scratch, name) for name in ("unbroken", "broken", "ballast"))
        watched(started(unbroken, *settings))
        landed = 0
        for kill in range(kills):
            process = started(broken, *settings)
            assert process.stdout
            if rng.random() < 0.75:  # else it is stopped while it starts
                any(json.loads(line)["frames"] for line in process.stdout)
            time.sleep(rng.uniform(0, 0.8))
            if kill % 3 == 2:
                with suppress(OSError):
                    ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free))
            else:
                os.killpg(process.pid, (signal.SIGKILL, signal.SIGINT)[kill % 3])
            message = process.communicate()[1].strip().splitlines()[-1:]
            ballast.unlink(missing_ok=True)
            landed += process.returncode != 0
            print(("SIGKILL", "Ctrl-C", "full disk")[kill % 3], len(list(broken.glob("scenes/*"))), *message)
        watched(started(broken, *settings))
        same = all(
            (broken / name).read_bytes() == (unbroken / name).read_bytes() for name in ("train.json", "val.json")
        )
    print(json.dumps({"runs_stopped": landed, "same_annotations": same}))
    sys.exit(not same or landed < kills)


if __name__ == "__main__":
    main()
