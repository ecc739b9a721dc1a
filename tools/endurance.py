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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import psutil

from synthgen.blender.process import BlenderProcess
from synthgen.config import load_config
from synthgen.rendering.blender_session import BlenderSession
from synthgen.scene.library import load_library
from synthgen.scene.planner import plan_scene
from synthgen.scene.staging.stage import stage_scenery

BENCH = Path(__file__).with_name("bench.yaml")
STRETCH_FRAMES = 200


def started(output: Path, *settings: str, workers: int | None = None) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "synthgen", "render", str(BENCH), "-o", str(output), "--json-progress"]
    command += [f"--set={setting}" for setting in settings] + [f"--workers={workers}"] * bool(workers)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


class Reading(NamedTuple):
    """Of a run so far."""

    frames: int
    cpu_s: float
    peak_gb: float  # of the largest worker now alive, with its Blender


def watched(process: subprocess.Popen[str]) -> Iterator[Reading]:
    """A reading for each scene."""
    assert process.stdout
    for line in process.stdout:
        with suppress(psutil.NoSuchProcess, OSError):  # a process may end while it is measured
            run = psutil.Process(process.pid)
            families = [[worker, *worker.children(True)] for worker in run.children()]
            if any(len(family) > 1 for family in families):
                memory_gb = max(sum(map(peak_gb, family)) for family in families)
                yield Reading(json.loads(line)["frames"], sum(map(cpu_s, [run, *run.children(True)])), memory_gb)
    if process.wait():
        raise click.ClickException(process.communicate()[1])


def finished(process: subprocess.Popen[str]) -> Reading:
    return list(watched(process))[-1]


def cpu_s(process: psutil.Process) -> float:
    """With that of its children that have ended."""
    return sum(process.cpu_times()[:4])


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
            frames, spent_s, memory_gb = finished(started(Path(folder), *settings, workers=1))
        print(
            json.dumps(
                {"animals": count, "cpu_s_per_frame": round(spent_s / frames, 2), "peak_gb": round(memory_gb, 2)}
            )
        )


@contextmanager
def control() -> Iterator[Callable[[], float]]:
    """Gives the CPU seconds that one small frame, always the same, takes now, in a Blender too new to have aged."""
    config = load_config(BENCH, ["image.size=[224, 224]"])
    with BlenderProcess() as blender:
        library = load_library(config, BENCH.name, blender)
    plan, session = plan_scene(config, library, 0), BlenderSession(config, "cpu", 1)
    with session.blender as blender:
        session.set_scenery(stage_scenery(plan, library))

        def timed_s() -> float:
            before_s = cpu_s(psutil.Process(blender.pid))
            session.shoot(plan.instants[0].views[0].camera)
            return cpu_s(psutil.Process(blender.pid)) - before_s

        timed_s()  # the first frame also builds the scene
        yield timed_s


@main.command()
@click.option("--frames", default=2000, type=click.IntRange(2 * STRETCH_FRAMES))
@click.option("--set", "settings", multiple=True)
def flat(frames: int, settings: tuple[str, ...]) -> None:
    """CPU time a frame and peak memory, for each 200 frames of one run.

    A machine's own speed drifts over so long a run, so a control frame is timed after each scene. `in_controls` is
    the time a frame over the control's.
    """
    with tempfile.TemporaryDirectory() as folder:
        readings, before = watched(started(Path(folder), f"scenes={frames // 4}", *settings)), Reading(0, 0.0, 0.0)
        for _, stretch in groupby(readings, lambda reading: (reading.frames - 1) // STRETCH_FRAMES):
            with control() as timed_s:
                taken, controls_s = zip(*((reading, timed_s()) for reading in stretch), strict=True)
            frame_s = (taken[-1].cpu_s - before.cpu_s) / (taken[-1].frames - before.frames)
            before, control_s = taken[-1], fmean(controls_s)
            row = {
                "frames": before.frames,
                "cpu_s_per_frame": frame_s,
                "control_s": control_s,
                "in_controls": frame_s / control_s,
                "peak_gb": max(reading.peak_gb for reading in taken),
            }
            click.echo(json.dumps({name: round(value, 3) for name, value in row.items()}))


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
        finished(started(unbroken, *settings))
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
            made = len(list(broken.glob("scenes/*")))
            print(("SIGKILL", "Ctrl-C", "full disk")[kill % 3], made, *message)
            if made == scenes:
                raise click.ClickException("The run ended before it had been stopped that often. Raise --scenes.")
        finished(started(broken, *settings))
        same = all(
            (broken / name).read_bytes() == (unbroken / name).read_bytes() for name in ("train.json", "val.json")
        )
    print(json.dumps({"runs_stopped": landed, "same_annotations": same}))
    sys.exit(not same or landed < kills)


if __name__ == "__main__":
    main()
