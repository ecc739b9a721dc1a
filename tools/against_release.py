"""What the benchmarks that compare this checkout with the release share. They need Linux."""

import ctypes
import io
import os
import resource
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import click

RELEASE = "1c047a0"
REPOSITORY = Path(__file__).resolve().parents[1]
PR_SET_CHILD_SUBREAPER = 36


def released_source(folder: Path) -> Path:
    """Unpacked into `folder`. It and this checkout are then compiled, so that no timed start pays for that."""
    parts = ["synthgen", "configs", "assets_manifest"]
    archive = subprocess.run(["git", "archive", RELEASE, *parts], cwd=REPOSITORY, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    timed(["-m", "compileall", "-q", folder, REPOSITORY / "synthgen"], REPOSITORY)
    return folder


def timed(arguments: list[object], source: Path) -> tuple[float, str]:
    """The CPU-seconds of a Python process with one thread and of its children, and what it printed."""
    environment = os.environ | {"PYTHONPATH": str(source), "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    # A Blender may outlive its worker. Its time counts only if this process inherits it, and waits for it.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-P", *map(str, arguments)], env=environment, capture_output=True, text=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise click.ClickException(done.stderr)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout
