"""Stops `synthgen COMMAND ARGUMENTS` at random moments, and checks that no finished work is lost.

A file that has become what an unbroken run makes must stay so after every stop, and a job that ends must have exactly
that run's files. It is then begun again. Give `train` --epochs, so that it is repeatable.
"""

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

from synthgen.models.card import CARD_FILE

STOPS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
POLL_S = 0.01


def started(arguments: tuple[str, ...], output: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "synthgen", *arguments, "-o", str(output)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def names_in(folder: Path) -> set[Path]:
    """Unlike `rglob`, `os.walk` does not mind folders that vanish."""
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names if "lock" not in name}


def comparable(path: Path) -> object:
    """A run's card also says how long training took."""
    if path.name != CARD_FILE:
        return path.read_bytes()
    return {task: model | {"minutes": 0} for task, model in json.loads(path.read_bytes())["models"].items()}


def files_in(folder: Path) -> dict[str, object]:
    return {path.relative_to(folder).as_posix(): comparable(path) for path in names_in(folder)}


def files_kept(folder: Path) -> dict[str, object]:
    """With whole results that a stop caught on their way into place. The next command moves the rest."""
    waiting = {name: content for ready in folder.glob(".synthgen-*.ready") for name, content in files_in(ready).items()}
    return files_in(folder) | waiting


def wait_for_changes(process: subprocess.Popen[str], folder: Path, changes: float) -> int:
    """Until that many files have come or gone, or the process has ended. Returns how many have."""
    names, seen = names_in(folder), 0
    while process.poll() is None and seen < changes:
        time.sleep(POLL_S)
        now = names_in(folder)
        names, seen = now, seen + len(now ^ names)
    return seen


def stop(process: subprocess.Popen[str], how: signal.Signals, after_s: float) -> None:
    """With its workers, as a terminal, a scheduler or a power cut would."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(after_s)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, how)


def has_finished(process: subprocess.Popen[str], was_stopped: bool) -> bool:
    message = process.communicate()[1]
    failed = process.returncode > 0 and not (was_stopped and ("stopped" in message or "Aborted" in message))
    if failed or "Traceback" in message:
        raise click.ClickException(message)
    return process.returncode == 0


def refuse_differences(names: set[str], found: dict[str, object], wanted: dict[str, object]) -> None:
    if different := sorted(name for name in names if found.get(name) != wanted.get(name)):
        raise click.ClickException(f"Lost, left over or different: {', '.join(different)}")


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="COMMAND ARGUMENTS", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--kills", default=25, show_default=True)
@click.option("--kills-a-job", default=6, show_default=True, help="About how many stops one job should take.")
def main(arguments: tuple[str, ...], kills: int, kills_a_job: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on its deafness to Ctrl-C
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        output, began_s = Path(scratch, "job"), time.monotonic()
        process = started(arguments, output)
        changes = wait_for_changes(process, output, float("inf"))
        has_finished(process, was_stopped=False)
        wanted, between_changes_s = files_in(output), (time.monotonic() - began_s) / changes

        stops = jobs = 0
        while stops < kills:
            shutil.rmtree(output)
            finished, done = False, set[str]()
            while not finished:
                # A job with nothing left to do is mostly let end, or it would use up the stops.
                is_stopped = stops < kills and (len(done) < len(wanted) or rng.random() < 0.3)
                process, how = started(arguments, output), rng.choice(STOPS)
                if is_stopped:
                    wait_for_changes(process, output, rng.uniform(0, 2 * changes / kills_a_job))
                    stop(process, how, rng.uniform(0, between_changes_s))
                finished, found = has_finished(process, is_stopped), files_kept(output)
                refuse_differences(found.keys() | wanted.keys() if finished else done, found, wanted)
                done = {name for name in wanted if found.get(name) == wanted[name]}
                stops += not finished
                click.echo(f"{'finished' if finished else how.name}: {len(done)} of {len(wanted)} files are done")
            jobs += 1
    click.echo(json.dumps({"stops": stops, "jobs": jobs, "files": len(wanted)}))


if __name__ == "__main__":
    main()
